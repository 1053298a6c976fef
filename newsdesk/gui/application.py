"""Starts the window, and goes from one project to another."""

import gc
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from newsdesk.audio.player import Player
from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.icons import application_icon
from newsdesk.gui.session import Session
from newsdesk.gui.tab import Tab
from newsdesk.gui.theme import theme
from newsdesk.gui.welcome import Welcome
from newsdesk.gui.widgets import ask
from newsdesk.gui.window import Window
from newsdesk.project.folder import DamagedFileError
from newsdesk.project.log import log_unexpected
from newsdesk.project.preferences import load_preferences
from newsdesk.project.project import Project
from newsdesk.storage.files import PROJECT_FILE
from newsdesk.storage.home import home_folder

RECENT_PROJECTS_KEPT = 8


class Launcher(QObject):
    """Owns the one window on show: the welcome, or a project's."""

    def __init__(self, annotator: str | None = None, player: Callable[[], Player] = Player) -> None:
        super().__init__()
        self._annotator, self._player = annotator, player
        self.shown: Window | Welcome | None = None
        theme.apply(load_preferences().theme)

    def start(self, path: Path | None) -> None:
        recent = _recent_projects()
        if path:
            self.open_paths([path])
            return
        try:
            self.open(Project.open(recent[0])) if recent else self._welcome()
        except NewsdeskError as error:
            self._welcome()
            self.show_fault(error)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A project opens, and an empty folder becomes one. Anything else is added to the user's own recordings."""
        first = paths[0]
        if first.name == PROJECT_FILE:
            first = first.parent
        if first.is_dir() and (Project(first).files.settings.exists() or not any(first.iterdir())):
            self.open(self._project_at(first))
        elif window := self.open(Project.open_or_create(home_folder() / "My recordings")):
            window.commands.add([path.absolute() for path in paths])

    def open(self, project: Project) -> Window | None:
        """None if the window on show would not close."""
        annotator = project.annotator(self._annotator)
        if not self._close_window():
            return None
        session = Session(project, annotator, self._player())
        window = Window(session)
        self._show(window)
        recent = dict.fromkeys((str(project.folder), *session.preferences.recent_projects))
        if tuple(recent)[:1] != session.preferences.recent_projects[:1]:
            session.prefer(recent_projects=tuple(recent)[:RECENT_PROJECTS_KEPT])
        return window

    def show_fault(self, error: BaseException) -> None:
        fault = error if isinstance(error, NewsdeskError) else NewsdeskError(log_unexpected(error))
        if isinstance(self.shown, Window):
            self.shown.session.faulted.emit(fault)
        elif self.shown:
            self.shown.fault.setText(str(fault))

    def _project_at(self, folder: Path) -> Project:
        try:
            return Project.open_or_create(folder)
        except DamagedFileError as error:
            if not ask(self.shown, "This project's settings cannot be read.", str(error), "Restore from backup"):
                raise
            Project(folder).restore(error.path)
            return Project.open(folder)

    def _serve(self, wish: str, detail: Any) -> None:
        try:
            if wish == "paths":
                self.open_paths(detail)
            elif wish == "samples":
                self._open_samples(play=detail)
            elif wish == "reopen" and isinstance(self.shown, Window):
                self._annotator = detail
                self.open(self.shown.session.project)
            elif wish == "welcome":
                self._welcome()
            elif wish == "open" and (folder := QFileDialog.getExistingDirectory(self.shown, "Open a project")):
                self.open(
                    self._project_at(Path(folder)) if Project(folder).files.settings.exists() else Project.open(folder)
                )
            elif wish == "new" and (folder := _name_new_project(self.shown)):
                self.open(self._project_at(Path(folder)))
        except NewsdeskError as error:
            self.show_fault(error)

    def _open_samples(self, *, play: bool) -> None:
        from newsdesk.workflows.samples import sample_project

        window = self.open(sample_project(annotator=self._annotator))
        if window and play:
            from newsdesk.gui.listen.view import ListenView

            window.session.show_tab(Tab.LISTEN)
            if isinstance(listen := window.view(Tab.LISTEN), ListenView):
                listen.play_summary()

    def _welcome(self) -> None:
        if self._close_window():
            self._show(Welcome(_recent_projects()))

    def _close_window(self) -> bool:
        if not isinstance(self.shown, Window):
            return True
        quits = QApplication.quitOnLastWindowClosed()
        QApplication.setQuitOnLastWindowClosed(False)
        closed = self.shown.close()
        QApplication.setQuitOnLastWindowClosed(quits)
        return closed

    def _show(self, window: Window | Welcome) -> None:
        before, self.shown = self.shown, window
        window.wants.connect(self._serve, Qt.ConnectionType.QueuedConnection)
        if isinstance(before, Window) and isinstance(window, Window):
            window.restoreGeometry(before.saveGeometry())
        # A window as big as the screen has no room for its frame.
        window.showMaximized() if window.height() >= window.screen().availableSize().height() else window.show()
        window.activateWindow()
        if before:
            before.hide()
            before.deleteLater()


def run_window(path: Path | None, annotator: str | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("newsdesk")
    application.setDesktopFileName("newsdesk")
    application.setWindowIcon(application_icon())
    launcher = Launcher(annotator)
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(load_preferences().theme))
    launcher.start(path)

    def carry_on(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        launcher.show_fault(error)

    sys.excepthook = carry_on
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    favour_drawing()
    return application.exec()


def favour_drawing() -> None:
    # What is loaded by now lives for good, and looking through it again would only pause the window.
    gc.freeze()
    # Qt asks for Python's lock again and again while drawing, and would wait 5 ms each time behind a busy thread.
    sys.setswitchinterval(0.0005)


def _recent_projects() -> list[Path]:
    return [path for path in map(Path, load_preferences().recent_projects) if Project(path).files.settings.exists()]


def _name_new_project(parent: QWidget | None) -> str:
    option = QFileDialog.Option.DontConfirmOverwrite
    return QFileDialog.getSaveFileName(
        parent, "Name the new project's folder", str(Path.home() / "News project"), options=option
    )[0]
