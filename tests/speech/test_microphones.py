import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.progress import silent
from newsdesk.speech.activity import SpeechRun
from newsdesk.speech.diarize.microphones import nearest_microphones, split_by_microphone
from newsdesk.speech.diarize.turns import find_turns
from tests.audio.sounds import Take, muxed, speech
from tests.speech.material import RATE, TURNS, bulletin, require, saved, sound


def speakers(voices, microphones):
    """Each character is a second. A dot is one that no microphone leads."""
    heard, nearest = (np.repeat([int(c.replace(".", "-1")) for c in each], 100) for each in (voices, microphones))
    (found,) = split_by_microphone([SpeechRun(frames := np.arange(len(heard)), frames, 0)], [heard], nearest)
    names = {}
    return "".join(names.setdefault(speaker, "ABCD"[len(names)]) for speaker in found[50::100].tolist())


@pytest.mark.parametrize(
    ("voices", "microphones", "expected"),
    [
        ("000000000", "000111000", "AAABBBAAA"),
        ("000011111", "000111111", "AAABBBBBB"),
        ("000111222", "000111111", "AAABBBCCC"),
        ("000111000", "0.0.11.00", "AAABBBAAA"),
        ("000111000", ".........", "AAABBBAAA"),
    ],
    ids=["voices alike", "a late change", "two on one line", "pauses", "no lead"],
)
def test_microphones_part_what_voices_do_not(voices, microphones, expected):
    assert speakers(voices, microphones) == expected


def test_channels_count_as_microphones_only_if_they_take_turns(tmp_path):
    host, guest = speech(8, silent=(4, 8)), speech(8, seed=1, silent=(0, 4))
    soundfile.write(tmp_path / "apart.wav", np.hstack([host + 0.2 * guest, guest + 0.2 * host]), RATE)
    nearest = nearest_microphones(Recording(tmp_path / "apart.wav"))
    assert (set(nearest[:400].tolist()) - {-1}, set(nearest[400:].tolist()) - {-1}) == ({0}, {1})
    assert nearest_microphones(Recording(saved(tmp_path / "a.wav", (host + guest) * [1, 0.3]))) is None


def test_one_voice_on_two_microphones_is_two_speakers(tmp_path):
    require()
    turn = next(turn for turn in bulletin().turns if turn.duration > 10)
    samples = sound(turn.start, turn.start + 10)[:, None]
    first = (np.arange(len(samples)) < 5 * RATE)[:, None]
    path = muxed(tmp_path / "a.mka", Take(samples * first, RATE, "flac"), Take(samples * ~first, RATE, "flac"))
    turns = find_turns(Recording(path), TURNS, silent, silent)[0]
    assert [turn.speaker for turn in turns] == ["S1", "S2"]
    assert turns[1].start == pytest.approx(5, abs=0.5)
