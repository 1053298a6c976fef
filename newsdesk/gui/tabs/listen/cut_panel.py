"""The panel beside the playlist: the selected cut's controls, and the turns that were left out."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from newsdesk.core.span import clock, without
from newsdesk.gui.actions.registry import OWN_KEYS, Actions
from newsdesk.gui.kit.drawing import write
from newsdesk.gui.kit.listing import Index
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, Button, ShortenedLabel, column, label, named, row, tooltip
from newsdesk.gui.tabs.listen.script.paragraph_list import ItemModel
from newsdesk.gui.tabs.listen.trimmer import Trimmer
from newsdesk.summary.editing import Spare
from newsdesk.summary.summary import Cut

_EARLIER, _LATER = "M14.5 6l-6 6 6 6", "M9.5 6l6 6-6 6"
_SPARE_TEXTS: dict[int, Callable[[Spare], str]] = {
    Qt.ItemDataRole.AccessibleTextRole: lambda spare: "\n".join(_lines(spare)),
    Qt.ItemDataRole.ToolTipRole: lambda spare: tooltip("\n".join(_lines(spare))),
}


class _SparePainter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = index.model(), theme.colours
        assert isinstance(model, ItemModel)
        spare, area = model.items[index.row()], QRectF(option.rect).adjusted(6, 5, -6, -5)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection if option.widget.hasFocus() else colours.window))
        facts, words = _lines(spare)
        half = area.height() / 2
        write(painter, area.adjusted(0, 0, 0, -half), facts, colours.error if spare.dropped else colours.muted)
        write(painter, area.adjusted(0, half, 0, 0), words, colours.text)


class CutPanel(QFrame):
    # Carries the `Spare` to put into the summary.
    added = Signal(object)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setFixedWidth(330)
        self.times, self.trimmer = ShortenedLabel(look="muted"), Trimmer()
        self.times.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._pin = actions.button("listen.pin", "Pin", picture="pin")
        self._untrim = actions.button("listen.untrim", "Reset", look="flat")
        edges = [
            actions.button(f"listen.{edge}_{way}", picture=picture)
            for edge in ("start", "end")
            for way, picture in (("earlier", _EARLIER), ("later", _LATER))
        ]
        drop = actions.button("listen.drop", "Drop", picture="close")
        moves = [actions.button(f"listen.cut_{way}", picture=way) for way in ("up", "down")]
        self._cut_controls = [self._pin, drop, *moves, *edges]
        self._model = ItemModel(_SPARE_TEXTS)
        self.spares = named(QListView(uniformItemSizes=True), "Turns left out, best first")
        self.spares.setModel(self._model)
        self.spares.setItemDelegate(_SparePainter(self.spares))
        self.spares.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.spares.setProperty("look", "flat")
        self.spares.setProperty(OWN_KEYS, True)
        self.spares.setMinimumHeight(40)
        self.spares.activated.connect(self._add_current)
        self.spares.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.spares.addAction("Add to the summary").triggered.connect(self._add_current)
        tip = "Put the selected turn into the summary"
        self._add = Button("Add", self._add_current, look="flat", picture="add", tip=tip)
        self._spares_title = label("", "section")
        start, end = label("Start", "muted"), label("End", "muted")
        heading = row(label("THIS CUT", "section"), self.times, grow=self.times)
        trims = row(*edges[:2], start, STRETCH, self._untrim, STRETCH, end, *edges[2:], spacing=4)
        edits = row(self._pin, drop, STRETCH, *moves, spacing=4)
        spares = row(self._spares_title, STRETCH, self._add), self.spares
        self.setLayout(column(heading, self.trimmer, trims, edits, 4, *spares, spacing=6, margins=(12, 12, 12, 6)))

    def show_cut(self, cut: Cut | None, pinned: bool) -> None:
        self.trimmer.show_cut(cut)
        seconds = sum(part.duration for part in without(cut, cut.struck)) if cut else 0.0
        self.times.setText(f"{clock(cut.start)}–{clock(cut.end)}  ·  {seconds:.1f} s" if cut else "")
        self._pin.setText("Unpin" if pinned else "Pin")
        self._untrim.setEnabled(bool(cut and (cut.trimmed or cut.struck)))
        for button in self._cut_controls:
            button.setEnabled(cut is not None)

    def show_spares(self, spares: Sequence[Spare], ranked: bool) -> None:
        place = self.spares.currentIndex().row()
        self._model.show(spares)
        self.spares.setCurrentIndex(self._model.index(min(max(0, place), len(spares) - 1)))
        self._spares_title.setText("LEFT OUT, BEST FIRST" if ranked else "DROPPED" if spares else "NOTHING DROPPED")
        self._add.setEnabled(bool(spares))

    def _add_current(self) -> None:
        if self.spares.currentIndex().isValid():
            self.added.emit(self._model.items[self.spares.currentIndex().row()])


def _lines(spare: Spare) -> tuple[str, str]:
    turn = spare.turn
    facts = ("Dropped" if spare.dropped else "", clock(turn.start), turn.speaker, turn.topic, spare.broadcast)
    words = " ".join(turn.text[:300].split()) or f"{(turn.role or 'speech').capitalize()}, {turn.duration:.0f} s"
    return " ".join(" · ".join(filter(None, facts)).split()), words
