import errno
import os
import shutil
import subprocess
import sys
import time

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QSlider,
    QWidget,
)

from newsdesk.audio.play.player import Player
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.registry import write_broadcast
from newsdesk.gui.shell.application import Launcher
from newsdesk.gui.state import background
from newsdesk.gui.state.tab import Tab
from newsdesk.project.project import Project
from newsdesk.storage.home import home_folder
from tests.audio.silent_output import SilentOutput
from tests.building import bulletin, write_tones


@pytest.fixture
def launcher(qtbot):
    launcher = Launcher("ann", lambda: Player(output=SilentOutput()))
    yield launcher
    launcher.shown.close()


def test_a_project_reopens_where_the_annotator_left_off(project, open_window, press):
    project.add(bulletin("tuesday"))
    first = open_window(project, jobs=False)
    press("Ctrl+PgDown", "Down", "Down")
    first.close()
    session = open_window(project, jobs=False).session
    assert (session.editor.id, session.row) == ("tuesday", 2)
    assert open_window(project, "bo", jobs=False).session.editor.id == "monday"


def test_a_sample_summary_plays_in_one_click(launcher, qtbot, click):
    launcher.start(None)
    click(launcher.shown, "Hear a sample summary")
    qtbot.waitUntil(
        lambda: hasattr(launcher.shown, "session") and launcher.shown.session.playback.playing, timeout=60_000
    )
    session = launcher.shown.session
    assert len(session.project.broadcast_ids()) == 6
    assert 15 < sum(clip.end - clip.start for clip in session.playback.player.clips) < 90


# The oldest Qt that we support has only this constructor.
@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent.*:DeprecationWarning")
def test_a_dropped_recording_comes_in_with_the_turns_beside_it(project, open_window, qtbot, tmp_path):
    window = open_window(project)
    write_broadcast(bulletin("friday", labelled=True), tmp_path / "friday.json")
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(write_tones(tmp_path / "friday.wav"))])
    how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPoint(), *how), QDropEvent(QPointF(), *how)):
        QApplication.sendEvent(window, event)
    qtbot.waitUntil(
        lambda: window.session.editor.id == "friday" and window.timeline_state.peaks is not None, timeout=60_000
    )
    assert window.session.turns == bulletin(labelled=True).turns


def test_training_runs_beside_playback_and_says_what_it_lacks(project, open_window, press, qtbot):
    window = open_window(project)
    press("Ctrl+T")
    qtbot.waitUntil(lambda: "too few labels" in window.banners.texts.get("error", ""), timeout=60_000)
    for day in range(3):
        project.add(bulletin(f"day {day}", labelled=True, repeats=3), "ann")
    press("Ctrl+T", "Ctrl+.")
    assert (window.background.training.busy, project.runs.names()) == (False, [])
    with qtbot.waitSignal(window.session.model_changed, timeout=90_000):
        press("Space", "Ctrl+T", "S")
        assert window.status.cancel.isVisible() and window.session.playback.playing
    with qtbot.waitSignal(window.session.suggestions_changed, timeout=60_000):
        pass
    assert len(project.runs.names()) == 1
    assert [each.role for each in window.session.suggestions] == [turn.role for turn in bulletin(labelled=True).turns]


