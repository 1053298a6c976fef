"""Through real PortAudio, in a process of its own, into a PulseAudio null sink."""

import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from tests.audio.pulse import AVAILABLE, RATE, private_pulse
from tests.audio.sounds import find, noise

pytestmark = pytest.mark.skipif(not AVAILABLE, reason="PulseAudio is not installed")

# For each line "START END": plays that, says when it is heard, and says how it ended.
LISTENER = """
import sys, time
from pathlib import Path
from newsdesk.audio.play.player import Clip, Player
player = Player()
for line in sys.stdin:
    player.play([Clip(Path(sys.argv[1]), *map(float, line.split()))])
    while player.playing and player.position.elapsed < 0.1:
        time.sleep(0.01)
    print("heard" if player.playing else "silent", flush=True)
    while player.playing:
        time.sleep(0.01)
    print(player.error or f"ended at {player.position.time:.2f}", flush=True)
player.close()
"""


@pytest.fixture
def pulse():
    with private_pulse() as pulse:
        yield pulse


@pytest.fixture
def news(tmp_path):
    soundfile.write(tmp_path / "news.mp3", noise(40, RATE), RATE, bitrate_mode="VARIABLE", compression_level=0.6)
    return tmp_path / "news.mp3"


@pytest.fixture
def listener(pulse, news):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with pulse.popen([sys.executable, "-c", LISTENER, news], **pipes) as process:
        try:
            yield process
            process.stdin.close()
            assert process.wait(20) == 0
        finally:
            process.kill()


def ask(listener, line=None):
    if line:
        print(line, file=listener.stdin)
    return listener.stdout.readline().strip()


def test_the_sink_gets_the_sound_that_was_asked_for(pulse, news, listener):
    pulse.start()
    with pulse.recording() as heard:
        assert [ask(listener, "37 38.5"), ask(listener)] == ["heard", "ended at 38.50"]
        time.sleep(0.5)
        sound = heard()
    wanted = Recording(news).read(37.01, 38.49)
    # Piece by piece, so that a machine too busy to play without a break still shows that the sound is right.
    exact = [
        np.allclose(sound[find(piece, sound) :][: len(piece)], piece, atol=1e-3) for piece in np.array_split(wanted, 10)
    ]
    assert sum(exact) >= 8
    assert np.count_nonzero(np.abs(sound) > 1e-4) / RATE == pytest.approx(1.5, abs=0.05)


def test_a_device_that_is_missing_then_comes_then_vanishes_then_returns(pulse, listener):
    assert ask(listener, "0 30") == "silent"
    assert "No sound device" in ask(listener)
    pulse.start()
    assert ask(listener, "0 30") == "heard"
    pulse.stop()
    assert "device stopped" in ask(listener)
    pulse.start()
    assert [ask(listener, "0 0.6"), ask(listener)] == ["heard", "ended at 0.60"]


def test_sound_moves_to_headphones_that_become_the_default_in_mid_play(pulse, listener):
    pulse.start()
    with pulse.recording("headphones") as heard:
        assert ask(listener, "0 2.5") == "heard"
        assert not heard().any()
        assert pulse.popen(["pactl", "set-default-sink", "headphones"]).wait() == 0
        assert ask(listener) == "ended at 2.50"
        assert heard().any()
