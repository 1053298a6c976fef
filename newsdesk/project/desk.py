"""One annotator's work on one broadcast. Every change is an `Edit`, made by `Desk.apply`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark, MarksByTurn, with_marks
from newsdesk.core.recut import TurnIndex
from newsdesk.core.verdict import Verdict
from newsdesk.project.entries import CUTTING_KEY, Cutting, Entries, Note, Ruling, Updates, is_same, keyed, update
from newsdesk.project.overlay import attached_marks, mended_turns
from newsdesk.project.sheet import Sheet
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
        return Edit(self.title, self.updates | other.updates, self.turn or other.turn, self.remark or other.remark)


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


class History:
    def __init__(self) -> None:
        self.undo: list[Edit] = []
        self.redo: list[Edit] = []


class Desk:
    """`save` is handed the sheet after each edit. By default it saves at once; the window saves on a thread."""

    def __init__(
        self,
        project: "Project",
        broadcast_id: str,
        annotator: str,
        save: Callable[[Sheet], object] = Sheet.save,
        history: History | None = None,
    ) -> None:
        self.project, self.id, self.annotator = project, broadcast_id, annotator
        self.sheet = Sheet(project.files, annotator, broadcast_id)
        self.history = history or History()
        self._save = save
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
        entry = self.entries.get(CUTTING_KEY)
        return entry.edits if isinstance(entry, Cutting) else SummaryEdits()

    @property
    def verdicts(self) -> dict[tuple[str, Kind], Verdict]:
        given = (entry.verdict for entry in self.entries.values() if isinstance(entry, Ruling))
        return {(verdict.turn_id, verdict.kind): verdict for verdict in given}

    def row_of(self, turn: Turn) -> int | None:
        """That turn's row or, if it has gone, the row of the one that overlaps it most."""
        return self.rows.get(turn.id, self.index.nearest(turn))

    def apply(self, edit: Edit) -> Change:
        """Make the edit, record its undo, and save it. If saving fails, the edit stays queued in `sheet`."""
        changes = {key: entry for key, entry in edit.updates.items() if self.entries.get(key) != entry}
        if not changes:
            return Change()
        self.history.redo.clear()
        return self._make(
            Edit(edit.title, self._inherited(changes) | changes, edit.turn, edit.remark), self.history.undo
        )

    def undo(self) -> Change:
        return self._make(self.history.undo.pop(), self.history.redo) if self.history.undo else Change()

    def redo(self) -> Change:
        return self._make(self.history.redo.pop(), self.history.undo) if self.history.redo else Change()

    def revert(self, change: Change) -> Change:
        """Undo a change, and redo it by reverting the result. What has been changed elsewhere since is spared."""
        if not (change.edit and change.inverse):
            return Change()
        made = change.edit.updates
        standing = {k: entry for k, entry in change.inverse.updates.items() if is_same(self.entries.get(k), made[k])}
        return self._make(replace(change.inverse, updates=standing), []) if standing else Change()

    def changed_elsewhere(self) -> bool:
        return self.sheet.changed_elsewhere() or stamp(self.project.files.broadcast(self.id)) != self._base_stamp

    def reload(self) -> Change:
        """Take in what other processes have written."""
        self._base_stamp = stamp(self.project.files.broadcast(self.id))
        self.base, self.entries = self.project.base(self.id), self.sheet.read()
        self._lay_out()
        if not self.sheet.saved:
            self._save(self.sheet)
        return EVERYTHING

    def _inherited(self, updates: Updates) -> Updates:
        """Marks of their own for the turns that rely on a mark which `updates` would replace."""
        replaced = (self.entries.get(key) for key in updates)
        loose = {mark for mark in replaced if isinstance(mark, Mark) and not self._fits(mark)}
        heirs = [(turn_id, mark) for (turn_id, _), mark in self.marks.items() if mark in loose] if loose else []
        return keyed(*(mark.moved_to(self.turns[self.rows[turn_id]]) for turn_id, mark in heirs))

    def _fits(self, mark: Mark) -> bool:
        return mark.turn in self.rows and mark.fits(self.turns[self.rows[mark.turn]])

    def _make(self, edit: Edit, undone_by: list[Edit]) -> Change:
        inverse = Edit(edit.title, {key: self.entries.get(key) for key in edit.updates}, edit.turn)
        undone_by.append(inverse)
        edit = replace(edit, updates=self.sheet.queue(edit.updates))
        update(self.entries, edit.updates)
        sorts = {key[0] for key in edit.updates}
        reshaped = not sorts.isdisjoint({"mend", "rename"})
        marked = {key[1] for key in edit.updates if key[0] in {"mark", "note"}}
        rows = frozenset(self.rows[turn_id] for turn_id in marked if turn_id in self.rows)
        if reshaped or (marked and not self._relabel(edit.updates)):
            self._lay_out()
            rows = frozenset(range(len(self.turns)))
        self._save(self.sheet)
        return Change(edit, reshaped, rows, "mark" in sorts, "summary" in sorts, "verdict" in sorts, inverse)

    def _relabel(self, updates: Updates) -> bool:
        """The quick way for the commonest edit, which only sets marks on present turns. False for any other."""
        marks = [entry for entry in updates.values() if isinstance(entry, Mark) and self._fits(entry)]
        if len(marks) < len(updates) or self.strays:
            return False
        self.marks.update({(mark.turn, mark.kind): mark for mark in marks})
        turns = list(self.turns)
        for row in {self.rows[mark.turn] for mark in marks}:
            turns[row] = with_marks(turns[row], self.marks)
        self.broadcast = self.broadcast.with_turns(turns)
        return True

    def _lay_out(self) -> None:
        turns = mended_turns(self.base.turns, self.entries)
        self.marks, self.strays = attached_marks(self.entries, turns)
        self.broadcast = self.base.with_turns(with_marks(turn, self.marks) for turn in turns)
        self.rows = {turn.id: row for row, turn in enumerate(turns)}
        self.index = TurnIndex(turns)
        self.notes = {}
        for note in (entry for entry in self.entries.values() if isinstance(entry, Note)):
            # A note outlives its turn, on the nearest one.
            near = [self.rows[note.turn]] if note.turn in self.rows else range(len(turns))
            if near:
                row = max(near, key=lambda row: min(turns[row].end, note.end) - max(turns[row].start, note.start))
                self.notes.setdefault(row, note)
