"""The list of broadcasts, each with how far the annotator has got, and under it the saved summaries."""

from typing import NamedTuple

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPointF, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Unit, Variables
from newsdesk.gui.actions.registry import OWN_KEYS
from newsdesk.gui.kit.drawing import draw_chip, draw_icon, smaller, write
from newsdesk.gui.kit.listing import Index
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import ShortenedLabel, column, named, row, timer, tooltip
from newsdesk.gui.shell.summary_list import SummaryList
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.batch import BatchAnalysis
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.project.editing.saved_summaries import digest_name
from newsdesk.text.english import plural

# With fewer broadcasts than this, a filter would only be clutter.
FILTER_FROM = 20
# Marks a broadcast that is set aside for double coding.
_TWICE = "2×"


class ReviewProgress(NamedTuple):
    detail: str = ""
    has_sound: bool = False
    # The share of turns reviewed or, with a codebook, of codes given.
    done: float = 0.0
    # Its outlet and date.
    aired: str = ""
    # Whether it has any label at all.
    is_begun: bool = False

    @classmethod
    def of(cls, broadcast: Broadcast, variables: Variables = VARIABLES) -> "ReviewProgress":
        turns = broadcast.turns
        # As in the player: the recording may go on after the last turn.
        recorded = broadcast.fingerprint.seconds if broadcast.audio and broadcast.fingerprint else 0
        detail = (
            f"{clock(max(broadcast.duration, recorded))} · {plural(len(turns), 'turn')}" if turns else "No turns yet"
        )
        # A study is done with a turn once it has its codes. Its stories' codes say nothing of the turns between them.
        closed = [each for each in variables.values() if each.values and not each.is_built_in]
        asked = ((turn, each) for turn in turns for each in closed if turn.topic != "" or each.unit is not Unit.STORY)
        given = [each.name in turn.codes for turn, each in asked]
        given = given or [turn.summary is not None or bool(turn.codes) for turn in turns]
        done = sum(given) / max(1, len(given))
        is_begun = any(turn.label(name) is not None for turn in turns for name in variables)
        aired = ", ".join(filter(None, (broadcast.outlet, broadcast.date)))
        return cls(detail, bool(broadcast.audio), done, aired, is_begun)

    @property
    def wording(self) -> str:
        """For one that is not finished."""
        return f"{min(99, max(1, round(100 * self.done)))}%" if self.done else "begun" if self.is_begun else "new"


class BroadcastList(QStringListModel):
    """Reads a broadcast only once its row is drawn, and one at a time, so that a big project opens at once."""

    def __init__(self, session: Session, batch: BatchAnalysis) -> None:
        super().__init__()
        self._session, self.batch = session, batch
        self.all_names: list[str] = []
        self.names: list[str] = []
        self._progress: dict[str, ReviewProgress] = {}
        self._fresh: set[str] = set()
        self._wanted: dict[str, None] = {}
        self._timer = timer(self, 2, self._read_one, repeats=True)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.ToolTipRole:
            return super().data(index, role)
        name = self.names[index.row()]
        remark = self.batch.failure(name) or ("set aside for double coding" if self.is_set_aside(name) else "")
        return tooltip("\n".join((f"{name}: {remark}" if remark else name, self.progress(name).aired)).strip())

    @property
    def is_summary_on_show(self) -> bool:
        return self._session.tab is Tab.LISTEN and self._session.summaries.current is not None

    def is_set_aside(self, name: str) -> bool:
        return self._session.rules.sets_aside(name)

    def progress(self, name: str) -> ReviewProgress:
        editor = self._session.editor
        if editor and editor.id == name:
            self._progress[name] = ReviewProgress.of(editor.broadcast, editor.variables)
            self._fresh.add(name)
        elif name not in self._fresh:
            self._wanted[name] = None
            self._timer.start()
        return self._progress.get(name, ReviewProgress())

    def reload(self) -> None:
        self.all_names = self._session.project.broadcast_ids()
        self._fresh.clear()

    def show_matching(self, text: str, *, set_aside: bool = False) -> None:
        names = [name for name in self.all_names if text.strip().casefold() in name.casefold()]
        names = list(filter(self.is_set_aside, names)) if set_aside else names
        # Setting the list clears the selection, and every analysis that ends has it reloaded.
        if names != self.names:
            self.names = names
            self.setStringList(names)

    def _read_one(self) -> None:
        if not self._wanted:
            self._timer.stop()
            return
        name = self._wanted.popitem()[0]
        self._fresh.add(name)
        try:
            broadcast = self._session.project.labelled(name, self._session.annotator)
            self._progress[name] = ReviewProgress.of(broadcast, self._session.variables)
        except NewsdeskError:
            self._progress[name] = ReviewProgress("Cannot be read")
        if name in self.names:
            index = self.index(self.names.index(name))
            self.dataChanged.emit(index, index)


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: BroadcastList, view: QListView) -> None:
        super().__init__(view)
        self._model, self._view = model, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, name = theme.colours, self._model.names[index.row()]
        progress, box = self._model.progress(name), QRectF(option.rect).adjusted(0, 1, 0, -1)
        is_current = index == self._view.currentIndex()
        if is_current or self._view.selectionModel().isSelected(index):
            on_show = not self._model.is_summary_on_show
            draw_chip(painter, box, c.selection if on_show else c.border, solid=on_show, radius=6)
        if is_current and self._view.hasFocus():
            draw_chip(painter, box, c.accent, solid=False, radius=6)
        top = QRectF(box.left() + 8, box.top() + 4, box.width() - 14, box.height() / 2 - 3)
        painter.setFont(option.font)
        room = top.width()
        if self._model.is_set_aside(name):
            room -= option.fontMetrics.horizontalAdvance(_TWICE) + 4
            write(painter, top.adjusted(room + 3, 0, 0, 0), _TWICE, c.story)
        write(painter, top, option.fontMetrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room)), c.text)
        if not progress.detail:
            return
        painter.setFont(small := smaller(option.font))
        bottom = top.translated(0, top.height())
        picture = "sound" if progress.has_sound else "text"
        draw_icon(painter, picture, c.muted, QPointF(bottom.left() + 5, bottom.center().y()), 12)
        if (stage := self._model.batch.stage(name)) or self._model.batch.failure(name):
            write(painter, bottom.adjusted(15, 0, 0, 0), stage or "Analysis failed", c.muted if stage else c.error)
            return
        width = 16 if progress.done == 1 else QFontMetrics(small).horizontalAdvance(progress.wording) + 2
        write(painter, bottom.adjusted(15, 0, -width - 2, 0), progress.detail, c.muted)
        end = bottom.adjusted(bottom.width() - width, 0, 0, 0)
        if progress.done == 1:
            draw_icon(painter, "check", c.good, end.center(), 14)
        else:
            write(painter, end, progress.wording, c.accent if progress.done else c.muted)


