"""Keeps the summary in step with the broadcast, the model and the listener's choices."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from newsdesk.core.cuts import Selection, SummaryEdits, digest_key
from newsdesk.core.length import Length
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.jobs.job import Job
from newsdesk.project.editing.editor import Change
from newsdesk.project.editing.labelling import set_summary_edits
from newsdesk.summary.select.planning import NO_EDITS, default_length
from newsdesk.summary.summary import Analysis, Cut
from newsdesk.workflows.analysis.listening import Lineup, LineupMaker, analysis_for, stored_analyses
from newsdesk.workflows.analysis.route import needs_splitting

# A larger digest would hold up the suggestions, so it is gathered in a process of its own.
_QUICK_DIGEST = 3
_READING = "The model is reading this broadcast…"


class Planner(QObject):
    """Plans on a thread of its own, because turns whose waveform is not yet cached must be decoded."""

    planned = Signal()
    _finished = Signal(object)

    def __init__(self, session: Session, wanted: Callable[[], bool]) -> None:
        """A stale lineup is made again only while it is `wanted`."""
        super().__init__()
        self._session, self._wanted = session, wanted
        self.lineup = Lineup()
        self.selection: Selection = "model"
        # Whose marks to play; None for this annotator's own.
        self.marker: str | None = None
        # The other broadcasts of a digest.
        self.others: tuple[str, ...] = ()
        self._length = self.edits.length
        self._stale, self._running = True, False
        self._maker: LineupMaker | None = None
        # From a worker: all that is not open here.
        self._gathered: Sequence[Analysis] | None = None
        self._splitting: Job[Analysis] | None = None
        self._gathering: Job[list[Analysis]] | None = None
        # Counts changes to what the summary is made from, so that a late answer is known.
        self._version = 0
        self._error = ""
        self._pool = ThreadPoolExecutor(1, "planner")
        self._finished.connect(self._take, Qt.ConnectionType.QueuedConnection)
        session.opened.connect(self._start_over)
        session.changed.connect(self._follow)
        session.suggestions_changed.connect(self._invalidate)
        session.model_changed.connect(self._gather_again)
        session.on_show[Tab.LISTEN] = self._open_cuts

    @property
    def busy(self) -> bool:
        """Whether `lineup` is out of date."""
        return self._stale or self._running

    @property
    def length(self) -> Length:
        return self._length or default_length(self.lineup.running_time)

    @property
    def edits(self) -> SummaryEdits:
        stored = self._session.editor.summary_edits if self._session.editor else NO_EDITS
        return stored.digests.get(digest_key(self.others), NO_EDITS) if self.others else stored

    def store(self, edits: SummaryEdits, title: str) -> None:
        """Save the edits, with the present length, as one step to undo."""
        editor, edits = self._session.editor, replace(edits, length=self.length)
        if editor and edits != self.edits:
            if self.others:
                digests = editor.summary_edits.digests | {digest_key(self.others): edits}
                edits = replace(editor.summary_edits, digests=digests)
            self._session.apply(set_summary_edits(edits, title))

    def set_length(self, length: Length, settled: bool = True) -> None:
        self._length = length
        if settled and self.edits.length:
            self.store(self.edits, "changing the summary's length")
        self._replan()

    def select(self, selection: Selection, marker: str | None = None) -> None:
        self.selection = selection
        if marker != self.marker:
            self.marker = marker
            self._gather_again()
        self._replan()

    def set_others(self, broadcast_ids: Sequence[str]) -> None:
        self.others = tuple(broadcast_ids)
        self._length = self.edits.length or self._length
        self._gather_again()

    def refresh(self) -> None:
        if not self._stale or self._running or not self._wanted():
            return
        if reason := self._why_no_summary():
            self._show(Lineup(remark=reason))
        elif maker := self._maker or self._new_maker():
            self._maker, self._stale, self._running = maker, False, True
            self._pool.submit(maker.lineup, self._length, self.selection, self.edits).add_done_callback(self._hand_back)
        elif not self.lineup.summary.cuts:
            # A summary that is on show plays on meanwhile.
            self._show(Lineup(remark=_READING))

    def _open_cuts(self) -> list[Cut]:
        return [cut for cut in self.lineup.summary.cuts if cut.broadcast.id not in self.others]

    def _show(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self.planned.emit()

    def _hand_back(self, future: "Future[Lineup]") -> None:
        # The window may have closed meanwhile.
        with suppress(RuntimeError):
            self._finished.emit(future)

    def _take(self, future: "Future[Lineup]") -> None:
        self._running = False
        # While a slider moves, a lineup that is one step behind is worth showing. One of other turns is not.
        if self._maker:
            self._show(future.result())
        self.refresh()

    def _why_no_summary(self) -> str:
        session = self._session
        if not session.turns:
            return "This broadcast has no turns yet." if session.editor else "Add a broadcast to hear its summary."
        if session.blind and (self.selection == "model" or self.marker):
            return "Blind mode hides the model's summary and other people's marks."
        if self.selection == "model" and not session.suggestions:
            return _READING
        if self._gathered is None and (self.others or self.marker) and not self._error:
            self._gathering = self._gathering or self._gather()
            return "Gathering the broadcasts…"
        return self._error

    def _new_maker(self) -> LineupMaker | None:
        """None while a worker splits the open broadcast's turns at its stories."""
        session = self._session
        assert session.editor
        gathered = [Analysis(each.broadcast) if session.blind else each for each in self._gathered or ()]
        if self.marker:
            return LineupMaker(gathered)
        own, version = Analysis(session.editor.broadcast, session.suggestions), self._version
        if not needs_splitting(own.broadcast, own.suggestions):
            return LineupMaker([own, *gathered])

        def done(split: Analysis) -> None:
            if version == self._version:
                self._maker = LineupMaker([session.identities.applied(split), *gathered])

        def ended() -> None:
            self._splitting = None
            self.refresh()

        if not self._splitting:
            job = Job(analysis_for, session.project, own.broadcast)
            self._splitting = session.jobs.submit(job, on_done=done, on_failed=self._fail, on_ended=ended)
        return None

    def _gather(self) -> Job[list[Analysis]]:
        session = self._session
        assert session.editor
        names = [session.editor.id, *self.others] if self.marker else self.others
        job = Job(stored_analyses, session.project, names, self.marker or session.annotator)

        def done(analyses: Sequence[Analysis]) -> None:
            self._gathered = analyses

        def ended() -> None:
            if self._gathering is job:
                self._gathering = None
                if self._gathered is None:
                    self._error = self._error or "Gathering the broadcasts was cancelled."
                self._replan()

        title = "Gathering the digest" if self.others else ""
        lane = Lane.LISTEN if len(self.others) > _QUICK_DIGEST else Lane.QUICK
        return session.jobs.submit(job, title=title, lane=lane, on_done=done, on_failed=self._fail, on_ended=ended)

    def _fail(self, error: Exception) -> None:
        self._error = str(error)

    def _start_over(self) -> None:
        self.others, self.marker = (), None
        self._length = self.edits.length or self._length
        self._show(Lineup())
        self._gather_again()

    def _follow(self, change: Change) -> None:
        if change.summary_edits:
            self._length = self.edits.length or self._length
        if change.turns or change.labels:
            self._invalidate()
        elif change.summary_edits:
            self._replan()

    def _gather_again(self) -> None:
        job, self._gathering, self._gathered, self._error = self._gathering, None, None, ""
        self._session.jobs.cancel(job)
        self._invalidate()

    def _invalidate(self) -> None:
        self._maker = None
        self._version += 1
        self._replan()

    def _replan(self) -> None:
        self._stale = True
        self.refresh()
