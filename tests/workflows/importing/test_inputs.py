import json

import pytest

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.workflows.convert import convert
from newsdesk.workflows.importing.inputs import load_input
from tests.building import write_tones

RTTM = "SPEAKER x 1 0 3 <NA> <NA> ann <NA> <NA>\nSPEAKER x 1 3 3 <NA> <NA> bob <NA> <NA>\n"
CTM = "".join(f"x 1 {n} 1 {word}\n" for n, word in enumerate(["good", "evening", "all", "thanks", "very", "much"]))
SCRIPT = "ANN LEE, HOST: Good evening, all.\nBOB ROE, REPORTER: Thanks very much.\n"
JOINED = [("ann", "good evening all"), ("bob", "thanks very much")]


@pytest.fixture
def folder(tmp_path):
    """Writes files, named with underscores for dots, beside the recording show.wav."""
    write_tones(tmp_path / "show.wav")

    def holding(**files):
        for name, content in files.items():
            (tmp_path / name.replace("_", ".")).write_text(content)
        return tmp_path

    return holding


def said(broadcasts):
    return [(turn.speaker, turn.text) for turn in broadcasts[0].turns]


def test_a_bare_recording_has_no_turns_and_notes_beside_it_are_not_its_turns(folder):
    path = folder(show_txt="Recorded on a Monday.", show_json='{"title": "x"}') / "show.wav"
    (broadcast,) = load_input(path)
    assert (broadcast.id, broadcast.turns, broadcast.audio) == ("show", (), path)


def test_turns_from_one_file_take_words_from_another_and_say_so(folder):
    notes = []
    assert said(load_input(folder(SHOW_RTTM=RTTM, show_wav_ctm=CTM) / "show.wav", notify=notes.append)) == JOINED
    assert notes == ["show.wav takes its turns from SHOW.RTTM and its words from show.wav.ctm"]


def test_named_files_join_in_either_order(folder):
    place = folder(a_rttm=RTTM, b_ctm=CTM)
    assert said(load_input(place / "a.rttm", words=place / "b.ctm")) == JOINED
    assert said(load_input(place / "b.ctm", place / "a.rttm")) == JOINED
    assert said(load_input(place / "show.wav", place / "a.rttm")) == [("ann", ""), ("bob", "")]


def test_newsdesk_json_comes_first_and_when_damaged_is_not_passed_over(folder):
    own = json.dumps({"id": "monday", "turns": [{"start": 0, "end": 1, "text": "mine"}]})
    path = folder(show_json=own, show_stm="x 1 ann 0 1 theirs\n") / "show.wav"
    assert (load_input(path)[0].id, said(load_input(path))) == ("monday", [("", "mine")])
    folder(show_json=own[:-5])
    with pytest.raises(FileError, match=r"show\.json.*cut short"):
        load_input(path)


def test_a_file_of_turns_finds_its_recording(folder):
    place = folder(show_en_vtt="WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n")
    (broadcast,) = load_input(place / "show.en.vtt")
    assert (broadcast.id, broadcast.audio) == ("show", place / "show.wav")


def test_a_recording_takes_its_own_turns_from_a_file_of_several(folder):
    place = folder(all_rttm=RTTM.replace("x 1 3", "show 1 3"), others_rttm=RTTM.replace("x 1 3", "y 1 3"))
    assert said(load_input(place / "show.wav", place / "all.rttm")) == [("bob", "")]
    with pytest.raises(FileError, match="none is named 'show'"):
        load_input(place / "show.wav", place / "others.rttm")


def test_an_untimed_transcript_fits_its_recording_or_takes_the_times_of_timed_words(folder):
    path = folder(show_txt=SCRIPT) / "show.wav"
    (broadcast,) = load_input(path)
    assert broadcast.duration == pytest.approx(Recording(path).duration)
    assert all(turn.estimated for turn in broadcast.turns)
    folder(show_ctm=CTM)
    found = [(t.start, t.end, t.role, t.estimated) for t in load_input(path)[0].turns]
    assert found == [(0, 3, "anchor", False), (3, 6, "reporter", False)]


def test_convert_names_a_file_for_each_recording_inside_the_folder(folder):
    place = folder(all_rttm=RTTM.replace("x 1 3", "../y 1 3"))
    written = convert(place / "all.rttm", place / "out" / "o.csv")
    assert [path.relative_to(place).as_posix() for path in written] == ["out/o-x.csv", "out/o-%2E.%2Fy.csv"]
    assert said(load_input(written[1])) == [("bob", "")]


@pytest.mark.parametrize(
    ("source", "output"), [("a.rttm", "a.rttm"), ("show.wav", "show.rttm"), ("show.ctm", "show.rttm")]
)
def test_convert_writes_over_no_input_and_no_turns_of_a_recording(folder, source, output):
    place = folder(a_rttm=RTTM, show_rttm=RTTM, show_ctm=CTM)
    with pytest.raises(FileError, match="write over"):
        convert(place / source, place / output)
    assert (place / output).read_text() == RTTM
