from newsdesk.core.broadcast import Broadcast, Role, Turn, Word
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.join import assign_words, join_words, lacks_speakers
from tests.transcripts.speaking import spoken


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


def test_words_in_an_overlap_go_to_the_inner_turn_unless_it_is_a_mere_interjection():
    turns = [Turn(0, 10, "A"), Turn(1, 2, "B"), Turn(4, 7, "C")]
    transcript = spoken("a b c d e f g h")
    assert [turn.text for turn in join_words(turns, [transcript])] == ["a b c d h", "", "e f g"]
    assert assign_words(transcript.words, turns) == [0, 0, 0, 0, 2, 2, 2, 0]


def test_a_recognised_word_just_across_an_edge_stays_with_its_sentence():
    turns = [Turn(0, 2), Turn(2, 4)]
    early = [Word(0, 1, "Good"), Word(1, 1.6, "night."), Word(1.7, 2.1, "The"), Word(2.1, 3, "news.")]
    late = [Word(0, 1.9, "Good"), Word(1.9, 2.3, "night."), Word(2.4, 3, "News.")]
    assert (assign_words(early, turns), assign_words(late, turns)) == ([0, 0, 1, 1], [0, 0, 1])


def test_recognised_words_go_to_the_nearest_turn_with_real_times():
    turns = [Turn(50, 60), Turn(8, 12, estimated=True), Turn(0, 1)]
    assert assign_words([Word(9, 10, "near"), Word(40, 41, "far")], turns) == [2, 0]
