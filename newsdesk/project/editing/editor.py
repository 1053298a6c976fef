"""One annotator's work on one broadcast. Every change is an `Edit`, made by `AnnotationEditor.apply`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark, MarksByTurn, with_marks
from newsdesk.core.recut import TurnIndex
from newsdesk.core.variables import Variables
from newsdesk.core.verdict import Verdict
from newsdesk.project.editing.overlay import attached_marks, attached_notes, edited_turns, with_notes
from newsdesk.project.store.annotation_file import AnnotationFile
from newsdesk.project.store.entries import (
    AGREED,
    SUMMARY_EDITS_KEY,
    Entries,
    Note,
    StoredSummaryEdits,
    StoredVerdict,
    Updates,
    is_same,
    keyed,
    of_type,
    updated,
)
from newsdesk.storage.files import stamp

if TYPE_CHECKING:
    from newsdesk.project.project import Project


class Edit(Struct, frozen=True):
    # Completes "Undo …".
    title: str
    updates: Updates
    # The id of the turn to show when it is undone or redone.
    turn: str | None = None
    # Anything about its effect that the annotator should be told.
    remark: str = ""

    def plus(self, other: "Edit") -> "Edit":
        """Both, as one step to undo."""
        remark = ". ".join(dict.fromkeys(filter(None, (self.remark, other.remark))))
        return Edit(self.title, self.updates | other.updates, self.turn or other.turn, remark)


class Change(Struct, frozen=True):
    """What an edit changed, so that views refresh only that."""

    edit: Edit | None = None
    # Turns were added, removed, retimed, reworded or given to another speaker.
    turns: bool = False
    # The turns whose labels or note may have changed.
    rows: frozenset[int] = frozenset()
    labels: bool = False
    summary_edits: bool = False
    verdicts: bool = False
    # The edit that takes this one back.
    inverse: Edit | None = None


EVERYTHING = Change(turns=True, labels=True, summary_edits=True, verdicts=True)


class AnnotationEditor:
    """`save` is handed the file after each edit. By default it saves at once; the window saves on a thread."""

    def __init__(
        self,
        project: "Project",
        broadcast_id: str,
        annotator: str,
        save: Callable[[AnnotationFile], object] = AnnotationFile.save,
    ) -> None:
        self.project, self.id, self.annotator = project, broadcast_id, annotator
        self.file = AnnotationFile(project.files, annotator, broadcast_id)
        self._save = save
        self.variables: Variables
        self.base: Broadcast
        self.entries: Entries
        # The annotator's turns, with their labels.
        self.broadcast: Broadcast
        self.marks: MarksByTurn
        self.strays: list[Mark]
        self.rows: dict[str, int]
        self.index: TurnIndex
        # By row.
        self.notes: dict[int, Note]
        self.reload()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.broadcast.turns

    @property
    def summary_edits(self) -> SummaryEdits:
        entry = self.entries.get(SUMMARY_EDITS_KEY)
        return entry.edits.of_broadcast(self.id) if isinstance(entry, StoredSummaryEdits) else SummaryEdits()

    @property
    def verdicts(self) -> dict[tuple[str, str], Verdict]:
        given = (ruling.verdict for ruling in of_type(self.entries, StoredVerdict))
        return {(verdict.turn_id, verdict.kind): verdict for verdict in given}

    def row_of(self, turn: Turn) -> int | None:
        return self.index.counterpart(turn.id, turn)

    def apply(self, edit: Edit) -> Change:
        """Make the edit and save it. If saving fails, the edit stays queued in `file`."""
        changes = {key: entry for key, entry in edit.updates.items() if self.entries.get(key) != entry}
        if not changes:
            return Change()
        return self._make(replace(edit, updates=self._inherited(changes) | changes))

    def revert(self, change: Change) -> Change:
        """Undo a change, and redo it by reverting the result. What has been changed elsewhere since is spared."""
        if not (change.edit and change.inverse):
            return Change()
        made = change.edit.updates
        standing = {k: entry for k, entry in change.inverse.updates.items() if is_same(self.entries.get(k), made[k])}
        return self._make(replace(change.inverse, updates=standing)) if standing else Change()

    def changed_elsewhere(self) -> bool:
        return self.file.changed_elsewhere() or (self._stamps_beneath(), self._recording_stamp()) != self._seen

    def reload(self) -> Change:
        """Take in what other processes have written."""
        stamps = self._stamps_beneath()
        # The team's own edits lie directly on the found turns.
        self.base = (self.project.found if self.annotator == AGREED else self.project.base)(self.id)
        self.variables, self.entries = self.project.variables, self.file.read()
        self._seen = stamps, self._recording_stamp()
        self._lay_out()
        if not self.file.saved:
            self._save(self.file)
        return EVERYTHING

    def _stamps_beneath(self) -> tuple[object, ...]:
        files = self.project.files
        team = () if self.annotator == AGREED else files.stamp(files.annotations(AGREED, self.id))
        return files.stamp(files.broadcast(self.id)), team, files.codebook_stamp()

    def _recording_stamp(self) -> object:
        recording = self.base.audio or self.base.replaced_audio
        return recording and stamp(recording)

    def _inherited(self, updates: Updates) -> Updates:
        """Marks of their own for the turns that rely on a mark which `updates` would replace."""
        replaced = (self.entries.get(key) for key in updates)
        loose = {mark for mark in replaced if isinstance(mark, Mark) and not self._fits(mark)}
        heirs = [(turn_id, mark) for (turn_id, _), mark in self.marks.items() if mark in loose] if loose else []
        return keyed(*(mark.moved_to(self.turns[self.rows[turn_id]]) for turn_id, mark in heirs))

    def _fits(self, mark: Mark) -> bool:
        return mark.turn in self.rows and mark.fits(self.turns[self.rows[mark.turn]])

    def _make(self, edit: Edit) -> Change:
        inverse = Edit(edit.title, {key: self.entries.get(key) for key in edit.updates}, edit.turn)
        stored = self.file.queue(edit.updates)
        self.entries = updated(self.entries, stored)
        sorts = {key[0] for key in edit.updates}
        reshaped = not sorts.isdisjoint({"mend", "rename"})
        marked = {key[1] for key in edit.updates if key[0] in {"mark", "note"}}
        rows = frozenset(self.rows[turn_id] for turn_id in marked if turn_id in self.rows)
        if reshaped or (marked and not self._relabel(stored)):
            self._lay_out()
            rows = frozenset(range(len(self.turns)))
        self._save(self.file)
        return Change(edit, reshaped, rows, "mark" in sorts, "summary" in sorts, "verdict" in sorts, inverse)

    def _relabel(self, updates: Entries) -> bool:
        """The quick way for the commonest edit, which only sets marks on present turns. False for any other."""
        marks = [entry for entry in updates.values() if isinstance(entry, Mark) and self._fits(entry)]
        if len(marks) < len(updates) or self.strays:
            return False
        self.marks.update({(mark.turn, mark.kind): mark for mark in marks})
        turns = list(self.turns)
        for row in {self.rows[mark.turn] for mark in marks}:
            [turns[row]] = with_marks([turns[row]], self.marks, self.variables)
        self.broadcast = self.broadcast.with_turns(turns)
        return True

    def _lay_out(self) -> None:
        turns = edited_turns(self.base.turns, self.entries)
        self.marks, self.strays = attached_marks(self.entries, turns)
        self.notes, self.index = attached_notes(of_type(self.entries, Note), turns), TurnIndex(turns)
        self.broadcast = self.base.with_turns(with_notes(with_marks(turns, self.marks), self.notes))
        self.rows = self.index.row_by_id