def test_a_full_disk_is_said_at_once_and_the_edit_is_saved_later(
    project, open_window, press, qtbot, monkeypatch, click
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    project.add(bulletin("tuesday"))
    window = open_window(project, jobs=False)
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", full)
        press("S")
        qtbot.waitUntil(lambda: window.status.saved.text() == "Not saved")
        assert "No space left on device" in window.banners.texts["saving"]
        press("Ctrl+PgDown", "Ctrl+PgUp")
        assert window.session.turns[0].summary is True
    click(window.banners, "Try again now")
    qtbot.waitUntil(lambda: window.status.saved.text() == "Saved")
    assert project.labelled("monday", "ann").turns[0].summary is True


def test_two_windows_show_each_others_edits(project, open_window, press, qtbot):
    first = open_window(project, jobs=False)
    press("S")
    second = open_window(project, jobs=False)
    press("End", "S")
    qtbot.waitUntil(lambda: first.session.turns[-1].summary is True and second.session.turns[0].summary is True)


def test_a_damaged_broadcast_is_restored_while_the_rest_opens(project, open_window, qtbot, click):
    project.add(bulletin("tuesday"))
    project.files.broadcast("monday").write_text("{")
    window = open_window(project, jobs=False)
    assert "monday.json: damaged" in window.banners.texts["error"]
    assert window.session.editor.id == "tuesday"
    click(window.banners, "Restore from backup")
    assert (window.session.editor.id, len(window.session.turns)) == ("monday", 12)


def test_the_open_broadcasts_strays_are_placed_though_anothers_read_alike(project, open_window, press, click):
    project.add(bulletin("tuesday"), "ann")
    window = open_window(project, jobs=False)
    press("S", "Del", "Ctrl+PgDown", "S", "Del", "Del", "Ctrl+PgUp")
    [mark] = window.session.editor.strays
    click(window.banners, "Give to the current turn")
    assert window.session.editor.marks[window.session.turn.id, mark.kind].value is True
    assert not window.session.editor.strays


def test_missing_sound_is_said_and_labelling_goes_on(project, open_window, press):
    project.base("monday").audio.unlink()
    window = open_window(project, jobs=False)
    press("Space", "S", "Return")
    assert "monday.wav" in window.banners.texts["audio"]
    assert (window.session.turns[0].summary, window.session.row) == (True, 1)


def test_a_vanished_sound_device_is_said(project, open_window, press, qtbot):
    output = SilentOutput()
    window = open_window(project, jobs=False, player=Player(output=output))
    press("Space")
    qtbot.waitUntil(lambda: window.session.playback.time > 0)
    output.lost = True
    qtbot.waitUntil(lambda: "device" in window.banners.texts.get("sound", ""), timeout=10_000)
    assert not window.session.playback.playing


def test_opening_a_strangers_project_starts_no_analysis(project, open_window, tmp_path):
    project.add(Broadcast("bare", audio=write_tones(tmp_path / "bare.wav")))
    window = open_window(project, jobs=False)
    assert (window.background.analyses, window.banners.texts["analysis"]) == ({}, "bare lacks its turns and words.")


def test_a_batch_of_analyses_resumes_after_a_restart(project, open_window, press, tmp_path):
    window = open_window(project)
    for name in ("tuesday", "wednesday", "thursday"):
        project.add(Broadcast(name, audio=write_tones(tmp_path / f"{name}.wav")))
        window.background.analyze(name)
    press("Ctrl+.")
    window.close()
    assert list(open_window(project, jobs=False).background.analyses) == ["wednesday", "thursday"]


def test_an_unexpected_error_names_the_log(launcher, project):
    launcher.start(project.folder)
    launcher.show_error(ZeroDivisionError("oops"))
    assert str(home_folder() / "errors.log") in launcher.shown.banners.texts["error"]


def test_settings_refuse_nonsense_and_are_kept(project, open_window, press, qtbot, click):
    open_window(project, jobs=False)
    press("Ctrl+,")
    dialog = QApplication.activeModalWidget()
    field = next(f for f in dialog.findChildren(QLineEdit) if f.accessibleName().startswith("Length bins"))
    field.setText("9, 3")
    click(dialog, "Save")
    assert "rising" in dialog.error.text()
    field.setText("3, 9")
    click(dialog, "Save")
    assert project.settings.paper.length_edges == (3, 9)


@pytest.mark.parametrize("tab", Tab)
def test_every_tab_fits_a_small_screen_and_has_named_controls(project, open_window, tab, qtbot):
    text = "<b>" + "Wide " * 60
    project.add(Broadcast("a " + text[:150], (Turn(0, 5, text, text, topic=text),)), "ann")
    window = open_window(project, jobs=False)
    window.session.show_tab(tab)
    qtbot.wait(20)
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 690
    controls = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider)
    shown = [each for each in window.findChildren(QWidget) if each.isVisible() and not isinstance(each, QHeaderView)]
    reachable = [each for each in shown if isinstance(each, controls) and each.focusPolicy() != Qt.FocusPolicy.NoFocus]
    assert [each for each in reachable if not each.accessibleName() and not getattr(each, "text", str)()] == []
    assert [
        each
        for each in shown
        if isinstance(each, QLabel) and text in each.text() and each.textFormat() != Qt.TextFormat.PlainText
    ] == []


