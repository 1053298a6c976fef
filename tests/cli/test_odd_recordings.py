"""Whatever a recording holds, each command gives a sensible result or one clear line."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.cli.main import main
from newsdesk.formats.registry import read_broadcasts

RATE = 16000
OFFLINE = ["--voice-model", "builtin", "--no-transcript"]
COMMANDS = {
    "summarize": ["summarize", "odd.wav", *OFFLINE, "-o", "out.wav"],
    "analyze": ["analyze", "odd.wav", *OFFLINE, "-o", "out.json"],
    "import": ["import", "project", "odd.wav"],
}


@pytest.fixture(autouse=True)
def odd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "odd.wav"


def found_turns():
    return json.loads(Path("out.json").read_text(encoding="utf-8"))["turns"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("content", "cause"), [(b"", "this file is empty"), (b"Dear Ann", "this is not a recording")])
def test_what_holds_no_sound_is_refused_in_one_line(odd, capsys, command, content, cause):
    odd.write_bytes(content)
    assert main(COMMANDS[command]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"odd.wav: {cause}" in line
    assert list(odd.parent.iterdir()) == [odd]


@pytest.mark.parametrize("level", [0, 0.1], ids=["silence", "chords"])
def test_a_recording_without_speech_has_no_turns_and_no_summary(odd, capsys, level):
    time = np.arange(12 * RATE) / RATE
    root = np.array([220, 262, 196])[(time // 2 % 3).astype(int)]
    soundfile.write(odd, level * sum(np.sin(2 * np.pi * root * step * time) for step in (1, 1.25, 1.5)), RATE)
    assert not main(COMMANDS["import"]) and not main(COMMANDS["analyze"])
    assert found_turns() == []
    assert main(COMMANDS["summarize"]) == 1
    assert "odd.wav: no speech was found" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("share", [1, 0.7], ids=["whole", "truncated"])
def test_a_short_recording_of_one_speaker(odd, share):
    (sample,) = read_broadcasts(min((Path(__file__).parents[2] / "sample_broadcasts").glob("*.json")))
    turn = next(turn for turn in sample.turns if turn.duration > 14)
    soundfile.write(odd, Recording(sample.audio).read(turn.start, turn.start + 14, rate=RATE), RATE)
    odd.write_bytes(odd.read_bytes()[: int(share * odd.stat().st_size)])
    assert not any(main(words) for words in COMMANDS.values())
    assert len({turn["speaker"] for turn in found_turns()}) == 1
    assert 3 <= Recording("out.wav").duration <= 7
