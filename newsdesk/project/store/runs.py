"""Training runs: one folder each, and which of them is in use.

A run that a person asked for is the team's, and never changes once written. Automatic runs and the choice of run
belong to one computer and stay out of git, so two clones have nothing to conflict over. Each naming of a run is
a file of its own, and the latest holds.
"""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

import msgspec
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.estimates import Difference
from newsdesk.models.codes.units import CODES_BASIS, Accuracy
from newsdesk.models.registry import DEFAULT_MODEL, ModelSettings
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.storage.files import naming_errors, write_atomically

AUTOMATIC_RUNS_KEPT = 10
OUTDATED = "was trained for other features or other starter models than this newsdesk has"
LONGEST_TITLE = 60
_RECORD = "run.json"


class Unscored(StrEnum):
    """Why a run lacks a score."""

    NO_LABELS = "no labels"
    TOO_FEW_LABELS = "too few labels"
    SEEN_BY_STARTER = "seen by the starter"
    NOT_PREDICTED = "not predicted"
    NOT_VALIDATED = "not validated"
    NOT_RECORDED = "not recorded"


class Run(ModelSettings, frozen=True, kw_only=True):
    """The record of one training: the settings that built its model, what it saw and how it scored."""

    name: str
    # The name that a person gave it, if any.
    title: str = ""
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
    # By the keys of `scores`: how each differs from that before, and why each of the others is missing.
    differences: dict[str, Difference] = msgspec.field(default_factory=dict)
    unscored: dict[str, Unscored] = msgspec.field(default_factory=dict)
    # Where the starter models have seen every broadcast: the scores of the same training without them.
    scores_from_scratch: dict[str, float] = msgspec.field(default_factory=dict)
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
        # A plug-in that cannot be loaded says so when it is used.
        with suppress(NewsdeskError):
            return self.basis != self.build().basis or (bool(self.codes) and self.codes_basis != CODES_BASIS)
        return False

    def why_unscored(self, key: str, kind: Kind) -> Unscored:
        return self.unscored.get(key, Unscored.NOT_RECORDED) if self.counts.get(kind) else Unscored.NO_LABELS


class _Naming(msgspec.Struct):
    run: str
    title: str


def new_run_name() -> str:
    """Sorts by time, and differs between computers."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}"


class Runs:
    def __init__(self, files: ProjectFolder) -> None:
        self._files = files
        self._local = files.local / "runs"
        self._places = files.runs, self._local
        self._choice = self._local / "in-use.json"
        self._namings = files.runs / "names"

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
        return self._read(name, self._titles())

    def find(self, name: str) -> Run:
        """By the name that a person gave it, in any case, or by its own."""
        titled = self._titled(name)
        if len(titled) > 1:
            raise NewsdeskError(f"{name!r} names several runs; give one of {', '.join(run.name for run in titled)}")
        return titled[0] if titled else self.read(name)

    def free_title(self, title: str, run: Run | None = None) -> str:
        """The title, tidied. Raises unless it would name that run, or a new one, and no other."""
        title = _tidy(title)
        if len(title) > LONGEST_TITLE or any(category(letter) in ("Cc", "Cs") for letter in title):
            raise NewsdeskError(f"a run's name must be plain text of at most {LONGEST_TITLE} characters")
        if title in self.names() or any(other != run for other in self._titled(title)):
            raise NewsdeskError(f"there is already a run called {title!r}")
        return title

    def set_title(self, run: Run, title: str) -> Run:
        """An automatic run becomes the team's, and so is kept. An empty title takes the name away."""
        title = self.free_title(title, run)
        with self._files.locked(), naming_errors(self._files.runs):
            if title and (folder := self.folder(run.name)).parent == self._files.inside(self._local):
                self._files.inside(self._files.runs).mkdir(exist_ok=True)
                folder.rename(self._files.runs / run.name)
            if title != run.title:
                # A colleague's clock may be ahead, so the number says which naming is later.
                path = self._namings / f"{len(self._naming_files()):06}-{new_run_name()}.json"
                self._files.write(path, msgspec.json.encode(_Naming(run.name, title)) + b"\n", back_up=False)
        return replace(run, title=title)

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
        spare = [each for each in self if (self._local / each.name).exists() and each != self.in_use(each.model)]
        for old in spare[:-AUTOMATIC_RUNS_KEPT]:
            shutil.rmtree(self._files.inside(self._local / old.name), ignore_errors=True)

    def _read(self, name: str, titles: dict[str, str]) -> Run:
        run = self._files.read(self.folder(name) / _RECORD, _decode_run)
        return replace(run, name=name, title=titles.get(name, run.title))

    def _readable(self, names: Iterable[str]) -> Iterator[Run]:
        titles = self._titles()
        for name in names:
            with suppress(FileError):
                yield self._read(name, titles)

    def _titled(self, title: str) -> list[Run]:
        return [run for run in self if run.title and run.title.casefold() == _tidy(title).casefold()]

    def _titles(self) -> dict[str, str]:
        """By run, those given since it was trained."""
        titles = {}
        for path in self._naming_files():
            with suppress(FileError):
                naming = self._files.read(path, msgspec.json.Decoder(_Naming).decode)
                titles[naming.run] = naming.title
        return titles

    def _naming_files(self) -> list[Path]:
        return sorted(self._namings.glob("[!.]*.json"))

    def _choices(self) -> dict[str, str]:
        with suppress(FileError):
            return self._files.read(self._choice, msgspec.json.Decoder(dict[str, str]).decode)
        return {}


def _tidy(title: str) -> str:
    return normalize("NFC", " ".join(title.split()))


def _decode_run(content: bytes) -> Run:
    record = msgspec.json.decode(content, type=dict[str, Any])
    try:
        # Format 1 has the options under "paper".
        return msgspec.convert({"options": record.get("paper")} | record, Run)
    except NewsdeskError as error:
        raise msgspec.DecodeError(str(error)) from error
