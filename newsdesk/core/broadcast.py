"""A broadcast and its speaker turns."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.fingerprint import Fingerprint
from newsdesk.core.sound import Sound
from newsdesk.core.span import Span


class Role(StrEnum):
    ANCHOR = "anchor"
    REPORTER = "reporter"
    SOUNDBITE = "soundbite"


class Kind(StrEnum):
    """The names of the built-in variables, and of the `Turn` fields that hold their labels."""

    SUMMARY = "summary"
    ROLE = "role"
    TOPIC = "topic"


BUILT_IN_NAMES = frozenset(kind.value for kind in Kind)
# The value of a label: a flag, a value's name, free text or a number.
Label = bool | str | int | float


class Story(NamedTuple):
    """A news item, which may be told in several stretches. Two stories may have one title."""

    id: str
    title: str


# Of teasers, links and adverts.
NO_STORY = Story("", "")


@lru_cache(maxsize=4096)
def story_of(story_id: str, topic: str | None) -> Story | None:
    """None where it is not known. Most files give no ids, and there the title serves as one."""
    return None if topic is None else Story(topic and (story_id or topic), topic)


class Word(Span, frozen=True, array_like=True):
    """A timed piece of a transcript: a word, or a whole cue where the source times nothing finer."""

    text: str
    # Whether the recogniser was unsure of it.
    doubtful: bool = False


class Turn(Span, frozen=True, omit_defaults=True):
    """One speaker's stretch of speech. A label of None means not labelled, and an empty topic means no story."""

    speaker: str = ""
    text: str = ""
    role: Role | None = None
    topic: str | None = None
    summary: bool | None = None
    # The variables whose labels a model gave, and no person has accepted.
    predicted: tuple[str, ...] = ()
    # Unique within the broadcast, and kept when times or words change.
    id: str = ""
    # True when the times come from word counts.
    estimated: bool = False
    # The times of `text`, where known.
    words: tuple[Word, ...] = ()
    # What the recogniser heard; None until it has run. Equal to `words` unless `text` is a reference transcript.
    recognised: tuple[Word, ...] | None = None
    # Says which story `topic` is the title of.
    story_id: str = ""
    # Keys of other programs, carried through unchanged.
    extras: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies the default)
    # The labels of a study's own variables, by name.
    codes: dict[str, Label] = {}  # noqa: RUF012
    # A person's note. Empty for a flag with no words, and None where the turn is not flagged.
    note: str | None = None
    # What the recogniser heard it in, where that is not the broadcast's language.
    language: str = ""
    # True while `recognised` is from the quick pass, and awaits the careful one.
    provisional: bool = False

    @property
    def story(self) -> Story | None:
        return story_of(self.story_id, self.topic)

    def value(self, name: str) -> Label | None:
        """That variable's label or prediction."""
        return getattr(self, name) if name in BUILT_IN_NAMES else self.codes.get(name)

    def label(self, name: str) -> Label | None:
        """The label that a person gave, never a prediction."""
        return None if name in self.predicted else self.value(name)

    def with_labels(self, labels: Mapping[str, Label | None], *, predicted: bool = False) -> "Turn":
        """None takes a label away."""
        fields: dict[str, Any] = {str(name): value for name, value in labels.items() if name in BUILT_IN_NAMES}
        if len(fields) < len(labels):
            codes = {**self.codes, **labels}.items()
            fields["codes"] = {name: value for name, value in codes if value is not None and name not in fields}
        kept = [name for name in self.predicted if name not in labels]
        new = [name for name, value in labels.items() if value is not None] if predicted else []
        return replace(self, predicted=(*kept, *new), **fields)

    def unlabelled(self) -> "Turn":
        return replace(self, role=None, topic=None, summary=None, predicted=(), story_id="", codes={}, note=None)


class Broadcast(Struct, frozen=True):
    id: str
    # In order of start time. Turns may overlap.
    turns: tuple[Turn, ...] = ()
    # An ISO 639 code such as "en" or "zh"; empty when unknown.
    language: str = ""
    # As 2026-03-02.
    date: str | None = None
    # Absolute, in memory.
    audio: Path | None = None
    # Music and stings found in the sound.
    music: tuple[Span, ...] = ()
    extras: dict[str, Any] = {}
    # Of the recording that the turns were made from.
    fingerprint: Fingerprint | None = None
    # Where that recording was, if another has taken its place. `audio` is then None, so that nothing plays it.
    replaced_audio: Path | None = None
    # The station or programme.
    outlet: str = ""

    @property
    def day(self) -> str | None:
        """Its date, less the time of day that some files add."""
        return self.date and self.date[: len("2026-03-02")]

    @property
    def sound(self) -> Sound | None:
        """Its recording, with the tracks that were chosen."""
        return Sound(self.audio, self.fingerprint.tracks if self.fingerprint else ()) if self.audio else None

    @property
    def duration(self) -> float:
        """Where the last turn ends."""
        return max((turn.end for turn in self.turns), default=0.0)

    def with_turns(self, turns: Iterable[Turn]) -> "Broadcast":
        return replace(self, turns=tuple(turns))

    def unlabelled(self) -> "Broadcast":
        return self.with_turns(turn.unlabelled() for turn in self.turns)


def with_ids(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The turns, each with an id of its own. New ids come from the start time, so that they repeat on every read."""
    taken = {turn.id for turn in turns}
    seen: set[str] = set()
    result = []
    for turn in turns:
        if not turn.id or turn.id in seen:
            base = name = f"t{round(turn.start * 1000)}"
            while name in taken:
                name = f"{base}-{len(taken)}" if name == base else f"{name}x"
            taken.add(name)
            turn = replace(turn, id=name)
        seen.add(turn.id)
        result.append(turn)
    return tuple(result)


def story_runs(stories: Iterable[Story | None]) -> list[tuple[Story | None, range]]:
    """Each unbroken stretch of one story, with the indexes of its turns."""
    runs: list[tuple[Story | None, range]] = []
    start = 0
    for story, members in groupby(stories):
        end = start + sum(1 for _ in members)
        runs.append((story, range(start, end)))
        start = end
    return runs
