from fractions import Fraction
from itertools import takewhile

import av
import numpy as np
import pytest

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.picture import has_picture
from newsdesk.core.sound import Sound
from newsdesk.video.fitting import ScreenFitter, fitted_for_file
from newsdesk.video.footage import Demand, Footage
from tests.audio.sounds import heard_at, joined, noise
from tests.building import write_tones
from tests.video.numbered import drawn, number_of, numbered, sound_of

MPEG2 = {"codec": "mpeg2video", "sound_codec": "mp2"}


def frame_at(footage, time):
    *_, frame = takewhile(lambda each: each.time <= time, footage.frames(time))
    return frame


def assert_in_step(path, *parts):
    """Each part is the number of its first frame, and how long after that its sound starts. It lasts four seconds."""
    footage = Footage(Sound(path))
    for first, delay in (*parts, parts[0]):
        starts = heard_at(Recording(path), sound_of(first, 2))[0] - delay
        for count in (97, 3, 59, 60, 29, 31, 88):
            # MP2 is 30 ms late, and says nothing of it.
            assert number_of(frame_at(footage, starts + (count + 0.1) / 25).image) - first - count in (0, 1)
    numbers = [number_of(frame.image) for frame in footage.frames(0)]
    assert numbers == [first + count for first, _ in parts for count in range(100)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"sound_delay": 1}),
        ("a.mp4", {"g": "1000"}),
        ("a.mkv", {"sound_delay": 1}),
        ("a.mkv", {"start": 1, "sound_delay": -1}),
        ("a.flv", {}),
        ("a.ts", {"start": 3600, "x264-params": "open-gop=1"}),
        ("a.ts", {"bf": "0", "x264-params": "intra-refresh=1"}),
        ("a.ts", MPEG2 | {"sound_delay": 1}),
        ("a.mpg", MPEG2),
        ("a.mxf", {"codec": "mpeg2video", "sound_codec": "pcm_s16le"}),
        ("a.avi", {"codec": "mpeg4", "sound_codec": "pcm_s16le", "bf": "0"}),
    ],
)
def test_a_seek_gives_the_frame_that_goes_with_the_sound(tmp_path, name, options):
    assert_in_step(numbered(tmp_path / name, **options), (0, options.get("sound_delay", 0)))


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        (".ts", {}, {}),
        (".ts", {"start": 3600}, {"size": (192, 144)}),
        (".ts", {}, {"start": 3600}),
        # The sound cannot go back over itself, so the picture has to wait.
        (".ts", {"sound_seconds": 4.6}, {}),
        (".mpg", MPEG2, MPEG2),
        (".mp4", {}, {"size": (192, 144)}),
    ],
)
def test_the_picture_stays_with_the_sound_after_a_splice(tmp_path, suffix, before, after):
    halves = numbered(tmp_path / f"a{suffix}", **before), numbered(tmp_path / f"b{suffix}", first=500, **after)
    assert_in_step(joined(tmp_path / f"both{suffix}", *halves), (0, 0), (500, 0))


def test_a_transport_stream_may_change_its_codec(tmp_path):
    halves = numbered(tmp_path / "a.ts", codec="mpeg2video"), numbered(tmp_path / "b.ts", first=500, size=(192, 144))
    footage = Footage(Sound(path := joined(tmp_path / "both.ts", *halves)))
    for first in (500, 0):
        starts = heard_at(Recording(path), sound_of(first, 2))[0]
        assert number_of(frame_at(footage, starts + 40.5 / 25).image) == first + 40
    numbers = [number_of(frame.image) for frame in footage.frames(0)]
    # FFmpeg's parser drops the last packet before the change.
    assert (numbers[:97], numbers[-100:]) == (list(range(97)), list(range(500, 600)))


def test_at_a_variable_rate_a_frame_lasts_until_the_next(tmp_path):
    kept = [number for number in range(100) if number < 20 or number > 70 or number == 45]
    footage = Footage(Sound(numbered(tmp_path / "a.mp4", keep=kept.__contains__)))
    shown = [number_of(frame_at(footage, (count + 0.5) / 25).image) for count in range(100)]
    assert shown == [max(number for number in kept if number <= count) for count in range(100)]


