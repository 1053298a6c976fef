"""A slider and a field for the summary's length, as a time or a share."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.span import clock
from newsdesk.gui.kit.widgets import STRETCH, label, named, row, tooltip

# Round lengths, in steps that grow with the length.
_STOPS = (*range(10, 60, 5), *range(60, 180, 10), *range(180, 600, 30), *range(600, 1800, 60), *range(1800, 7201, 300))
_TOP = "top"


class LengthControl(QWidget):
    # The length, and whether it is final: it is not while the slider is held.
    chosen = Signal(object, bool)
    refused = Signal(str)
    # The keyboard can go back to the playlist.
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._length, self._running_time = Length(), 0.0
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Length of the summary")
        self.field, self._share = named(QLineEdit(), "Length, as a time or a share"), label("", "muted")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setPageStep(3)
        self.slider.setMinimumWidth(70)
        self.slider.setMaximumWidth(260)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._slide)
        self.field.setToolTip(
            tooltip("Type a time such as 90s, 3m or 1:30, a share such as 15%, or top 10% for that share of the turns")
        )
        self.field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{_TOP} 10%") + 18)
        self.field.editingFinished.connect(self._read_field)
        self.field.returnPressed.connect(self.finished)
        self._share.setMinimumWidth(self.fontMetrics().horizontalAdvance("0:00:00"))
        layout = row(label("Length", "muted"), self.slider, self.field, self._share, STRETCH)
        layout.setStretchFactor(self.slider, 20)
        self.setLayout(layout)

    def show_length(self, length: Length, running_time: float) -> None:
        self._length, self._running_time = length, running_time or self._running_time
        seconds = length.seconds(self._running_time)
        part = min(1, seconds / self._running_time if self._running_time else length.amount)
        share = f"{part:.1%}" if part < 0.01 else f"{part:.0%}"
        texts = (clock(round(seconds)), share) if length.unit == "seconds" else (share, clock(round(seconds)))
        if length.unit == "turn_share":
            texts = (f"{_TOP} {100 * length.amount:g}%", "of turns")
        if not self.field.isModified():
            self.field.setText(texts[0])
        self._share.setText(texts[1] if self._running_time else "")
        self.slider.setVisible(self.isEnabled())
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(min(len(_STOPS) - 1, sum(stop < self._running_time for stop in _STOPS)))
                self.slider.setValue(min(range(len(_STOPS)), key=lambda place: abs(_STOPS[place] - seconds)))

    def start_typing(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def step(self, direction: int) -> None:
        seconds = self._length.seconds(self._running_time)
        beyond = [stop for stop in _STOPS[: self.slider.maximum() + 1] if (stop - seconds) * direction > 0.5]
        if beyond and self.isEnabled():
            self._choose(Length(min(beyond, key=lambda stop: abs(stop - seconds)), "seconds"))

    def _slide(self) -> None:
        self._choose(Length(_STOPS[self.slider.value()], "seconds"), not self.slider.isSliderDown())

    def _read_field(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            try:
                self._choose(_parse(self.field.text()))
            except NewsdeskError as error:
                self.refused.emit(str(error))
                self.show_length(self._length, self._running_time)

    def _choose(self, length: Length, settled: bool = True) -> None:
        self.show_length(length, self._running_time)
        self.chosen.emit(length, settled)


def _parse(text: str) -> Length:
    _, top, share = text.lower().partition(_TOP)
    return Length.top(share) if top else Length.parse(text)
