"""Whatever a stream does on the way, all of it is heard, at the picture's times, and a seek gives the same samples."""

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.audio.picture import picture_of
from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound
from newsdesk.core.errors import FileError
from newsdesk.core.sound import Sound
from newsdesk.workflows.tracks import sound_report
from tests.audio.sounds import Take, heard_at, joined, muxed, speech

HALF = 4


def half(seed, rate=16000, channels=1, **how):
    return Take(np.repeat(speech(HALF, rate, seed), channels, axis=1), rate, **how)


def spliced(folder, suffix, first, second):
    """Each half is the keywords of its `Take`, and under "file" those of `muxed`."""
    parts = []
    for seed, how in enumerate(map(dict, (first, second))):
        options = how.pop("file", {})
        parts.append(muxed(folder / f"{seed}{suffix}", half(seed, **how), **options))
    return Recording(joined(folder / f"joined{suffix}", *parts))


def assert_heard(recording, seed, time, within):
    found, level = heard_at(recording, speech(HALF, seed=seed))
    assert found == pytest.approx(time, abs=within) and level > 0.6


def assert_seeks_agree(recording):
    whole = np.concatenate(list(recording.blocks(seconds=0.7)))
    assert len(whole) == recording.frames
    for start in (recording.duration - 0.6, 0.05, HALF + 1.3, HALF - 0.2, 2.345):
        piece, first = recording.read(start, start + 0.5), round(start * recording.rate)
        # The decoders of MP2 and AC-3 dither.
        np.testing.assert_allclose(piece, whole[first : first + len(piece)], atol=0.003)


AAC, OPUS = {"codec": "aac"}, {"codec": "libopus"}
LATM = AAC | {"file": {"mpegts_flags": "latm"}}
ELSEWHERE = {"mpegts_start_pid": "768", "mpegts_pmt_start_pid": "4352", "mpegts_service_id": "7"}
SPLICES = {
    "clock restarts": (".ts", {}, {}),
    "clock goes back an hour": (".ts", AAC | {"start": 3600}, AAC),
    "clock jumps an hour": (".ts", {}, {"start": 3600}),
    "clock wraps": (".ts", {"start": 2**33 / 90000 - 2}, {"start": 2}),
    "picture's clock jumps too": (
        ".ts",
        {"file": {"picture": (0, 4)}},
        {"start": 900, "file": {"picture": (900, 904)}},
    ),
    "program streams": (".mpg", {}, {}),
    "another packet id": (".ts", {}, {"file": {"mpegts_start_pid": "768"}}),
    "another codec": (".ts", AAC, {"codec": "ac3", "rate": 32000}),
    "LATM changes rate": (".ts", LATM, LATM | {"rate": 24000}),
    "bare LATM": (".latm", AAC, AAC | {"rate": 8000}),
    "rate falls": (".aac", AAC, AAC | {"rate": 8000}),
    "rate rises": (".mp2", {}, {"rate": 22050}),
    "mono to stereo": (".aac", AAC, AAC | {"channels": 2}),
    "stereo to surround": (".ac3", *({"codec": "ac3", "rate": 32000, "channels": count} for count in (2, 6))),
    "chained Opus": (".opus", OPUS, OPUS | {"channels": 2}),
    "chained Opus and FLAC": (".ogg", OPUS, {"codec": "flac"}),
}


@pytest.mark.parametrize("name", SPLICES)
def test_both_sides_of_a_splice_are_heard_in_turn(tmp_path, name):
    recording = spliced(tmp_path, *SPLICES[name])
    # Each half begins with its encoder's delay, and is padded to a whole packet.
    assert recording.duration == pytest.approx(2 * HALF + 0.18, abs=0.19)
    assert_heard(recording, 0, 0.04, within=0.041)
    assert_heard(recording, 1, HALF + 0.11, within=0.12)
    assert_seeks_agree(recording)
    assert not recording.decoder.damage()


def test_a_capture_of_another_service_is_heard_between_two_of_the_first(tmp_path):
    ours = muxed(tmp_path / "a.ts", Take(speech(12)))
    theirs = muxed(tmp_path / "b.ts", half(1), **ELSEWHERE)
    recording = Recording(joined(tmp_path / "joined.ts", ours, theirs, ours))
    assert recording.duration == pytest.approx(28, abs=0.3)
    assert_heard(recording, 1, 12, within=0.15)
    assert_seeks_agree(recording)


@pytest.mark.parametrize("rates", [(16000, 16000), (8000, 22050)])
def test_chained_vorbis_is_exact(tmp_path, rates):
    for seed, rate in enumerate(rates):
        soundfile.write(tmp_path / f"{seed}.ogg", speech(HALF, rate, seed), rate)
    recording = Recording(joined(tmp_path / "joined.ogg", tmp_path / "0.ogg", tmp_path / "1.ogg", tmp_path / "0.ogg"))
    assert recording.duration == 3 * HALF
    assert_heard(recording, 1, HALF, within=0.001)
    assert_seeks_agree(recording)


@pytest.mark.parametrize(
    ("suffix", "codec"), [(".wav", "pcm_s16le"), (".aiff", "pcm_s16be"), (".flac", "flac"), (".m4a", "aac")]
)
def test_files_joined_end_to_end_are_heard_in_turn(tmp_path, suffix, codec):
    recording = spliced(tmp_path, suffix, {"codec": codec}, {"codec": codec, "rate": 32000, "channels": 2})
    assert recording.duration == pytest.approx(2 * HALF, abs=0.1)
    assert_heard(recording, 0, 0, within=0.002)
    assert_heard(recording, 1, HALF, within=0.05)
    assert_seeks_agree(recording)


