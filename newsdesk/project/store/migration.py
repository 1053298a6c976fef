"""Bringing a project of an earlier format up to the present one. Safe to stop at any point and run again."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.project.store.annotation_file import AnnotationFile
from newsdesk.project.store.entries import AGREED, Entries, Original, Removal, TurnEdit, of_type
from newsdesk.project.store.settings import FORMAT
from newsdesk.storage.files import naming_errors

if TYPE_CHECKING:
    from newsdesk.project.project import Project


class _RunRecord(msgspec.Struct):
    automatic: bool = False


def migrate(project: "Project") -> None:
    """From format 1, whose files format 2 reads as they are, but which lacks what is added here."""
    for name in project.broadcast_ids():
        with suppress(FileError):  # A damaged file is named when it is opened.
            found = project.found(name)
            if found.audio and found.audio.is_file() and not found.fingerprint:
                project.update_found(name, lambda unchanged: unchanged)
            agreed = AnnotationFile(project.files, AGREED, name)
            known = agreed.history()
            agreed.queue_merged({k: edit for k, edit in adopted_in_format_1(project, name).items() if k not in known})
            agreed.save()
    _take_runs_out_of_git(project)
    project.store_settings(msgspec.structs.replace(project.settings, format=FORMAT))


def adopted_in_format_1(project: "Project", broadcast_id: str) -> Entries:
    """Format 1 wrote adopted edits into the found turns, where analyzing again would undo them."""
    found, lineage = project.revision(broadcast_id)
    turns = {turn.id: turn for turn in found.turns}
    return {
        removal.key: TurnEdit(turn.id, removal.when, turn, Original(turn.start, turn.end))
        for annotator in (project.annotators() if len(lineage) > 1 else ())
        for removal in of_type(AnnotationFile(project.files, annotator, broadcast_id).history(), Removal)
        if removal.key[0] == "mend" and not removal.earlier and (turn := turns.get(removal.key[-1]))
    }


def _take_runs_out_of_git(project: "Project") -> None:
    files, moving = project.files, []
    for path in sorted(files.runs.glob("*/run.json")):
        with suppress(FileError):
            moving += [path.parent] * files.read(path, msgspec.json.Decoder(_RunRecord).decode).automatic
    with files.locked(), naming_errors(files.runs):
        for path in (*moving, *files.runs.glob("in-use.json")):
            target = files.inside(files.local / "runs" / path.name)
            target.parent.mkdir(exist_ok=True)
            if not target.is_dir():
                files.inside(path).replace(target)
