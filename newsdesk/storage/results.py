"""Where results may be written: never over an input, a project's files, or anybody else's work."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from newsdesk.core.errors import FileError
from newsdesk.storage.files import PROJECT_FILE, stamp
from newsdesk.storage.home import home_folder

_IS_AN_INPUT = "this would write over an input or a recording's turns; choose another name"
_PROJECT_PARTS = (PROJECT_FILE, "broadcasts", "annotators", "runs", ".local")


class WouldOverwriteError(FileError):
    """The file is not as newsdesk wrote it, so it is replaced only if the user says so."""


class Results:
    """The files that one task writes. `claim` them before any work, and write them inside the `with` block.

    An existing file may be replaced if newsdesk wrote it and nobody has changed it since, or with `overwrite`.
    """

    def __init__(self, protected: Iterable[Path] = (), *, overwrite: bool = False) -> None:
        self._overwrite = overwrite
        self._protected: set[object] = set()
        self._claimed: dict[object, tuple[Path, object]] = {}
        self.protect(protected)

    def protect(self, inputs: Iterable[Path]) -> None:
        identities = set(map(_identity, inputs))
        self._protected |= identities
        for identity in identities & self._claimed.keys():
            raise FileError(self._claimed[identity][0], _IS_AN_INPUT)

    def claim(self, outputs: Iterable[Path]) -> None:
        outputs = list(outputs)
        self.reserve(outputs)
        self.refuse_replacing(outputs)

    def reserve(self, outputs: Iterable[Path]) -> None:
        for output in outputs:
            if _identity(output) in self._protected:
                raise FileError(output, _IS_AN_INPUT)
            if _belongs_to_a_project(output.resolve()):
                raise FileError(output, "a project keeps its own files here; choose another place")
            # A replaced file's inode may have gone to another since.
            if (known := self._claimed.get(_identity(output))) and _identity(known[0]) == _identity(output):
                raise FileError(output, "two results would get this name; rename one of the inputs")
            self._claimed[_identity(output)] = output, stamp(output)

    def refuse_replacing(self, outputs: Iterable[Path]) -> None:
        if not self._overwrite and (foreign := list(filter(is_somebodys_work, outputs))):
            more = f" (and {len(foreign) - 1} more like it)" if len(foreign) > 1 else ""
            cause = f"newsdesk did not write this file, or it has been changed since{more}"
            raise WouldOverwriteError(foreign[0], f"{cause}; choose another place, or pass --overwrite")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for output, before in self._claimed.values():
            _sign(output, before)

    @contextmanager
    def writing(self, output: Path) -> Iterator[None]:
        """In place of the `with` block, for a long task that may be killed between one result and the next."""
        before = stamp(output)
        try:
            yield
        finally:
            _sign(output, before)
            self._claimed[_identity(output)] = output, stamp(output)  # The new file has a new identity.


def _sign(output: Path, before: object) -> None:
    # Without its receipt a result is still good. Replacing it will only need the user's word.
    with suppress(OSError):
        if output.is_file() and stamp(output) != before:
            _receipt(output).parent.mkdir(parents=True, exist_ok=True)
            _receipt(output).write_bytes(_digest(output))


def is_somebodys_work(path: Path) -> bool:
    if not (path.is_file() and path.stat().st_size):
        return False
    with suppress(OSError):
        return _receipt(path).read_bytes() != _digest(path)
    return True


def _receipt(path: Path) -> Path:
    """Holds the digest of what newsdesk last wrote at `path`."""
    return home_folder() / "written" / hashlib.blake2b(bytes(path.resolve()), digest_size=16).hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _belongs_to_a_project(path: Path) -> bool:
    return any(part.name in _PROJECT_PARTS and (part.parent / PROJECT_FILE).exists() for part in (path, *path.parents))


def _identity(path: Path) -> object:
    """Equal for two names of one file, and for new names that a case-blind disk would confuse."""
    try:
        status = path.stat()
    except OSError:
        return str(path.resolve()).casefold()
    return status.st_dev, status.st_ino
