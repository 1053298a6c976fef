"""Adding a feed, and the one action that fetches what is new and plays its digest. Nothing else fetches."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.saved import SavedSummary
from newsdesk.gui.shell.banners import Banners, Remedies, Subject
from newsdesk.gui.state.jobs import Lane, Result
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.project.store.feeds import FeedStore
from newsdesk.text.english import capitalised, plural

if TYPE_CHECKING:
    from newsdesk.workflows.feeds.following import FeedReport, FeedRequest


class FeedCommands:
    def __init__(self, window: QWidget, session: Session, banners: Banners) -> None:
        self._window, self._session, self._banners = window, session, banners
        self._fetching: Job[object] | None = None
        session.actions.bind({"feeds": self._open_dialog, "feeds.digest": self._play_what_is_new})

    def _open_dialog(self, request: "FeedRequest | None" = None) -> None:
        from newsdesk.gui.dialogs.feeds import FeedsDialog

        dialog = FeedsDialog(self._session, self._window, request)
        dialog.accepted.connect(lambda: self._add(dialog.request))
        dialog.open()

    def _add(self, request: "FeedRequest") -> None:
        from newsdesk.gui.dialogs.import_flow import show_added
        from newsdesk.jobs.feed_jobs import add_feed

        remedies = {"Try again": partial(self._add, request), "Change…": partial(self._open_dialog, request)}

        def done(report: "FeedReport") -> None:
            if report.added:
                show_added(self._session, report.added, self._window)
            hear = f". {self._session.actions.key_text('feeds.digest')} plays the digest of what is new"
            self._report(report, f"Added {plural(len(report.added), 'episode')}{hear}", remedies)

        self._run(Job(add_feed, self._session.project, request), done, remedies)

    def _play_what_is_new(self) -> None:
        from newsdesk.jobs.feed_jobs import fetch_new

        session, remedies = self._session, {"Try again": self._play_what_is_new, "Feeds…": self._open_dialog}

        def done(result: "tuple[FeedReport, SavedSummary | None]") -> None:
            report, digest = result
            session.refresh()
            present = set(session.project.broadcast_ids())
            # After a failure, yesterday's news must not pass for today's.
            if digest and (report.digest or not report.faults) and present.issuperset(digest.broadcasts):
                session.summaries.open_digest(digest.name, digest.broadcasts, play=True)
            if report.digest:
                outcome = f"{report.digest.name}: {plural(len(report.digest.broadcasts), 'new episode')}"
            else:
                outcome = (
                    "" if report.faults else f"Nothing is new since “{digest.name}”" if digest else "Nothing is new"
                )
            self._report(report, outcome, remedies)

        if session.jobs.state_of(self._fetching):
            session.said.emit("The feeds are being fetched")
        elif self._has_feeds():
            self._fetching = self._run(Job(fetch_new, session.project, session.annotator), done, remedies)
        else:
            self._open_dialog()

    def _has_feeds(self) -> bool:
        """Or soon will. The job names a damaged one."""
        try:
            is_adding = any(task.lane is Lane.FEEDS for task in self._session.jobs.tasks)
            return is_adding or bool(FeedStore(self._session.project.files).followed())
        except NewsdeskError:
            return True

    def _run(self, job: Job[Result], done: Callable[[Result], None], remedies: Remedies) -> Job[Result]:
        self._banners.offer(Subject.FEEDS, "")
        return self._session.jobs.submit(
            job,
            title="Feeds",
            lane=Lane.FEEDS,
            on_done=done,
            on_failed=lambda error: self._banners.offer(Subject.FEEDS, capitalised(str(error)), remedies),
            # A fetch that is cancelled keeps the episodes that were whole.
            on_ended=self._session.broadcasts_changed.emit,
        )

    def _report(self, report: "FeedReport", outcome: str, remedies: Remedies) -> None:
        """In a banner, since a dialog would stand in front of the digest."""
        from newsdesk.gui.dialogs.report import ReportDialog

        self._session.said.emit(outcome)
        faults = list(map(str, report.faults))
        if lines := faults + report.notes:
            sections = {"Not fetched": faults, "Omissions": report.notes}
            details = {
                f"Show all {len(lines)}…": lambda: ReportDialog(
                    "Feeds", "The last fetch", sections, self._window
                ).open()
            }
            self._banners.offer(
                Subject.FEEDS, lines[0], {**(details if lines[1:] else {}), **(remedies if faults else {})}
            )
