"""Who speaks in each of a project's broadcasts."""

import hashlib
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from newsdesk.core.broadcast import Role, Turn
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import folded
from newsdesk.project.editing.overlay import annotated
from newsdesk.project.editing.suggested_names import unnamed_speakers
from newsdesk.project.index import ProjectIndex
from newsdesk.project.project import Project
from newsdesk.project.store.entries import Declined, of_type
from newsdesk.speech.diarize.voiceprints import Excerpts, excerpts_of
from newsdesk.storage.cache import cache_path
from newsdesk.text.speakers import is_placeholder

T = TypeVar("T")

# Raise it when the same files would give other appearances.
_VERSION = 1
_SCHEMA = "create table if not exists appearances (number integer primary key, packed blob);"
_SAMPLE_SECONDS, _SAMPLE_CHARACTERS = 12.0, 160


class Appearance(Struct, frozen=True, array_like=True, gc=False):
    """One speaker of one broadcast."""

    broadcast: str
    date: str | None
    # As the annotator sees it.
    speaker: str
    # The same, or else what a colleague calls them. Empty if nobody has named them.
    name: str
    role: Role | None
    seconds: float
    # A sample: the opening of their longest turn.
    turn: str
    start: float
    end: float
    words: str
    # Where the recording should be, and a digest that tells it from any other.
    audio: str
    recording: str
    excerpts: Excerpts
    # Whether a name may be suggested: none has been given or typed, and none declined.
    is_open: bool
    # Whether the annotator has chosen to leave their recurring voice unnamed.
    is_passed_over: bool


_decode = msgspec.msgpack.Decoder(list[Appearance]).decode


class AppearanceIndex(ProjectIndex):
    """Of that annotator's turns, or else of the team's."""

    def __init__(self, project: Project, annotator: str | None = None) -> None:
        super().__init__(project, "people", _SCHEMA, _VERSION, annotator)
        self._annotator = annotator

    def appearances(self, progress: Progress = silent, notify: Notify = silent) -> list[Appearance]:
        for error in self._refresh(self._project.files.annotators(), "Finding the people", progress):
            notify(f"The people of one broadcast are unknown: {error}")
        with self._connection() as database:
            rows = database.execute("select packed from appearances join broadcasts using (number) order by id")
            return [appearance for (packed,) in rows for appearance in _decode(packed)]

    def _prepare(self, name: str) -> Callable[[sqlite3.Connection, int], None]:
        packed = msgspec.msgpack.encode(list(self._read(name)))

        def store(database: sqlite3.Connection, number: int) -> None:
            database.execute("insert into appearances values (?, ?)", (number, packed))

        return store

    def _forget(self, database: sqlite3.Connection, number: int) -> None:
        database.execute("delete from appearances where number = ?", (number,))
        (name,) = database.execute("select id from broadcasts where number = ?", (number,)).fetchone()
        if not self._project.files.broadcast(name).exists():
            with suppress(OSError):
                voiceprints_path(self._project, name).unlink()

    def _read(self, broadcast_id: str) -> Iterator[Appearance]:
        base, work, annotator = self._project.base(broadcast_id), self._project.work(broadcast_id), self._annotator
        own = work.get(annotator or "", {})
        turns = team = (annotated(base, own) if annotator else self._project.labelled(broadcast_id)).turns
        if annotator and work.keys() - {annotator}:
            team = self._project.labelled(broadcast_id).turns
        teams = {turn.id: turn for turn in team}
        declined = [each for entries in work.values() for each in of_type(entries, Declined)]
        unnamed = unnamed_speakers(base.turns, own) - {each.speaker for each in declined if not each.naming}
        excerpts = excerpts_of(turns) if base.fingerprint else {}
        recording = hashlib.blake2b(repr(base.fingerprint).encode(), digest_size=8).hexdigest()
        spoken = defaultdict(list)
        for turn in turns:
            if turn.speaker:
                spoken[turn.speaker].append(turn)
        for speaker, said in spoken.items():
            theirs = [teams[turn.id] for turn in said if turn.id in teams]
            names = speaker, _longest((turn.speaker, turn) for turn in theirs) or ""
            name = next((name for name in names if not is_placeholder(name)), "")
            sample = max(said, key=lambda turn: turn.duration)
            yield Appearance(
                broadcast_id,
                base.date,
                speaker,
                name,
                _longest((turn.role, turn) for turn in said) or _longest((turn.role, turn) for turn in theirs),
                sum(turn.duration for turn in said),
                sample.id,
                sample.start,
                min(sample.end, sample.start + _SAMPLE_SECONDS),
                sample.text[:_SAMPLE_CHARACTERS] + "…" * (len(sample.text) > _SAMPLE_CHARACTERS),
                str(base.audio or base.replaced_audio or ""),
                recording,
                excerpts.get(speaker, b""),
                speaker in unnamed and not name,
                any(each.speaker == speaker for each in declined),
            )


def voiceprints_path(project: Project, broadcast_id: str) -> Path:
    return cache_path("voiceprints", str(project.folder), broadcast_id)


def by_person(appearances: Iterable[Appearance]) -> dict[str, list[Appearance]]:
    """The appearances of those who have names, the most heard first. Spellings of one name are one person's."""
    groups = defaultdict(list)
    for appearance in appearances:
        if appearance.name:
            groups[folded(appearance.name)].append(appearance)
    ranked = sorted(groups.values(), key=lambda group: -sum(each.seconds for each in group))
    return {_best_spelling(Counter(each.name for each in group)): group for group in ranked}


def people_names(project: Project) -> list[str]:
    """The names of the project's speakers, the most heard first."""
    return list(by_person(AppearanceIndex(project).appearances()))


def _longest(values: Iterable[tuple[T | None, Turn]]) -> T | None:
    """The value whose turns last longest."""
    seconds: defaultdict[T, float] = defaultdict(float)
    for value, turn in values:
        if value:
            seconds[value] += turn.duration
    return max(seconds, key=seconds.__getitem__, default=None)


def _best_spelling(uses: Counter[str]) -> str:
    """Transcripts often shout their names."""
    return max(uses, key=lambda name: (not (name.isupper() or name.islower()), "_" not in name, uses[name]))
