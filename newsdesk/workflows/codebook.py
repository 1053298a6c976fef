"""Giving a project its codebook."""

from pathlib import Path

from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, silent
from newsdesk.formats.json.codebook_json import read_codebook
from newsdesk.project.project import Project


def set_codebook(
    project: Project | str | Path, codebook: Codebook | str | Path, *, removing: bool = False, notify: Notify = silent
) -> Codebook:
    """From a codebook or its file, making the project if need be. Returns the codebook as the project now has it.

    One that has no place for some labels is refused, unless `removing`.
    """
    new = codebook if isinstance(codebook, Codebook) else read_codebook(codebook)
    new.check()
    project = Project.open_or_create(project)
    try:
        notes = project.set_codebook(new, removing=removing)
    except NewsdeskError as error:
        if isinstance(error, FileError) or isinstance(codebook, Codebook):
            raise
        raise FileError(Path(codebook), str(error)) from None
    for note in notes:
        notify(note)
    return project.codebook
