"""A working copy of the sample bulletins."""

from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from newsdesk.formats.registry import read_broadcasts
from newsdesk.project.project import Project
from newsdesk.storage.files import write_atomically
from newsdesk.storage.home import home_folder


def sample_project(folder: str | Path | None = None, annotator: str | None = None) -> Project:
    """The project of synthetic bulletins, made on first use. It has its own copy of the sound, so it can be moved."""
    project = Project.open_or_create(folder or home_folder() / "Sample bulletins")
    present = project.broadcast_ids()
    for path in sorted(Path(str(files("newsdesk.sample_broadcasts"))).glob("*.json")):
        if path.stem not in present:
            [broadcast] = read_broadcasts(path)
            assert broadcast.audio
            audio = project.folder / "recordings" / broadcast.audio.name
            write_atomically(audio, broadcast.audio.read_bytes())
            project.add(replace(broadcast, audio=audio), annotator)
    return project
