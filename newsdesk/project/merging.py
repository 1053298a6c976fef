"""Bringing in work done elsewhere: a copy of the project, or one annotator's mends."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.errors import FileError
from newsdesk.core.mark import Mark
from newsdesk.core.progress import Progress, silent
from newsdesk.core.text import plural
from newsdesk.project.consensus import AGREED
from newsdesk.project.entries import Mend, Removal, Rename, Updates
from newsdesk.project.overlay import mended_turns, mends_between
from newsdesk.project.project import Project
from newsdesk.project.reconciling import reconciled
from newsdesk.project.sheet import Sheet


class Merged(NamedTuple):
    # The ids of the broadcasts that are new here.
    broadcasts: list[str]
    # Marks, mends, notes and verdicts taken in.
    entries: int
    # Labels that one annotator had set differently in the two.
    conflicts: int

    def __str__(self) -> str:
        settled = f"; where one annotator's labels differed ({self.conflicts}), the later holds" * bool(self.conflicts)
        return f"Merged {plural(self.entries, 'edit')} and {plural(len(self.broadcasts), 'new broadcast')}{settled}"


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
        added = project.add(copy.base(name))
        new += [added.id] * added.is_new
        diverged = _merge_base(project, added.id, copy, name)
        for spelling in copy.files.annotators():
            annotator = AGREED if spelling == AGREED else project.annotator(spelling)
            theirs = Sheet(copy.files, spelling, name).read(with_removals=True)
            ours = Sheet(project.files, annotator, added.id).read(with_removals=True)
            updates = reconciled(ours, theirs)
            if diverged and updates and annotator != AGREED:
                carried = mends_between(project.base(added.id).turns, mended_turns(diverged, theirs))
                updates |= {key: mend for key, mend in carried.items() if not isinstance(ours.get(key), Mend)}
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
    # A deletion stays on record, to keep the deleted turn's marks off its neighbours. The other mends are struck out
    # as of their own time, so that a later one from a copy still counts.
    done: Updates = {
        key: replace(entry, original=None)
        if isinstance(entry, Mend) and entry.turn is None
        else Removal(key, entry.when + timedelta(microseconds=1))
        for key, entry in entries.items()
        if isinstance(entry, Mend | Rename)
    }
    project.store_entries(broadcast_id, annotator, done)


def _merge_base(project: Project, our_id: str, copy: Project, their_id: str) -> Sequence[Turn]:
    """Take the copy's base turns if only they have changed. If both have, return them."""
    ours, theirs, their_base = project.revisions(our_id), copy.revisions(their_id), copy.base(their_id)
    our_turns = project.base(our_id).turns
    if our_turns == their_base.turns or set(ours[-1:]) & set(theirs):
        if not set(theirs) <= set(ours):
            found = {"turns": their_base.turns, "music": their_base.music, "extras": their_base.extras}
            project.update_base(our_id, lambda base: replace(base, **found), after=theirs)
        return ()
    return () if set(theirs[-1:]) & set(ours) else their_base.turns
