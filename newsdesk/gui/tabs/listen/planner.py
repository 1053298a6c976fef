"""Keeps the summary in step with its broadcasts, the model and the listener's choices."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from newsdesk.core.cuts import Selection, SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.saved import LONGEST_NAME, SavedSummary
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.listen.sources import Sources
from newsdesk.jobs.job import Job
from newsdesk.project.editing.editor import Change
from newsdesk.project.editing.labelling import set_summary_edits
from newsdesk.summary.displacement import brought_back, displaced, untouched
from newsdesk.summary.select.planning import NO_EDITS, default_length
from newsdesk.summary.summary import Analysis, Cut, Summary
from newsdesk.workflows.analysis.gathering import lacks_of
from newsdesk.workflows.analysis.listening import Lineup, LineupMaker, analysis_for
from newsdesk.workflows.analysis.route import needs_splitting

_Result = TypeVar("_Result")
_READING = "The model is reading this broadcast…"


class Planner(QObject):
    """Of the saved summary that is open, or else of the open broadcast's own.

    Plans on a thread of its own, because turns whose waveform is not yet cached must be decoded.
    """

    planned = Signal()
    # Another summary is on show.
    switched = Signal()
    _finished = Signal(object)

    def __init__(self, session: Session, wanted: Callable[[], bool]) -> None:
        """A stale lineup is made again only while it is `wanted`."""
        super().__init__()
        self._session, self._wanted = session, wanted
        self.lineup, self.sources = Lineup(), Sources(session)
        self.saved: SavedSummary | None = session.summaries.current
        # Says which of its broadcasts it lacks and why, apart from those that `sources` awaits.
        self.lacks = ""
        # The cuts that the latest edits have pushed out.
        self.displaced: list[Cut] = []
        # Those edits, and the cuts that they should have left alone.
        self._watched: tuple[SummaryEdits, list[Cut]] | None = None
        # The open broadcast is planned at once after an edit of its words, and again with new suggestions.
        self._awaits_model = False
        # What the open broadcast's own summary is made from, and whose marks.
        self._choice: tuple[Selection, str | None] = ("model", None)
        self._length = self.edits.length
        self._stale, self._running = True, False
        self._maker: LineupMaker | None = None
        self._splitting: Job[Analysis] | None = None
        # Counts changes to what the summary is made from, so that a late answer is known.
        self._version = 0
        self._error = ""
        self._pool = ThreadPoolExecutor(1, "planner")
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._want_sources()
        self.sources.changed.connect(self._invalidate)
        session.summaries.changed.connect(self._follow_saved)
        session.opened.connect(self._follow_opened)
        session.changed.connect(self._follow)
        session.suggestions_changed.connect(self._stop_awaiting_model)
        session.suggestions_changed.connect(lambda: None if self.saved else self._invalidate())
        session.rules_changed.connect(self._invalidate)
        session.on_show[Tab.LISTEN] = self._open_cuts

    @property
    def busy(self) -> bool:
        """Whether `lineup` is out of date."""
        return self._stale or self._running

    @property
    def is_locked(self) -> bool:
        return bool(self.saved and self.saved.lock)

    @property
    def awaited(self) -> list[str]:
        """The broadcasts that will join it once they are analyzed."""
        return list(self.sources.awaited) if self.saved and not self.is_locked else []

    @property
    def broadcast_ids(self) -> tuple[str, ...]:
        editor = self._session.editor
        return self.saved.broadcasts if self.saved else (editor.id,) if editor else ()

    @property
    def selection(self) -> Selection:
        return self.saved.selection if self.saved else self._choice[0]

    @property
    def marker(self) -> str | None:
        """Whose marks to play; None for this annotator's own."""
        marker = self.saved.marker if self.saved else self._choice[1]
        return None if marker == self._session.annotator else marker

    @property
    def length(self) -> Length:
        return self._length or default_length(self.lineup.running_time)

    @property
    def edits(self) -> SummaryEdits:
        editor = self._session.editor
        return self.saved.edits if self.saved else editor.summary_edits if editor else NO_EDITS

    def as_saved(self) -> SavedSummary:
        """The saved summary, or what the broadcast's own would be saved as."""
        marker = (self.marker or self._session.annotator) if self.selection == "marked" else None
        edits = replace(self.edits, length=self._length, digests={})
        return self.saved or SavedSummary(
            "", self.lineup.summary.title[:LONGEST_NAME], self.broadcast_ids, self.selection, marker, edits
        )

    def store(self, edits: SummaryEdits, title: str, length: Length | None = None) -> None:
        """Save the edits, with that length or the present one, as one step to undo."""
        before = self.edits
        edits = replace(edits, length=length or self.length, digests=before.digests)
        if edits != before:
            self._awaits_model = False
            wanted = [*(self._watched[1] if self._watched else ()), *self.lineup.summary.as_written.cuts]
            # With no edits left, the summary is only the model's again.
            self._watched = (edits, untouched(wanted, before, edits)) if edits.cuts or edits.kept else None
            self._put(edits, title)

    def set_length(self, length: Length, settled: bool = True) -> None:
        self._length, self._watched = length, None
        if settled and (self.saved or self.edits.length) and length != self.edits.length:
            self._put(replace(self.edits, length=length), "changing the summary's length")
        self._replan()

    def select(self, selection: Selection, marker: str | None = None) -> None:
        self._watched = None
        if self.saved:
            marker = (marker or self._session.annotator) if selection == "marked" else None
            self._session.summaries.put(
                replace(self.saved, selection=selection, marker=marker), "choosing what to play"
            )
        else:
            self._choice = selection, marker
            self._want_sources()
        self._replan()

    def unlock(self) -> None:
        """The summary fills its length again, and what that pushes out is told."""
        if saved := self.saved:
            self._watched = saved.edits, untouched(self.lineup.summary.as_written.cuts, saved.edits, saved.edits)
            self._session.summaries.put(replace(saved, lock=None), "unlocking the running order")

    def bring_back(self) -> None:
        """Put back what was displaced, and push out nothing else."""
        maker, selection, version, before = self._maker, self.selection, self._version, self.edits
        if self.busy or not maker:
            return

        def plan(edits: SummaryEdits) -> Summary:
            return maker.lineup(edits.length, selection, edits).summary

        def take(edits: SummaryEdits) -> None:
            if (version, before) == (self._version, self.edits):
                self.store(edits, "bringing back what was pushed out", edits.length)
            self._stale = True

        self._run(partial(brought_back, before, self.displaced, self.lineup.summary, plan), take)

    def watch_edit(self) -> None:
        """A broadcast has been edited from the script. The model reads it again, and what that pushes out is told."""
        self._watched = self.edits, untouched(self.lineup.summary.as_written.cuts, self.edits, self.edits)
        self._awaits_model = not self.saved

    def forget_displaced(self) -> None:
        self._watched = None
        self._show(self.lineup)

    def refresh(self) -> None:
        if not self._stale or self._running or not self._wanted():
            return
        if reason := self._why_no_summary():
            self._show(Lineup(remark=reason))
        elif maker := self._maker or self._new_maker():
            self._maker, self._stale = maker, False
            if self.saved:
                self._run(partial(maker.saved_lineup, self.saved, self._length), self._take)
            else:
                self._run(partial(maker.lineup, self._length, self.selection, self.edits), self._take)
        elif not self.lineup.summary.cuts:
            # A summary that is on show plays on meanwhile.
            self._show(Lineup(remark="Gathering the broadcasts…" if len(self.broadcast_ids) > 1 else _READING))

    def _put(self, edits: SummaryEdits, title: str) -> None:
        if self.saved:
            self._session.summaries.put(replace(self.saved, edits=edits), title)
        else:
            self._session.apply(set_summary_edits(edits, title))

    def _open_cuts(self) -> list[Cut]:
        editor = self._session.editor
        return [cut for cut in self.lineup.summary.cuts if editor and cut.broadcast.id == editor.id]

    def _show(self, lineup: Lineup) -> None:
        self.lineup = lineup
        if not (self._watched and self._watched[0] == self.edits) or self.is_locked:
            self._watched, self.displaced = None, []
        elif not self.busy:
            self.displaced = displaced(self._watched[1], lineup.summary)
            self._watched = self._watched if self._awaits_model else (self.edits, self.displaced)
        self.planned.emit()

    def _run(self, work: Callable[[], _Result], take: Callable[[_Result], None]) -> None:
        """Do the work on the planner's thread, and take its result on the window's."""

        def hand_back(future: "Future[_Result]") -> None:
            # The window may have closed meanwhile.
            with suppress(RuntimeError):
                self._finished.emit(lambda: take(future.result()))

        self._running = True
        self._pool.submit(work).add_done_callback(hand_back)

    def _finish(self, take: Callable[[], None]) -> None:
        self._running = False
        take()
        self.refresh()

    def _take(self, lineup: Lineup) -> None:
        # While a slider moves, a lineup that is one step behind is worth showing. One of other turns is not.
        if not self._maker:
            return
        if self.saved and lineup.lock and not self._stale:
            # What was chosen for an added turn must stay too.
            self.saved = replace(self.saved, lock=lineup.lock)
            self._session.summaries.amend(self.saved)
        if self.awaited and not lineup.summary.cuts:
            lineup = lineup._replace(remark="Nothing has been analyzed yet.")
        self._show(lineup)

    def _why_no_summary(self) -> str:
        session = self._session
        if not (self.saved or session.turns):
            return "This broadcast has no turns yet." if session.editor else "Add a broadcast to hear its summary."
        if session.blind and (self.selection == "model" or self.marker or self.is_locked):
            return "Blind mode hides the model's summary and other people's marks."
        if self.selection == "model" and not (self.saved or session.suggestions):
            return _READING
        return self._error

    def _new_maker(self) -> LineupMaker | None:
        """None while a worker reads the broadcasts, or splits the open one's turns at its stories."""
        session = self._session
        if self.saved or self.marker:
            return self._maker_from_sources()
        assert session.editor
        own, version = Analysis(session.editor.broadcast, session.suggestions), self._version
        if not needs_splitting(own.broadcast, own.suggestions):
            return LineupMaker([own])

        def done(split: Analysis) -> None:
            if version == self._version:
                self._maker = LineupMaker([session.identities.applied(split)])

        def ended() -> None:
            self._splitting = None
            self.refresh()

        if not self._splitting:
            job = Job(analysis_for, session.project, own.broadcast)
            self._splitting = session.jobs.submit(job, on_done=done, on_failed=self._fail, on_ended=ended)
        return None

    def _maker_from_sources(self) -> LineupMaker | None:
        if (sources := self.sources.fetch()) is None:
            return None
        self.lacks = lacks_of(sources, self.awaited)
        analyses = [Analysis(each.analysis.broadcast) if self._session.blind else each.analysis for each in sources]
        # Half a broadcast would give a digest that changes while it is heard.
        return LineupMaker(
            [
                Analysis(each.broadcast.with_turns(())) if each.broadcast.id in self.awaited else each
                for each in analyses
            ]
        )

    def _fail(self, error: Exception) -> None:
        self._error = str(error)

    def _want_sources(self) -> None:
        session, saved = self._session, self.saved
        may_analyze = bool(saved and (session.preferences.has_analyzed or saved.id in session.summaries.asked_for))
        ids = self.broadcast_ids if saved or self.marker else ()
        if self.sources.want(ids, self.marker or session.annotator, may_analyze=may_analyze):
            self._maker, self._error, self.lacks = None, "", ""
            self._version += 1

    def _follow_saved(self) -> None:
        before, ids, self.saved = self.saved, self.broadcast_ids, self._session.summaries.current
        if before == self.saved:
            return
        self._length = self.edits.length or (None if self.saved else self._length)
        self._want_sources()
        self._stale = True
        if self.sources.awaited:
            self._maker = None
        if is_another := (before and before.id) != (self.saved and self.saved.id):
            self._watched = None
            self.switched.emit()
        if is_another or ids != self.broadcast_ids:
            self._show(self.lineup if ids == self.broadcast_ids else Lineup())
        self.refresh()

    def _follow_opened(self) -> None:
        self._choice = self._choice[0], None
        if not self.saved:
            self._length, self._watched = self.edits.length or self._length, None
            self._want_sources()
            self._stale = True
            self.switched.emit()
            self._show(Lineup())
            self._invalidate()

    def _follow(self, change: Change) -> None:
        if self.saved:
            # Undoing an edit to the broadcast's own summary shows that.
            if change.summary_edits and change.edit:
                self._session.summaries.close()
            return
        if change.summary_edits:
            self._length = self.edits.length or self._length
        if change.turns or change.labels:
            self._invalidate()
        elif change.summary_edits:
            self._replan()

    def _stop_awaiting_model(self) -> None:
        self._awaits_model = False

    def _invalidate(self) -> None:
        self._maker, self._error = None, ""
        self._version += 1
        self._replan()

    def _replan(self) -> None:
        self._stale = True
        self.refresh()
