"""Writes that leave either the old file or the new one, whatever happens meanwhile."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from newsdesk.core.errors import FileError

PROJECT_FILE = "project.json"
# Windows refuses to replace or delete a file while anyone reads it, a virus scanner or a sync tool included.
_PATIENCE_SECONDS = 3.0 if sys.platform == "win32" else 0.0
_RETRY_SECONDS = 0.01
_Result = TypeVar("_Result")

# Each is told a scratch path before it is used, so that whoever kills this process can remove what is left.
scratch_listeners: list[Callable[[Path], None]] = []


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Report the system's errors as errors of `path`."""
    try:
        yield
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def patiently(action: Callable[[], _Result]) -> _Result:
    """Read, rename or delete a file, waiting a little if another program has it in use."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(_RETRY_SECONDS)
    return action()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix. It becomes `path`, flushed to disk, if the block succeeds."""
    scratch = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    for listener in scratch_listeners:
        listener(scratch)
    try:
        with naming_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            try:
                patiently(lambda: scratch.replace(path))
            except PermissionError as error:
                raise FileError(path, "it cannot be replaced; it is read-only, or open in another program") from error
            _flush_folder(path.parent)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does; None while there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _flush_folder(folder: Path) -> None:
    # Makes the rename outlast a power cut. Windows and some network disks cannot flush a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
