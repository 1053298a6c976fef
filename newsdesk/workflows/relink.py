"""Finding recordings that have moved."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from newsdesk.audio.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.project.project import Project


def relink(project: Project | str | Path, broadcast_id: str, recording: str | Path) -> list[str]:
    """Give the broadcast that recording, and return the ids of all that were linked.

    Other broadcasts whose missing recordings lie in the same folder, under their old names, are linked too.
    """
    project, recording = Project.open(project), Path(recording).absolute()
    Recording(recording)
    found = {broadcast_id: recording}
    for name in project.broadcast_ids():
        try:
            audio = project.base(name).audio
        except FileError:
            continue
        if audio and not audio.exists() and (moved := recording.with_name(audio.name)).is_file():
            found.setdefault(name, moved)
    for name, path in found.items():
        project.update_base(name, partial(replace, audio=path))
    return list(found)
