"""Adding files and folders to the open project: read them in a worker, ask where in doubt, and report."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from newsdesk.formats.source import ReadOptions
from newsdesk.gui.dialogs.import_preview import PreviewDialog
from newsdesk.gui.dialogs.report import ReportDialog
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.text.english import plural
from newsdesk.workflows.importing.batch import Doubt, ImportReport, import_decided, import_files
from newsdesk.workflows.importing.pairing import Group


def add_files(session: Session, paths: Sequence[Path], parent: QWidget, *, with_options: bool = False) -> None:
    """Returns at once. The broadcasts appear in the session as they arrive.

    `with_options` asks how to read every file of turns, and not only those in doubt.
    """
    job = Job(
        import_files, session.project, paths, annotator=session.annotator, hold_doubtful=True, hold_all=with_options
    )
    _Flow(session, parent).start(job)


def show_added(session: Session, broadcast_ids: list[str], window: QWidget) -> None:
    session.added.emit(broadcast_ids)
    # Opening one would close the field, and the rest of what is being typed would act as commands.
    if not isinstance(window.focusWidget(), QLineEdit | QPlainTextEdit):
        session.open(broadcast_ids[0])
    session.refresh()


class _Flow:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._report = ImportReport()
        # Files that are read alike share one question.
        self._questions: list[list[Doubt]] = []
        self._decided: list[tuple[Group, ReadOptions]] = []

    def start(self, job: Job[ImportReport]) -> None:
        # A cancelled batch keeps the broadcasts that it had added.
        ended = self._session.broadcasts_changed.emit
        self._session.jobs.submit(job, title="Importing", lane=Lane.FILES, on_done=self._arrived, on_ended=ended)

    def _arrived(self, report: ImportReport) -> None:
        self._report.imported += report.imported
        self._report.pairings += report.pairings
        self._report.notes += report.notes
        self._report.faults += report.faults
        self._report.gains += report.gains
        if report.imported:
            show_added(self._session, [entry.id for entry in report.imported], self._parent)
        alike: dict[object, list[Doubt]] = defaultdict(list)
        for doubt in report.doubts:
            alike[_question(doubt)].append(doubt)
        self._questions = list(alike.values())
        self._go_on()

    def _go_on(self) -> None:
        session, report = self._session, self._report
        if self._questions:
            doubts = self._questions.pop(0)
            dialog = PreviewDialog(session.jobs, doubts, bool(self._questions), self._parent)
            dialog.finished.connect(lambda result: self._answered(dialog, doubts, result))
            dialog.open()
        elif self._decided:
            decided, self._decided = self._decided, []
            self.start(Job(import_decided, session.project, decided, annotator=session.annotator))
        else:
            session.said.emit(". ".join([_outcome(report), *(report.pairings if len(report.pairings) == 1 else ())]))
            sections = {
                "Not imported": [str(fault).replace(str(fault.path), fault.path.name, 1) for fault in report.faults],
                "Updated": [str(entry) for entry in report.imported if entry.changes],
                "Codebook": report.gains,
                "Conflicts, repairs and omissions": report.notes,
            }
            if any(sections.values()):
                sections["Recordings"] = report.pairings
                ReportDialog("Import", _outcome(report), sections, self._parent).open()

    def _answered(self, dialog: PreviewDialog, doubts: list[Doubt], result: int) -> None:
        if result == QDialog.DialogCode.Accepted:
            self._decided += [(doubt.group, dialog.options()) for doubt in doubts]
        elif result == QDialog.DialogCode.Rejected:
            self._questions.clear()
        self._go_on()


def _question(doubt: Doubt) -> object:
    seen = doubt.preview
    if seen.encoding_in_doubt and not seen.guessed_encoding:
        # Nothing shows that another file has the same encoding.
        return doubt.path
    return seen.guessed_encoding, seen.frame_rate, seen.layout and tuple((p.name, p.use) for p in seen.layout.parts)


def _outcome(report: ImportReport) -> str:
    new = sum(entry.is_new for entry in report.imported)
    updated = sum(bool(entry.changes) for entry in report.imported)
    labels = sum(entry.labels for entry in report.imported)
    added = [plural(count, noun) for count, noun in ((new, "broadcast"), (labels, "label")) if count]
    others = (
        (updated, "broadcast", "updated"),
        (len(report.imported) - new - updated, "broadcast", "already in the project"),
        (len(report.faults), "file", "could not be read"),
    )
    parts = [f"Added {' and '.join(added)}"] if added else []
    parts += [f"{plural(count, noun)} {fate}" for count, noun, fate in others if count]
    return "; ".join(parts) or "Nothing was added"
