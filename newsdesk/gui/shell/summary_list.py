"""The sidebar's list of saved summaries and digests."""

from PySide6.QtCore import QModelIndex, QPoint, QPointF, QRectF, QSignalBlocker, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from newsdesk.gui.actions.registry import OWN_KEYS
from newsdesk.gui.kit.drawing import draw_chip, draw_icon, smaller, write
from newsdesk.gui.kit.listing import Index
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import column, label, named, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.project.store.summaries import Listed
from newsdesk.text.english import plural

# With more, the list scrolls.
_MOST_ROWS = 4
_COMMANDS = ("name", "lock", "digest", "duplicate", "delete")


class _Model(QStringListModel):
    def __init__(self) -> None:
        super().__init__()
        self.items: list[Listed] = []

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.ToolTipRole:
            return super().data(index, role)
        item = self.items[index.row()]
        return tooltip(f"{item.name}\n{', '.join(item.broadcasts)}\nLast changed by {item.by}")


class _Delegate(QStyledItemDelegate):
    def __init__(self, session: Session, model: _Model, view: QListView) -> None:
        super().__init__(view)
        self._session, self._model, self._view = session, model, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, item, box = theme.colours, self._model.items[index.row()], QRectF(option.rect).adjusted(0, 1, 0, -1)
        if item.id == self._session.place.summary:
            on_show = self._session.tab is Tab.LISTEN
            draw_chip(painter, box, c.selection if on_show else c.border, solid=on_show, radius=6)
        if index == self._view.currentIndex() and self._view.hasFocus():
            draw_chip(painter, box, c.accent, solid=False, radius=6)
        top = QRectF(box.left() + 8, box.top() + 4, box.width() - 14, box.height() / 2 - 3)
        painter.setFont(option.font)
        write(
            painter,
            top,
            option.fontMetrics.elidedText(item.name, Qt.TextElideMode.ElideMiddle, int(top.width())),
            c.text,
        )
        painter.setFont(smaller(option.font))
        bottom = top.translated(0, top.height())
        draw_icon(
            painter, "lock" if item.is_locked else "play", c.muted, QPointF(bottom.left() + 5, bottom.center().y()), 12
        )
        held = plural(len(item.broadcasts), "broadcast") if len(item.broadcasts) > 1 else item.broadcasts[0]
        write(painter, bottom.adjusted(15, 0, 0, 0), f"Locked · {held}" if item.is_locked else held, c.muted)


class SummaryList(QWidget):
    """Hidden while there are none."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._model = session, _Model()
        self.list = named(QListView(uniformItemSizes=True), "Saved summaries and digests")
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Delegate(session, self._model, self.list))
        self.list.setProperty("look", "flat")
        self.list.setProperty(OWN_KEYS, True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer_commands)
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)
        heading = row(label("SUMMARIES", "section"), margins=(8, 4, 0, 0))
        self.setLayout(column(heading, self.list, spacing=4))
        session.summaries.changed.connect(self._reload)
        session.tab_changed.connect(self.list.viewport().update)
        session.actions.bind({"summary.previous": lambda: self._step(-1), "summary.next": lambda: self._step(1)})
        self._reload()

    @property
    def names(self) -> list[str]:
        return self._model.stringList()

    def _reload(self) -> None:
        model = self._model
        if (items := self._session.summaries.store.listed) != model.items:
            model.items = items
            model.setStringList([item.name for item in items])
        with QSignalBlocker(self.list):
            self.list.setCurrentIndex(model.index(self._open_row()))
        rows = min(len(items), _MOST_ROWS)
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth())
        self.list.viewport().update()
        self.setHidden(not items)

    def _open_row(self) -> int:
        return next((n for n, item in enumerate(self._model.items) if item.id == self._session.place.summary), -1)

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            self._session.summaries.open(self._model.items[index.row()].id)

    def _step(self, rows: int) -> None:
        if self._model.items:
            self._open(self._model.index(min(max(0, self._open_row() + rows), len(self._model.items) - 1)))
        else:
            self._session.said.emit("No summary is saved yet. In Listen, keep one or make a digest")

    def _offer_commands(self, place: QPoint) -> None:
        if (index := self.list.indexAt(place)).isValid():
            self._open(index)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions([self._session.actions[f"listen.{name}"] for name in _COMMANDS])
            menu.popup(self.list.viewport().mapToGlobal(place))
