"""Saving some words as a clip."""

from collections.abc import Sequence
from pathlib import Path

from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound
from newsdesk.core.progress import Progress, silent
from newsdesk.storage.results import Results
from newsdesk.workflows.importing.inputs import protected_files


def save_clip(
    clips: Sequence[Clip], title: str, path: Path, *, overwrite: bool = False, progress: Progress = silent
) -> Path:
    """The pieces as one file, which is never one of their recordings."""
    with Results(protected_files({clip.path for clip in clips}), overwrite=overwrite) as results:
        results.claim([path])
        write_sound(clips, path, title=title, progress=progress)
    return path
