"""What the editing keys and buttons do to the selected cut."""

from collections import deque
from collections.abc import Callable
from functools import partial

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.span import Span
from newsdesk.gui.listen.planner import Planner, Spare
from newsdesk.gui.listen.playlist import Playlist
from newsdesk.gui.session import Session
from newsdesk.summary import editing
from newsdesk.summary.summary import Summary

Editing = Callable[[SummaryEdits, Summary, int], SummaryEdits]
# Takes an action's name, title, key, menu group and slot.
AddAction = Callable[[str, str, str, str, Callable[[], object]], None]


class EditCommands:
    def __init__(self, session: Session, planner: Planner, playlist: Playlist) -> None:
        self._session, self._planner, self._playlist = session, planner, playlist
        # Keys pressed before the last edit's plan has arrived wait for it, so that none acts on a stale summary.
        self._waiting: deque[tuple[str, Editing]] = deque()
        self._added = ""
        session.opened.connect(self._waiting.clear)

    def add_actions(self, add: AddAction) -> None:
        def edit(name: str, title: str, key: str, group: str, undo_title: str, change: Editing) -> None:
            add(name, title, key, group, partial(self._edit, undo_title, change))

        edit("pin", "Pin or unpin this cut", "P", "edit", "pinning", editing.toggle_pin)
        edit("drop", "Drop this cut", "Del", "edit", "dropping a cut", editing.drop)
        for name, title, key, start, end in (
            ("start_earlier", "Start a sentence earlier", "<", -1, 0),
            ("start_later", "Start a sentence later", ">", 1, 0),
            ("end_earlier", "End a sentence earlier", ",", 0, -1),
            ("end_later", "End a sentence later", ".", 0, 1),
        ):
            edit(name, title, key, "trim", "trimming a cut", partial(self._step, start, end))
        edit("untrim", "Reset this cut's trim", "U", "trim", "resetting a trim", partial(editing.trim, part=None))
        for what, move, modifiers in (("cut", editing.move_cut, "Ctrl"), ("story", editing.move_story, "Ctrl+Shift")):
            for way, steps in (("up", -1), ("down", 1)):
                title, key = f"Move this {what} {way}", f"{modifiers}+{way.capitalize()}"
                edit(f"{what}_{way}", title, key, "order", f"moving a {what}", partial(move, steps=steps))
        add("reset", "Discard all edits to this summary", "", "order", self._reset)

    def trim(self, part: Span) -> None:
        self._edit("trimming a cut", partial(editing.trim, part=part))

    def move_to(self, number: int, before: int) -> None:
        self._edit("moving a cut", lambda edits, summary, _: editing.move_to(edits, summary, number, before))

    def add(self, spare: Spare) -> None:
        """Pin a turn that was left out. Among marked turns or soundbites, it is enough to undo its dropping."""
        state, self._added = "pinned" if self._planner.selection == "model" else None, spare.key
        self._planner.store(editing.decide(self._planner.edits, spare.key, spare.turn, state=state), "adding a cut")

    def after_plan(self) -> None:
        if self._planner.busy:
            return
        cuts = self._playlist.cuts.summary.cuts
        added = next((n for n, cut in enumerate(cuts) if cut.key == self._added and not cut.introduction), None)
        if added is not None:
            self._playlist.select(added)
        self._added = ""
        while self._waiting and not self._planner.busy:
            self._edit(*self._waiting.popleft())

    def _edit(self, title: str, change: Editing) -> None:
        if self._playlist.number < 0:
            return
        if self._planner.busy:
            self._waiting.append((title, change))
            return
        before = self._planner.edits
        after = change(before, self._playlist.cuts.summary, self._playlist.number)
        if after != before:
            self._planner.store(after, title)

    def _step(self, start: int, end: int, edits: SummaryEdits, summary: Summary, number: int) -> SummaryEdits:
        if part := editing.stepped(summary, number, start, end):
            return editing.trim(edits, summary, number, part)
        self._session.said.emit("There is no other sentence that way")
        return edits

    def _reset(self) -> None:
        self._planner.store(SummaryEdits(digests=self._planner.edits.digests), "discarding the summary's edits")
