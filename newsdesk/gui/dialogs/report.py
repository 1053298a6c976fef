"""What an import or a merge did that the user should read."""

import html
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QTextEdit, QWidget

from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row

_MOST_LINES = 300


class ReportDialog(Dialog):
    """`sections` gives the lines under each heading, most urgent first. They may quote the user's files."""

    def __init__(self, title: str, outcome: str, sections: Mapping[str, Sequence[str]], parent: QWidget | None) -> None:
        super().__init__(title, parent)
        self.details = named(QTextEdit(readOnly=True, tabChangesFocus=True), "Details")
        self.details.document().setDefaultStyleSheet("p { margin: 6px 0 } h4 { margin: 16px 0 0 }")
        self.details.setHtml("".join(_section(heading, lines) for heading, lines in sections.items() if lines))
        close = Button("Close", self.accept, look="primary")
        close.setDefault(True)
        heading = label(outcome, "heading", wrap=True)
        self.setLayout(column(heading, self.details, row(STRETCH, close), spacing=12, margins=(20, 18, 20, 16)))
        self.resize(720, min(520, 200 + 34 * sum(map(len, sections.values()))))
        close.setFocus()


def _section(heading: str, lines: Sequence[str]) -> str:
    rest = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
    return f"<h4>{heading}</h4>" + "".join(f"<p>{html.escape(line)}</p>" for line in (*lines[:_MOST_LINES], *rest))
