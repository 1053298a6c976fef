"""Starts the window, and goes from one project to another."""

import gc
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from newsdesk.audio.play.player import Player
from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.icons import application_icon
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import ask
from newsdesk.gui.shell.welcome import Welcome
from newsdesk.gui.shell.window import Window
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.jobs.job import explained
from newsdesk.project.preferences import load_preferences
from newsdesk.project.project import Project
from newsdesk.project.store.folder import DamagedFileError
from newsdesk.storage.files import PROJECT_FILE
from newsdesk.storage.home import home_folder

RECENT_PROJECTS_KEPT = 8


class Launcher:
    """Owns the one window on show: the welcome, or a project's. What a slot raises comes to `show_error`."""

    def __init__(self, annotator: str | None = None, player: Callable[[], Player] = Player) -> None:
        self._annotator, self._player = annotator, player
        self.shown: Window | Welcome | None = None
        theme.apply(load_preferences().theme)

    def start(self, path: Path | None) -> None:
        if path:
            self.open_paths([path])
        elif recent := _recent_projects():
            try:
                self.open(Project.open(recent[0]))
            except NewsdeskError as error:
                self._welcome()
                self.show_error(error)
        else:
            self._welcome()

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A project opens, and an empty folder becomes one. Anything else is added to the user's own recordings."""
        first = paths[0].parent if paths[0].name == PROJECT_FILE else paths[0]
        if first.is_dir() and (_is_project(first) or not any(first.iterdir())):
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
        window.commands.removed.connect(lambda: self.open(project))
        session.actions.bind(
            {
                "project.new": self.new_project,
                "project.open": self.choose_project,
                "project.close": self._welcome,
                "annotator": lambda: self._change_annotator(session),
            }
        )
        self._show(window)
        recent = dict.fromkeys((str(project.folder), *session.preferences.recent_projects))
        if tuple(recent)[:1] != session.preferences.recent_projects[:1]:
            session.prefer(recent_projects=tuple(recent)[:RECENT_PROJECTS_KEPT])
        return window

    def show_error(self, error: BaseException) -> None:
        if isinstance(self.shown, Window):
            self.shown.session.failed.emit(explained(error))
        elif self.shown:
            self.shown.error.setText(str(explained(error)))

    def new_project(self) -> None:
        suggested, option = str(Path.home() / "News project"), QFileDialog.Option.DontConfirmOverwrite
        folder, _ = QFileDialog.getSaveFileName(self.shown, "Name the new project's folder", suggested, options=option)
        if folder:
            self.open(self._project_at(Path(folder)))

    def choose_project(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.shown, "Open a project"):
            self.open(self._project_at(Path(folder)) if _is_project(Path(folder)) else Project.open(folder))

    def open_samples(self) -> Window | None:
        from newsdesk.workflows.importing.samples import sample_project

        return self.open(sample_project(annotator=self._annotator))

    def hear_sample(self) -> None:
        from newsdesk.gui.tabs.listen.view import ListenView

        if (window := self.open_samples()) and isinstance(listen := window.view(Tab.LISTEN), ListenView):
            window.session.show_tab(Tab.LISTEN)
            listen.play_summary()

    def _change_annotator(self, session: Session) -> None:
        names = list(dict.fromkeys((session.annotator, *session.project.annotators())))
        name, chosen = QInputDialog.getItem(self.shown, "Change annotator", "Choose a name, or type a new one", names)
        if chosen and name.strip():
            self._annotator = session.project.annotator(name)
            session.prefer(annotator=self._annotator)
            self.open(session.project)

    def _project_at(self, folder: Path) -> Project:
        try:
            return Project.open_or_create(folder)
        except DamagedFileError as error:
            if not ask(self.shown, "This project's settings cannot be read.", str(error), "Restore from backup"):
                raise
            Project(folder).restore(error.path)
            return Project.open(folder)

    def _welcome(self) -> None:
        if self._close_window():
            self._show(Welcome(self, _recent_projects()))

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
        if isinstance(before, Window) and isinstance(window, Window):
            window.restoreGeometry(before.saveGeometry())
        # A window as big as the screen has no room for its frame.
        if window.height() >= window.screen().availableSize().height():
            window.showMaximized()
        else:
            window.show()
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
    sys.excepthook = lambda _kind, error, _traceback: launcher.show_error(error)
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    favour_drawing()
    return application.exec()


def favour_drawing() -> None:
    # What is loaded by now lives for good, and looking through it again would only pause the window.
    gc.freeze()
    gc.enable()
    # Qt asks for Python's lock again and again while drawing, and would wait 5 ms each time behind a busy thread.
    sys.setswitchinterval(0.0005)


def _recent_projects() -> list[Path]:
    return list(filter(_is_project, map(Path, load_preferences().recent_projects)))


def _is_project(folder: Path) -> bool:
    return (folder / PROJECT_FILE).exists()
