import json
import wave

import av
import numpy as np
import pytest

from newsdesk.cli.main import main
from newsdesk.core.errors import FileError
from newsdesk.formats.source import ReadOptions
from newsdesk.formats.times import timestamp
from newsdesk.project.project import Project
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.importing.inputs import load_input
from tests.audio.sounds import encode, tone
from tests.building import write_tones


def captions(path, *starts):
    cues = (f"{timestamp(start)} --> {timestamp(start + 2)}\nAnn{n}: Hello.\n\n" for n, start in enumerate(starts))
    path.write_text("".join(cues))
    return path


def starts(path, turns=None, **options):
    notes = []
    (broadcast,) = load_input(path, turns, options=ReadOptions(**options), notify=notes.append)
    return [turn.start for turn in broadcast.turns], "\n".join(notes)


def video(path, rate, timecode):
    with av.open(str(path), "w") as container:
        container.metadata["timecode"] = timecode
        picture, sound = (
            container.add_stream("mpeg4", rate, width=16, height=16),
            container.add_stream("pcm_s16le", 8000, layout="mono"),
        )
        for number in range(5):
            image = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
            image.pts = number
            container.mux(picture.encode(image))
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 80_000), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        container.mux([*sound.encode(frame), *sound.encode(None), *picture.encode(None)])
    return path


@pytest.mark.parametrize("hours", [1, 10])
@pytest.mark.parametrize("has_recording", [True, False])
def test_a_programme_clock_is_taken_off_with_a_note(tmp_path, hours, has_recording):
    path = captions(tmp_path / "show.srt", hours * 3600 + 1, hours * 3600 + 4)
    if has_recording:
        write_tones(tmp_path / "show.wav")
    times, notes = starts(path)
    assert times == [1, 4]
    assert f"{hours:02}:00:00, where its programme clock starts" in notes
    assert starts(path, offset=0)[0] == [hours * 3600 + 1, hours * 3600 + 4]


def test_the_second_hour_of_a_long_recording_stays_where_it_is(tmp_path):
    with wave.open(str(tmp_path / "show.wav"), "wb") as sound:
        sound.setparams((1, 1, 4000, 0, "NONE", ""))
        sound.writeframes(bytes(3700 * 4000))
    assert starts(captions(tmp_path / "show.srt", 3601, 3604))[0] == [3601, 3604]


def test_without_a_recording_only_a_clock_that_opens_on_the_hour_is_moved(tmp_path):
    assert starts(captions(tmp_path / "late.srt", 5000))[0] == [5000]
    (tmp_path / "half.csv").write_text("start,end,speaker\n3601,3605,Ann\n")
    assert starts(tmp_path / "half.csv")[0] == [3601]


def test_a_recording_shows_any_hour_and_a_lead_in(tmp_path):
    recording = write_tones(tmp_path / "show.wav")
    assert starts(recording, captions(tmp_path / "reel.srt", 7201))[0] == [1]
    times, notes = starts(recording, captions(tmp_path / "slate.srt", 35_990, 36_001))
    assert times == [1]
    assert "left out a turn that lies before the recording's start" in notes


def test_timecode_takes_its_rate_and_start_from_the_video(tmp_path):
    video(tmp_path / "show.mov", 50, "09:59:58:00")
    (tmp_path / "show.csv").write_text("start,end,speaker\n10:00:01:10,10:00:03:00,Ann\n")
    for name in ("show.mov", "show.csv"):
        times, notes = starts(tmp_path / name)
        assert times == [3.2]
        assert "50 frames a second, as in the video" in notes and "from 09:59:58:00" in notes


def test_the_hour_of_a_slow_timecode_is_not_3600_seconds(tmp_path):
    (tmp_path / "show.csv").write_text("start,end,speaker\n10:00:01:00,10:00:03:00,Ann\n")
    assert starts(tmp_path / "show.csv", frame_rate=29.97)[0] == [1.001]


def test_the_offset_option_takes_a_negative_time(tmp_path):
    path = captions(tmp_path / "show.srt", 100, 104)
    main(["convert", str(path), str(tmp_path / "out.json"), "--offset", "-1:30.5"])
    assert [turn["start"] for turn in json.loads((tmp_path / "out.json").read_text())["turns"]] == [9.5, 13.5]
    with pytest.raises(FileError, match="every turn lies before"):
        starts(path, offset=-200)


def test_importing_again_with_an_offset_moves_the_turns_and_keeps_their_labels(tmp_path):
    recording = write_tones(tmp_path / "show.wav")
    (tmp_path / "show.csv").write_text(
        "start,end,speaker,role,text\n1,3,Ann,anchor,Good evening\n3,5,Bob,reporter,It rose\n"
    )
    for offset in (None, 0.5):
        import_files(tmp_path / "project", recording, annotator="ann", options=ReadOptions(offset=offset))
    turns = Project.open(tmp_path / "project").labelled("show", "ann").turns
    assert [(turn.start, turn.role) for turn in turns] == [(1.5, "anchor"), (3.5, "reporter")]


EAF = """<ANNOTATION_DOCUMENT><HEADER>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/gone/camera.mov" MIME_TYPE="video/quicktime" TIME_ORIGIN="2000"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/gone/show.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="4000"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="2000"/></TIME_ORDER>
<TIER TIER_ID="Ann"><ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
<ANNOTATION_VALUE>Hello.</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""


def test_elan_s_offset_is_that_of_the_recording_however_it_was_paired(tmp_path):
    (eaf := tmp_path / "show.eaf").write_text(EAF)
    assert starts(eaf)[0] == [5]
    converted = encode(tmp_path / "show.flac", tone(8, 8000), 8000, "flac")
    assert starts(eaf)[0] == starts(converted)[0] == starts(write_tones(tmp_path / "renamed.wav"), eaf)[0] == [5]
    assert starts(video(tmp_path / "camera.mov", 25, "00:00:00:00"), eaf)[0] == [3]
