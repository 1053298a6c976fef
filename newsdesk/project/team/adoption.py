"""Making one person's edits the team's."""

from msgspec.structs import replace

from newsdesk.project.editing.overlay import edited_turns, edits_towards
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Note, Rename, TurnEdit, Updates, key_of, of_type
from newsdesk.project.team.turns import rebased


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