def test_the_windows_process_never_loads_the_heavy_libraries(project):
    script = (
        "import sys; from PySide6.QtWidgets import QApplication; from newsdesk.gui.shell.application import *\n"
        "from newsdesk.gui.state.tab import Tab; from PySide6.QtTest import QTest\n"
        "application = QApplication([]); launcher = Launcher(); launcher.start(Path(sys.argv[1]))\n"
        "for tab in Tab: launcher.shown.session.show_tab(tab)\n"
        "while not launcher.shown.session.suggestions: QTest.qWait(20)\n"
        "launcher.shown.close(); print(*{'sklearn', 'scipy', 'onnxruntime', 'matplotlib'} & sys.modules.keys())"
    )
    result = subprocess.run([sys.executable, "-c", script, project.folder], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout.strip()) == (0, ""), result.stderr


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_real_keys_on_a_real_display_survive_a_kill(project):
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline and window.poll() is None
            time.sleep(0.1)
        return result

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=environment, capture_output=True, text=True).stdout.split()

    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE, text=True
    ) as display:
        environment = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        window = subprocess.Popen(
            [sys.executable, "-m", "newsdesk", project.folder, "--annotator", "ann"], env=environment
        )
        try:
            [found, *_] = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "monday"))
            xdotool("windowfocus", "--sync", found, "sleep", "0.5", "key", "1", "Down", "shift+3", "Down", "s")
            wait_for(lambda: project.labelled("monday", "ann").turns[2].summary)
        finally:
            window.kill()
            window.wait()
            display.terminate()
    assert [turn.role for turn in project.labelled("monday", "ann").turns[:5]] == [
        "anchor",
        "soundbite",
        None,
        None,
        "anchor",
    ]


def test_a_run_that_can_no_longer_be_used_is_trained_again_and_the_window_says_so(
    open_window, qtbot, pytestconfig, tmp_path
):
    project = Project.open(shutil.copytree(pytestconfig.rootpath / "tests/stored/format-1", tmp_path / "old"))
    old, said = project.runs.in_use(project.settings.model), []
    session = open_window(project).session
    session.said.connect(said.append)
    qtbot.waitUntil(lambda: bool(session.suggestions), timeout=90_000)
    assert any(old.name in line for line in said)
    assert old.is_outdated and not project.runs.in_use(project.settings.model).is_outdated


def test_a_clone_with_labels_and_no_runs_trains_by_itself(open_window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "RETRAIN_PAUSE_MILLISECONDS", 0)
    project = Project.open_or_create(tmp_path / "clone")
    for day in range(3):
        project.add(bulletin(f"day {day}", labelled=True, repeats=3), "ann")
    with qtbot.waitSignal(open_window(project).session.model_changed, timeout=90_000):
        pass
    assert len(project.runs.names()) == 1


def test_automatic_training_waits_until_the_summary_has_been_heard(project, open_window, press, qtbot, monkeypatch):
    monkeypatch.setattr(background, "RETRAIN_PAUSE_MILLISECONDS", 5)
    window = open_window(project, jobs=False)
    press("Space", "Ctrl+2")
    project.store_settings(replace(project.settings, retrain=True))
    window.session.added.emit([])
    qtbot.wait(50)
    assert window.session.playback.playing and not window.background.training.busy
    window.session.playback.stop()
    qtbot.waitUntil(lambda: window.background.training.busy)
