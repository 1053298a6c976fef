"""What each result was made from, so that a batch can skip what is done."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import msgspec
from msgspec import Struct

from newsdesk.core.errors import FileError
from newsdesk.models.interface import Model
from newsdesk.project.project import Project
from newsdesk.speech.settings import CAREFUL
from newsdesk.storage.files import stamp, write_atomically
from newsdesk.storage.home import home_folder
from newsdesk.storage.results import is_somebodys_work
from newsdesk.workflows.analysis.analyze import AnalysisOptions, Analyzed, Stamps, stamps_of
from newsdesk.workflows.analysis.sources import Source
from newsdesk.workflows.importing.inputs import protected_files
from newsdesk.workflows.importing.pairing import Neighbours


class _Entry(Struct, frozen=True):
    recipe: str
    # A file of turns may name a recording anywhere, which is known only once it has been read.
    recordings: Stamps
    results: dict[str, tuple[int, int, int] | None]
    lacking: list[str]


class Ledger:
    """Takes the state of the inputs when it is made, so that a change during the batch is noticed the next time."""

    def __init__(self, sources: Iterable[Source], options: AnalysisOptions, model: Model, neighbours: Neighbours):
        self._models_folder = options.speech.models_folder
        named = options.turns, options.words, options.speech.voice_model
        shared = [Path(name).expanduser() for name in named if name]
        # Nothing says whether a model that came as an object is the one that came last time.
        state = _project_state(options.project, options.model) if isinstance(options.model, str) else uuid4()
        common = _digest(version("newsdesk"), model.basis, options.absolute(), stamps_of(shared), state)
        self._recipes = {
            source: _digest(common, stamps_of(protected_files(source.files, neighbours))) for source in sources
        }

    def results_of(self, source: Source) -> list[Path]:
        """Those that were made from the same inputs, options and models. Empty unless all are still there."""
        with suppress(OSError, msgspec.DecodeError):
            entry = msgspec.msgpack.decode(_place(source).read_bytes(), type=_Entry)
            results = {source.target.with_name(name): made for name, made in entry.results.items()}
            same_sound = entry.recordings == stamps_of(map(Path, entry.recordings))
            # One that a person has edited is still the result. One that another command has replaced is not.
            stand = all(stamp(path) == made or is_somebodys_work(path) for path, made in results.items())
            if entry.recipe == self._recipes[source] and same_sound and stand and not self._can_better(entry):
                return list(results)
        return []

    def note(self, source: Source, analyzed: Analyzed, results: list[Path]) -> None:
        made = {path.name: stamp(path) for path in results}
        entry = _Entry(self._recipes[source], analyzed.recordings, made, analyzed.lacking)
        # Without its entry a result is still good, and will only be made again.
        with suppress(FileError, UnicodeError):
            write_atomically(_place(source), msgspec.msgpack.encode(entry))

    def _can_better(self, entry: _Entry) -> bool:
        """Whether a model that it had to do without has come since."""
        if not entry.lacking:
            return False
        from newsdesk.runtime.downloads import on_hand  # Slow to import.
        from newsdesk.speech.pretrained import VOICES, whisper_files

        files = {"voices": VOICES, "words": whisper_files(CAREFUL)[-1]}
        return any(on_hand(files[name], self._models_folder) for name in entry.lacking)


def _project_state(folder: str | Path | None, model: str) -> object:
    """Its labels count as well as its model, since they name people and guide the recogniser."""
    if folder is None:
        return None
    project = Project.open(folder)
    run = project.runs.in_use(model)
    patterns = "*.json", "broadcasts/*.json", "annotators/**/*.json"
    files = (path for pattern in patterns for path in project.folder.glob(pattern))
    return run and run.name, project.codebook, stamps_of(files)


def _place(source: Source) -> Path:
    return home_folder() / "analyzed" / _digest(source.target.resolve())


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()
