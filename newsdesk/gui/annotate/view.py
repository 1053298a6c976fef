"""Annotate: the timeline over the table of turns and the current turn."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from newsdesk.core.broadcast import Role, Turn
from newsdesk.gui.annotate.commands import Commands
from newsdesk.gui.annotate.inspector import Inspector
from newsdesk.gui.annotate.prompt import Prompt
from newsdesk.gui.annotate.strip import Hint, Strip
from newsdesk.gui.annotate.table import Column, TurnTable
from newsdesk.gui.annotate.transport import Transport
from newsdesk.gui.menus import fill_menu
from newsdesk.gui.timeline.scene import Stage
from newsdesk.gui.timeline.timeline import Timeline
from newsdesk.gui.widgets import column, frame
from newsdesk.project import mending


class AnnotateView(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._session = session = stage.session
        self.transport, self.prompt = Transport(session), Prompt()
        self.commands = Commands(session, self.transport, self.prompt)
        self.timeline, self.table = Timeline(stage), TurnTable(session)
        self.inspector = Inspector(session, self.commands)
        session.actions.bind({"words": self.inspector.words.begin, "offer": self.inspector.take_offer})
        self.strip = Strip(stage)

        lower = _splitter(
            Qt.Orientation.Horizontal, frame(column(self.prompt, self.table, spacing=6)), self.inspector, (780, 340)
        )
        lower.setStretchFactor(0, 1)
        whole = _splitter(Qt.Orientation.Vertical, self.timeline, lower, (300, 330))
        layout = column(self.strip, Hint(session), whole, spacing=6)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self._connect()

    def toggle_play(self) -> None:
        self.transport.toggle()

    def _connect(self) -> None:
        lanes, transport, words = self.timeline.lanes, self.transport, self.inspector.words
        lanes.turn_chosen.connect(transport.go)
        lanes.turn_played.connect(lambda row: transport.go(row, play=True))
        lanes.story_opened.connect(lambda _: self.commands.ask_topic_name())
        lanes.sought.connect(transport.seek)
        lanes.edge_moved.connect(self.commands.move_edge)
        lanes.turn_drawn.connect(self.commands.add_turn)
        lanes.menu_wanted.connect(self._show_menu)
        self.table.menu_wanted.connect(self._show_menu)
        self.table.cell_clicked.connect(self._click)
        self.table.cell_opened.connect(self._open)
        self.prompt.opened.connect(lambda: self._hold(True))
        self.prompt.closed.connect(lambda: self._hold(False))
        self._session.opened.connect(self.prompt.cancel)
        self._session.leaving.connect(words.finish)
        words.editing_changed.connect(self._hold)
        words.sought.connect(transport.seek)
        words.corrected.connect(self._correct)

    def _hold(self, typing: bool) -> None:
        self.transport.holding = typing
        if not typing:
            self.table.setFocus()

    def _correct(self, turn: Turn, text: str) -> None:
        if (desk := self._session.desk) and (row := desk.row_of(turn)) is not None:
            self._session.apply(mending.set_words(desk, row, text))

    def _click(self, row: int, cell: int) -> None:
        actions = self._session.actions
        if cell in (Column.SUMMARY, Column.ROLE) and self._session.playback.playing:
            # Labelling by mouse leaves the sound alone, as labelling by key does.
            self._session.select(row)
        else:
            self.transport.go(row)
        if cell == Column.SUMMARY:
            actions["summary"].trigger()
        elif cell == Column.ROLE:
            menu = QMenu(self)
            menu.addActions([actions[f"role.{role}"] for role in Role])
            menu.addSeparator()
            menu.addActions([actions[f"role.{role}.alone"] for role in Role])
            self._pop_up(menu, QCursor.pos())

    def _open(self, row: int, cell: int) -> None:
        if cell == Column.TOPIC:
            self.commands.ask_topic()
        elif cell == Column.SPEAKER:
            self.commands.ask_speaker()
        elif cell != Column.SUMMARY:
            self.transport.go(row, play=True)

    def _show_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        fill_menu(menu, self._session.actions, "Label")
        menu.addSeparator()
        fill_menu(menu.addMenu("Mend this turn"), self._session.actions, "Turn")
        self._pop_up(menu, point)

    def _pop_up(self, menu: QMenu, point: QPoint) -> None:
        self.transport.holding = True
        menu.aboutToHide.connect(lambda: self._hold(False))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)


def _splitter(orientation: Qt.Orientation, first: QWidget, second: QWidget, sizes: tuple[int, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setSizes(sizes)
    return splitter
