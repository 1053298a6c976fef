"""What an import added, refused and repaired."""

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QTextEdit, QWidget

from newsdesk.gui.theme import theme
from newsdesk.gui.widgets import STRETCH, Button, column, label, row
from newsdesk.text.english import plural
from newsdesk.workflows.importing import ImportReport

_MOST_LINES = 300


def outcome(report: ImportReport) -> str:
    new = sum(entry.is_new for entry in report.imported)
    known = len(report.imported) - new
    labels = sum(entry.labels for entry in report.imported)
    added = [plural(count, noun) for count, noun in ((new, "broadcast"), (labels, "label")) if count]
    parts = [f"Added {' and '.join(added)}" if added else "Nothing was added"]
    if known:
        parts.append(f"{plural(known, 'broadcast')} already in the project")
    if report.faults:
        parts.append(f"{plural(len(report.faults), 'file')} could not be read")
    return "; ".join(parts)


class ReportDialog(QDialog):
    def __init__(self, report: ImportReport, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import")
        self.details = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Files refused, and repairs made")
        faults = [str(fault).replace(str(fault.path), fault.path.name, 1) for fault in report.faults]
        self._add("Not imported", faults, is_fault=True)
        self._add("Repairs and omissions", report.notes, is_fault=False)
        self._add("Recordings", report.pairings, is_fault=False)
        # The refused files come first, and must be the first thing seen.
        self.details.moveCursor(QTextCursor.MoveOperation.Start)
        close = Button("Close", self.accept, look="primary")
        close.setDefault(True)
        heading = label(outcome(report), "heading", wrap=True)
        self.setLayout(column(heading, self.details, row(STRETCH, close), spacing=12, margins=(20, 18, 20, 16)))
        self.resize(720, min(520, 200 + 34 * (len(faults) + len(report.notes) + len(report.pairings))))
        close.setFocus()

    def _add(self, title: str, lines: list[str], *, is_fault: bool) -> None:
        """Inserted as plain text, since the lines quote the user's files."""
        if not lines:
            return
        cursor = self.details.document().rootFrame().lastCursorPosition()
        spacing, strong = QTextBlockFormat(), QTextCharFormat()
        spacing.setTopMargin(6)
        strong.setFontWeight(QFont.Weight.DemiBold)
        if is_fault:
            strong.setForeground(QColor(theme.colours.error))
        if cursor.position():
            cursor.insertBlock(spacing)
            cursor.insertBlock(spacing)
        cursor.insertText(title, strong)
        rest = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
        for line in (*lines[:_MOST_LINES], *rest):
            cursor.insertBlock(spacing)
            cursor.insertText(line, QTextCharFormat())
