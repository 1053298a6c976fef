"""Where a project keeps its files, and how each is written, backed up and restored."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

import msgspec
from filelock import FileLock, Timeout

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.storage.files import PROJECT_FILE, naming_faults, write_atomically
from newsdesk.storage.names import file_name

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
        # Locks and backups, which belong to this computer alone.
        self._local = root / ".local"

    def broadcast(self, broadcast_id: str) -> Path:
        return self.root / "broadcasts" / f"{file_name(broadcast_id)}.json"

    def sheet(self, annotator: str, broadcast_id: str) -> Path:
        return self.root / "annotators" / file_name(annotator) / f"{file_name(broadcast_id)}.json"

    def place(self, annotator: str) -> Path:
        return self._local / "places" / f"{file_name(annotator)}.json"

    def broadcast_ids(self) -> list[str]:
        return _names((self.root / "broadcasts").glob("*.json"), ".json")

    def annotators(self) -> list[str]:
        return _names(path for path in (self.root / "annotators").glob("*") if path.is_dir())

    def read(self, path: Path, decode: Callable[[bytes], T]) -> T:
        with naming_faults(path):
            if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                raise DamagedFileError(path, "missing, or not a file that newsdesk wrote")
            content = path.read_bytes()
        try:
            return decode(content)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, FileError) as error:
            raise DamagedFileError(path, f"damaged ({getattr(error, 'cause', error)})") from error

    def write(self, path: Path, content: bytes, *, back_up: bool = True) -> None:
        write_atomically(self.inside(path), content)
        if back_up:
            # The file itself is safe by now, so a failed backup must not fail the save.
            with suppress(OSError, FileError):
                self._back_up(path, content)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other windows and commands from writing between a read and the write that follows from it."""
        path = self.inside(self._local / "lock")
        with naming_faults(self.root):
            if not self._local.exists():
                write_atomically(self._local / ".gitignore", b"*\n")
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
                with naming_faults(path):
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

    def inside(self, path: Path) -> Path:
        """`path`, unless a link would lead a write to it out of the project."""
        if not path.resolve().is_relative_to(self.root.resolve()):
            raise FileError(path, "a link leads out of the project, so nothing is written there")
        return path

    def _backup_folder(self, path: Path) -> Path:
        return self._local / "backups" / path.relative_to(self.root)

    def _backups(self, path: Path) -> list[Path]:
        return sorted(self._backup_folder(path).glob("*.json"))

    def _back_up(self, path: Path, content: bytes) -> None:
        backup = self.inside(self._backup_folder(path) / f"{int(time.time() // BACKUP_PERIOD_SECONDS):010}.json")
        backup.parent.mkdir(parents=True, exist_ok=True)
        backup.write_bytes(content)
        for old in self._backups(path)[:-BACKUPS_KEPT]:
            old.unlink()


def _names(paths: Iterator[Path], suffix: str = "") -> list[str]:
    return sorted(unquote(path.name.removesuffix(suffix)) for path in paths if not path.name.startswith("."))
