import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox

from newsdesk.audio.play.player import Player
from newsdesk.gui.shell.window import Window
from newsdesk.gui.state.session import Session
from newsdesk.project.project import Project
from newsdesk.workflows.learning import evaluate as workflow
from tests.audio.silent_output import SilentOutput
from tests.building import bulletin, write_tones
from tests.evaluation.mistakes import evaluation
from tests.gui.jobs_at_once import run_jobs_at_once


@pytest.fixture
def project(tmp_path):
    """One unlabelled bulletin with sound, in a project that does not retrain by itself."""
    project = Project.open_or_create(tmp_path / "project")
    project.store_settings(replace(project.settings, retrain=False))
    project.add(bulletin(audio=write_tones(tmp_path / "monday.wav")), "ann")
    return project


@pytest.fixture
def open_window(qtbot):
    """Opens the real window with a silent sound device. Without `jobs`, no child process is started."""
    windows = []

    def opened(project, annotator="ann", *, jobs=True, player=None):
        session = Session(project, annotator, player or Player(output=SilentOutput()))
        if not jobs:
            session.jobs.close()
        window = Window(session)
        windows.append(window)
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield opened
    for window in windows:
        window.session.saver.wait()
        window.session.close()
        window.hide()
        window.deleteLater()


@pytest.fixture
def press(qtbot):
    """Presses keys such as "S" or "Ctrl+Z" on whatever has the focus. `text=` is typed first."""

    def pressed(*keys, text=""):
        if text:
            qtbot.keyClicks(QApplication.focusWidget(), text)
        for key in keys:
            combination = QKeySequence(key)[0]
            qtbot.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())

    return pressed


@pytest.fixture
def click(qtbot):
    def clicked(parent, text):
        button = next(b for b in parent.findChildren(QAbstractButton) if b.text() == text and b.isVisible())
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    return clicked


@pytest.fixture
def reply(qtbot, click):
    """Waits for the next question, clicks that button or else presses Enter, and returns the question."""

    def replied(choice=None):
        asked = []

        def look():
            if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
                asked.append(box.text())
                click(box, choice) if choice else qtbot.keyClick(box, Qt.Key.Key_Return)

        timer = QTimer(interval=10)
        timer.timeout.connect(look)
        timer.start()
        qtbot.waitUntil(lambda: bool(asked), timeout=60_000)
        timer.stop()
        return asked[0]

    return replied


@pytest.fixture
def shown(qtbot):
    """Waits for a dialog of that class, and gives it the keyboard."""

    def found(kind):
        qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), kind), timeout=60_000)
        dialog = QApplication.activeModalWidget()
        with qtbot.waitActive(dialog):
            dialog.activateWindow()
        return dialog

    return found


@pytest.fixture
def labelled(project):
    project.add(bulletin(labelled=True), "ann")
    project.add(bulletin("tuesday", labelled=True), "ann")
    return project


@pytest.fixture
def review(open_window, press, monkeypatch):
    """Opens the tab on a model whose mistakes are known. From then on every job runs, at once and in this process."""

    def opened(project, *, pictures=False, evaluate=None):
        if not pictures:
            monkeypatch.setattr("newsdesk.evaluation.report.charts.pictures", lambda *_: ())
        monkeypatch.setattr(
            workflow, "evaluate", lambda *_, **__: evaluate() if evaluate else evaluation(project.training_broadcasts())
        )
        window = open_window(project, jobs=False)
        run_jobs_at_once(window.session, monkeypatch)
        press("Ctrl+3")
        return window.session, window.views["review"]

    return opened
