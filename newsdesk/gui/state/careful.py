"""Runs the careful pass of the recogniser, round by round, whenever no broadcast waits for its first words."""

from collections.abc import Callable, Iterator

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.jobs.job import Job
from newsdesk.workflows.analysis.careful import provisional_rows, refine_stored


class CarefulPass:
    def __init__(self, session: Session, must_wait: Callable[[], bool]) -> None:
        self._session, self._must_wait = session, must_wait
        known = set(session.project.broadcast_ids()) if session.place.improving else set()
        self._waiting = [name for name in session.place.improving if name in known]
        # The broadcast at work, and its round.
        self._round: tuple[str, Job[bool]] | None = None
        # Those that failed or were cancelled, which opening them does not start again.
        self._given_up: set[str] = set()

    def add(self, broadcast_id: str) -> None:
        speech = self._session.preferences.speech
        if speech.transcript and not speech.recogniser and broadcast_id not in self._waiting:
            self._waiting.append(broadcast_id)
        self._given_up.discard(broadcast_id)

    def add_open(self) -> None:
        session, editor = self._session, self._session.editor
        is_allowed = editor and editor.id not in self._given_up and session.preferences.has_analyzed
        if editor and is_allowed and provisional_rows(editor.base, session.preferences.speech):
            self.add(editor.id)
        self.go_on()

    def drop(self, broadcast_id: str) -> None:
        """Its words are about to be found again, so none of the old ones must be stored."""
        self._waiting = [name for name in self._waiting if name != broadcast_id]
        if self._round and self._round[0] == broadcast_id:
            job, self._round = self._round[1], None
            self._session.jobs.cancel(job)

    def stop(self) -> bool:
        """Returns whether there was anything to stop."""
        stopped, self._waiting = self._waiting, []
        self._given_up.update(stopped)
        for name in stopped:
            self.drop(name)
        self.go_on()
        return bool(stopped)

    def go_on(self) -> None:
        session = self._session
        if session.place.improving != tuple(self._waiting):
            session.place.improving = tuple(self._waiting)
            session.keep_place()
        if self._round or not self._waiting or self._must_wait():
            return
        is_open = bool(session.editor and session.editor.id in self._waiting)
        name = session.editor.id if session.editor and is_open else self._waiting[0]
        first = [Span(span.start, span.end) for span in self._urgent()] if is_open else []
        job = Job(refine_stored, session.project, name, session.preferences.speech, first)

        def done(has_more: bool) -> None:
            self._round = None
            if not has_more:
                self._waiting.remove(name)
            (session.catch_up if has_more else session.refresh)()

        def failed(error: NewsdeskError) -> None:
            self._given_up.add(name)
            done(False)
            session.said.emit(f"The words of {name} were not improved: {error}")

        def ended() -> None:
            is_cancelled = self._round and self._round[1] is job
            (self.stop if is_cancelled else self.go_on)()

        self._round = name, job
        session.jobs.submit(job, title=name, lane=Lane.CAREFUL, on_done=done, on_failed=failed, on_ended=ended)

    def _urgent(self) -> Iterator[Span]:
        """What is on screen, and then what the summary plays."""
        session = self._session
        for tab in (session.tab, Tab.LISTEN):
            yield from session.on_show[tab]() if tab in session.on_show else ()
        yield from (turn for turn in session.turns if turn.summary)
        yield from (turn for turn, each in zip(session.turns, session.suggestions, strict=False) if each.summary)
