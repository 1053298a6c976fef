"""Where a project keeps its files, and how each is written, backed up and restored."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote

import msgspec
from filelock import FileLock, Timeout

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.fingerprint import Fingerprint
from newsdesk.core.retiming import Retiming
from newsdesk.project.store.rival_versions import conflict_copies, json_stems, numbered_stems, original_stems, sides
from newsdesk.storage.files import PROJECT_FILE, naming_errors, patiently, stamp, write_atomically
from newsdesk.storage.names import file_name

if TYPE_CHECKING:
    from newsdesk.project.store.codebook_ledger import Ledger

T = TypeVar("T")

BACKUPS_KEPT = 8
BACKUP_PERIOD_SECONDS = 600
MAX_FILE_BYTES = 500_000_000


class DamagedFileError(FileError):
    """A project file that no longer reads. `ProjectFolder.restore` may bring it back."""


class ProjectFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = root / PROJECT_FILE
        self.runs = root / "runs"
        self.codebook = root / "codebook"
        self.summaries = root / "summaries"
        # What belongs to this computer alone: the lock, backups and automatic runs.
        self.local = root / ".local"
        # By broadcast, with the stamp of the file that it was read from.
        self.retimings: dict[str, tuple[object, Retiming]] = {}
        # By broadcast: what another copy of it says of its recording, for one whose own is missing.
        self.borrowed: dict[str, tuple[Retiming, Fingerprint | None]] = {}
        # The codebook as last read, with its stamp.
        self.ledger: tuple[object, Ledger] | None = None

    def broadcast(self, broadcast_id: str) -> Path:
        return self.root / "broadcasts" / f"{file_name(broadcast_id)}.json"

    def annotations(self, annotator: str, broadcast_id: str) -> Path:
        return self.root / "annotators" / file_name(annotator) / f"{file_name(broadcast_id)}.json"

    def place(self, annotator: str) -> Path:
        return self.local / "places" / f"{file_name(annotator)}.json"

    def broadcast_ids(self) -> list[str]:
        return sorted(map(unquote, original_stems(self.root / "broadcasts")))

    def namesakes(self, broadcast_id: str) -> list[str]:
        """That id, and those that other programmes of its name were given, as far as the project has them."""
        return list(map(unquote, numbered_stems(self.broadcast(broadcast_id))))

    def annotators(self) -> list[str]:
        return sorted(unquote(path.name) for path in (self.root / "annotators").glob("[!.]*") if path.is_dir())

    def stamp(self, path: Path) -> tuple[object, ...]:
        """Changes whenever the file or a conflict copy of it does. Empty while there is neither."""
        return tuple(filter(None, map(stamp, (path, *conflict_copies(path)))))

    def codebook_stamp(self) -> tuple[str, ...]:
        """The names of the codebook's changes. A new one may change labels, although no annotator's file does."""
        return tuple(json_stems(self.codebook))

    def read(self, path: Path, decode: Callable[[bytes], T]) -> T:
        """Of a file with git's conflict markers, our side."""
        return self.read_sides(path, decode)[0]

    def read_sides(self, path: Path, decode: Callable[[bytes], T]) -> list[T]:
        """The file or, if it has git's conflict markers, both sides of it."""
        with naming_errors(path):
            if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                raise DamagedFileError(path, "missing, or not a file that newsdesk wrote")
            content = patiently(path.read_bytes)
        try:
            return [decode(side) for side in sides(content)]
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, FileError) as error:
            raise DamagedFileError(path, f"damaged ({getattr(error, 'cause', error)})") from error

    def read_versions(self, path: Path, decode: Callable[[bytes], T]) -> list[T]:
        """The file, and every rival version of it that git or a sync tool has left."""
        copies = conflict_copies(path)
        files = copies if copies and not path.exists() else [path, *copies]
        return [version for file in files for version in self.read_sides(file, decode)]

    def write_merged(self, path: Path, content: bytes) -> None:
        """Write what was made of all the file's versions. Its conflict copies then go among its backups."""
        self.write(path, content)
        with suppress(OSError, FileError):
            self._set_copies_aside(path)

    def delete(self, path: Path) -> None:
        self._set_copies_aside(path)
        patiently(partial((self.inside(path.parent) / path.name).unlink, missing_ok=True))

    def write(self, path: Path, content: bytes, *, back_up: bool = True) -> None:
        write_atomically(self.inside(path), content)
        if back_up:
            # The file itself is safe by now, so a failed backup must not fail the save.
            with suppress(OSError, FileError):
                self._back_up(path, content)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other windows and commands from writing between a read and the write that follows from it."""
        path = self.inside(self.local / "lock")
        with naming_errors(self.root):
            if not (self.local / ".gitignore").exists():
                write_atomically(self.inside(self.local / ".gitignore"), b"*\n")
            lock = FileLock(path, timeout=20)
            try:
                lock.acquire(poll_interval=0.005)
            except Timeout as error:
                raise FileError(self.root, "another newsdesk is still writing to this project") from error
        try:
            yield
        finally:
            lock.release()

    def restore(self, path: Path, decode: Callable[[bytes], object]) -> None:
        """Put back the newest backup that reads. The damaged file is kept beside it."""
        for backup in reversed(self._backups(path)):
            with suppress(NewsdeskError):
                self.read(backup, decode)
                with naming_errors(path):
                    if path.is_file():
                        write_atomically(self.inside(path.with_suffix(f".{time.time_ns()}.damaged")), path.read_bytes())
                    self.write(path, backup.read_bytes(), back_up=False)
                return
        raise FileError(path, "there is no backup of this file that can be read")

    def was_written_here(self, path: Path) -> bool:
        """Whether the file is as newsdesk last wrote it on this computer."""
        with suppress(OSError, IndexError):
            return self._backups(path)[-1].read_bytes() == path.read_bytes()
        return False

    def is_in_git(self) -> bool:
        return any((folder / ".git").exists() for folder in (self.root, *self.root.parents))

    def inside(self, path: Path) -> Path:
        """`path`, unless a link would lead a write to it out of the project."""
        if not path.resolve().is_relative_to(self.root.resolve()):
            raise FileError(path, "a link leads out of the project, so nothing is written there")
        return path

    def _set_copies_aside(self, path: Path) -> None:
        for copy in conflict_copies(path):
            kept = self.inside(self._backup_folder(path) / f"{time.time_ns()}.conflict")
            kept.parent.mkdir(parents=True, exist_ok=True)
            (self.inside(copy.parent) / copy.name).replace(kept)

    def _backup_folder(self, path: Path) -> Path:
        return self.local / "backups" / path.relative_to(self.root)

    def _backups(self, path: Path) -> list[Path]:
        return sorted(self._backup_folder(path).glob("*.json"))

    def _back_up(self, path: Path, content: bytes) -> None:
        backup = self.inside(self._backup_folder(path) / f"{int(time.time() // BACKUP_PERIOD_SECONDS):010}.json")
        backup.parent.mkdir(parents=True, exist_ok=True)
        backup.write_bytes(content)
        for old in self._backups(path)[:-BACKUPS_KEPT]:
            old.unlink()
