"""How much of the airtime is coded, and by whom."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGridLayout, QWidget

from newsdesk.evaluation.statistics.airtime import share_text, time_text
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import column, label
from newsdesk.text.english import plural
from newsdesk.workflows.statistics.overview import Overview

_PARTS = PEOPLE, MODEL, UNCODED, NO_STORY = "Coded", "The model's", "Uncoded", "In no story"


class CoverageSummary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.total, self.extent = label(look="heading"), label(look="muted")
        self.accuracy, self.cautions = label(wrap=True), label(look="muted", wrap=True)
        self._meter, grid = _Meter(), QGridLayout()
        self._meter.setFixedHeight(10)
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(4)
        self.lines = {part: (_Meter(part), label(part), label(look="muted"), label()) for part in _PARTS}
        for line, widgets in enumerate(self.lines.values()):
            widgets[0].setFixedSize(10, 10)
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, line, place, Qt.AlignmentFlag.AlignRight if place > 1 else Qt.AlignmentFlag(0))
        self.setLayout(
            column(column(self.total, self.extent, spacing=0), self._meter, grid, self.accuracy, self.cautions)
        )
        self.hide()

    def show_overview(self, overview: Overview) -> None:
        covered = overview.coverage
        seconds = covered.coded - covered.by_model, covered.by_model, covered.uncoded, covered.no_story
        self.total.setText(time_text(covered.seconds))
        self.extent.setText(f"{plural(covered.broadcasts, 'broadcast')} · {plural(covered.turns, 'turn')}")
        self._meter.show_amounts(seconds)
        for (part, widgets), amount in zip(self.lines.items(), seconds, strict=True):
            widgets[2].setText(time_text(amount))
            widgets[3].setText(share_text(amount, covered.seconds))
            for widget in widgets:
                widget.setVisible(bool(amount) or part in (PEOPLE, UNCODED))
        for widget, notes in ((self.accuracy, overview.accuracy), (self.cautions, overview.cautions)):
            widget.setText("\n\n".join(notes))
            widget.setVisible(bool(notes))
        self.show()


class _Meter(QWidget):
    """The parts side by side, in the looks that the charts give them. With one part, it is that part's key."""

    def __init__(self, part: str = "") -> None:
        super().__init__()
        self._amounts: Sequence[float] = [each == part for each in _PARTS]

    def show_amounts(self, amounts: Sequence[float]) -> None:
        self._amounts = amounts
        self.update()

    def paintEvent(self, event: QEvent) -> None:
        colours, outline, left = theme.colours, QPainterPath(), 0.0
        outline.addRoundedRect(QRectF(self.rect()), 3, 3)
        hatching = QBrush(QColor(colours.wave), Qt.BrushStyle.BDiagPattern)
        looks: list[list[QBrush | QColor]] = [
            [QColor(colours.accent)],
            [tint(colours.accent, 0.45)],
            [QColor(colours.raised), hatching],
            [QColor(colours.border)],
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            for amount, brushes in zip(self._amounts, looks, strict=True):
                width = self.width() * amount / (sum(self._amounts) or 1)
                for brush in brushes:
                    painter.fillRect(QRectF(left, 0, width, self.height()), brush)
                left += width
