"""Writing a project's labelled broadcasts out."""

from collections.abc import Sequence
from pathlib import Path

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.formats.registry import output_format, write_broadcast
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.project.team.consensus import unsettled_notice
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results
from newsdesk.workflows.importing.inputs import protected_files


def export(
    project: Project | str | Path,
    folder: str | Path,
    *,
    annotator: str | None = None,
    format: str = "json",
    broadcasts: Sequence[str] | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[Path]:
    """Write each broadcast, or those with the ids `broadcasts`, as `<id>.<ext>` in `folder`.

    The labels and notes are one annotator's, or else the team's.
    Only `overwrite` replaces a file that newsdesk did not write, or that has been changed since.
    """
    project, folder = Project.open(project), Path(folder)
    suffix = output_format(folder, format).suffixes[0]
    annotator = whose_labels(project, annotator)
    names = project.broadcast_ids() if broadcasts is None else broadcasts
    paths = {name: folder / f"{file_name(name)}{suffix}" for name in names}
    told: set[str] = set()
    ties, codebook = 0, project.codebook
    recordings = (found.audio or found.replaced_audio for found in map(project.found, paths))
    with Results(protected_files(recordings), overwrite=overwrite) as results:
        results.claim(paths.values())
        for done, (name, path) in enumerate(paths.items()):
            progress("Exporting", done / len(paths))
            if annotator is None:
                team = project.consensus(name)
                broadcast, notices = team.broadcast, [str(conflict) for conflict in team.conflicts]
                ties += team.ties
            else:
                broadcast, notices = project.labelled(name, annotator), []
            write_broadcast(broadcast, path, format, codebook=codebook, notify=notices.append)
            for notice in notices:
                if (cause := notice.replace(str(path), "").replace(path.name, "")) not in told:
                    told.add(cause)
                    notify(notice)
    if ties:
        notify(unsettled_notice(ties))
    return list(paths.values())


def whose_labels(project: Project, annotator: str | None) -> str | None:
    """The project's spelling of the name, or None for the team. Raises if nobody of that name has labels."""
    if annotator in (None, AGREED):
        return None
    if (name := project.annotator(annotator)) not in project.files.annotators():
        known = ", ".join(project.annotators()) or "nobody"
        raise FileError(project.folder, f"it has no labels by {annotator!r}; its annotators are: {known}")
    return name