class Sidebar(QWidget):
    def __init__(self, session: Session, background: Background) -> None:
        super().__init__()
        self._session, self._batch = session, BatchAnalysis(session, background)
        self.broadcasts = BroadcastList(session, self._batch)
        self.list = named(QListView(uniformItemSizes=True), "Broadcasts")
        self.list.setModel(self.broadcasts)
        self.list.setItemDelegate(_Delegate(self.broadcasts, self.list))
        self.list.setProperty("look", "flat")
        self.list.setProperty(OWN_KEYS, True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().currentChanged.connect(self._open)
        self.list.clicked.connect(self._leave_saved)
        self.list.activated.connect(self._leave_saved)
        self.list.activated.connect(lambda: session.actions["focus.main"].trigger())
        self._filter = named(QLineEdit(clearButtonEnabled=True), "Filter broadcasts by name")
        self._filter.setPlaceholderText("Filter by name")
        self._filter.textChanged.connect(self._show_matching)
        add = session.actions.button("add", look="flat", picture="add")
        name = ShortenedLabel(session.project.folder.name, "heading")
        top = row(name, add, spacing=2, margins=(8, 3, 0, 3), grow=name)
        self.set_aside = session.actions.button("set_aside", "To double-code")
        session.actions["set_aside"].toggled.connect(self._list_set_aside)
        session.rules_changed.connect(self.reload)
        session.codebook_changed.connect(self.reload)
        self.summaries = SummaryList(session, self)
        self.setLayout(column(top, self._filter, self.set_aside, self.list, self.summaries, spacing=6, grow=self.list))
        self.setFocusProxy(self.list)
        self.setMinimumWidth(150)
        session.broadcasts_changed.connect(self.reload)
        session.opened.connect(self._mark_open)
        session.changed.connect(lambda: self.list.update(self.list.currentIndex()))
        for signal in (session.jobs.changed, session.summaries.changed, session.tab_changed):
            signal.connect(self.list.viewport().update)
        commands = {
            "summary.digest": lambda: session.summaries.open_digest(digest_name(), self.selected, play=True),
            "analyze.selected": lambda: self._batch.start(self.selected),
            "analyze.all": lambda: self._batch.start(self.broadcasts.all_names),
            "analyze.stop": self._batch.stop,
        }
        session.actions.bind(commands)
        self.list.addActions([session.actions[name] for name in commands])
        self.reload()

    @property
    def selected(self) -> list[str]:
        rows = sorted(index.row() for index in self.list.selectionModel().selectedRows())
        return [self.broadcasts.names[number] for number in rows]

    def reload(self) -> None:
        self.broadcasts.reload()
        self._filter.setVisible(len(self.broadcasts.all_names) >= FILTER_FROM or bool(self._filter.text()))
        drawn = sum(map(self.broadcasts.is_set_aside, self.broadcasts.all_names))
        self.set_aside.set_text(f"{drawn:,} to double-code ({_TWICE})")
        self.set_aside.setVisible(drawn > 0)
        self._show_matching()
        self.list.viewport().update()

    def step(self, rows: int) -> None:
        if 0 <= (wanted := self.list.currentIndex().row() + rows) < len(self.broadcasts.names):
            self._go_to(wanted)

    def _show_matching(self) -> None:
        only = self._session.actions["set_aside"].isChecked() and not self.set_aside.isHidden()
        self.broadcasts.show_matching(self._filter.text(), set_aside=only)
        self._mark_open()

    def _list_set_aside(self, only: bool) -> None:
        self._show_matching()
        if only and self.set_aside.isHidden():
            self._session.said.emit("No broadcast is set aside. File → Rules for the team draws some")
        elif only and self.list.currentIndex().row() < 0:
            self.step(1)

    def _mark_open(self) -> None:
        if (editor := self._session.editor) and editor.id in self.broadcasts.names:
            self._go_to(self.broadcasts.names.index(editor.id))

    def _go_to(self, number: int) -> None:
        # A row that was just clicked is current already, and the rows selected with it stay so.
        if number != self.list.currentIndex().row():
            only = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.list.selectionModel().setCurrentIndex(self.broadcasts.index(number), only)

    def _open(self, index: QModelIndex) -> None:
        session = self._session
        if index.isValid() and (name := self.broadcasts.names[index.row()]) != (session.editor and session.editor.id):
            session.open(name)
            self._leave_saved()

    def _leave_saved(self) -> None:
        """Choosing a broadcast in Listen asks for its summary. On any other tab, the saved one stays open."""
        if self._session.tab is Tab.LISTEN:
            self._session.summaries.close()
