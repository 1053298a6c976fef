"""Training runs: one folder each, and which of them is in use.

A run that a person asked for is the team's, and never changes once written. Automatic runs and the choice of run
belong to one computer and stay out of git, so two clones have nothing to conflict over.
"""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.models.codes.units import CODES_BASIS, Accuracy
from newsdesk.models.registry import DEFAULT_MODEL, ModelSettings
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.storage.files import naming_errors, write_atomically

AUTOMATIC_RUNS_KEPT = 10
OUTDATED = "was trained for other features or other starter models than this newsdesk has"
_RECORD = "run.json"


class Run(ModelSettings, frozen=True, kw_only=True):
    """The record of one training: the settings that built its model, what it saw and how it scored."""

    name: str
    # The `Model.basis` that its weights depend on. Format 1 did not record it.
    basis: str = ""
    # Whether newsdesk started it by itself. Only the newest of those are kept.
    automatic: bool
    # Labelled broadcasts, and the turns reviewed for each variable.
    counts: dict[str, int]
    # Equal for two runs that saw the same turns and labels.
    digest: str
    # Held-out scores, and the scores on the same labels of the model that was in use.
    scores: dict[str, float]
    scores_before: dict[str, float]
    # False if it validated worse, and so was not put to use.
    accepted: bool
    # What lacked labels.
    missing: tuple[str, ...] = ()
    # Held out, with every role told apart.
    roles: Accuracy | None = None
    # By name, the held-out accuracy of each of the study's variables that it learned. Then, as above, for those.
    codes: dict[str, Accuracy] = msgspec.field(default_factory=dict)
    codes_basis: str = ""
    codes_digest: str = ""

    @property
    def settings(self) -> ModelSettings:
        return ModelSettings(self.model, self.from_scratch, self.options)

    @property
    def is_outdated(self) -> bool:
        """Whether its weights have lost their meaning. Its record and its labels still hold."""
        return self.basis != self.build().basis or (bool(self.codes) and self.codes_basis != CODES_BASIS)


def new_run_name() -> str:
    """Sorts by time, and differs between computers."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}"


class Runs:
    def __init__(self, files: ProjectFolder) -> None:
        self._files = files
        self._local = files.local / "runs"
        self._places = files.runs, self._local
        self._choice = self._local / "in-use.json"

    def __iter__(self) -> Iterator[Run]:
        """Oldest first, without those that cannot be read."""
        return self._readable(self.names())

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted({record.parent.name for place in self._places for record in place.glob(f"[!.]*/{_RECORD}")})

    def folder(self, name: str) -> Path:
        found = [place / name for place in self._places if (place / name / _RECORD).exists()]
        if not found or Path(name).name != name:
            raise FileError(self._files.runs, f"there is no run called {name!r}")
        return self._files.inside(found[0])

    def read(self, name: str) -> Run:
        return replace(self._files.read(self.folder(name) / _RECORD, _decode_run), name=name)

    def in_use(self, model: str = DEFAULT_MODEL) -> Run | None:
        """The run chosen for that model on this computer or, failing that, its newest accepted run."""
        chosen = self._readable(filter(None, [self._choices().get(model)]))
        accepted = (run for run in self._readable(reversed(self.names())) if run.accepted)
        return next((run for runs in (chosen, accepted) for run in runs if run.model == model), None)

    def use(self, run: Run) -> None:
        with self._files.locked():
            choices = {**self._choices(), run.model: run.name}
            self._files.write(self._choice, msgspec.json.encode(choices) + b"\n", back_up=False)

    def add(self, run: Run, write_files: Callable[[Path], None]) -> None:
        """The run appears whole or not at all, and is put to use if it was accepted."""
        scratch = self._files.inside(self._local / f".{run.name}.partial")
        folder = self._files.inside((self._local if run.automatic else self._files.runs) / run.name)
        try:
            with self._files.locked(), naming_errors(folder.parent):
                scratch.mkdir(parents=True)
                folder.parent.mkdir(exist_ok=True)
            write_files(scratch)
            write_atomically(scratch / _RECORD, msgspec.json.format(msgspec.json.encode(run)) + b"\n")
            with naming_errors(folder):
                scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        if run.accepted:
            self.use(run)
        spare = [each for each in self if each.automatic and each != self.in_use(each.model)]
        for old in spare[:-AUTOMATIC_RUNS_KEPT]:
            shutil.rmtree(self._files.inside(self._local / old.name), ignore_errors=True)

    def _readable(self, names: Iterable[str]) -> Iterator[Run]:
        for name in names:
            with suppress(FileError):
                yield self.read(name)

    def _choices(self) -> dict[str, str]:
        with suppress(FileError):
            return self._files.read(self._choice, msgspec.json.Decoder(dict[str, str]).decode)
        return {}


def _decode_run(content: bytes) -> Run:
    record = msgspec.json.decode(content, type=dict[str, Any])
    try:
        # Format 1 has the options under "paper".
        return msgspec.convert({"options": record.get("paper")} | record, Run)
    except NewsdeskError as error:
        raise msgspec.DecodeError(str(error)) from error
