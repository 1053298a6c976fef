"""Annotate: the timeline and the picture, over the table of turns and the current turn."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from newsdesk.core.broadcast import Turn
from newsdesk.core.sound import Moment
from newsdesk.gui.actions.menus import fill_menu
from newsdesk.gui.actions.table import MENUS, label_action
from newsdesk.gui.kit.widgets import column, frame, row, splitter
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.coding import Coding
from newsdesk.gui.tabs.annotate.commands import Commands
from newsdesk.gui.tabs.annotate.inspector import Inspector
from newsdesk.gui.tabs.annotate.questions import Questions
from newsdesk.gui.tabs.annotate.strip import Hint, ProgressStrip
from newsdesk.gui.tabs.annotate.table import SPEAKER, Column, TurnTable
from newsdesk.gui.tabs.annotate.transport import TurnTransport
from newsdesk.gui.tabs.monitor import Monitor
from newsdesk.gui.timeline.scene import TimelineState
from newsdesk.gui.timeline.timeline import Timeline


class AnnotateView(QWidget):
    def __init__(self, timeline_state: TimelineState) -> None:
        super().__init__()
        self._session = session = timeline_state.session
        self._questions = Questions(session)
        self.prompt, self.words = self._questions.prompt, self._questions.words
        self.transport = TurnTransport(session)
        self.commands = Commands(session, self.transport)
        self._coding = Coding(session, self._questions)
        self.picker = self._coding.picker
        self.timeline, self.table = Timeline(timeline_state), TurnTable(session)
        self.inspector = Inspector(session, self.commands, self.words)
        self.monitor = Monitor(session, (0.28, 0.52))
        self.monitor.expected = self._next_turn

        turns = frame(column(self.prompt, self.picker, self.table, spacing=6))
        lower = splitter(turns, self.inspector, (780, 340))
        lower.setStretchFactor(0, 1)
        self._halves = whole = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        whole.addWidget(frame(row(self.timeline, self.monitor, grow=self.timeline)))
        whole.addWidget(lower)
        whole.setSizes((300, 330))
        # Their heights before the picture was enlarged.
        self._usual_halves: list[int] | None = None
        self.setLayout(column(ProgressStrip(timeline_state), Hint(session), whole, spacing=6, grow=whole))
        self.setFocusProxy(self.table)

        lanes, transport = self.timeline.lanes, self.transport
        lanes.turn_chosen.connect(transport.go)
        lanes.turn_played.connect(lambda row: transport.go(row, play=True))
        lanes.story_opened.connect(self._session.actions["topic.rename"].trigger)
        lanes.sought.connect(transport.seek)
        lanes.edge_moved.connect(self.commands.move_edge)
        lanes.turn_drawn.connect(self.commands.add_turn)
        lanes.menu_wanted.connect(self._show_menu)
        self.table.menu_wanted.connect(self._show_menu)
        self.table.cell_clicked.connect(self._click)
        self.table.cell_opened.connect(self._open)
        self.prompt.toggled.connect(self._hold_while_typing)
        self.picker.toggled.connect(self._hold_while_typing)
        self._coding.began.connect(self.table.reveal)
        session.actions.bind({"codebook": self._edit_codebook})
        self.words.toggled.connect(self._hold_while_typing)
        self.words.sought.connect(transport.seek)
        self.monitor.reshaped.connect(self._fit_picture)
        session.on_show[Tab.ANNOTATE] = self._turns_on_show

    def toggle_play(self) -> None:
        self.transport.toggle()

    def _edit_codebook(self) -> None:
        from newsdesk.gui.dialogs.codebook import CodebookDialog

        self._session.leaving.emit()
        CodebookDialog(self._session, self.window()).open()

    def _next_turn(self) -> Moment | None:
        session, sound = self._session, self._session.playback.sound
        return (
            Moment(sound, session.turns[session.row + 1].start) if sound and session.turns[session.row + 1 :] else None
        )

    def _fit_picture(self) -> None:
        sizes = self._halves.sizes()
        if self.monitor.is_large and not self._usual_halves:
            self._usual_halves, height = sizes, self.monitor.sizeHint().height()
            self._halves.setSizes((height, max(1, sum(sizes) - height)))
        elif self._usual_halves and not self.monitor.is_large:
            self._halves.setSizes(self._usual_halves)
            self._usual_halves = None

    def _turns_on_show(self) -> list[Turn]:
        session, first, last = self._session, self.table.rowAt(0), self.table.rowAt(self.table.viewport().height() - 1)
        return [*session.turns[session.row : session.row + 1], *session.turns[max(0, first) : last + 1 or None]]

    def _hold_while_typing(self) -> None:
        self.transport.holding = bool(self.prompt.turn or self.words.edited or self.picker.variable)
        if not self.transport.holding and self.window().focusWidget() in (self.prompt.field, self.words, self.picker):
            self.table.setFocus()

    def _click(self, row: int, cell: Column) -> None:
        actions, variable = self._session.actions, cell.variable
        if not (variable and variable.values):
            self.transport.go(row)
            return
        # Labelling by mouse leaves the sound alone, as labelling by key does.
        self._session.select(row)
        if variable.is_flag:
            actions[variable.name].trigger()
            return
        menu = QMenu(self)
        if variable.is_built_in:
            fill_menu(menu, actions, [MENUS["Label"].get(group, []) for group in (cell.name, f"{cell.name} alone")])
        else:
            self._coding.fill_menu(menu, variable)
        self._pop_up(menu, QCursor.pos())

    def _open(self, row: int, cell: Column) -> None:
        if cell is SPEAKER or (cell.variable and not cell.variable.values):
            self._session.actions[label_action(cell.variable) if cell.variable else cell.name].trigger()
        elif not (cell.variable and cell.variable.is_flag):
            self.transport.go(row, play=True)

    def _show_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        fill_menu(menu, self._session.actions, MENUS["Label"].values())
        menu.addActions(self._session.actions.added)
        menu.addSeparator()
        fill_menu(menu.addMenu("Edit this turn"), self._session.actions, MENUS["Turn"].values())
        self._pop_up(menu, point)

    def _pop_up(self, menu: QMenu, point: QPoint) -> None:
        self.transport.holding = True
        menu.aboutToHide.connect(self._hold_while_typing)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)
