import pytest

from newsdesk.core.broadcast import Broadcast, Turn
from tests.formats.examples import AWKWARD


def captions(*texts):
    return "".join(f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts))


def test_a_name_holds_until_the_next(read):
    found = read("x.srt", captions("Ann: It is\nsix,", "<i>and I said: go.</i>", "Note: this.", "Bob Lee: 42", "1999"))
    assert found.rows == [(0, 3, "Ann", "It is six, and I said: go. Note: this."), (3, 5, "Bob Lee", "42 1999")]


def test_one_colon_in_a_sentence_names_nobody(read):
    texts = ["We went", "all the way", "to one city,", "Paris: a long way", "from home."]
    assert read("x.srt", captions(*texts)).said == [("", " ".join(texts))]


def test_arrows_change_speaker_and_story(read):
    found = read(
        "x.srt", captions("HELLO.", ">>> THE RIVER ROSE.", ">> Reporter: IT DID. >> YES.", "&gt;&gt;&gt; NOW SPORT.")
    )
    assert found.said == [
        ("", "HELLO."),
        ("", "THE RIVER ROSE."),
        ("Reporter", "IT DID."),
        ("", "YES."),
        ("", "NOW SPORT."),
    ]
    assert [turn.topic for turn in found.turns] == ["", *["THE RIVER ROSE"] * 3, "NOW SPORT"]
    assert found.turns[2].role == "reporter"


def test_whisperx_names_in_brackets(read):
    found = read("x.srt", captions("[SPEAKER_00]: Hello.", "[Music] on", "[SPEAKER_01]: Hi."))
    assert found.said == [("SPEAKER_00", "Hello. [Music] on"), ("SPEAKER_01", "Hi.")]


@pytest.mark.parametrize("change", [("\n\n", "\n"), ("\n", "\r\r\n"), (",", "."), (" --> ", "->"), ("00:00:", "0:")])
def test_sloppy_layouts_read_alike(read, change):
    content = captions("Ann: One", "two.", "Bob: Three.")
    assert read("x.srt", content.replace(*change).encode()).rows == [(0, 2, "Ann", "One two."), (2, 3, "Bob", "Three.")]


def test_speakers_and_text_come_back(read, write):
    assert read(write(AWKWARD, "x.srt").name).rows == [(t.start, t.end, t.speaker, t.text) for t in AWKWARD.turns]


@pytest.mark.parametrize("stump", ["2\n", "2\n00:00:0", "2\n00:00:01,000 --", "2\n00:00:01,000 --> 00:00:0"])
def test_a_cut_file_is_refused(refusal, stump):
    assert "cut short" in refusal("x.srt", captions("One") + stump)


def test_damaged_times_are_refused_and_reversed_ones_repaired(read, refusal):
    assert refusal("x.srt", captions("a", "b").replace("00:00:02,000", "00:0x")) == "6: '00:0x' is not a time"
    assert refusal("x.srt", captions("a", "b", "c").replace("01,000 -->", "01,000 ==>")).startswith("6: ")
    found = read("x.srt", "1\n00:00:05,000 --> 00:00:04,000\na\n")
    assert found.rows == [(4, 5, "", "a")]
    assert "reversed (line 2)" in found.notes


def test_written_text_that_looks_like_a_tag_makes_no_speaker(read, write):
    text = "The river rose through the night, and by morning the town was cut off. Paris: a long way off."
    assert {speaker for speaker, _ in read(write(Broadcast("x", (Turn(0, 9, "Ann", text),)), "x.srt").name).said} == {
        "Ann"
    }


def test_names_after_the_dashes_of_a_shared_caption(read):
    found = read("x.srt", captions("- ANN: Is it rising?\n- Bob: It is.", "<i>- ANN: How fast?</i>", "- very fast"))
    assert found.said == [("ANN", "Is it rising?"), ("Bob", "It is."), ("ANN", "How fast? - very fast")]


def test_stories_that_open_alike_keep_their_words_as_title_and_stay_apart(read):
    found = read("x.srt", captions(">>> IN BRIEF.", ">>> IN BRIEF.", ">>> IN BRIEF."))
    assert (found.stories, {turn.topic for turn in found.turns}) == ([0, 1, 2], {"IN BRIEF"})
