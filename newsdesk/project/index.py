"""What is worked out from each of a project's broadcasts, kept in the cache folder until its files change."""

import os
import sqlite3
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress
from newsdesk.project.project import Project
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import naming_errors, stamp

_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists broadcasts (number integer primary key, id text unique, stamp text);
"""
_PATIENCE_SECONDS = 60


class ProjectIndex(ABC):
    """An SQLite file, whose `schema` adds tables that go by a broadcast's number. `key` tells it from its like."""

    def __init__(self, project: Project, section: str, schema: str, *key: object) -> None:
        self._project, self._schema = project, _SCHEMA + schema
        self._path = cache_path(section, self._schema, str(project.folder.resolve()), *key, suffix=".sqlite")

    @abstractmethod
    def _prepare(self, name: str) -> Callable[[sqlite3.Connection, int], object]:
        """Read that broadcast, and return what stores it under a number. Other processes wait only for the latter."""

    @abstractmethod
    def _forget(self, database: sqlite3.Connection, number: int) -> None: ...

    def _refresh(
        self,
        annotators: Sequence[str],
        doing: str,
        progress: Progress,
        *,
        version: object = None,
        only: Collection[str] | None = None,
    ) -> list[FileError]:
        """Read again each broadcast whose file, or work by those annotators, has changed; all, if `version` has.

        Returns the errors of those that cannot be read, which are left out. A damaged index is built again.
        """
        stamps = self._stamps(annotators, version)
        try:
            return self._catch_up(stamps, only, doing, progress)
        except FileError:
            with naming_errors(self._path):
                for part in self._path.parent.glob(f"{self._path.name}*"):
                    part.unlink()
            return self._catch_up(stamps, only, doing, progress)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with naming_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=_PATIENCE_SECONDS)) as database:
                database.executescript(self._schema)
                yield database
        except sqlite3.Error as error:
            raise FileError(self._path, f"this index cannot be used ({error})") from error

    def _stamps(self, annotators: Sequence[str], version: object) -> dict[str, str]:
        files, names = self._project.files, self._project.broadcast_ids()
        paths = [files.broadcast(name) for name in names]
        folders = [paths[0].parent, *(files.annotations(who, names[0]).parent for who in annotators)] if names else []
        codebook, stems = files.codebook_stamp(), [path.stem for path in paths]
        shared = repr((version, len(codebook), codebook[-1:]))
        listed = zip(names, *(_stamps_in(folder, stems) for folder in folders), strict=True)
        return {name: shared + "".join(each) for name, *each in listed}

    def _catch_up(
        self, stamps: dict[str, str], only: Collection[str] | None, doing: str, progress: Progress
    ) -> list[FileError]:
        faults = []
        with self._connection() as database:
            known = dict(database.execute("select id, stamp from broadcasts"))
            with database:
                for name in known.keys() - stamps.keys():
                    self._remove(database, name)
            stale = [name for name in stamps if known.get(name) != stamps[name] and (only is None or name in only)]
            for done, name in enumerate(stale):
                progress(doing, done / len(stale))
                try:
                    store = self._prepare(name)
                except FileError as error:
                    store = None
                    faults.append(error)
                with database:
                    row = self._remove(database, name), name, stamps[name]
                    if store:
                        store(database, database.execute("insert into broadcasts values (?, ?, ?)", row).lastrowid or 0)
        return faults

    def _remove(self, database: sqlite3.Connection, name: str) -> int | None:
        """Returns the number that it had."""
        database.execute("update broadcasts set stamp = '' where id = ?", (name,))  # Takes the lock before reading.
        for (number,) in database.execute("select number from broadcasts where id = ?", (name,)).fetchall():
            self._forget(database, number)
            database.execute("delete from broadcasts where number = ?", (number,))
            return int(number)
        return None


def _stamps_in(folder: Path, stems: Sequence[str]) -> Iterator[str]:
    """For each stem, that of the files whose names begin with it, as its conflict copies do. Lists the folder once."""
    names: list[str] = []
    with suppress(OSError):
        names = sorted(os.listdir(folder))  # noqa: PTH208 (ten times as quick)
    for stem in stems:
        found = names[bisect_left(names, stem) : bisect_left(names, f"{stem}\U0010ffff")]
        yield "".join(f" {folder.name} {stamp(folder / name)}" for name in found)
