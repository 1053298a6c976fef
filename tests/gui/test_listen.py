import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.fingerprint import fingerprint_of
from newsdesk.audio.peaks import compute_peaks
from newsdesk.audio.play.player import Player
from newsdesk.core.length import Length
from newsdesk.gui.tabs.listen import saving
from newsdesk.gui.tabs.listen.digest_dialog import DigestDialog
from newsdesk.project.project import Project
from tests.audio.silent_output import SilentOutput
from tests.building import write_tones
from tests.summary.bulletin import SUGGESTIONS, make_bulletin


@pytest.fixture(scope="module")
def bulletin(tmp_path_factory):
    broadcast = make_bulletin(tmp_path_factory.mktemp("sound") / "evening.wav")
    return broadcast.with_turns(replace(turn, summary=turn.topic == "Wreck") for turn in broadcast.turns)


@pytest.fixture
def project(tmp_path, bulletin):
    project = Project.open_or_create(tmp_path / "project")
    project.store_settings(replace(project.settings, retrain=False))
    project.add(bulletin, "ann")
    return project


class Listener:
    """The Listen tab of a real window, with a 25-second summary."""

    def __init__(self, window, qtbot, press):
        self.window, self.session, self._qtbot, self._press = window, window.session, qtbot, press
        self.session.set_suggestions(self.session.turns, SUGGESTIONS)
        window.session.show_tab("listen")
        self.view = window.views["listen"]
        if not self.view.planner.edits.length:
            self.view.planner.set_length(Length(25, "seconds"))
        self.press()

    @property
    def summary(self):
        return self.view.playlist.summary

    @property
    def titles(self):
        return [chapter.title for chapter in self.summary.chapters()]

    def press(self, *keys, text=""):
        self._press(*keys, text=text)
        self._qtbot.waitUntil(lambda: not self.view.planner.busy, timeout=60_000)


@pytest.fixture
def listen(project, open_window, qtbot, press):
    return lambda jobs=False, **options: Listener(open_window(project, jobs=jobs, **options), qtbot, press)


def test_playing_moves_the_playhead_and_the_arrows_skip_stories(listen, qtbot):
    tab = listen()
    first = tab.summary.cuts[0]
    tab.press("Space")
    qtbot.waitUntil(lambda: first.start + 0.05 < tab.session.playback.time < first.end)
    tab.press("Right")
    second = tab.summary.chapters()[1].cuts[0]
    assert tab.view.now_playing.title.text() == "Strike"
    assert tab.view.playlist.heard == second and tab.view.playlist.number == second
    assert tab.summary.cuts[second].contains(tab.session.playback.time)
    tab.press("Left", "Space")
    assert tab.view.transport.number == 0 and not tab.session.playback.playing


def test_the_play_button_plays_and_names_the_key_that_the_user_chose(listen, qtbot):
    tab = listen()
    tab.session.actions.remap({"play": "Q"})
    assert "Play or pause (Q)" in tab.view.now_playing.play.toolTip()
    qtbot.mouseClick(tab.view.now_playing.play, Qt.MouseButton.LeftButton)
    assert tab.view.transport.playing


def test_the_full_story_and_back_to_the_same_place(listen, qtbot, bulletin):
    tab = listen()
    tab.press("Space")
    qtbot.waitUntil(lambda: tab.view.transport.elapsed > 0.1)
    left_at = tab.view.transport.time
    tab.press("F")
    (clip,) = tab.session.playback.player.clips
    assert (clip.start, clip.end) == pytest.approx((bulletin.turns[1].start, bulletin.turns[2].end), abs=0.2)
    tab.press("F")
    assert list(tab.session.playback.player.clips) == tab.summary.clips()
    assert tab.session.playback.player.position.time == pytest.approx(left_at, abs=0.3)


