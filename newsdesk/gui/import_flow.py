"""Adding files and folders to the open project: read them in a worker, ask where in doubt, and report."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from newsdesk.formats.source import ReadOptions
from newsdesk.gui.import_preview import LANE, PreviewDialog
from newsdesk.gui.import_report import ReportDialog, outcome
from newsdesk.gui.session import Session
from newsdesk.workflows.importing import Doubt, ImportReport
from newsdesk.workflows.pairing import Group


def add_files(session: Session, paths: Sequence[Path], parent: QWidget) -> None:
    """Returns at once. The broadcasts appear in the session as they arrive."""
    _Flow(session, parent).start("import_files", [Path(path) for path in paths], hold_doubtful=True)


class _Flow:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._report = ImportReport()
        # Files with the same tiers or columns share one question.
        self._questions: list[list[Doubt]] = []
        self._decided: list[tuple[Group, ReadOptions]] = []

    def start(self, function: str, work: object, **keywords: Any) -> None:
        session = self._session
        session.jobs.start(
            f"newsdesk.workflows.importing:{function}",
            session.project,
            work,
            annotator=session.annotator,
            title="Importing",
            lane=LANE,
            on_done=self._arrived,
            # A cancelled batch keeps the broadcasts that it had added.
            on_ended=session.broadcasts_changed.emit,
            **keywords,
        )

    def _arrived(self, report: ImportReport) -> None:
        self._report.imported += report.imported
        self._report.pairings += report.pairings
        self._report.notes += report.notes
        self._report.faults += report.faults
        if report.imported:
            self._session.announce_added([entry.id for entry in report.imported])
        alike: dict[object, list[Doubt]] = defaultdict(list)
        for doubt in report.doubts:
            assert doubt.preview.layout
            alike[tuple((part.name, part.use) for part in doubt.preview.layout.parts)].append(doubt)
        self._questions = list(alike.values())
        self._go_on()

    def _go_on(self) -> None:
        if self._questions:
            doubts = self._questions.pop(0)
            dialog = PreviewDialog(self._session.jobs, doubts, bool(self._questions), self._parent)
            _show(dialog, lambda result: self._answered(dialog, doubts, result))
        elif self._decided:
            decided, self._decided = self._decided, []
            self.start("import_decided", decided)
        else:
            pairings = self._report.pairings
            self._session.said.emit(". ".join([outcome(self._report), *(pairings if len(pairings) == 1 else ())]))
            if self._report.faults or self._report.notes:
                _show(ReportDialog(self._report, self._parent), lambda _: None)

    def _answered(self, dialog: PreviewDialog, doubts: list[Doubt], result: int) -> None:
        if result == QDialog.DialogCode.Accepted:
            self._decided += [(doubt.group, dialog.options()) for doubt in doubts]
        elif result == QDialog.DialogCode.Rejected:
            self._questions.clear()
        self._go_on()


def _show(dialog: QDialog, finished: Callable[[int], None]) -> None:
    dialog.finished.connect(finished)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
