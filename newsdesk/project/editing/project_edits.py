"""One annotator's edit of many broadcasts at once. Nothing is written unless all of them can be read."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from newsdesk.core.progress import Progress, silent
from newsdesk.project.editing.editor import AnnotationEditor, Change
from newsdesk.project.project import Project

# By broadcast.
Edits = Mapping[str, Callable[[AnnotationEditor], Change]]
Changes = dict[str, Change]


def edit_broadcasts(
    project: Project,
    annotator: str,
    edits: Edits,
    *,
    planned: Callable[[Changes], object] = silent,
    progress: Progress = silent,
) -> Changes:
    """`planned` is given the changes before any is saved, so that they can be reverted however the saving ends."""
    changes, files = {}, []
    for done, (name, edit) in enumerate(edits.items()):
        progress("Reading", done / len(edits) / 2)
        editor = AnnotationEditor(project, name, annotator, silent)
        if (change := edit(editor)).edit:
            changes[name] = replace(change, rows=frozenset())
            files.append(editor.file)
    planned(changes)
    for done, file in enumerate(files):
        progress("Saving", (1 + done / len(files)) / 2)
        file.save()
    return changes


def reverting(project: Project, changes: Changes) -> Edits:
    """The edits that undo those changes, in the broadcasts that are still in the project."""
    present = changes.keys() & project.broadcast_ids()
    return {name: partial(AnnotationEditor.revert, change=changes[name]) for name in sorted(present)}
