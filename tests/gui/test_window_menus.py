"""The File menu, with each dialog answered for it."""

import shutil

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog

from newsdesk.audio.play.player import Player
from newsdesk.gui.dialogs.report import ReportDialog
from newsdesk.gui.shell import project_commands
from newsdesk.gui.shell.application import Launcher
from newsdesk.project.project import Project
from tests.audio.silent_output import SilentOutput
from tests.building import bulletin, write_tones


@pytest.fixture
def answer(monkeypatch):
    """Every question gets its first choice, and the file and text dialogs get what is given here."""
    monkeypatch.setattr(project_commands, "ask", lambda _parent, _question, _detail, first, *_: first)

    def give(path="", text=""):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: (text, True))

    return give


def test_another_recording_is_linked_only_if_the_user_insists(project, open_window, answer, reply, qtbot, tmp_path):
    project.base("monday").audio.unlink()
    window = open_window(project)
    answer(other := write_tones(tmp_path / "other.wav", seconds=9))
    window.session.actions["relink"].trigger()
    assert "other.wav" in reply()
    qtbot.waitUntil(lambda: not window.session.jobs.tasks, timeout=60_000)
    assert project.base("monday").audio.name == "monday.wav"
    window.session.actions["relink"].trigger()
    reply("Link it anyway")
    qtbot.waitUntil(lambda: window.session.playback.audio == other, timeout=60_000)


def test_a_merge_shows_what_it_left_out(project, open_window, answer, shown, tmp_path):
    project.add(bulletin("tuesday", labelled=True, repeats=2), "ann")
    answer(shutil.copytree(project.folder, tmp_path / "copy"))
    project.remove("tuesday")
    open_window(project).session.actions["project.merge"].trigger()
    dialog = shown(ReportDialog)
    assert "tuesday" in dialog.details.toPlainText() and project.broadcast_ids() == ["monday"]
    dialog.accept()


def test_missing_sound_is_relinked(project, open_window, answer, qtbot, tmp_path):
    moved = project.base("monday").audio.rename(tmp_path / "moved.wav")
    window = open_window(project)
    answer(moved)
    window.session.actions["relink"].trigger()
    qtbot.waitUntil(lambda: window.timeline_state.peaks is not None, timeout=60_000)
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
    qtbot.waitUntil(lambda: launcher.shown.session.editor.id == "tuesday", timeout=60_000)
    launcher.shown.close()
    assert project.broadcast_ids() == ["tuesday"]
