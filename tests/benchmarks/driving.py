"""Drives the real window, with a sound device that only keeps time."""

import os
import time
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from newsdesk.audio.play.player import Player
from newsdesk.gui.shell.application import favour_drawing
from newsdesk.gui.shell.window import Window
from newsdesk.gui.state.session import Session
from tests.audio.silent_output import SilentOutput


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition, seconds=600):
    """How long it took."""
    began = time.perf_counter()
    while not condition():
        if time.perf_counter() - began > seconds:
            raise TimeoutError(condition)
        wait(0.001)
    return time.perf_counter() - began


def press(key):
    combination = QKeySequence(key)[0]
    QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())


@contextmanager
def window_on(project, annotator="bench", output=None):
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    window = Window(Session(project, annotator, Player(output=output or SilentOutput())))
    favour_drawing()
    window.resize(1366, 768)
    window.show()
    window.activateWindow()
    wait_until(application.focusWidget)
    try:
        yield window
    finally:
        window.close()
        window.deleteLater()
