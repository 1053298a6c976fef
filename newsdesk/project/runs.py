"""Training runs: one folder each, and which of them is in use."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.project.folder import ProjectFolder
from newsdesk.storage.files import naming_faults


class Runs:
    def __init__(self, files: ProjectFolder) -> None:
        self._files = files
        self._choice = files.runs / "in-use.json"

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(path.name for path in self._files.runs.glob("[!.]*") if path.is_dir())

    def folder(self, name: str) -> Path:
        if name not in self.names():
            raise FileError(self._files.runs, f"there is no run called {name!r}")
        return self._files.inside(self._files.runs / name)

    @contextmanager
    def new(self) -> Iterator[tuple[str, Path]]:
        """A new run's name, and a folder to fill. The run appears only if the block succeeds."""
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}"
        scratch = self._files.inside(self._files.runs / f".{name}.partial")
        try:
            with naming_faults(self._files.runs):
                scratch.mkdir(parents=True)
                yield name, scratch
                scratch.rename(self._files.runs / name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def in_use(self, model: str = "default") -> str | None:
        """The run that serves that model, if one does."""
        name = self._choices().get(model)
        return name if name in self.names() else None

    def use(self, name: str, model: str = "default") -> None:
        self.folder(name)
        with self._files.locked():
            self._files.write(self._choice, msgspec.json.encode({**self._choices(), model: name}) + b"\n")

    def remove(self, name: str) -> None:
        with naming_faults(self._files.runs):
            shutil.rmtree(self.folder(name))

    def _choices(self) -> dict[str, str]:
        return self._files.read(self._choice, decode_choices) if self._choice.exists() else {}


decode_choices = msgspec.json.Decoder(dict[str, str]).decode
