"""Bringing a project of an earlier format up to the present one. Safe to stop at any point and run again."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.project.entries import AGREED, Mend, Original, Removal, keyed, of_type
from newsdesk.project.settings import FORMAT
from newsdesk.project.sheet import Sheet
from newsdesk.storage.files import naming_faults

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
            _record_adopted_edits(project, name)
    _take_runs_out_of_git(project)
    project.store_settings(msgspec.structs.replace(project.settings, format=FORMAT))


def _record_adopted_edits(project: "Project", broadcast_id: str) -> None:
    """Format 1 wrote adopted edits into the found turns, where analyzing again would undo them."""
    found, lineage = project.revision(broadcast_id)
    if len(lineage) < 2:
        return
    turns = {turn.id: turn for turn in found.turns}
    edits = [
        Mend(turn.id, removal.when, turn, Original(turn.start, turn.end, turn.speaker, turn.text))
        for annotator in project.annotators()
        for removal in of_type(Sheet(project.files, annotator, broadcast_id).history(), Removal)
        if removal.key[0] == "mend" and (turn := turns.get(removal.key[-1]))
    ]
    agreed = project.entries(broadcast_id, AGREED)
    project.store_entries(broadcast_id, AGREED, {key: edit for key, edit in keyed(*edits).items() if key not in agreed})


def _take_runs_out_of_git(project: "Project") -> None:
    files, moving = project.files, []
    for path in sorted(files.runs.glob("*/run.json")):
        with suppress(FileError):
            moving += [path.parent] * files.read(path, msgspec.json.Decoder(_RunRecord).decode).automatic
    with files.locked(), naming_faults(files.runs):
        for path in (*moving, *files.runs.glob("in-use.json")):
            target = files.inside(files.local / "runs" / path.name)
            target.parent.mkdir(exist_ok=True)
            if not target.is_dir():
                files.inside(path).replace(target)
