from fractions import Fraction

import av
import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.errors import FileError
from newsdesk.summary.export import files
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from tests.audio.sounds import Take, encode, muxed, noise

NTSC = Fraction(30000, 1001)


@pytest.fixture
def otio():
    return pytest.importorskip("opentimelineio", reason="OpenTimelineIO has no wheel for this Python")


def video(path, rate, timecode=None):
    """Six seconds, in stereo."""
    with av.open(str(path), "w") as container:
        container.metadata.update({"timecode": timecode} if timecode else {})
        picture = container.add_stream("mpeg4", rate, width=16, height=16)
        sound = container.add_stream("pcm_s16le", 8000, layout="stereo")
        samples = av.AudioFrame.from_ndarray(noise(6, 8000, 2).T.copy(), "fltp", "stereo")
        samples.sample_rate, samples.pts = 8000, 0
        container.mux([*sound.encode(samples), *sound.encode(None)])
        for number in range(round(6 * rate)):
            image = av.VideoFrame(16, 16, "yuv420p")
            image.pts = number
            container.mux(picture.encode(image))
        container.mux(picture.encode(None))
    return path


def cuts_of(*recordings, title="Flood"):
    """Seconds 1 to 2 and 4 to 5 of each."""
    turns = [
        with_ids([Turn(at, at + 1, "Ada", f"At {at}.", topic=f"{title} {number}", summary=True) for at in (1, 4)])
        for number in range(len(recordings))
    ]
    analyses = [Analysis(Broadcast(path.stem, own, audio=path)) for path, own in zip(recordings, turns, strict=True)]
    return plan(CandidateTurns(analyses, whole_turns=True), None, "marked")


def frames(span):
    return span.start_time.value, span.duration.value


def test_both_timelines_read_back_with_the_cuts_over_their_recordings(otio, tmp_path):
    radio = encode(tmp_path / "news 50%.wav", noise(6, 8000), 8000, "pcm_s16le")
    television = video(tmp_path / "news 50% é.mov", 25, "10:00:00:05")
    full, edl = save(cuts_of(radio, television), [Export(tmp_path / "cut.otio"), Export(tmp_path / "cut.EDL")])
    timelines = otio.adapters.read_from_file(str(full)), otio.adapters.read_from_file(str(edl), "cmx_3600", rate=25)
    for timeline in timelines:
        heard, seen = timeline.audio_tracks()[0].find_clips(), timeline.video_tracks()[0].find_clips()
        assert [frames(clip.source_range) for clip in heard] == [(25, 25), (100, 25), (900_030, 25), (900_105, 25)]
        assert [frames(clip.range_in_parent()) for clip in heard] == [(0, 25), (35, 25), (70, 25), (105, 25)]
        assert [clip.source_range for clip in seen] == [clip.source_range for clip in heard[2:]]
        assert [(clip.name, clip.media_reference.target_url) for clip in heard[1:3]] == [
            (path.name, path.as_uri()) for path in (radio, television)
        ]
    stories = [(marker.name, *frames(marker.marked_range)) for marker in timelines[0].tracks.markers]
    assert stories == [("Flood 0", 0, 70), ("Flood 1", 70, 60)]
    first, _ = timelines[0].video_tracks()[0].find_clips()
    assert frames(first.range_in_parent()) == (70, 25) and frames(first.available_range()) == (900_005, 150)
    assert (first.markers[0].name, first.markers[0].comment) == ("Ada", "At 1.")
    assert edl.read_text(encoding="utf-8").splitlines()[14:19] == [
        "003  NEWS5002 AA/V  C        10:00:01:05 10:00:02:05 00:00:02:20 00:00:03:20",
        "* FROM CLIP NAME: news 50% é.mov",
        f"* FROM FILE: {television.as_uri()}",
        "* LOC: 00:00:02:20 BLUE    Flood 1",
        "* COMMENT: Ada",
    ]


