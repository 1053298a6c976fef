"""Finding recordings that have moved."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from newsdesk.audio.decode.recording import is_recording
from newsdesk.audio.fingerprint import fingerprint_of, holds
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.project.project import Project
from newsdesk.storage.cache import sampled_digest


class OtherRecordingError(FileError):
    """The file is linked only if the user says so."""


def relink(
    project: Project | str | Path, broadcast_id: str, recording: str | Path, *, force: bool = False
) -> list[str]:
    """Give the broadcast that recording, and return the ids of all that were linked.

    Other broadcasts whose missing recordings lie in the same folder are linked too.
    """
    project, recording = Project.open(project), Path(recording).absolute()
    fingerprint, known = fingerprint_of(recording), project.found(broadcast_id).fingerprint
    if known and holds(recording, known):
        fingerprint = known
    elif known and not force:
        raise OtherRecordingError(recording, f"this is not the recording that {broadcast_id} was made from")
    project.update_found(broadcast_id, partial(replace, audio=recording, replaced_audio=None, fingerprint=fingerprint))
    lost = [each for each in recordings_of(project) if not (each.audio and each.audio.exists())]
    found = _found_in(recording.parent, lost) if lost else {}
    for name, path in found.items():
        project.update_found(name, partial(replace, audio=path, replaced_audio=None))
    return [broadcast_id, *found]


def recordings_of(project: Project) -> list[Broadcast]:
    """The broadcasts that have or had a recording, without their turns."""
    broadcasts = []
    for name in project.broadcast_ids():
        with suppress(FileError):
            broadcasts.append(project.found(name).with_turns(()))
    return [each for each in broadcasts if each.audio or each.replaced_audio]


def _found_in(folder: Path, lost: list[Broadcast]) -> dict[str, Path]:
    """Each is known by its bytes under any name, or else by its sound under its old one."""
    by_digest = {}
    for path in filter(is_recording, folder.iterdir()):
        with suppress(FileError):
            by_digest[sampled_digest(path)] = path
    names = {each.id: old.name for each in lost if (old := each.audio or each.replaced_audio)}
    uses, found = Counter(names.values()), {}
    for broadcast in lost:
        namesake, known = folder / names[broadcast.id], broadcast.fingerprint
        # With no fingerprint there is only the name to go by, so it must be this broadcast's alone.
        if holds(namesake, known) if known else namesake.is_file() and uses[namesake.name] == 1:
            found[broadcast.id] = namesake
        elif known and known.file in by_digest:
            found[broadcast.id] = by_digest[known.file]
    return found
