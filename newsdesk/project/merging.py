"""Bringing in work done elsewhere: a copy of the project, or one annotator's mends."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.errors import FileError
from newsdesk.core.mark import Mark
from newsdesk.core.progress import Progress, silent
from newsdesk.project.entries import Entries, Mend, Note, Rename, Updates
from newsdesk.project.overlay import mended_turns, mends_between
from newsdesk.project.project import Project


class Merged(NamedTuple):
    # The ids of the broadcasts that are new here.
    broadcasts: list[str]
    # Marks, mends, notes and verdicts taken in.
    entries: int
    # Labels that one annotator had set differently in the two.
    conflicts: int

    def __str__(self) -> str:
        settled = f"; where one annotator's labels differed ({self.conflicts}), the later holds" * bool(self.conflicts)
        return f"Merged {self.entries} edits and {len(self.broadcasts)} new broadcasts{settled}"


def merge(project: Project | str | Path, copy: Project | str | Path, *, progress: Progress = silent) -> Merged:
    """Add all the work in `copy` to `project`. The copy is only read, and merging it again adds nothing."""
    project, copy = Project.open(project), Project.open(copy)
    if project.folder.resolve() == copy.folder.resolve():
        raise FileError(copy.folder, "this is the project itself, not a copy")
    names = copy.broadcast_ids()
    # Read it all first, so that a damaged copy changes nothing.
    for name in names:
        copy.base(name), copy.sheets(name)
    new, taken, conflicts = [], 0, 0
    for done, name in enumerate(names):
        progress("Merging", done / len(names))
        their_base = copy.base(name)
        added = project.add(their_base)
        new += [added.id] * added.is_new
        our_turns = project.base(added.id).turns
        for spelling, theirs in copy.sheets(name).items():
            annotator = project.annotator(spelling)
            ours = project.entries(added.id, annotator)
            updates = _carried_turns(our_turns, their_base.turns, ours, theirs) | _newer(ours, theirs)
            project.store_entries(added.id, annotator, updates)
            taken += len(updates)
            conflicts += sum(
                isinstance(mark, Mark) and isinstance(other := ours.get(key), Mark) and other.value != mark.value
                for key, mark in theirs.items()
            )
    return Merged(new, taken, conflicts)


def adopt_turns(project: Project, broadcast_id: str, annotator: str) -> None:
    """Make the annotator's mended turns everybody's base turns. The others' marks follow by overlap and speaker."""
    entries = project.entries(broadcast_id, annotator)
    project.update_base(broadcast_id, lambda base: base.with_turns(mended_turns(base.turns, entries)))
    # A deletion stays on record, to keep the deleted turn's marks off its neighbours.
    done: Updates = {
        key: replace(entry, original=None) if isinstance(entry, Mend) and entry.turn is None else None
        for key, entry in entries.items()
        if isinstance(entry, Mend | Rename)
    }
    project.store_entries(broadcast_id, annotator, done)


def _newer(ours: Entries, theirs: Entries) -> Updates:
    """Their entries that we lack or that are later than ours. Two notes on one turn are joined."""
    updates: Updates = {}
    for key, entry in theirs.items():
        old = ours.get(key)
        if isinstance(old, Note) and isinstance(entry, Note) and old.text not in entry.text:
            if entry.text not in old.text:
                updates[key] = replace(old, text=f"{old.text} / {entry.text}", when=max(old.when, entry.when))
        elif old is None or entry.when > old.when:
            updates[key] = entry
    return updates


def _carried_turns(our_base: Sequence[Turn], their_base: Sequence[Turn], ours: Entries, theirs: Entries) -> Updates:
    """Where the copy's base turns differ from ours, the annotator keeps the turns that they worked on, as mends."""
    known = {turn.id: turn for turn in our_base}

    def is_known(turn: Turn) -> bool:
        # Words that only we have heard yet are no difference.
        twin = known.get(turn.id)
        return (
            twin is not None
            and (turn.start, turn.end, turn.speaker) == (twin.start, twin.end, twin.speaker)
            and turn.text in ("", twin.text)
        )

    if len(their_base) == len(our_base) and all(map(is_known, their_base)):
        return {}
    mends = mends_between(our_base, mended_turns(their_base, theirs))
    return {key: mend for key, mend in mends.items() if key not in ours and key not in theirs}