def test_a_full_story_runs_on_into_the_next_and_the_end_rewinds(listen, qtbot):
    output = SilentOutput(pace=40)
    tab = listen(player=Player(output))
    tab.press("F")
    qtbot.waitUntil(lambda: not tab.session.playback.playing, timeout=60_000)
    rest = tab.summary.duration - tab.summary.chapters()[1].start
    assert len(output.sound()) / 16000 == pytest.approx(tab.summary.cuts[0].story.duration + rest, abs=1)
    assert tab.view.transport.elapsed == 0


def test_the_length_changes_by_key_and_by_typing_without_stopping_the_sound(listen, qtbot):
    tab = listen()
    tab.press("Space")
    qtbot.waitUntil(lambda: tab.view.transport.elapsed > 0.1)
    tab.press("+", "+")
    assert 31.5 <= tab.summary.duration <= 35
    assert tab.session.playback.playing and tab.view.transport.elapsed > 0.1
    assert list(tab.session.playback.player.clips) == tab.summary.clips()
    tab.press("L")
    tab.press("Return", text="25%")
    assert tab.summary.asked == pytest.approx(tab.session.editor.broadcast.duration / 4)
    tab.press("L")
    with qtbot.waitSignal(tab.session.said) as said:
        tab.press("Return", text="soon")
    assert "not a length" in said.args[0] and tab.view.length.field.text() == "25%"


def test_edits_undo_and_are_kept_with_the_project(listen):
    tab = listen()
    untouched = tab.summary
    tab.press("Del")
    assert untouched.cuts[0].key not in [cut.key for cut in tab.summary.cuts] and tab.summary.duration > 22.5
    tab.press("Ctrl+Z")
    assert tab.summary == untouched
    # With no wait between the keys, each must still act on the result of the one before.
    tab.press("Home", "P", ".", ">", "Ctrl+Shift+Down")
    edited = tab.summary
    cut = edited.cuts[tab.view.playlist.number]
    assert tab.titles[:2] == ["Strike", "Flood"] and cut.pinned and cut.text.startswith("Two thousand")
    tab.session.saver.wait()
    assert listen().summary == edited


def test_dragging_a_handle_stops_in_a_pause(listen, qtbot, bulletin):
    tab = listen()
    trimmer, cut = tab.view.cut_panel.trimmer, tab.summary.cuts[0]
    homes = next(word for word in bulletin.turns[1].words if word.text == "homes.")
    ends = [QPoint(round(trimmer.x_of(time)), 30) for time in (cut.end, homes.end - 0.3)]
    qtbot.mousePress(trimmer, Qt.MouseButton.LeftButton, pos=ends[0])
    qtbot.mouseMove(trimmer, ends[1])
    qtbot.mouseRelease(trimmer, Qt.MouseButton.LeftButton, pos=ends[1])
    tab.press()
    assert tab.summary.cuts[0].trimmed and homes.end < tab.summary.cuts[0].end < homes.end + 0.3


def test_the_waveform_appears_once_it_is_made(listen):
    tab = listen()
    before = tab.view.cut_panel.trimmer.grab().toImage()
    compute_peaks(tab.summary.cuts[0].broadcast.audio)
    tab.view.window().session.jobs.changed.emit()
    assert tab.view.cut_panel.trimmer.grab().toImage() != before


def test_a_turn_that_was_left_out_can_be_added(listen):
    tab = listen()
    spare = tab.view.planner.lineup.spares[1]
    tab.view.cut_panel.spares.setFocus()
    tab.press("Down", "Return")
    cut = tab.summary.cuts[tab.view.playlist.number]
    assert cut.key == spare.key and cut.pinned and tab.summary.duration <= 25


def test_marked_soundbites_and_blind_mode(listen):
    tab = listen()
    tab.press("2")
    assert tab.titles == ["Wreck"]
    tab.press("3")
    assert [cut.turn.speaker for cut in tab.summary.cuts] == ["Cy", "Di"]
    tab.press("1")
    tab.session.prefer(blind=True)
    assert not tab.summary.cuts and "Blind mode" in tab.view.playlist.remark


