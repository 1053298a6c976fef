"""What the editing keys and buttons do to the selected cut."""

from collections import deque
from collections.abc import Callable
from functools import partial

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.span import Span
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.gui.tabs.listen.playlist import Playlist
from newsdesk.summary import editing
from newsdesk.summary.editing import Spare
from newsdesk.summary.summary import Summary

Editing = Callable[[SummaryEdits, Summary, int], SummaryEdits]


class EditCommands:
    def __init__(self, session: Session, planner: Planner, playlist: Playlist) -> None:
        self._session, self._planner, self._playlist = session, planner, playlist
        # Keys pressed before the last edit's plan has arrived wait for it, so that none acts on a stale summary.
        self._waiting: deque[tuple[str, Editing]] = deque()
        self._added = ""
        planner.switched.connect(self._waiting.clear)
        edits: dict[str, tuple[str, Editing]] = {
            "pin": ("pinning", editing.toggle_pin),
            "drop": ("dropping a cut", editing.drop),
            "untrim": ("resetting a trim", partial(editing.trim, part=None)),
        }
        for edge_way, list_way, step in (("earlier", "up", -1), ("later", "down", 1)):
            edits[f"start_{edge_way}"] = "trimming a cut", partial(self._step, step, 0)
            edits[f"end_{edge_way}"] = "trimming a cut", partial(self._step, 0, step)
            edits[f"cut_{list_way}"] = "moving a cut", partial(editing.move_cut, steps=step)
            edits[f"story_{list_way}"] = "moving a story", partial(editing.move_story, steps=step)
        session.actions.bind({f"listen.{name}": partial(self._edit, *edit) for name, edit in edits.items()})
        session.actions.bind({"listen.reset": self._reset})

    def trim(self, part: Span) -> None:
        self._edit("trimming a cut", partial(editing.trim, part=part))

    def move_to(self, number: int, before: int) -> None:
        self._edit("moving a cut", lambda edits, summary, _: editing.move_to(edits, summary, number, before))

    def add(self, spare: Spare) -> None:
        """Pin a turn that was left out. Among marked turns or soundbites, it is enough to undo its dropping."""
        state, self._added = "pinned" if self._planner.selection == "model" else None, spare.key
        edits = editing.decide(self._planner.edits, spare.key, spare.turn, state=state, added=not spare.dropped)
        self._planner.store(edits, "adding a cut")

    def after_plan(self) -> None:
        if self._planner.busy:
            return
        cuts = self._playlist.summary.cuts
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
        if (after := change(before, self._playlist.summary, self._playlist.number)) != before:
            self._planner.store(after, title)

    def _step(self, start: int, end: int, edits: SummaryEdits, summary: Summary, number: int) -> SummaryEdits:
        if part := editing.stepped(summary, number, start, end):
            return editing.trim(edits, summary, number, part)
        self._session.said.emit("There is no other sentence that way")
        return edits

    def _reset(self) -> None:
        self._planner.store(SummaryEdits(), "discarding the summary's edits")
