"""Making one person's edits the team's, and the team's stories one person's."""

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, story_runs
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.recut import TurnIndex
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.overlay import attached_marks, edited_turns, edits_towards
from newsdesk.project.editing.turn_edits import SHORTEST_TURN_SECONDS
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Note, Rename, TurnEdit, Updates, key_of, keyed, now, of_type, updated
from newsdesk.project.team.stories import cut_at
from newsdesk.project.team.turns import rebased
from newsdesk.text.english import plural


def adopt_turns(project: Project, broadcast_id: str, annotator: str) -> list[str]:
    """Move the annotator's edits into the layer that everybody sees. Returns what of that layer they overruled."""
    found, agreed = project.found(broadcast_id), project.entries(broadcast_id, AGREED)
    entries = project.entries(broadcast_id, annotator)
    turns, conflicts = rebased(edited_turns(found.turns, agreed), agreed, entries)
    # The team's flags record conflicts between turns, which this settles.
    settled: Updates = {key_of(note): None for note in of_type(agreed, Note) if ("mend", note.turn) in entries}
    project.store_entries(broadcast_id, AGREED, edits_towards(found.turns, agreed, turns) | settled)
    # A deletion stays on record, to keep the deleted turn's marks off its neighbours.
    done: Updates = {
        key: replace(entry, original=None) if isinstance(entry, TurnEdit) and entry.turn is None else None
        for key, entry in entries.items()
        if isinstance(entry, Rename) or (isinstance(entry, TurnEdit) and (entry.turn or entry.original))
    }
    project.store_entries(broadcast_id, annotator, done)
    return [str(replace(conflict, broadcast=broadcast_id)) for conflict in conflicts]


def take_stories(editor: AnnotationEditor) -> Edit:
    """The team's story for each turn that the annotator has given none, split where one starts inside it."""
    team = editor.project.training_broadcast(editor.id).turns
    starts = [team[rows.start].start for story, rows in story_runs(turn.story for turn in team) if story]
    updates = edits_towards(editor.base.turns, editor.entries, cut_at(editor.turns, starts, SHORTEST_TURN_SECONDS))
    turns = edited_turns(editor.base.turns, entries := updated(editor.entries, updates))
    index, when, taken = TurnIndex(team), now(), []
    for turn in with_marks(turns, attached_marks(entries, turns).marks):
        row = index.row_by_id.get(turn.id)
        row = row if row is not None and team[row].start == turn.start else index.nearest(turn)
        if turn.topic is None and row is not None and (story := team[row].story):
            taken.append(Mark.of(turn, Kind.TOPIC, story, Origin.ACCEPTED, when))
    if not taken:
        return Edit("taking stories", {}, remark="The team has no story here for a turn that you have given none")
    remark = f"Took the team's stories for {plural(len(taken), 'turn')}"
    return Edit("taking the team's stories", updates | keyed(*taken), remark=remark)