def test_a_joined_file_that_cannot_be_read_is_named(tmp_path):
    whole = muxed(tmp_path / "0.m4a", half(0, codec="aac")).read_bytes()
    (path := tmp_path / "joined.m4a").write_bytes(whole + whole[:2000])
    with pytest.raises(FileError, match=f"2 files joined end to end, and number 2, from byte {len(whole):,},"):
        Recording(path)


def test_a_live_stream_that_was_joined_late_starts_at_once(tmp_path):
    pages = muxed(tmp_path / "a.opus", Take(speech(12), codec="libopus")).read_bytes().split(b"OggS")
    (tmp_path / "a.opus").write_bytes(b"OggS".join(pages[:3] + pages[8:]))
    recording = Recording(tmp_path / "a.opus")
    assert heard_at(recording, speech(12)[6 * 16000 :])[0] == pytest.approx(1, abs=0.02)
    assert_seeks_agree(recording)


def test_a_dropout_of_some_seconds_stays_and_is_named(tmp_path):
    recording = spliced(tmp_path, ".ts", {"start": 1}, {"start": HALF + 6})
    assert_heard(recording, 1, HALF + 5, within=0.05)
    assert not recording.read(HALF + 0.2, HALF + 4.8).any()
    assert "at 0:04" in sound_report(recording.sound).damage


def test_sound_that_stops_for_long_while_the_picture_runs_on_stays_in_step(tmp_path):
    recording = spliced(tmp_path, ".ts", {"file": {"picture": (0, 40)}}, {"start": 42, "file": {"picture": (40, 46)}})
    assert_heard(recording, 1, 42, within=0.1)


@pytest.mark.parametrize(("suffix", "codec"), [(".mkv", "aac"), (".mp4", "aac"), (".ts", "mp2")])
def test_sound_that_starts_late_is_heard_drawn_and_saved_at_the_pictures_times(tmp_path, suffix, codec):
    recording = Recording(path := muxed(tmp_path / f"a{suffix}", half(0, codec=codec, start=3), picture=(0, 7)))
    assert_heard(recording, 0, 3, within=0.005)
    assert_seeks_agree(recording)
    compute_peaks(path)
    assert (load_peaks(path).columns(0, 7, 7)[1] > 0.05).tolist() == [False] * 3 + [True] * 4
    write_sound([Clip(path, 2, 7)], tmp_path / "clip.wav")
    assert_heard(Recording(tmp_path / "clip.wav"), 0, 1, within=0.005)


def test_sound_that_starts_before_the_picture_is_kept(tmp_path):
    assert_heard(Recording(muxed(tmp_path / "a.mkv", half(0, codec="flac"), picture=(2, 4))), 0, 0, within=0.001)


def test_mxf_is_read_with_its_frame_rate_and_timecode(tmp_path):
    path = muxed(tmp_path / "a.mxf", Take(speech(8, 48000), 48000, "pcm_s24le"), picture=(0, 8))
    recording = Recording(path)
    assert recording.duration == 8 and recording.deep
    np.testing.assert_allclose(recording.read(5.01, 6), speech(8, 48000)[240480:288000], atol=1e-6)
    (cut := tmp_path / "cut.mxf").write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert len(Recording(cut).read(0, 8)) / 48000 == pytest.approx(4, abs=0.2)
    np.testing.assert_array_equal(Recording(cut).read(2.5, 3), recording.read(2.5, 3))
    assert picture_of(path) == (25, "00:00:00:00")
    assert picture_of(muxed(tmp_path / "a.ts", half(0))) is None


def overwritten(path):
    """About the tenth second of twenty, and the next two."""
    content = bytearray(path.read_bytes())
    first, count = len(content) * 48 // 100, len(content) // 8
    content[first : first + count] = bytes(count)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(("suffix", "codec"), [(".ts", "mp2"), (".mkv", "mp2"), (".opus", "libopus")])
def test_damage_in_a_timed_stream_is_named_and_moves_nothing(tmp_path, suffix, codec):
    recording = Recording(overwritten(muxed(tmp_path / f"a{suffix}", Take(speech(20, 16000), 16000, codec))))
    assert heard_at(recording, speech(20)[17 * 16000 :])[0] == pytest.approx(17, abs=0.04)
    assert sound_report(recording.sound).damage.startswith(
        tuple(f"a{suffix} is damaged or has no signal at 0:0{s}" for s in "89")
    )


@pytest.mark.parametrize(("suffix", "codec"), [(".aac", "aac"), (".mp3", "libmp3lame")])
def test_damage_in_a_bare_stream_is_named(tmp_path, suffix, codec):
    path = overwritten(muxed(tmp_path / f"a{suffix}", Take(speech(20, 8000), 8000, codec)))
    assert "at 0:09;" in sound_report(Sound(path)).damage


@pytest.mark.parametrize(("suffix", "codec"), [(".m4a", "aac"), (".flac", "flac")])
def test_damage_that_cannot_be_passed_is_an_error_with_its_time(tmp_path, suffix, codec):
    recording = Recording(overwritten(muxed(tmp_path / f"a{suffix}", Take(speech(20, 8000), 8000, codec))))
    with pytest.raises(FileError, match=rf"a{suffix}: it is damaged: the sound cannot be read after 0:0[89]"):
        recording.read(0, 20)
