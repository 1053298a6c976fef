"""The controls that replace the guesses made in reading a file of turns."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from newsdesk.formats.registry import Preview
from newsdesk.formats.source import FileLayout, ReadOptions
from newsdesk.formats.times import parse_offset, timestamp
from newsdesk.gui.kit.widgets import Choice, ShortenedLabel, column, frame, label, named

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859_2": "Central European (ISO-8859-2)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "gb18030": "Chinese, simplified (GB18030)",
    "cp950": "Chinese, traditional (Big5)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
    "cp874": "Thai (Windows-874)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1258": "Vietnamese (Windows-1258)",
}
_FRAME_RATES = (23.976, 24, 25, 29.97, 30, 48, 50, 59.94, 60)
_VISIBLE_PARTS = 4


def _grid() -> QGridLayout:
    """For rows of a name, a control and a remark."""
    grid = QGridLayout()
    grid.setContentsMargins(12, 8, 12, 8)
    grid.setHorizontalSpacing(16)
    grid.setColumnMinimumWidth(0, 140)
    grid.setColumnStretch(2, 1)
    return grid


class ReadingChoices(QWidget):
    """The encoding, the offset and, for timecode, the frame rate."""

    changed = Signal()

    def __init__(self, guess: Preview) -> None:
        super().__init__()
        detected = f"Detected: {guess.guessed_encoding}" if guess.guessed_encoding else "Detect it"
        self.encoding = Choice("Encoding", {None: detected, **_ENCODINGS})
        self.offset = named(QLineEdit(), "Offset")
        self.offset.setPlaceholderText(f"Detected: -{timestamp(-guess.offset)}" if guess.offset else "None")
        rates = {rate: f"{rate} frames a second" for rate in _FRAME_RATES}
        self.frame_rate = Choice("Frame rate", {None: f"Detected: {guess.frame_rate}", **rates})
        self._letters = ShortenedLabel("", "muted")
        rows: list[tuple[QWidget, QWidget]] = [
            (self.encoding, self._letters),
            (self.offset, ShortenedLabel("Added to every time, as in 4.5 or -10:00:00", "muted")),
        ]
        if guess.frame_rate:
            rows.append((self.frame_rate, ShortenedLabel("Of its timecode", "muted")))
        grid = _grid()
        for index, (control, remark) in enumerate(rows):
            for place, widget in enumerate((label(control.accessibleName()), control, remark)):
                grid.addWidget(widget, index, place)
        self.setLayout(column(frame(grid, "card")))
        for signal in (self.encoding.currentIndexChanged, self.offset.textEdited, self.frame_rate.currentIndexChanged):
            signal.connect(self.changed)

    @property
    def mistake(self) -> str:
        is_wrong = self.offset.text().strip() and parse_offset(self.offset.text()) is None
        return "Write the offset as 4.5, -1:30 or -10:00:00" if is_wrong else ""

    def options(self) -> ReadOptions:
        return ReadOptions(
            encoding=self.encoding.currentData(),
            offset=parse_offset(self.offset.text()),
            frame_rate=self.frame_rate.currentData(),
        )

    def describe(self, seen: Preview) -> None:
        self._letters.setText(" · ".join(seen.accented))


class LayoutChoices(QWidget):
    """What each tier or column holds. Hidden for a file that has neither."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[Choice] = []
        self._offered: FileLayout | None = None
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.viewport().setAutoFillBackground(False)
        self.setLayout(column(frame(column(self._area, margins=(1, 1, 1, 1)), "card")))
        self.hide()

    def chosen(self) -> dict[str, dict[str, str]]:
        """As a field of `ReadOptions`."""
        if not self._offered:
            return {}
        uses = {part.name: box.currentData() for part, box in zip(self._offered.parts, self.boxes, strict=True)}
        return {"tiers" if self._offered.noun == "tier" else "columns": uses}

    def reveal(self, box: QWidget) -> None:
        """Scroll to it, once the list has its size."""
        QTimer.singleShot(0, box, lambda: self._area.ensureWidgetVisible(box, 0, self._area.height() // 2))

    def forget(self) -> None:
        """The next layout that is offered replaces this one."""
        self._offered = None

    def offer(self, layout: FileLayout | None) -> None:
        if self._offered or not layout:
            return
        self._offered, self.boxes, grid = layout, [], _grid()
        for index, part in enumerate(layout.parts):
            is_numbered = layout.noun == "column" and part.name.isdigit()
            name = f"Column {part.name}" if is_numbered else part.name or "(unnamed)"
            self.boxes.append(box := Choice(f"What {name} holds", layout.uses, part.offer or part.use))
            box.currentIndexChanged.connect(self.changed)
            for place, widget in enumerate((ShortenedLabel(name), box, ShortenedLabel(part.sample, "muted"))):
                grid.addWidget(widget, index, place)
        self._area.setWidget(inside := frame(grid))
        inside.setAutoFillBackground(False)
        shown = min(1.0, (_VISIBLE_PARTS + 0.5) / max(1, len(layout.parts)))
        self._area.setFixedHeight(round(inside.sizeHint().height() * shown) + 2)
        self.show()
