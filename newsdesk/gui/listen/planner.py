"""Keeps the summary in step with the broadcast, the model and the listener's choices."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from newsdesk.audio.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.cuts import Selection, SummaryEdits, digest_key
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.gui.jobs import Task
from newsdesk.gui.session import Session
from newsdesk.project.desk import Change
from newsdesk.project.labelling import set_summary_edits
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, Summary

_NO_EDITS = SummaryEdits()


class Spare(NamedTuple):
    """A turn that the summary leaves out."""

    key: str
    turn: Turn
    dropped: bool
    # Named only in a digest.
    broadcast: str = ""


class Plan(NamedTuple):
    summary: Summary = Summary()
    spares: Sequence[Spare] = ()
    running_time: float = 0.0
    # Why there is no summary, or no sound.
    remark: str = ""


class Planner(QObject):
    """Plans on a thread of its own, because turns whose waveform is not yet cached must be decoded."""

    planned = Signal()
    _finished = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.plan = Plan()
        self.selection: Selection = "model"
        self.length = Length()
        # Whose marks to play; None for this annotator's own.
        self.marker: str | None = None
        # The other broadcasts of a digest.
        self.others: tuple[str, ...] = ()
        # Only while it is on show or playing is a stale plan made again.
        self._wanted: Callable[[], bool] = lambda: False
        self._stale = True
        self._material: Callable[[], CandidateTurns] | None = None
        self._fetched: Sequence[Analysis] | None = None
        self._fetching: Task | None = None
        self._fault = ""
        self._pool = ThreadPoolExecutor(1, "planner")
        self._running = False
        self._finished.connect(self._take, Qt.ConnectionType.QueuedConnection)
        session.opened.connect(self._start_over)
        session.changed.connect(self._follow)
        session.suggestions_changed.connect(self._forget_material)
        session.model_changed.connect(self._fetch_again)
        self._start_over()

    @property
    def busy(self) -> bool:
        """Whether `plan` is out of date."""
        return self._stale or self._running

    @property
    def edits(self) -> SummaryEdits:
        stored = self._session.desk.summary_edits if self._session.desk else _NO_EDITS
        return stored.digests.get(digest_key(self.others), _NO_EDITS) if self.others else stored

    def keep_fresh_while(self, wanted: Callable[[], bool]) -> None:
        self._wanted = wanted

    def store(self, edits: SummaryEdits, title: str) -> None:
        """Save the edits, with the present length, as one step to undo."""
        desk, edits = self._session.desk, replace(edits, length=self.length)
        if desk and edits != self.edits:
            if self.others:
                edits = replace(
                    desk.summary_edits, digests=desk.summary_edits.digests | {digest_key(self.others): edits}
                )
            self._session.apply(set_summary_edits(edits, title))

    def set_length(self, length: Length, *, settled: bool = True) -> None:
        self.length = length
        if settled and self.edits.length:
            self.store(self.edits, "changing the summary's length")
        self._replan()

    def select(self, selection: Selection, marker: str | None = None) -> None:
        self.selection = selection
        if marker != self.marker:
            self.marker = marker
            self._fetch_again()
        self._replan()

    def set_others(self, broadcast_ids: Sequence[str]) -> None:
        self.others = tuple(broadcast_ids)
        self.length = self.edits.length or self.length
        self._fetch_again()

    def refresh(self) -> None:
        if not self._stale or self._running or not self._wanted():
            return
        if obstacle := self._obstacle():
            self.plan = Plan(remark=obstacle)
            self.planned.emit()
            return
        self._stale, self._running = False, True
        self._material = self._material or self._gather()
        length = self.length if self.selection == "model" else None
        self._pool.submit(_plan, self._material, length, self.selection, self.edits).add_done_callback(self._hand_back)

    def _hand_back(self, future: "Future[Plan]") -> None:
        # The window may have closed meanwhile.
        with suppress(RuntimeError):
            self._finished.emit(future)

    def _take(self, future: "Future[Plan]") -> None:
        self._running = False
        # While a slider moves, a plan that is one step behind is worth showing. One of other turns is not.
        if self._material is not None:
            self.plan = future.result()
            self.planned.emit()
        self.refresh()

    def _obstacle(self) -> str:
        session = self._session
        if not session.turns:
            return "This broadcast has no turns yet." if session.desk else "Add a broadcast to hear its summary."
        if session.blind and (self.selection == "model" or self.marker):
            return "Blind mode hides the model's summary and other people's marks."
        if self.selection == "model" and not session.suggestions:
            return "The model is reading this broadcast…"
        if self._fetched is None and (self.others or self.marker):
            if self._fetching is None and not self._fault:
                self._fetch()
            return self._fault or "Gathering the broadcasts…"
        return ""

    def _gather(self) -> Callable[[], CandidateTurns]:
        assert self._session.desk
        sources = list(self._fetched or ())
        if self._session.blind:
            sources = [Analysis(source.broadcast) for source in sources]
        if self.marker is None:
            sources.insert(0, Analysis(self._session.desk.broadcast, self._session.suggestions))
        return cache(lambda: CandidateTurns([replace(each, broadcast=_heard(each.broadcast)) for each in sources]))

    def _fetch(self) -> None:
        session = self._session
        assert session.desk

        def done(sources: Sequence[Analysis]) -> None:
            self._fetching, self._fetched = None, sources
            self._forget_material()

        def failed(error: NewsdeskError) -> None:
            self._fault = str(error)

        def ended() -> None:
            if self._fetching is task:
                self._fetching, self._fault = None, self._fault or "Gathering the broadcasts was cancelled."
                self._replan()

        self._fetching = task = session.jobs.start(
            "newsdesk.workflows.summarize:project_sources",
            session.project,
            [session.desk.id] * bool(self.marker) + list(self.others),
            self.marker or session.annotator,
            title="Gathering the digest" if self.others else "",
            lane="listen" if len(self.others) > 3 else "quick",
            on_done=done,
            on_failed=failed,
            on_ended=ended,
        )

    def _start_over(self) -> None:
        self.others, self.marker, self.plan = (), None, Plan()
        self.length = self.edits.length or self.length
        self.planned.emit()
        self._fetch_again()

    def _follow(self, change: Change) -> None:
        if change.summary_edits:
            self.length = self.edits.length or self.length
        if change.turns or change.labels:
            self._forget_material()
        elif change.summary_edits:
            self._replan()

    def _fetch_again(self) -> None:
        task, self._fetching, self._fetched, self._fault = self._fetching, None, None, ""
        self._session.jobs.cancel(task)
        self._forget_material()

    def _forget_material(self) -> None:
        self._material = None
        self._replan()

    def _replan(self) -> None:
        self._stale = True
        self.refresh()


def _heard(broadcast: Broadcast) -> Broadcast:
    """The broadcast, as text alone if its recording cannot be read."""
    try:
        if broadcast.audio:
            Recording(broadcast.audio)
    except NewsdeskError:
        return replace(broadcast, audio=None)
    return broadcast


def _plan(
    gather: Callable[[], CandidateTurns], length: Length | None, selection: Selection, edits: SummaryEdits
) -> Plan:
    candidates = gather()
    try:
        summary = plan(candidates, length, selection, edits)
    except NewsdeskError as error:
        return Plan(remark=str(error))
    dropped = {index for index, edit in candidates.edits_by_row(edits).items() if edit.state == "dropped"}
    used = {cut.key for cut in summary.cuts if not cut.introduction}
    unused = (index for index, key in enumerate(candidates.keys) if key not in used)
    order = sorted(
        unused if selection == "model" else dropped,
        key=lambda index: (index not in dropped, -candidates.suggestions[index].score),
    )
    names = [each.id * (len(candidates.broadcasts) > 1) for each in candidates.broadcasts]
    spares = [
        Spare(candidates.keys[i], candidates.turns[i], i in dropped, names[candidates.source_of[i]]) for i in order
    ]
    return Plan(summary, spares, candidates.running_time, "" if summary.cuts else _NOTHING[selection])


_NOTHING = {
    "model": "Nothing fits into this length. Make it longer, or put a dropped cut back.",
    "marked": "No turn is marked yet. In Annotate, mark the turns that belong in the summary.",
    "soundbites": "No turn of this broadcast is a soundbite.",
}
