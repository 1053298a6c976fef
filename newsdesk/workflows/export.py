"""Writing a project's labelled broadcasts out."""

from pathlib import Path

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.formats.registry import output_format, write_broadcast
from newsdesk.project.consensus import AGREED
from newsdesk.project.project import Project
from newsdesk.storage.files import refuse_overwriting
from newsdesk.storage.names import file_name
from newsdesk.workflows.inputs import protected_files


def export(
    project: Project | str | Path,
    folder: str | Path,
    *,
    annotator: str | None = None,
    format: str = "json",
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[Path]:
    """Write each broadcast as `<id>.<ext>` in `folder`, with one annotator's labels or else the team's."""
    project, folder = Project.open(project), Path(folder)
    suffix = output_format(folder, format).suffixes[0]
    if annotator not in (None, AGREED) and project.annotator(annotator) not in project.files.annotators():
        known = ", ".join(project.annotators()) or "nobody"
        raise FileError(project.folder, f"it has no labels by {annotator!r}; its annotators are: {known}")
    paths = {name: folder / f"{file_name(name)}{suffix}" for name in project.broadcast_ids()}
    recordings = [project.base(name).audio for name in paths]
    refuse_overwriting(paths.values(), protected_files(recordings))
    told: set[str] = set()
    for done, (name, path) in enumerate(paths.items()):
        progress("Exporting", done / len(paths))
        broadcast = project.labelled(name, annotator)
        notices: list[str] = []
        write_broadcast(broadcast, path, format, notify=notices.append)
        for notice in notices:
            if (cause := notice.replace(str(path), "").replace(path.name, "")) not in told:
                told.add(cause)
                notify(notice)
    return list(paths.values())
