from newsdesk.core.broadcast import Broadcast, Turn
from tests.formats.examples import AWKWARD


def test_voices_markup_comments_and_identifiers(read):
    found = read(
        "x.vtt",
        """\
        WEBVTT
        Language: en-GB

        STYLE
        ::cue { color: red }

        intro
        00:01.000 --> 00:03.000 align:start
        <v.loud Ann Lee>Q&amp;A, <i>tonight</i>,

        NOTE not speech
        over two lines

        second
        00:03.000 --> 00:05.000
        if 1 < 2.

        00:05.000 --> 00:09.000
        <v Bob>Yes.</v> <v Ann Lee>Yes?</v>
        """,
    )
    assert found.rows == [
        (1, 5, "Ann Lee", "Q&A, tonight, if 1 < 2."),
        (5, 7, "Bob", "Yes."),
        (7, 9, "Ann Lee", "Yes?"),
    ]
    assert found.words == [(1, 3, "Q&A, tonight,"), (3, 5, "if 1 < 2.")]
    assert found.broadcast.language == "en"


def test_short_timestamps_drop_no_cue(read):
    found = read("x.vtt", "WEBVTT\n\n0.860 --> 7.380\n<v A>one\n\n3:44.100 --> 1:00:00.5\n<v B>two\n")
    assert found.rows == [(0.86, 7.38, "A", "one"), (224.1, 3600.5, "B", "two")]


def test_a_meeting_names_every_cue_in_any_spelling(read):
    names = ["ann lee", "Lee, Bob", "iPhone (2)", "ann lee"]
    cues = "".join(f"{n}\n00:0{n}.000 --> 00:0{n}.900\n{name}: hello\n\n" for n, name in enumerate(names))
    assert read("x.vtt", f"WEBVTT\n\n{cues}").said == [(name, "hello") for name in names]


def test_roll_up_captions_are_read_once_with_word_times(read):
    found = read(
        "x.vtt",
        (
            b"WEBVTT\n\n00:00.000 --> 00:02.000\n \nthe<00:00:01.000><c> river</c>\n\n"
            b"00:02.000 --> 00:02.010\nthe river\n \n\n"
            b"00:02.010 --> 00:04.000\nthe river\nrose<00:00:03.000><c> fast</c>\n\n"
            b"00:04.000 --> 00:04.010\nrose fast\n \n"
        ),
    )
    assert found.rows == [(0, 4, "", "the river rose fast")]
    assert found.words == [(0, 1, "the"), (1, 2, "river"), (2.01, 3, "rose"), (3, 4, "fast")]


def test_turns_and_speakers_come_back(read, write):
    assert read(write(AWKWARD, "x.vtt").name).rows == [(t.start, t.end, t.speaker, t.text) for t in AWKWARD.turns]


def test_a_long_turn_is_written_as_short_captions(read, write):
    text = "The river rose through the night, and by morning the town was cut off. " * 5
    path = write(Broadcast("x", (Turn(0, 30, "Ann", text),)), "x.vtt")
    assert path.read_text().count("-->") == 5
    assert max(len(line.removeprefix("<v Ann>")) for line in path.read_text().splitlines()) <= 42
    assert read("x.vtt").rows == [(0, 30, "Ann", text.strip())]


def test_a_file_with_no_cues_is_refused(refusal):
    assert refusal("x.vtt", "WEBVTT\n\n").startswith("1: it has no cues")


def test_teams_pads_no_milliseconds(read):
    found = read("x.vtt", "WEBVTT\n\n0:0:0.0 --> 0:0:1.250\n<v A>one\n\n0:0:2.90 --> 0:1:13.7\n<v B>two\n")
    assert found.rows == [(0, 1.25, "A", "one"), (2.09, 73.007, "B", "two")]
    assert read("x.vtt", "WEBVTT\n\n0:0:1.5 --> 0:0:2.25\none\n").rows == [(1.5, 2.25, "", "one")]


def test_noscribe_s_cues_for_a_name_and_a_time_are_not_speech(read):
    texts = ["<v S00>S00: ", "<v S00>[00:00:01]", "<v S00>Hello.", "<v S01>S01: [00:00:01] Hi."]
    found = read("x.vtt", "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:05.000\n{text}\n\n" for text in texts))
    assert found.said == [("S00", "Hello."), ("S01", "Hi.")]


def test_tinydiarize_s_mark_ends_a_turn(read):
    found = read("x.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello. [SPEAKER_TURN]\n\n00:02.000 --> 00:03.000\nHi.\n")
    assert found.said == [("", "Hello."), ("", "Hi.")]
