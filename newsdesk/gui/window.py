"""The window on one project."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget

from newsdesk.gui.annotate.view import AnnotateView
from newsdesk.gui.background import Background
from newsdesk.gui.banners import Banners
from newsdesk.gui.bars import Header, StatusLine
from newsdesk.gui.menus import fill_menu_bar
from newsdesk.gui.project_commands import ProjectCommands
from newsdesk.gui.session import Session
from newsdesk.gui.sidebar import Sidebar
from newsdesk.gui.theme import theme
from newsdesk.gui.timeline.scene import Stage
from newsdesk.gui.welcome import dropped_paths, empty_project_page
from newsdesk.gui.widgets import ask, column, frame

# Each is built when first needed, so that the window opens sooner.
_LATER_VIEWS = {
    "listen": "newsdesk.gui.listen.view:ListenView",
    "review": "newsdesk.gui.review.view:ReviewView",
    "search": "newsdesk.gui.search:SearchView",
    "team": "newsdesk.gui.team:TeamView",
}
TABS = ["annotate", *_LATER_VIEWS]
_HIDDEN_WHEN_BLIND = ("review", "team")


class Window(QMainWindow):
    # Asks the application for "new", "open", "welcome", or "reopen" with an annotator's name.
    wants = Signal(str, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        theme.apply(session.preferences.theme)
        self.session, self.tab = session, "annotate"
        self.stage = Stage(session)
        self.background = Background(self.stage)
        self.commands = ProjectCommands(self)
        self._add_actions()
        self.annotate = AnnotateView(self.stage)
        self.views: dict[str, Any] = {"annotate": self.annotate}
        self.header, self.status = Header(self.stage, TABS), StatusLine(session)
        self.sidebar: Sidebar = Sidebar(session)
        self.banners: Banners = Banners(session, self.background)
        self._pages, self._empty = QStackedWidget(), empty_project_page(session.actions)
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.annotate)
        self._lay_out()

        session.actions.install(self)
        session.tab_wanted.connect(self.show_tab)
        session.opened.connect(self._opened)
        self.header.tabs.currentChanged.connect(self._tab_clicked)
        self._set_blind(session.blind)
        self._show_sidebar(True)
        session.open_where_left()
        self.show_tab("annotate")
        self._name_window()

    def view(self, tab: str) -> Any:
        if tab not in self.views:
            self.views[tab] = pkgutil.resolve_name(_LATER_VIEWS[tab])(self.session)
            self._pages.addWidget(self.views[tab])
        return self.views[tab]

    def show_tab(self, tab: str) -> None:
        if self.session.blind and tab in _HIDDEN_WHEN_BLIND:
            self.session.said.emit(f"{tab.title()} is hidden in blind mode")
            return
        self.tab = tab
        view = self.view(tab)
        self.header.tabs.setCurrentIndex(TABS.index(tab))
        self._pages.setCurrentWidget(view if self.session.desk else self._empty)
        self.session.actions.show_tab(tab if self.session.desk else "")
        fill_menu_bar(self.menuBar(), self.session.actions, tab)
        self._focus_main()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        paths: list[Path] = dropped_paths(event)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.commands.add(paths)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            QTimer.singleShot(0, self, self._notice_new_broadcasts)
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        session.leaving.emit()
        if not session.saver.flush():
            detail = f"{session.saver.fault}\n\nCancel, mend that, and they will be saved."
            if not ask(self, "Some edits are not saved.", detail, "Close and lose them"):
                event.ignore()
                return
        self.background.close()
        session.close()
        event.accept()

    def _lay_out(self) -> None:
        main = column(self.header, self.banners, self._pages, spacing=6)
        main.setStretch(2, 1)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(self.sidebar)
        splitter.addWidget(frame(main))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([200, 1130])
        whole = column(column(splitter, margins=(8, 4, 10, 0)), self.status, spacing=2)
        whole.setStretch(0, 1)
        self.setCentralWidget(frame(whole))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _add_actions(self) -> None:
        session, playback = self.session, self.session.playback
        self.session.actions.bind(
            {
                "undo": partial(self._ask_view, "undo", session.undo),
                "redo": partial(self._ask_view, "redo", session.redo),
                "find": self._find,
                "settings": partial(self._open_dialog, "settings:SettingsDialog"),
                "play": lambda: self.views[self.tab].toggle_play(),
                "slower": partial(playback.step_speed, -1),
                "faster": partial(playback.step_speed, 1),
                "broadcast.previous": lambda: self.sidebar.step(-1),
                "broadcast.next": lambda: self.sidebar.step(1),
                **{f"tab.{tab}": partial(self.show_tab, tab) for tab in TABS},
                "blind": lambda: self._set_blind(not session.blind),
                "sidebar": lambda: self._show_sidebar(self.sidebar.isHidden()),
                "focus.next": self.focusNextChild,
                "focus.main": self._escape,
                "help": partial(self._open_dialog, "keys:KeysOverlay"),
                "remap": partial(self._open_dialog, "keys:RemapDialog"),
            }
        )

    def _tab_clicked(self, index: int) -> None:
        if TABS[index] != self.tab:
            self.show_tab(TABS[index])

    def _ask_view(self, method: str, otherwise: Any) -> None:
        getattr(self.views[self.tab], method, otherwise)()

    def _open_dialog(self, name: str) -> None:
        for tab in TABS if name.startswith("keys") else ():
            self.view(tab)
        dialog = pkgutil.resolve_name(f"newsdesk.gui.{name}")(self.session, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _find(self) -> None:
        self.show_tab("search")
        self.view("search").start_typing()

    def _set_blind(self, blind: bool) -> None:
        if blind != self.session.blind:
            self.session.prefer(blind=blind)
        self.session.actions["blind"].setChecked(blind)
        if blind and self.tab in _HIDDEN_WHEN_BLIND:
            self.show_tab("annotate")
        for tab in _HIDDEN_WHEN_BLIND:
            self.header.tabs.setTabEnabled(TABS.index(tab), not blind)

    def _show_sidebar(self, shown: bool) -> None:
        self.sidebar.setVisible(shown)
        self.session.actions["sidebar"].setChecked(shown)

    def _escape(self) -> None:
        if (page := self._pages.currentWidget()) and page.hasFocus():
            self.banners.dismiss_all()
        self._focus_main()

    def _focus_main(self) -> None:
        if page := self._pages.currentWidget():
            page.setFocus()

    def _opened(self) -> None:
        if self._pages.currentWidget() is self._empty:
            self.show_tab(self.tab)
        self._name_window()

    def _name_window(self) -> None:
        parts = (self.session.desk and self.session.desk.id, self.session.project.folder.name, "newsdesk")
        self.setWindowTitle(" – ".join(part for part in parts if part))

    def _notice_new_broadcasts(self) -> None:
        if self.session.project.broadcast_ids() != self.sidebar.broadcasts.all_names:
            self.session.broadcasts_changed.emit()
