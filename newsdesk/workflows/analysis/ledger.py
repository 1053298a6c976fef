"""What each result was made from, so that a batch can skip what is done."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from newsdesk.core.errors import FileError
from newsdesk.models.interface import Model
from newsdesk.project.project import Project
from newsdesk.storage.files import stamp, write_atomically
from newsdesk.storage.home import home_folder
from newsdesk.workflows.analysis.analyze import AnalysisOptions, Analyzed, Stamps, stamps_of
from newsdesk.workflows.analysis.sources import Source
from newsdesk.workflows.importing.inputs import protected_files
from newsdesk.workflows.importing.pairing import Neighbours


class _Entry(Struct, frozen=True):
    recipe: str
    # A file of turns may name a recording anywhere, which is known only once it has been read.
    recordings: Stamps
    results: list[str]


class Ledger:
    """Takes the state of the inputs when it is made, so that a change during the batch is noticed the next time."""

    def __init__(self, sources: Iterable[Source], options: AnalysisOptions, model: Model, neighbours: Neighbours):
        shared = [Path(name) for name in (options.turns, options.words, options.speech.voice_model) if name]
        common = _digest(version("newsdesk"), model.basis, options, stamps_of(shared), _project_state(options))
        self._recipes = {
            source: _digest(common, stamps_of(protected_files(source.files, neighbours))) for source in sources
        }

    def results_of(self, source: Source) -> list[Path]:
        """Those that were made from the same inputs, options and models. Empty unless all are still there."""
        with suppress(OSError, msgspec.DecodeError):
            entry = msgspec.msgpack.decode(_place(source).read_bytes(), type=_Entry)
            results = [source.target.with_name(name) for name in entry.results]
            same_sound = entry.recordings == stamps_of(map(Path, entry.recordings))
            if entry.recipe == self._recipes[source] and same_sound and all(map(stamp, results)):
                return results
        return []

    def note(self, source: Source, analyzed: Analyzed, results: list[Path]) -> None:
        entry = _Entry(self._recipes[source], analyzed.recordings, [path.name for path in results])
        # Without its entry a result is still good, and will only be made again.
        with suppress(FileError, UnicodeError):
            write_atomically(_place(source), msgspec.msgpack.encode(entry))


def _project_state(options: AnalysisOptions) -> object:
    """Its labels count as well as its model, since they name people and guide the recogniser."""
    if options.project is None:
        return None
    project = Project.open(options.project)
    run = project.runs.in_use(options.model)
    patterns = "*.json", "broadcasts/*.json", "annotators/**/*.json"
    files = (path for pattern in patterns for path in project.folder.glob(pattern))
    return run and run.name, project.codebook, stamps_of(files)


def _place(source: Source) -> Path:
    return home_folder() / "analyzed" / _digest(source.target.resolve())


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()
