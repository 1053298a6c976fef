"""What a training run keeps beside its model: its settings, its scores and the labels that it saw."""

import gzip
import io
import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.errors import FileError
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.default import DefaultModel
from newsdesk.models.model import Model, ModelName
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.project.folder import MAX_FILE_BYTES
from newsdesk.project.project import Project
from newsdesk.storage.files import write_atomically

_RECORD, _LABELS = "run.json", "labels.json.gz"


class Run(Struct, frozen=True):
    name: str
    model: ModelName
    from_scratch: bool
    # None for the default model.
    paper: PaperSettings | None
    # Whether the window started it by itself. Only the newest of those are kept.
    automatic: bool
    # Labelled broadcasts, and the turns reviewed for each kind of label.
    counts: dict[str, int]
    # Equal for two runs that saw the same turns and labels.
    digest: str
    # Held-out scores, and the scores on the same labels of the model that was in use.
    scores: dict[str, float]
    scores_before: dict[str, float]
    # False if it validated worse, and so was not put to use.
    accepted: bool
    co_trained: bool | None = None
    # What lacked labels.
    missing: tuple[str, ...] = ()


class Seen(Struct, frozen=True, omit_defaults=True):
    """A broadcast as a run saw it, and what the run made of it while it was held out."""

    id: str
    language: str
    date: str | None
    music: tuple[Span, ...]
    turns: tuple[Turn, ...]
    held_out: tuple[Suggestion, ...] = ()


def read_run(project: Project, name: str) -> Run:
    return project.files.read(project.runs.folder(name) / _RECORD, msgspec.json.Decoder(Run).decode)


def list_runs(project: Project) -> list[Run]:
    """Oldest first, without those that cannot be read."""
    runs = []
    for name in project.runs.names():
        try:
            runs.append(replace(read_run(project, name), name=name))
        except FileError:
            continue
    return runs


def run_model(project: Project, name: str) -> Model:
    if read_run(project, name).model == "default":
        return DefaultModel.load(project.runs.folder(name))
    from newsdesk.models.paper.model import PaperModel

    return PaperModel.load(project.runs.folder(name))


def run_broadcasts(project: Project, name: str) -> list[Broadcast]:
    """The labelled broadcasts that the run trained on, as they were then, with their recordings where those are now."""
    present = set(project.broadcast_ids())
    return [
        Broadcast(
            seen.id,
            seen.turns,
            seen.language,
            seen.date,
            project.base(seen.id).audio if seen.id in present else None,
            seen.music,
        )
        for seen in read_seen(project, name)
    ]


def read_seen(project: Project, name: str) -> list[Seen]:
    def decode(content: bytes) -> list[Seen]:
        try:
            return msgspec.json.decode(gzip.open(io.BytesIO(content)).read(MAX_FILE_BYTES), type=list[Seen])
        except (OSError, EOFError, zlib.error) as error:
            raise msgspec.DecodeError(str(error)) from error

    return project.files.read(project.runs.folder(name) / _LABELS, decode)


def seen_as(broadcast: Broadcast, held_out: Sequence[Suggestion] = ()) -> Seen:
    turns = tuple(replace(turn, recognised=None, extras={}) for turn in broadcast.turns)
    return Seen(broadcast.id, broadcast.language, broadcast.date, broadcast.music, turns, tuple(held_out))


def write_run(folder: Path, run: Run, seen: Sequence[Seen]) -> None:
    write_atomically(folder / _RECORD, msgspec.json.format(msgspec.json.encode(run)) + b"\n")
    write_atomically(folder / _LABELS, gzip.compress(msgspec.json.encode(seen), compresslevel=3, mtime=0))