def test_a_missing_recording_leaves_a_summary_to_read(listen, project, tmp_path, qtbot):
    project.update_found("evening", lambda base: replace(base, audio=tmp_path / "gone.wav"))
    tab = listen()
    with qtbot.waitSignal(tab.session.said):
        tab.press("Space")
    assert "river" in tab.summary.cuts[0].text and not tab.view.now_playing.play.isEnabled()


def test_anothers_marks_a_digest_and_saving_what_is_heard(listen, project, bulletin, qtbot, tmp_path, monkeypatch):
    project.add(bulletin.with_turns(replace(turn, summary=turn.topic == "Flood") for turn in bulletin.turns), "bo")
    project.add(replace(bulletin, id="late", turns=bulletin.turns[-1:]), "ann")
    tab = listen(jobs=True)
    tab.press("2")
    tab.view.markers.setFocus()
    tab.press("Down")
    assert tab.titles == ["Flood"]

    tab.view.setFocus()
    tab.press("1", "D")
    dialog = tab.window.findChild(DigestDialog)
    qtbot.keyClick(dialog.list, Qt.Key.Key_Space)
    qtbot.keyClick(dialog.list, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: not tab.view.planner.busy and not tab.session.jobs.tasks, timeout=60_000)
    tab.view.planner.set_length(Length(60, "seconds"))
    tab.press()
    assert tab.window.sidebar.summaries.names == [tab.summary.title] and tab.titles.count("Wreck") == 1
    assert {spare.broadcast for spare in tab.view.planner.lineup.spares} >= {"evening"}

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "WAV (*.wav)"))
    tab.session.actions["listen.save_sound"].trigger()
    qtbot.waitUntil((tmp_path / "out.wav").exists, timeout=60_000)
    output = tab.session.playback.player._output
    tab.view.transport.go_to(0, play=True)
    qtbot.waitUntil(lambda: len(output.buffers) > 20)
    saved = Recording(tmp_path / "out.wav")
    assert saved.duration == pytest.approx(tab.summary.duration, abs=0.001)
    np.testing.assert_allclose(saved.read(0, 0.2), output.sound()[:3200], atol=1e-3)


def test_playing_from_the_top_takes_the_selection_along(listen, qtbot):
    tab = listen()
    tab.press("Down", "Down")
    assert tab.view.playlist.number == 2
    tab.press("Space")
    qtbot.waitUntil(lambda: tab.view.playlist.number == tab.view.transport.number == 0)


@pytest.mark.parametrize("answer", [None, "Replace"])
def test_saving_asks_before_replacing_a_file_that_the_dialog_did_not_name(listen, qtbot, tmp_path, monkeypatch, answer):
    (mine := tmp_path / "out.txt").write_text("mine")
    asked = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "Text (*.txt)"))
    monkeypatch.setattr(saving, "ask", lambda _, question, *rest: asked.append(question) or answer)
    tab = listen(jobs=True)
    tab.session.actions["listen.save_script"].trigger()
    qtbot.waitUntil(lambda: bool(asked) and not tab.session.jobs.tasks, timeout=60_000)
    assert asked == ["Replace out.txt?"] and (mine.read_text(encoding="utf-8") == "mine") == (answer is None)


def test_a_replaced_recording_is_not_played_and_the_tab_says_why(listen, project, bulletin, tmp_path, qtbot):
    known = fingerprint_of(bulletin.audio)
    other = write_tones(tmp_path / "latest.wav", seconds=100)
    project.update_found("evening", lambda base: replace(base, audio=other, fingerprint=known))
    tab = listen()
    with qtbot.waitSignal(tab.session.said) as said:
        tab.press("Space")
    assert "another recording" in said.args[0] and tab.summary.cuts and not tab.session.playback.playing


def test_the_tab_loads_no_slow_library():
    program = (
        "import sys, newsdesk.gui.tabs.listen.view, newsdesk.workflows.analysis.stored;"
        "print({'scipy', 'sklearn', 'onnxruntime', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
