"""Bringing a project of an earlier format up to the present one. Safe to stop at any point and run again."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.project.store.annotation_file import AnnotationFile
from newsdesk.project.store.entries import AGREED, Entries, Original, Removal, TurnEdit, of_type
from newsdesk.project.store.former_digests import all_former_digests
from newsdesk.project.store.settings import FORMAT
from newsdesk.project.store.summaries import SummaryStore
from newsdesk.storage.files import naming_errors

if TYPE_CHECKING:
    from newsdesk.project.project import Project


class _RunRecord(msgspec.Struct):
    automatic: bool = False


def migrate(project: "Project") -> None:
    """The files of earlier formats are read as they are, but lack what is added here."""
    is_first = project.settings.format == 1
    for name in project.broadcast_ids():
        with suppress(FileError):  # A damaged file is named when it is opened.
            # Reading has fingerprinted its recording and moved it to the present timeline, which this keeps.
            if (audio := project.found(name).audio) and audio.is_file():
                project.update_found(name, lambda unchanged: unchanged)
            if is_first:
                _record_adopted_edits(project, name)
    if is_first:
        _take_runs_out_of_git(project)
    summaries = SummaryStore(project.files)
    summaries.take_in(all_former_digests(project.files))
    summaries.save()
    project.store_settings(msgspec.structs.replace(project.settings, format=FORMAT))


def adopted_in_format_1(project: "Project", broadcast_id: str) -> Entries:
    """Format 1 wrote adopted edits into the found turns, where analyzing again would undo them."""
    found, lineage, _ = project.revision(broadcast_id)
    turns = {turn.id: turn for turn in found.turns}
    return {
        removal.key: TurnEdit(turn.id, removal.when, turn, Original(turn.start, turn.end))
        for annotator in (project.annotators() if len(lineage) > 1 else ())
        for removal in of_type(AnnotationFile(project.files, annotator, broadcast_id).history(), Removal)
        if removal.key[0] == "mend" and not removal.earlier and (turn := turns.get(removal.key[-1]))
    }


def _record_adopted_edits(project: "Project", broadcast_id: str) -> None:
    agreed = AnnotationFile(project.files, AGREED, broadcast_id)
    known, adopted = agreed.history(), adopted_in_format_1(project, broadcast_id)
    agreed.queue_merged({key: edit for key, edit in adopted.items() if key not in known})
    agreed.save()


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