@pytest.mark.parametrize(
    ("start", "mode", "times"),
    [("01:00:58;00", "DROP", "01:01:02;02 01:01:03;02"), ("01:00:58:00", "NON-DROP", "01:01:02:00 01:01:03:00")],
)
def test_american_video_keeps_its_own_way_of_counting(otio, tmp_path, start, mode, times):
    summary = cuts_of(video(tmp_path / "bars.mov", NTSC, start), title="Flood\n002  AX V C")
    text = save(summary, [Export(tmp_path / "cut.edl")])[0].read_text(encoding="utf-8")
    assert text.startswith(f"TITLE: bars: summary (29.97 fps)\nFCM: {mode} FRAME\n")
    assert f"\n002  BARS001  AA/V  C        {times} " in text and "\n002  AX" not in text


def test_sound_alone_has_no_picture_track_and_follows_a_broadcast_wavs_clock(otio, tmp_path):
    with av.open(str(path := tmp_path / "studio.wav"), "w", container_options={"write_bext": "1"}) as container:
        container.metadata["time_reference"] = str(3600 * 8000)
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        samples = av.AudioFrame.from_ndarray(noise(6, 8000).T.copy(), "fltp", "mono")
        samples.sample_rate = 8000
        container.mux(stream.encode(samples))
    for saved in save(cuts_of(path), [Export(tmp_path / "cut.otio"), Export(tmp_path / "cut.edl")]):
        (track,) = otio.adapters.read_from_file(str(saved)).tracks
        starts = [clip.source_range.start_time.to_timecode() for clip in track.find_clips()]
        assert (track.kind, starts) == ("Audio", ["01:00:01:00", "01:00:04:00"])


def test_videos_of_two_rates_keep_them_in_otio_and_are_refused_as_an_edl(otio, tmp_path):
    summary = cuts_of(video(tmp_path / "a.mov", 25), video(tmp_path / "b.mov", NTSC))
    with pytest.raises(FileError, match=r"a\.mov has 25 .* b\.mov has 29\.97 .*\.otio"):
        save(summary, [Export(tmp_path / "cut.otio"), Export(tmp_path / "cut.edl")])
    assert not list(tmp_path.glob("cut*"))
    timeline = otio.adapters.read_from_file(str(*save(summary, [Export(tmp_path / "cut.otio")])))
    clips = timeline.tracks[0].find_clips()
    assert [clip.source_range.start_time.rate for clip in clips] == pytest.approx([25, 25, NTSC, NTSC])
    assert [clip.range_in_parent().start_time.value_rescaled_to(25) for clip in clips] == pytest.approx(
        [0, 35, 70, 105]
    )


def test_web_video_of_an_odd_rate_is_counted_at_the_edls(otio, tmp_path):
    (edl,) = save(cuts_of(video(tmp_path / "web.mov", 15)), [Export(tmp_path / "cut.edl")])
    timeline = otio.adapters.read_from_file(str(edl))
    assert [frames(clip.source_range) for clip in timeline.video_tracks()[0].find_clips()] == [(24, 24), (96, 24)]


def test_frames_count_from_the_first_where_the_sound_starts_before_it(otio, tmp_path):
    late = muxed(tmp_path / "late.mkv", Take(noise(6, 16000), codec="pcm_s16le"), picture=(1, 6))
    timeline = otio.adapters.read_from_file(str(*save(cuts_of(late), [Export(tmp_path / "cut.otio")])))
    assert [frames(clip.source_range) for clip in timeline.tracks[0].find_clips()] == [(0, 25), (75, 25)]


def test_a_timeline_needs_the_recording(otio, tmp_path):
    summary = cuts_of(encode(tmp_path / "a.wav", noise(6, 8000), 8000, "pcm_s16le"))
    cuts = tuple(replace(cut, broadcast=replace(cut.broadcast, audio=None)) for cut in summary.cuts)
    with pytest.raises(FileError, match="a has no recording"):
        save(replace(summary, cuts=cuts), [Export(tmp_path / "cut.otio")])


def test_without_the_library_a_timeline_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda _: None)
    with pytest.raises(FileError, match="pip install opentimelineio"):
        Export(tmp_path / "cut.edl").check()
