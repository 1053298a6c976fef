"""What a run keeps beside its model: the labels that it saw, and its held-out suggestions for them."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Variable
from newsdesk.evaluation.scoring.held_out import HeldOut, Opening
from newsdesk.evaluation.scoring.splits import is_labelled
from newsdesk.models.codes.units import is_coded
from newsdesk.project.project import Project
from newsdesk.project.store.folder import MAX_FILE_BYTES
from newsdesk.project.store.runs import Run
from newsdesk.storage.files import write_atomically

_FILE = "labels.json.gz"


class Snapshot(Struct, frozen=True, omit_defaults=True):
    """A broadcast as a run saw it, and what the run made of it while it was held out."""

    id: str
    language: str
    date: str | None
    music: tuple[Span, ...]
    turns: tuple[Turn, ...]
    held_out: tuple[Suggestion, ...] = ()
    story_starts: tuple[Opening, ...] | None = None

    @classmethod
    def of(cls, broadcast: Broadcast, found: HeldOut | None = None) -> Self:
        turns = tuple(replace(turn, recognised=None, extras={}, codes={}) for turn in broadcast.turns)
        seen = cls(broadcast.id, broadcast.language, broadcast.date, broadcast.music, turns)
        return replace(seen, held_out=found.suggestions, story_starts=found.openings) if found else seen


def labels_digest(broadcasts: Iterable[Broadcast]) -> str:
    """Equal wherever the labelled broadcasts have the same turns and labels."""
    snapshots = [Snapshot.of(each) for each in broadcasts if is_labelled(each)]
    return hashlib.blake2b(msgspec.json.encode(snapshots), digest_size=16).hexdigest()


def codes_digest(broadcasts: Iterable[Broadcast], variables: Sequence[Variable]) -> str:
    """Equal wherever the coder would learn the same. Empty if nothing is coded."""
    coded = [
        (each.id, each.date, [(turn.speaker, turn.text, turn.role, turn.story, turn.codes) for turn in each.turns])
        for each in broadcasts
        if is_coded(each, variables)
    ]
    wording = [
        (each.name, each.unit, [(value.name, value.description) for value in each.values.values()])
        for each in variables
    ]
    content = msgspec.json.encode((wording, coded), order="deterministic")
    return hashlib.blake2b(content, digest_size=16).hexdigest() if coded else ""


def write_snapshots(folder: Path, snapshots: Sequence[Snapshot]) -> None:
    write_atomically(folder / _FILE, gzip.compress(msgspec.json.encode(snapshots), compresslevel=3, mtime=0))


def read_snapshots(project: Project, run: Run) -> list[Snapshot]:
    return project.files.read(project.runs.folder(run.name) / _FILE, _decode)


def _decode(content: bytes) -> list[Snapshot]:
    try:
        return msgspec.json.decode(gzip.open(io.BytesIO(content)).read(MAX_FILE_BYTES), type=list[Snapshot])
    except (OSError, EOFError, zlib.error) as error:
        raise msgspec.DecodeError(str(error)) from error
