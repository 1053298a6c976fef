"""A chart of bars that fills its place, and remembers which part was chosen."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from newsdesk.evaluation.report.picture import Picture, Spot
from newsdesk.evaluation.statistics.bars import Bars, Chart, Part
from newsdesk.evaluation.statistics.turns import Selection
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.tabs.plot import STEPS, Plot


class BarPlot(Plot):
    resized = Signal()
    space_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(400, 200)
        self.bars: Bars | None = None
        self._chosen: Selection | None = None

    def show_bars(self, bars: Bars, picture: Picture) -> None:
        before = self.part(self._spot).selection if self._spot else None
        self.bars = bars
        self.show_picture(picture)
        self.pointed.emit(None)
        self._point_at(self._spot_of(before))

    def part(self, spot: Spot) -> Part:
        assert self.bars
        return self.bars.parts[spot.cases[0]]

    def mark(self, selection: Selection | None) -> None:
        self._chosen = selection
        self.update()

    def resizeEvent(self, event: QEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QEvent) -> None:
        super().paintEvent(event)
        if (spot := self._spot_of(self._chosen)) and spot is not self._spot:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                is_whole = self.part(spot).series is None
                painter.setPen(
                    QPen(tint(theme.colours.accent, 0.7), 1) if is_whole else QPen(tint(theme.colours.text, 1), 2)
                )
                painter.setBrush(tint(theme.colours.accent, 0.1 * is_whole))
                painter.drawRoundedRect(self.box(spot), 3, 3)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Merely opening the tab rings no bar."""
        if self._chosen or event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self._chosen:
            self.space_pressed.emit()
        else:
            super().keyPressEvent(event)

    def box(self, spot: Spot) -> QRectF:
        """A bar that lies takes in its name."""
        box = super().box(spot)
        if self.bars and self.bars.chart is Chart.AIRTIME and self.part(spot).series is None:
            box.setLeft(1)
        return box

    def _spot_of(self, selection: Selection | None) -> Spot | None:
        return next((spot for spot in self._spots if self.part(spot).selection == selection), None)

    def _first_spot(self) -> Spot:
        return self._spot_of(self._chosen) or self._spots[0]

    def _next_spot(self, spot: Spot, key: Qt.Key) -> Spot:
        """The arrows that point along a bar go through its parts, and the others from bar to bar."""
        assert self.bars
        here, lying = self.part(spot), self.bars.chart is Chart.AIRTIME
        is_along = bool(self.bars.series) and (key in (Qt.Key.Key_Left, Qt.Key.Key_Right)) == lying
        if is_along:
            spots = [each for each in self._spots if self.part(each).bar == here.bar]
        else:
            spots = [each for each in self._spots if self.part(each).series is None]
            spot = next(each for each in spots if self.part(each).bar == here.bar)
        step = -STEPS[key] if is_along and not lying else STEPS[key]
        return spots[(spots.index(spot) + step) % len(spots)]

    def _fit(self) -> None:
        """It is drawn again for a new size, never stretched."""

    def _area(self) -> QRectF:
        width, height = self.picture.size if self.picture else (0, 0)
        return QRectF(0, max(0, (self.height() - height) // 2), width, height)
