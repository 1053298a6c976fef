from newsdesk.core.broadcast import Broadcast, Role, Turn, Word
from newsdesk.transcripts.align import aligned
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.join import join_words, lacks_speakers


def spoken(text, start=0):
    """One word a second."""
    words = tuple(Word(start + n, start + n + 1, word) for n, word in enumerate(text.split()))
    return Turn(start, words[-1].end, text=text, words=words)


def test_words_go_to_the_turn_that_they_overlap_most_and_none_is_lost():
    turns = [Turn(0, 2.4, "A", role=Role.ANCHOR, id="a"), Turn(2.4, 4, "B", id="b"), Turn(50, 51, "C", id="c")]
    joined = join_words(turns, [spoken("one two three four five"), spoken("far away", 20)])
    assert [(t.speaker, t.text) for t in joined] == [
        ("A", "one two"),
        ("B", "three four five"),
        ("", "far away"),
        ("C", ""),
    ]
    assert (joined[0].id, joined[0].role, joined[0].end, joined[0].words[1]) == ("a", "anchor", 2.4, Word(1, 2, "two"))


def test_a_cue_is_divided_only_where_it_spans_two_turns():
    cues = Turn(0, 8, words=(Word(0, 2, "aa bb"), Word(2, 6, "cc dd"), Word(6, 8, "ee ff")))
    joined = join_words([Turn(0, 4, "A"), Turn(4, 8, "B")], [cues])
    assert [[word.text for word in turn.words] for turn in joined] == [["aa bb", "cc"], ["dd", "ee ff"]]


def test_a_long_turn_keeps_its_words_past_many_interjections():
    turns = [Turn(0, 100, "A"), *(Turn(n, n + 0.2, "B") for n in range(1, 90))]
    assert join_words(turns, [spoken("late", 95)])[0].text == "late"


def test_only_unnamed_timed_words_lack_speakers():
    assert lacks_speakers(Broadcast("x", (spoken("a b"),)))
    for turn in (
        Turn(0, 1),
        Turn(0, 1, "A", "a"),
        Turn(0, 1, "", "a", estimated=True),
        Turn(0, 1, "", "a", summary=True),
    ):
        assert not lacks_speakers(Broadcast("x", (turn,)))


def test_talking_across_a_speaker_does_not_end_the_turn_but_answering_does():
    cues = [Cue(0, 4, "a", "A"), Cue(2, 3, "mm", "B"), Cue(5, 6, "b", "A"), Cue(6, 7, "no", "B"), Cue(7, 8, "c", "A")]
    assert [turn.text for turn in group_cues(cues)] == ["a b", "mm", "no", "c"]


def test_an_untimed_transcript_takes_the_times_of_misheard_words():
    texts = ["Good evening, this is the news.", "Mumble.", "The river Ouse rose two metres overnight."]
    script = [Turn(n, n + 1, f"S{n}", text, id=str(n), estimated=True) for n, text in enumerate(texts)]
    heard = [spoken("good evening this is the news", 10), spoken("the river ooze rose two metres overnight", 30)]
    first, unheard, last = aligned(script, heard)
    assert (first.start, first.end, first.estimated, first.text, first.id) == (10, 16, False, texts[0], "0")
    assert unheard.estimated and 16 <= unheard.start < unheard.end <= 33
    assert (last.end, last.words[3]) == (37, Word(33, 34, "rose"))
    assert aligned(script, [spoken("quite another programme about sport")]) is None
