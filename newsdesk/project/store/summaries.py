"""The project's saved summaries. Anybody may change one, and each writes their version to a file of their own."""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache, reduce
from operator import or_
from pathlib import Path
from threading import Lock
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.retiming import Retiming
from newsdesk.core.saved import LONGEST_NAME, SavedSummary, free_name
from newsdesk.project.store.broadcast_file import BroadcastFile
from newsdesk.project.store.entries import now
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.storage.files import stamp
from newsdesk.storage.names import file_name


class Version(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    by: str
    when: Annotated[datetime, msgspec.Meta(tz=True)]
    # A version vector: how many of each sitting's changes led to this.
    changes: dict[str, int]
    # None once deleted. Its times are on the timelines of the annotators' files.
    summary: SavedSummary | None = None

    def follows(self, other: "Version") -> bool:
        return all(self.changes.get(sitting, 0) >= number for sitting, number in other.changes.items())


class Listed(NamedTuple):
    """What a list shows of a saved summary."""

    id: str
    name: str
    broadcasts: tuple[str, ...]
    is_locked: bool
    # Who changed it last.
    by: str


class _Content(msgspec.Struct):
    versions: list[Version]


def decode_versions(content: bytes) -> list[Version]:
    return msgspec.json.decode(content, type=_Content).versions


class SummaryStore:
    """Where two people changed a summary apart, both versions are listed. `save` may run on another thread."""

    def __init__(self, files: ProjectFolder) -> None:
        self._files, self._sitting = files, secrets.token_hex(4)
        self._on_disk: dict[Path, tuple[object, list[Version]]] = {}
        # All that this sitting has made or taken in, and what of it is not yet written.
        self._own: list[Version] = []
        self._queued: list[Version] = []
        self._queue_lock = Lock()
        self._by_id: dict[str, list[Version]] = {}
        self._standing: dict[str, tuple[Version, SavedSummary]] = {}
        self.damaged: dict[Path, FileError] = {}
        self.catch_up()

    @property
    def saved(self) -> bool:
        return not self._queued

    @property
    def listed(self) -> list[Listed]:
        """Newest first. No two have one name."""
        return [
            Listed(each.id, each.name, each.broadcasts, each.lock is not None, version.by)
            for version, each in reversed(self._standing.values())
        ]

    @property
    def rivals(self) -> set[str]:
        """The names of those that are listed only because two people changed one summary apart."""
        return {each.name for each in self.listed if each.id not in self._by_id}

    def refuse_damaged(self) -> None:
        for error in self.damaged.values():
            raise error

    def get(self, summary_id: str) -> SavedSummary | None:
        standing = self._standing.get(summary_id)
        return standing[1].retimed(cache(self._retiming_of)) if standing else None

    def named(self, name: str) -> Listed | None:
        return next((each for each in self.listed if each.name.casefold() == _tidy(name).casefold()), None)

    def changes_elsewhere(self, summary_id: str) -> int:
        """How many changes other sittings have made to it."""
        return (changes := self._changes(summary_id)).total() - changes[self._sitting]

    def new_id(self) -> str:
        """Ids sort by age."""
        return f"{now():%Y%m%d-%H%M%S-%f}-{self._sitting[:4]}"

    def queue(self, summary_id: str, summary: SavedSummary | None, annotator: str) -> None:
        """A new version, or None to delete it. A name that another has is given a number."""
        if summary:
            if not 0 < len(name := _tidy(summary.name)) <= LONGEST_NAME:
                raise NewsdeskError(f"A summary's name must be 1 to {LONGEST_NAME} characters long")
            name = free_name(name, [each.name for each in self.listed if each.id != summary_id])
            summary = self._as_stored(replace(summary, id=summary_id, name=name))
        changes = self._changes(summary_id)
        changes[self._sitting] += 1
        # The new version follows its rivals too, so they must now stand on their own.
        rivals = [each for each in _rivals(self._by_id.get(summary_id, ())) if each.id not in self._by_id]
        own = Version(summary_id, annotator, now(), dict(changes), summary)
        self.take_in([*(replace(rival, by=annotator) for rival in rivals), own])

    def take_in(self, versions: Iterable[Version]) -> int:
        """Queue those that are news here, and count them."""
        new = [each for each in versions if not any(known.follows(each) for known in self._by_id.get(each.id, ()))]
        if new:
            with self._queue_lock:
                self._queued = self._queued + new
            self._own = [each for versions in _latest([*self._own, *new]).values() for each in versions]
            self._settle()
        return len(new)

    def merge(self, other: "SummaryStore", ids: Mapping[str, str]) -> int:
        """Queue what a copy of the project has, and count it. `ids` says what its broadcasts are called here."""

        def moved(summary: SavedSummary) -> SavedSummary:
            summary = summary.retimed(cache(other._retiming_of))
            return self._as_stored(summary.of_broadcasts([ids.get(name, name) for name in summary.broadcasts], ids))

        theirs = (each for versions in other._by_id.values() for each in versions)
        return self.take_in(replace(each, summary=each.summary and moved(each.summary)) for each in theirs)

    def save(self) -> None:
        """Write the queued versions. They stay queued if that fails."""
        if not (written := self._queued):
            return
        with self._files.locked():
            for summary_id, annotator in {(each.id, each.by) for each in written}:
                path = self._files.summaries / file_name(annotator) / f"{file_name(summary_id)}.json"
                new = [each for each in written if (each.id, each.by) == (summary_id, annotator)]
                versions = _latest([*(self._read(path) if path.exists() else ()), *new])[summary_id]
                # One version a line, so that git never blends two.
                lines = b",\n".join(map(msgspec.json.encode, versions))
                self._files.write(path, b'{"versions": [\n%b\n]}\n' % lines)
        with self._queue_lock:
            self._queued = self._queued[len(written) :]

    def catch_up(self) -> bool:
        """Take in what others have written. Returns whether any summary changed."""
        unwritten = self._queued
        # Whatever a sync tool calls its conflict copy, that is only one more version.
        stamps = {path: stamp(path) for path in sorted(self._files.summaries.glob("*/[!.]*.json"))}
        if stamps == {path: seen for path, (seen, _) in self._on_disk.items()}:
            return False
        self.damaged = {path: error for path, error in self.damaged.items() if path in stamps}
        self._on_disk = {path: (now_seen, self._versions_in(path, now_seen)) for path, now_seen in stamps.items()}
        if self._own and self._files.is_in_git():
            self._follow_git(unwritten)
        before = self._standing
        self._settle()
        return self._standing != before

    def _follow_git(self, unwritten: list[Version]) -> None:
        """Git changes files only when told to, so what it takes back stays away. What a sync tool loses does not."""
        found = _latest([*unwritten, *(each for _, versions in self._on_disk.values() for each in versions)])
        if not all(any(each.follows(own) for each in found.get(own.id, ())) for own in self._own):
            # The next changes must not pass for successors of those on the other branch.
            self._own, self._sitting = unwritten, secrets.token_hex(4)

    def _changes(self, summary_id: str) -> Counter[str]:
        return reduce(or_, (Counter(each.changes) for each in self._by_id.get(summary_id, ())), Counter())

    def _versions_in(self, path: Path, now_seen: object) -> list[Version]:
        seen, versions = self._on_disk.get(path, ((), []))
        if seen != now_seen:
            try:
                versions = self._read(path)
                self.damaged.pop(path, None)
            except FileError as error:
                self.damaged[path] = error
        return versions

    def _read(self, path: Path) -> list[Version]:
        return [version for side in self._files.read_sides(path, decode_versions) for version in side]

    def _settle(self) -> None:
        self._by_id = _latest([*(each for _, versions in self._on_disk.values() for each in versions), *self._own])
        standing = {rival.id: rival for versions in self._by_id.values() for rival in _rivals(versions)}
        for summary_id, versions in self._by_id.items():
            # A change outlasts a deletion that had not seen it.
            standing[summary_id] = max(versions, key=lambda each: (each.summary is not None, each.when))
        self._standing, names = {}, set[str]()
        for summary_id, version in sorted(standing.items()):
            if summary := version.summary:
                name = free_name(summary.name, names) if summary.name.casefold() in names else summary.name
                names.add(name.casefold())
                self._standing[summary_id] = version, replace(summary, id=summary_id, name=name)

    def _as_stored(self, summary: SavedSummary) -> SavedSummary:
        return summary.retimed(cache(lambda name: self._retiming_of(name).inverse()))

    def _retiming_of(self, broadcast_id: str) -> Retiming:
        return BroadcastFile(self._files, broadcast_id).retiming() if broadcast_id else Retiming()


def _latest(versions: Iterable[Version]) -> dict[str, list[Version]]:
    """By id, the versions that no other follows."""
    found: dict[str, list[Version]] = {}
    for version in versions:
        known = found.get(version.id, [])
        if not any(each.follows(version) for each in known):
            found[version.id] = [*(each for each in known if not version.follows(each)), version]
    return found


def _rivals(versions: Iterable[Version]) -> list[Version]:
    """Those of one summary's versions that differ from the newest, each as a summary of its own."""
    distinct: list[SavedSummary] = []
    rivals = []
    for version in sorted(versions, key=lambda each: each.when, reverse=True):
        if (summary := version.summary) and summary not in distinct:
            distinct.append(summary)
            own_id = f"{version.id}-{version.when:%H%M%S%f}"
            summary = replace(summary, id=own_id, name=f"{summary.name} ({version.by}'s version)"[:LONGEST_NAME])
            rivals.append(replace(version, id=own_id, summary=summary))
    return rivals[1:]


def _tidy(name: str) -> str:
    return " ".join(name.split())