def test_in_a_hurry_frames_are_spared_but_never_three_in_a_row(tmp_path):
    footage = Footage(Sound(numbered(tmp_path / "a.mp4")))
    frames = list(footage.frames(0, lambda: Demand(0, is_hurried=True)))
    numbers = [number_of(frame.image) for frame in frames]
    assert numbers == [round(25 * frame.time) for frame in frames]
    assert len(numbers) < 70 and np.diff(numbers).max() <= 3


def test_the_picture_is_in_step_again_after_damage(tmp_path):
    content = bytearray((path := numbered(tmp_path / "a.ts", 6)).read_bytes())
    middle = len(content) // 188 // 3 * 188
    content[middle : middle + 20 * 188] = np.random.default_rng(0).bytes(20 * 188)
    path.write_bytes(content)
    frames = list(Footage(Sound(path)).frames(0))
    assert 100 < len(frames) < 150
    assert [round(25 * (frame.time - frames[0].time)) for frame in frames[-30:]] == list(range(120, 150))
    assert [number_of(frame.image) for frame in frames[-30:]] == list(range(120, 150))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_pixels_are_made_square(tmp_path, name):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    frame = frame_at(Footage(Sound(numbered(tmp_path / name, 1, size=(96, 72), prepare=widen))), 0.5)
    image = ScreenFitter().fit(frame, (320, 320))
    assert (image.width, image.height) == (320, 180)


@pytest.mark.skipif(not hasattr(av.VideoStream, "set_display_rotation"), reason="this PyAV cannot write a rotation")
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phones_picture_is_stood_upright(tmp_path, turns):
    path = numbered(tmp_path / "a.mp4", 1, first=37, prepare=lambda stream: stream.set_display_rotation(90 * turns))
    frame = next(Footage(Sound(path)).frames(0))
    upright = np.rot90(frame.image.to_ndarray(format="gray"), turns)
    shown = ScreenFitter().fit(frame, (128, 128)).to_ndarray(format="gray")
    assert np.abs(shown.astype(int) - upright).mean() < 3


def test_an_interlaced_picture_is_shown_and_saved_without_combing(tmp_path):
    def moving(number, size):
        planes = drawn(number, size)
        for field in (0, 1):
            planes[size[1] // 2 + field : size[1] : 2, 8 * (2 * number + field) :][:, :8] = 235
        return planes

    def combing(image):
        return (np.abs(np.diff(image.to_ndarray(format="gray")[40:68].astype(int), axis=0)) > 50).sum()

    path = numbered(tmp_path / "a.ts", 0.28, draw=moving, flags="+ildct+ilme", crf="10")
    frames = list(Footage(Sound(path)).frames(0))
    saved = list(fitted_for_file(frames, (128, 72)))
    assert list(map(number_of, saved)) == list(range(7))
    assert combing(frames[3].image) > 400
    assert combing(saved[3]) == combing(ScreenFitter().fit(frames[3], (128, 72))) == 0


def test_plain_sound_and_a_cover_are_no_picture(tmp_path):
    with av.open(str(tmp_path / "episode.m4a"), "w", "mp4") as container:
        audio = container.add_stream("aac", 16000, layout="mono")
        cover = container.add_stream("png", 1, width=16, height=16, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        frame = av.AudioFrame.from_ndarray(noise(1, 16000).T, "fltp", "mono")
        frame.sample_rate, frame.pts = 16000, 0
        container.mux([*cover.encode(av.VideoFrame(16, 16, "rgb24")), *cover.encode(None)])
        container.mux([*audio.encode(frame), *audio.encode(None)])
    for path in (tmp_path / "episode.m4a", write_tones(tmp_path / "a.wav", 1)):
        assert not has_picture(Sound(path))
        assert list(Footage(Sound(path)).frames(0)) == []
    assert has_picture(Sound(numbered(tmp_path / "a.mp4", 1)))
