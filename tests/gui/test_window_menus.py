"""The File menu, with each dialog answered for it."""

import shutil

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog

from newsdesk.audio.player import Player
from newsdesk.formats.registry import WRITABLE, read_broadcasts
from newsdesk.gui import project_commands
from newsdesk.gui.application import Launcher
from newsdesk.project.project import Project
from tests.audio.silent_output import SilentOutput
from tests.building import bulletin


@pytest.fixture
def answer(monkeypatch):
    """Every question gets its first choice, and the file and text dialogs get what is given here."""
    monkeypatch.setattr(project_commands, "ask", lambda _parent, _question, _detail, first, *_: first)

    def give(path="", text=""):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: (text, True))

    return give


def test_export_writes_the_edit_just_made(project, open_window, press, answer, qtbot, tmp_path):
    window = open_window(project)
    answer(tmp_path / "out", WRITABLE["eaf"].title)
    press("S", "Ctrl+E")
    qtbot.waitUntil(lambda: window.status.message.text().startswith("Exported 1"), timeout=60_000)
    assert read_broadcasts(tmp_path / "out" / "monday.eaf")[0].turns[0].summary is True


def test_missing_sound_is_relinked(project, open_window, answer, qtbot, tmp_path):
    moved = project.base("monday").audio.rename(tmp_path / "moved.wav")
    window = open_window(project)
    answer(moved)
    window.session.actions["relink"].trigger()
    qtbot.waitUntil(lambda: window.stage.peaks is not None, timeout=60_000)
    assert window.session.playback.audio == moved and "audio" not in window.banners.texts


def test_a_copy_merges_and_my_turns_become_the_teams(project, open_window, press, answer, qtbot, tmp_path):
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy"))
    copy.add(bulletin(labelled=True), "bo")
    window = open_window(project)
    answer(copy.folder)
    press("M")
    window.session.actions["adopt"].trigger()
    window.session.actions["project.merge"].trigger()
    qtbot.waitUntil(lambda: "bo: in the summary" in window.annotate.inspector.remarks.text(), timeout=60_000)
    assert len(project.labelled("monday", "bo").turns) == len(window.session.turns) == 11


def test_changing_annotator_and_removing_a_broadcast_reopen_the_window(project, answer, qtbot):
    project.add(bulletin("tuesday"))
    launcher = Launcher("ann", lambda: Player(output=SilentOutput()))
    launcher.start(project.folder)
    answer(text="Bo")
    launcher.shown.session.actions["annotator"].trigger()
    qtbot.waitUntil(lambda: launcher.shown.session.annotator == "Bo")
    launcher.shown.session.actions["remove"].trigger()
    qtbot.waitUntil(lambda: launcher.shown.session.desk.id == "tuesday")
    launcher.shown.close()
    assert project.broadcast_ids() == ["tuesday"]
