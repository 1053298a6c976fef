"""Load a model and ask it about a broadcast."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.default import DefaultModel
from newsdesk.models.model import Model, check_model_name
from newsdesk.project.project import Project
from newsdesk.summary.choosing import choose
from newsdesk.transcripts.words import split_turn
from newsdesk.workflows.runs import list_runs, run_model
from newsdesk.workflows.train import train


def load_model(
    project: Project | str | Path | None = None,
    name: str = "default",
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Model:
    """The project's model in use, or the starter models where there is no project or it has not been trained.

    The papers' models have no starter. They are trained here on first use, and again if the default models have
    since been trained on other labels.
    """
    kind = check_model_name(name)
    if project is None:
        if kind == "paper":
            raise NewsdeskError("the papers' models learn from a project's labels: name one with --project")
        return DefaultModel()
    project = Project.open(project)
    if kind == "paper":
        _keep_paper_trained(project, progress, notify)
    run = project.runs.in_use(kind)
    return run_model(project, run) if run else DefaultModel(project.settings.from_scratch)


def _keep_paper_trained(project: Project, progress: Progress, notify: Notify) -> None:
    runs = list_runs(project)
    last = next((run for run in reversed(runs) if run.model == "paper"), None)
    if not (last and project.runs.in_use("paper") and last.digest == runs[-1].digest):
        notify("Training the papers' models on the project's labels.")
        train(project, model="paper", paper=last.paper if last else None, progress=progress, notify=notify)


def suggest_for(
    project: Project | str | Path, broadcast: Broadcast, *, progress: Progress = silent, notify: Notify = silent
) -> tuple[Suggestion, ...]:
    """`suggest`, with the model that the project's settings name."""
    project = Project.open(project)
    model = load_model(project, project.settings.model, progress=progress, notify=notify)
    return suggest(broadcast, model, notify=notify)


def suggest(broadcast: Broadcast, model: Model, *, notify: Notify = silent) -> tuple[Suggestion, ...]:
    """What the model thinks of each turn, with `summary` set on the tenth of the turns that it would choose."""
    if isinstance(model, DefaultModel) and model.ignores_words(broadcast):
        language = f" ({broadcast.language})" if broadcast.language else ""
        notify(f"{broadcast.id}: the models have not learned this language{language}, so they go by structure alone.")
    suggestions = model.suggest(broadcast.unlabelled())
    chosen = set(choose(broadcast, suggestions, TOP_TENTH))
    return tuple(replace(suggestion, summary=index in chosen) for index, suggestion in enumerate(suggestions))


def split_at_stories(broadcast: Broadcast, model: Model) -> Broadcast:
    """The broadcast with turns split where a story begins inside them.

    Turns with a given topic or summary mark stay whole, as does everything under the papers' models.
    """
    if not isinstance(model, DefaultModel):
        return broadcast
    turns = []
    for turn, cuts in zip(broadcast.turns, model.story_cuts(broadcast.unlabelled()), strict=True):
        rest = turn
        if turn.label(Kind.TOPIC) is None and turn.label(Kind.SUMMARY) is None:
            for time in cuts:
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
