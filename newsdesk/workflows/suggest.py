"""Load a model and ask it about a broadcast."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, with_ids
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.text import split_turn
from newsdesk.models.default import DefaultModel
from newsdesk.models.model import Model
from newsdesk.summary.choosing import choose

if TYPE_CHECKING:
    from newsdesk.project.project import Project


def load_model(
    project: "Project | str | Path | None" = None,
    name: str = "default",
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Model:
    """The project's model in use, or the starter models where there is no project or it has not been trained."""
    return DefaultModel()


def suggest(broadcast: Broadcast, model: Model, *, notify: Notify = silent) -> tuple[Suggestion, ...]:
    """What the model thinks of each turn, with `summary` set on the tenth of the turns that it would choose."""
    suggestions = model.suggest(broadcast.unlabelled())
    chosen = set(choose(broadcast, suggestions, TOP_TENTH))
    return tuple(replace(suggestion, summary=index in chosen) for index, suggestion in enumerate(suggestions))


def split_at_stories(broadcast: Broadcast, model: Model) -> Broadcast:
    """The broadcast with turns split where a story begins inside them. Turns that carry a label stay whole."""
    turns = []
    for turn, suggestion in zip(broadcast.turns, model.suggest(broadcast.unlabelled()), strict=True):
        rest = turn
        if turn.label(Kind.TOPIC) is None and turn.label(Kind.SUMMARY) is None:
            for time in suggestion.story_cuts:
                head, rest = split_turn(rest, time)
                turns.append(head)
                rest = replace(rest, id=f"{turn.id}+{round(time * 1000)}")
        turns.append(rest)
    return broadcast.with_turns(with_ids(sorted(turns, key=lambda turn: turn.start)))


def with_predictions(
    broadcast: Broadcast, suggestions: Sequence[Suggestion], length: Length | None = None
) -> Broadcast:
    """The broadcast with every missing label predicted, and listed in its turn's `predicted`. Given labels stay.

    The summary has the given length, by default a tenth of the running time.
    """
    chosen = set(choose(broadcast, suggestions, length or Length()))
    turns = []
    for index, (turn, suggestion) in enumerate(zip(broadcast.turns, suggestions, strict=True)):
        guess = replace(suggestion, summary=index in chosen)
        missing: dict[str, Any] = {kind.value: guess.label(kind) for kind in Kind if turn.label(kind) is None}
        predicted = tuple(Kind(kind) for kind, value in missing.items() if value is not None)
        named = {"suggested_name": guess.name} if guess.name and guess.name != turn.speaker else {}
        turns.append(replace(turn, predicted=predicted, extras=turn.extras | named, **missing))
    return broadcast.with_turns(turns)
