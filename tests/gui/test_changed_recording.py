"""A recording that is replaced, or grows, under an open window."""

import sys
from threading import Event

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.gui.state import background
from newsdesk.gui.state.jobs import Lane
from newsdesk.jobs.job import Job
from tests.building import bulletin, write_tones

UNDER_PLAYBACK = pytest.mark.skipif(sys.platform == "win32", reason="Windows replaces no file while it is being played")


def blocking():
    Event().wait()


def replace_with_noise(path):
    soundfile.write(new := path.with_name("new.wav"), np.random.default_rng(0).normal(0, 0.1, 24 * 8000), 8000)
    new.replace(path)


@UNDER_PLAYBACK
def test_a_replaced_recording_stops_and_loses_its_waveform(project, open_window, press, qtbot):
    window = open_window(project)
    playback, path = window.session.playback, project.base("monday").audio
    qtbot.waitUntil(lambda: window.timeline_state.peaks is not None, timeout=60_000)
    original = path.read_bytes()
    press("Space")
    replace_with_noise(path)
    qtbot.waitUntil(lambda: "another recording" in window.banners.texts.get("audio", ""))
    assert (playback.playing, playback.audio, window.timeline_state.peaks) == (False, None, None)
    press("Space", "S")
    assert not playback.playing and window.session.turn.summary

    path.write_bytes(original)
    qtbot.waitUntil(lambda: window.timeline_state.peaks is not None, timeout=60_000)
    assert "audio" not in window.banners.texts


def test_the_replacement_can_be_added_as_a_broadcast_of_its_own(project, open_window, click, qtbot, monkeypatch):
    monkeypatch.setattr(background.Background, "analyze", lambda *_: None)
    replace_with_noise(path := project.base("monday").audio)
    window = open_window(project)
    assert window.session.playback.audio is None
    click(window.banners, "Add it as a new broadcast")
    qtbot.waitUntil(lambda: window.session.playback.audio == path, timeout=60_000)
    assert (window.session.editor.id, window.session.turns) == ("monday-2", ())
    assert project.base("monday").turns == bulletin().turns


@UNDER_PLAYBACK
def test_a_grown_recording_is_drawn_again_and_plays_on(project, open_window, press, qtbot, monkeypatch):
    monkeypatch.setattr(background, "SETTLED_MILLISECONDS", 0)
    window = open_window(project)
    qtbot.waitUntil(lambda: window.timeline_state.peaks is not None, timeout=60_000)
    press("Space")
    path = project.base("monday").audio
    write_tones(path.with_name("new.wav"), seconds=40).replace(path)
    qtbot.waitUntil(lambda: window.timeline_state.duration == pytest.approx(40, abs=0.1), timeout=60_000)
    assert window.session.playback.audio == path and "audio" not in window.banners.texts


def test_a_grown_recording_is_analyzed_on_once_it_has_settled(project, open_window, qtbot, monkeypatch):
    monkeypatch.setattr(background, "SETTLED_MILLISECONDS", 0)
    project.update_found("monday", lambda found: replace(found, extras={"analysis": "finished"}))
    window = open_window(project, jobs=False)
    window.session.prefer(has_analyzed=True)
    assert not window.background.lacks_analysis
    path = project.base("monday").audio
    write_tones(path.with_name("new.wav"), seconds=40).replace(path)
    qtbot.waitUntil(lambda: list(window.background.analyses) == ["monday"])


def test_an_analysis_stops_when_its_recording_is_replaced(project, open_window, qtbot):
    window = open_window(project)
    window.session.jobs.submit(Job(blocking), lane=Lane.SPEECH)
    window.background.analyze("monday", again=True)
    replace_with_noise(project.base("monday").audio)
    qtbot.waitUntil(lambda: not window.background.analyses)
