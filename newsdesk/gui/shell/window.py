"""The window on one project."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QStackedWidget

from newsdesk.gui.actions.menus import fill_menu_bar
from newsdesk.gui.dialogs.keys import KeysOverlay, RemapDialog
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import ask, column, frame, splitter
from newsdesk.gui.shell.banners import Banners
from newsdesk.gui.shell.bars import Header, StatusLine
from newsdesk.gui.shell.feed_commands import FeedCommands
from newsdesk.gui.shell.picture_keys import bind_picture_keys
from newsdesk.gui.shell.project_commands import ProjectCommands
from newsdesk.gui.shell.sidebar import Sidebar
from newsdesk.gui.shell.welcome import FileDrops, empty_project_page
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.people import PeopleWatcher
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import HIDDEN_WHEN_BLIND, Tab
from newsdesk.gui.tabs.annotate.view import AnnotateView
from newsdesk.gui.timeline.scene import TimelineState

if TYPE_CHECKING:
    from newsdesk.gui.tabs.listen.view import ListenView
    from newsdesk.gui.tabs.people import PeopleView
    from newsdesk.gui.tabs.review.view import ReviewView
    from newsdesk.gui.tabs.search import SearchView
    from newsdesk.gui.tabs.statistics.view import StatisticsView
    from newsdesk.gui.tabs.team.view import TeamView

    TabView: TypeAlias = AnnotateView | ListenView | ReviewView | SearchView | TeamView | PeopleView | StatisticsView


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        theme.apply(session.preferences.theme)
        self.session = session
        self.timeline_state = TimelineState(session)
        self.background = Background(self.timeline_state)
        self._people = PeopleWatcher(session)
        self.commands = ProjectCommands(self, session, self.background)
        self._add_actions()
        bind_picture_keys(session)
        self.annotate = AnnotateView(self.timeline_state)
        self.views: dict[Tab, TabView] = {Tab.ANNOTATE: self.annotate}
        self.header, self.status = Header(self.timeline_state), StatusLine(session)
        self.sidebar: Sidebar = Sidebar(session, self.background)
        self.banners: Banners = Banners(session, self.background, self.commands.add)
        self._feeds = FeedCommands(self, session, self.banners)
        self._pages, self._empty = QStackedWidget(), empty_project_page(session.actions)
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.annotate)
        self._lay_out()

        session.actions.install(self)
        session.tab_changed.connect(self._show_tab)
        session.opened.connect(self._opened)
        session.rules_changed.connect(self._show_blind)
        session.actions["blind"].toggled.connect(self._switch_blind)
        session.follow_rules()
        self._show_blind()
        session.actions["sidebar"].setChecked(True)
        session.actions["sidebar"].toggled.connect(self.sidebar.setVisible)
        session.open_where_left()
        self._opened()

    def view(self, tab: Tab) -> "TabView":
        """Each is imported and built when first needed, so that the window opens sooner."""
        if tab not in self.views:
            self.views[tab] = _view_class(tab)(self.session)
            self._pages.addWidget(self.views[tab])
        return self.views[tab]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            QTimer.singleShot(0, self, self._notice_new_broadcasts)
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        session.leaving.emit()
        unfinished = "A change to many broadcasts is still being saved."
        if session.history.is_busy and not ask(self, unfinished, "", "Close and leave it half made", risky=True):
            event.ignore()
            return
        if error := session.saver.wait():
            detail = f"{error}\n\nCancel, put that right, and they will be saved."
            if not ask(self, "Some edits are not saved.", detail, "Close and lose them", risky=True):
                event.ignore()
                return
        session.close()
        event.accept()

    def _lay_out(self) -> None:
        main = column(self.header, self.banners, self._pages, spacing=6, grow=self._pages)
        sides = splitter(self.sidebar, frame(main), (200, 1130), handle=10)
        sides.setStretchFactor(1, 1)
        above = column(sides, margins=(8, 4, 10, 0))
        self.setCentralWidget(frame(column(above, self.status, spacing=2, grow=above)))
        FileDrops(self, self.commands.add)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _add_actions(self) -> None:
        session, playback = self.session, self.session.playback
        self.session.actions.bind(
            {
                "undo": session.undo,
                "redo": session.redo,
                "quit": self.close,
                "find": self._find,
                "settings": self._open_settings,
                "play": lambda: self.views[session.tab].toggle_play(),
                "slower": partial(playback.step_speed, -1),
                "faster": partial(playback.step_speed, 1),
                "broadcast.previous": lambda: self.sidebar.step(-1),
                "broadcast.next": lambda: self.sidebar.step(1),
                **{f"tab.{tab}": partial(session.show_tab, tab) for tab in Tab},
                "team.rules": self._open_rules,
                "focus.next": self.focusNextChild,
                "focus.main": self._escape,
                "help": lambda: KeysOverlay(session, self).open(),
                "remap": lambda: RemapDialog(session, self).open(),
            }
        )

    def _show_tab(self) -> None:
        session, view = self.session, self.view(self.session.tab)
        page = view if session.editor else self._empty
        self._pages.setCurrentWidget(page)
        session.actions.show_tab(session.tab if session.editor else "")
        fill_menu_bar(self.menuBar(), session.actions, session.tab)
        page.setFocus()

    def _open_settings(self) -> None:
        from newsdesk.gui.dialogs.settings import SettingsDialog

        SettingsDialog(self.session, self).open()

    def _open_rules(self) -> None:
        from newsdesk.gui.tabs.team.rules_dialog import RulesDialog

        RulesDialog(self.session, self).open()

    def _find(self) -> None:
        self.session.show_tab(Tab.SEARCH)
        if isinstance(field := self.focusWidget(), QLineEdit):
            field.selectAll()

    def _switch_blind(self, blind: bool) -> None:
        if blind == self.session.blind:
            return
        question = "This project asks for blind coding. Leave blind mode?"
        detail = "You will see suggestions and colleagues' labels, and what you label next will not count as blind."
        if blind or not self.session.rules.blind or ask(self, question, detail, "Leave blind mode", risky=True):
            self.session.set_blind(blind)
        # Other slots have yet to hear of this switch, and must not hear of its reversal first.
        QTimer.singleShot(0, self, self._show_blind)

    def _show_blind(self) -> None:
        blind = self.session.blind
        self.session.actions["blind"].setChecked(blind)
        if blind and self.session.tab in HIDDEN_WHEN_BLIND:
            self.session.show_tab(Tab.ANNOTATE)
        for tab in HIDDEN_WHEN_BLIND:
            self.header.tabs.setTabEnabled(list(Tab).index(tab), not blind)

    def _escape(self) -> None:
        if page := self._pages.currentWidget():
            if page.hasFocus():
                self.banners.dismiss_all()
            page.setFocus()

    def _opened(self) -> None:
        if self._pages.currentWidget() is self._empty:
            self._show_tab()
        parts = (self.session.editor and self.session.editor.id, self.session.project.folder.name, "newsdesk")
        self.setWindowTitle(" – ".join(part for part in parts if part))

    def _notice_new_broadcasts(self) -> None:
        self.session.follow_rules()
        if self.session.project.broadcast_ids() != self.sidebar.broadcasts.all_names:
            self.session.broadcasts_changed.emit()


def _view_class(tab: Tab) -> "Callable[[Session], TabView]":
    if tab == Tab.LISTEN:
        from newsdesk.gui.tabs.listen.view import ListenView

        return ListenView
    if tab == Tab.REVIEW:
        from newsdesk.gui.tabs.review.view import ReviewView

        return ReviewView
    if tab == Tab.PEOPLE:
        from newsdesk.gui.tabs.people import PeopleView

        return PeopleView
    if tab == Tab.STATISTICS:
        from newsdesk.gui.tabs.statistics.view import StatisticsView

        return StatisticsView
    from newsdesk.gui.tabs.search import SearchView
    from newsdesk.gui.tabs.team.view import TeamView

    return SearchView if tab == Tab.SEARCH else TeamView
