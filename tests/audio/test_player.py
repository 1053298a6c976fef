import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

from newsdesk.audio.play.player import Player
from newsdesk.audio.render.clips import Clip, SampleFormat, render
from tests.audio.silent_output import SilentOutput
from tests.audio.sounds import noise, pitch_of, tone


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture
def output():
    return SilentOutput()


@pytest.fixture
def player(output):
    player = Player(output)
    yield player
    player.close()


@pytest.fixture
def news(tmp_path):
    soundfile.write(tmp_path / "news.wav", noise(30, 16000), 16000)
    return tmp_path / "news.wav"


def test_it_plays_exactly_what_is_rendered_and_says_where_it_is(player, output, news):
    clips = [Clip(news, 8, 8.3, 0.1, levelled=True), Clip(news, 1, 1.3)]
    player.play(clips)
    seen = []
    wait_until(lambda: seen.append(player.position) or not player.playing)
    expected = np.concatenate(list(render(clips, SampleFormat(16000, 1))))
    np.testing.assert_allclose(output.sound()[: len(expected)], expected, atol=1e-6)
    assert player.ended and player.error is None
    assert [each.elapsed for each in seen] == sorted(each.elapsed for each in seen)
    assert all(clips[each.index].start <= each.time <= clips[each.index].end for each in seen)
    assert player.position == pytest.approx((1, 1.3, 0.7))


def test_pausing_keeps_the_place_and_resuming_goes_on_from_it(player, news):
    player.play([Clip(news)], 0, 12)
    wait_until(lambda: player.position.time > 12.1)
    player.pause()
    paused = player.position.time
    time.sleep(0.05)
    assert not player.playing and not player.ended and player.position.time == paused
    player.resume()
    assert paused <= player.position.time
    wait_until(lambda: player.position.time > paused + 0.05)
    player.stop()
    assert player.position is None


def test_speed_changes_while_playing_and_keeps_the_pitch(player, output, tmp_path):
    soundfile.write(tmp_path / "tone.wav", np.repeat(tone(3, 44100, 300), 2, axis=1), 44100)
    player.play([Clip(tmp_path / "tone.wav")])
    wait_until(lambda: len(output.buffers) > 10)
    player.speed, before = 9, len(output.buffers) / 100
    wait_until(lambda: player.ended)
    assert player.speed == 2.5
    assert len(output.sound()) / 16000 == pytest.approx(before + (3 - before) / 2.5, abs=0.3)
    assert pitch_of(output.sound()[-8000:], 16000) == pytest.approx(300, abs=3)


def test_switching_clips_goes_on_from_the_same_moment(player, news):
    player.play([Clip(news, 8, 20)])
    wait_until(lambda: player.position.time > 8.1)
    assert not player.switch([Clip(news, 0, 3)])
    assert player.switch([Clip(news, 0, 3, 1), Clip(news, 8, 30)])
    wait_until(lambda: player.position.time > 8.3)
    index, time, elapsed = player.position
    assert index == 1 and time < 12 and elapsed == pytest.approx(time - 4)


def test_a_lost_device_is_reported_and_tried_again(player, output, news):
    player.play([Clip(news)])
    wait_until(lambda: player.position.time > 0.05)
    output.lost = True
    assert not player.playing and "device stopped" in player.error
    stopped = player.position.time
    player.resume()
    wait_until(lambda: player.position.time > stopped)
    assert player.error is None


def test_an_unreadable_recording_is_reported(player, tmp_path):
    player.play([Clip(tmp_path / "gone.mp3")])
    wait_until(lambda: not player.playing)
    assert "gone.mp3" in player.error and not player.ended


def test_importing_the_player_loads_no_device_and_no_ffmpeg():
    code = "import sys, newsdesk.audio.play.player; sys.exit(bool({'av', 'sounddevice', 'scipy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
