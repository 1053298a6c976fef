from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import silent
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts
from newsdesk.speech import activity
from newsdesk.speech.activity import Activity, SpeechRun, find_activity
from newsdesk.speech.diarize.turns import find_turns, join_turns, label_speakers
from newsdesk.speech.diarize.voice_models import VoiceModel, builtin_model, open_voice_model
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import kaldi_bands
from tests.speech.material import RATE, TURNS, bulletin, music, require, saved, sound, sting, voice_model
from tests.speech.measures import diarization_error, rows


class LoudnessNetwork:
    """Takes any sound for one voice."""

    def run(self, _, inputs):
        windows = inputs["input_values"][:, 0]
        speaking = windows[:, 495:-495:270] != 0
        chances = np.zeros((*speaking.shape, 7), np.float32) + 1e-6
        chances[..., 0] += ~speaking
        chances[..., 1] += speaking
        return [np.log(chances)]


@pytest.mark.parametrize("seconds", [3, 10, 10.5, 54.9, 55, 55.01, 64.2, 120])
def test_speech_keeps_its_time_across_windows_and_batches(seconds):
    samples = np.full(round(seconds * RATE), 0.1, np.float32)
    samples[: RATE // 2] = samples[-RATE // 2 :] = 0
    found = find_activity(np.array_split(samples, 7), LoudnessNetwork(), silent)
    (run,) = found.runs
    assert (run.frames[0] / 100, run.frames[-1] / 100) == pytest.approx((0.5, seconds - 0.5), abs=0.03)
    assert len(found.bands) / 100 == pytest.approx(seconds, abs=0.03)


def joined(*pieces):
    runs = [SpeechRun(np.arange(start, end), np.arange(start, end), 0) for start, end, _ in pieces]
    labels = [np.full(end - start, speaker) for start, end, speaker in pieces]
    return rows(join_turns(Activity(np.zeros((0, 80)), np.zeros(0), runs), labels))


def test_a_breath_does_not_end_a_turn_but_a_long_pause_does():
    assert joined((0, 300, 4), (420, 700, 4), (1000, 1200, 4)) == [(0, 7, "S1"), (10, 12, "S1")]


def test_a_flicker_in_unbroken_speech_is_no_turn():
    assert joined((0, 300, 1), (300, 337, 0), (337, 600, 1)) == [(0, 6, "S1")]


def test_another_speaker_ends_a_turn_but_an_interjection_over_it_does_not():
    assert joined((0, 300, 1), (310, 380, 0), (390, 600, 1)) == [(0, 3, "S1"), (3.1, 3.8, "S2"), (3.9, 6, "S1")]
    assert joined((0, 300, 1), (200, 260, 0), (340, 600, 1)) == [(0, 6, "S1"), (2, 2.6, "S2")]


def test_a_blip_is_no_turn():
    assert joined((0, 300, 0), (310, 320, 1), (330, 600, 0)) == [(0, 6, "S1")]


class MeanNetwork:
    """Embeds a voice as the variance of each band."""

    def get_inputs(self):
        return [type("Input", (), {"name": "x"})]

    def run(self, _, inputs):
        spread = inputs["x"].var(axis=1)
        return [spread - spread.mean(axis=1, keepdims=True)]


def noises(truth):
    voices = np.where(np.arange(80) // 27 == np.arange(3)[:, None], 2.0, 0.3)
    return np.random.default_rng(1).normal(size=(len(truth), 80)) * voices[truth]


def of_one_run(bands, model):
    frames = np.arange(len(bands))
    heard = Activity(bands.astype(np.float16), np.ones(len(bands), bool), [SpeechRun(frames, frames, 0)])
    return join_turns(heard, label_speakers(heard, model, silent))


def test_changes_that_the_detector_missed_are_found_within_a_run():
    turns = of_one_run(noises(np.repeat([0, 1, 0, 2], [1500, 930, 1200, 1100])), VoiceModel(MeanNetwork(), "mean"))
    assert [turn.speaker for turn in turns] == ["S1", "S2", "S1", "S3"]
    assert [turn.start for turn in turns] == pytest.approx([0, 15, 24.3, 36.3], abs=0.2)


def test_builtin_finds_them_too_in_speech_without_pauses():
    true = [next(own) for _, own in groupby(bulletin().turns, lambda turn: turn.speaker)]
    true = [turn for turn in true if turn.duration > 6][:5]
    turns = of_one_run(kaldi_bands(np.concatenate([sound(turn.start, turn.end) for turn in true])), builtin_model())
    assert [turn.end for turn in turns] == pytest.approx(np.cumsum([turn.duration for turn in true]), abs=0.2)
    first, found = ([turn.speaker for turn in side] for side in (true, turns))
    assert list(map(first.index, first)) == list(map(found.index, found))


def speakers_of(parts, model):
    """Each part is the filter banks of one run."""
    frames = np.split(np.arange(sum(map(len, parts))), np.cumsum([len(part) for part in parts])[:-1])
    runs = [SpeechRun(own, own, track) for track, own in enumerate(frames)]
    heard = Activity(np.concatenate(parts).astype(np.float16), np.ones(frames[-1][-1] + 1, bool), runs)
    return [np.bincount(labels).argmax() for labels in label_speakers(heard, model, silent)]


def test_scraps_do_not_add_up_to_a_speaker_in_a_long_recording():
    lengths = [200, 200, 80] * 70
    parts = np.split(noises(np.repeat([0, 1, 2] * 70, lengths)), np.cumsum(lengths)[:-1])
    speakers = speakers_of(parts, VoiceModel(MeanNetwork(), "mean"))
    assert len(set(speakers)) == 2
    assert len({*speakers[::3]}) == len({*speakers[1::3]}) == 1


def test_a_voice_is_known_down_a_bad_line_and_another_is_not(data):
    (true,) = read_broadcasts(data / "audio" / "spliced-b.rttm")
    recording, random = Recording(data / "audio" / "spliced-b.mp3"), np.random.default_rng(0)

    def said(speaker, number, line=False):
        turn = [turn for turn in true.turns if turn.speaker == speaker and turn.duration > 11][number]
        samples = recording.read(turn.start, turn.start + 11, rate=RATE, mono=True)
        if line:
            samples = sosfilt(butter(4, [300, 3400], "bandpass", fs=RATE, output="sos"), samples)
            samples += random.normal(0, samples.std() / 4, len(samples))
        return kaldi_bands(samples.astype(np.float32))

    parts = [said("ls3570", 0), said("ls3570", 1, line=True), said("ls237", 0, line=True)]
    studio, phone, stranger = speakers_of(parts, open_voice_model(Path(voice_model(data))))
    assert studio == phone != stranger


def audible(span):
    """Without the ends that are 20 dB or more below its peak."""
    level = np.abs(sound(span.start, span.end))
    first, last = np.flatnonzero(level > level.max() / 10)[[0, -1]] / RATE
    return Span(span.start + first, span.start + last)


def test_turns_and_music_of_a_sample(tmp_path):
    require()
    true = [turn for turn in bulletin().turns if turn.end < 120]
    recording = Recording(saved(tmp_path / "news.wav", sound(0, true[-1].end)))
    turns, tunes, _ = find_turns(recording, TURNS, silent, silent)
    assert diarization_error(rows(true), rows(turns)) < 0.15
    assert any(tune.overlap(audible(sting())) > 0.8 * audible(sting()).duration for tune in tunes)
    assert sum(tune.overlap(turn) for tune in tunes for turn in true) < 2


@pytest.mark.parametrize("name", ["silence", "noise", "music", "click"])
def test_no_turn_is_found_where_nobody_speaks(tmp_path, name):
    require()
    samples = {
        "silence": lambda: np.zeros(12 * RATE),
        "noise": lambda: np.random.default_rng(0).normal(0, 0.1, 20 * RATE),
        "music": lambda: music(21),
        "click": lambda: np.ones(40) / 2,
    }[name]()
    turns, tunes, _ = find_turns(Recording(saved(tmp_path / "sound.wav", samples)), TURNS, silent, silent)
    assert turns == ()
    assert bool(tunes) == (name == "music")


@pytest.mark.parametrize(("builtin", "most"), [(False, 0.04), (True, 0.12)])
def test_the_anchor_of_a_real_bulletin_stays_one_speaker(data, builtin, most):
    require()
    (true,) = read_broadcasts(data / "audio" / "voa-newscast.json")
    settings = TURNS if builtin else SpeechSettings(voice_model=voice_model(data))
    turns = find_turns(Recording(true.audio), settings, silent, silent)[0]
    assert diarization_error(rows(true.turns), rows(turns)) < most
    assert len({max(turns, key=turn.overlap).speaker for turn in true.turns if turn.speaker == "anchor"}) == 1


def test_a_wrong_voice_model_is_named(tmp_path):
    detector = require()
    recording = Recording(saved(tmp_path / "sound.wav", np.zeros(RATE)))
    (tmp_path / "text.onnx").write_text("no model")
    for path, cause in (
        (tmp_path / "no.onnx", "no such"),
        (tmp_path / "text.onnx", "not an ONNX"),
        (detector, "not a voice"),
    ):
        with pytest.raises(FileError, match=cause) as fault:
            find_turns(recording, SpeechSettings(voice_model=str(path)), silent, silent)
        assert fault.value.path == path


def test_an_overlong_recording_is_refused(tmp_path, monkeypatch):
    require()
    monkeypatch.setattr(activity, "LONGEST_HOURS", 1 / 3600)
    with pytest.raises(FileError, match="split it first"):
        find_turns(Recording(saved(tmp_path / "long.wav", np.zeros(2 * RATE))), TURNS, silent, silent)
