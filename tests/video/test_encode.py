from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

import newsdesk
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import Clip, offsets
from newsdesk.core.errors import FileError
from newsdesk.core.sound import Sound
from newsdesk.video.encode import Card, video_format_of, write_video
from newsdesk.video.fitting import ScreenFitter
from newsdesk.video.footage import Footage
from tests.audio.sounds import heard_at, noise
from tests.building import bulletin
from tests.video.numbered import RATE, number_in, numbered, sound_of


def test_a_digest_of_mixed_sizes_rates_and_sound_alone_stays_in_step(tmp_path):
    ntsc = Fraction(30000, 1001)
    wide = numbered(tmp_path / "wide.mp4", rate=ntsc, size=(256, 144))
    square = numbered(tmp_path / "square.mkv", first=500, rate=50, size=(128, 96), sound_delay=1)
    soundfile.write(radio := tmp_path / "radio.wav", noise(2, RATE, seed=9), RATE)
    # Many cuts of no whole number of frames, so that any rounding would add up.
    clips = [Clip(wide, 0.1 * number, 0.1 * number + 0.123, gap=0.01) for number in range(20)]
    clips += [Clip(radio, 0, 0.5, gap=0.4), Clip(square, 1.51, 2.5, gap=0.4), Clip(wide, 2.2, 2.9)]
    write_video(clips, [Card("Flood $5", "monday")] * len(clips), path := tmp_path / "out.mp4")

    with av.open(path) as container:
        frames = [(frame.time, frame.to_ndarray(format="gray")) for frame in container.decode(video=0)]
    times = offsets(clips)
    assert len(frames) == round(times[-1] * ntsc) and frames[0][1].shape == (144, 256)
    for time, pixels in frames:
        number = np.searchsorted(times, middle := time + 0.5 / ntsc) - 1
        clip = clips[number]
        source = min(clip.end, clip.start + middle - times[number])
        if clip.path == wide:
            assert number_in(pixels) == int(source * ntsc)
        elif clip.path == square:
            assert pixels[:, :30].max() < 8
            # Its picture starts a moment after zero, by the delay of the encoder.
            assert abs(number_in(pixels[:, 32:-32]) - 500 - source * 50) <= 1.1
        else:
            assert np.median(pixels) < 40 and pixels[50:90].max() > 150
    assert heard_at(Recording(path), sound_of(0, 4)[int(2.3 * RATE) : int(2.8 * RATE)])[0] == pytest.approx(
        times[-2] + 0.1, abs=0.002
    )


@pytest.mark.parametrize(
    ("size", "rate", "expected"),
    [((2560, 1440), 50, ((1920, 1080), 25)), ((1280, 720), 50, ((1280, 720), 50)), ((64, 128), 5, ((64, 128), 20))],
)
def test_a_saved_video_is_one_that_any_player_takes(tmp_path, size, rate, expected):
    path = numbered(tmp_path / "a.mp4", 3 / rate, size=size, rate=rate)
    assert video_format_of([Clip(path, 0, 1)]) == expected


@pytest.mark.parametrize(("size", "luma"), [((128, 72), 81), ((64, 720), 63)])
def test_red_stays_red_whichever_colours_the_source_is_in(tmp_path, size, luma):
    def red(_, size):
        """As standard definition codes it, or as high definition does."""
        planes = np.full((size[1] * 3 // 2, size[0]), 240, np.uint8)
        planes[: size[1]], planes[size[1] : size[1] * 5 // 4] = luma, 90 if luma == 81 else 102
        return planes

    source = numbered(tmp_path / "red.mp4", 0.2, size=size, draw=red)
    write_video([Clip(source, 0, 0.1)], [Card()], tmp_path / "out.mp4")
    for path in (source, tmp_path / "out.mp4"):
        shown = ScreenFitter().fit(next(Footage(Sound(path)).frames(0)), size).to_ndarray()
        assert shown[30, 30, :3].tolist() == pytest.approx([0, 0, 255], abs=6)


def test_a_summary_is_saved_as_mp4_with_chapters(tmp_path):
    video = numbered(tmp_path / "monday.mp4", 24, rate=10)
    newsdesk.write_broadcast(bulletin(labelled=True), tmp_path / "monday.json")
    summary = newsdesk.summarize(video, path := tmp_path / "a: b" / "summary.mp4", selection="marked", keep_turns=True)
    with av.open(path) as container:
        assert [each.codec_context.name for each in (*container.streams.video, *container.streams.audio)] == [
            "h264",
            "aac",
        ]
        assert [each["metadata"]["title"] for each in container.chapters()] == ["Flood", "Budget", "Harvest"]
        assert container.duration / 1e6 == pytest.approx(summary.duration, abs=0.1)
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with pytest.raises(FileError, match=r"monday\.mp4"):
        newsdesk.summarize(video, video, selection="marked", overwrite=True)
