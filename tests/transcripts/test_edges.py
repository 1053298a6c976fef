import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Turn, Word
from newsdesk.transcripts.edges import with_whole_sentences
from newsdesk.transcripts.join import with_recognised


def heard(*texts, pause=0.1, speakers="AB"):
    turns, time = [], 0.0
    for speaker, text in zip(speakers, texts, strict=True):
        words = tuple(Word(time + 0.3 * at, time + 0.3 * at + 0.25, word) for at, word in enumerate(text.split()))
        turns.append(Turn(time, words[-1].end, speaker, text, words=words, recognised=words))
        time = words[-1].end + pause
    return tuple(turns)


def test_the_start_of_a_sentence_goes_to_the_speaker_who_finishes_it():
    reporter, anchor = with_whole_sentences(heard("Ann Lee, Radio Nine. On Monday, Queen", "Astrid opened the bridge."))
    assert (reporter.text, anchor.text) == ("Ann Lee, Radio Nine.", "On Monday, Queen Astrid opened the bridge.")
    assert reporter.words[-1].end <= reporter.end <= anchor.start <= anchor.words[0].start
    assert anchor.recognised == anchor.words


@pytest.mark.parametrize(
    "turns",
    [
        heard("The bridge is shut. Ann Lee,", "engineers found cracks."),
        heard("The bridge is shut. The mayor says that she is sorry", "we did not know."),
        heard("The bridge is shut. The mayor", "We did not know.", pause=1),
        heard("The mayor", "said so."),
    ],
)
def test_hand_offs_long_sentences_pauses_and_whole_turns_stay(turns):
    assert with_whole_sentences(turns) == turns


def test_a_change_that_was_heard_early_moves_to_the_end_of_the_sentence():
    turns = with_whole_sentences(heard("They called for quick", "and firm action. We cannot wait any longer."))
    assert [turn.text for turn in turns] == ["They called for quick and firm action.", "We cannot wait any longer."]
    assert (turns[0].end, turns[1].start) == pytest.approx((2.125, 2.125))


@pytest.mark.parametrize(
    ("texts", "speakers", "expected"),
    [
        (("For those who listen", "there", "is a difference."), "ABA", ["For those who listen there is a difference."]),
        (("It was shut", "all of last", "week by police."), "ABA", ["It was shut all of last week by police."]),
        (("It has been shut for", "weeks.", "We are angry."), "ABC", ["It has been shut for weeks.", "We are angry."]),
        (("It is shut.", "In", "time it will open."), "ABC", ["It is shut.", "In time it will open."]),
        (("Ann watched", "from here.", "It is shut."), "ABA", ["Ann watched", "from here.", "It is shut."]),
        (("Is it shut?", "Yes.", "For how long?"), "ABA", ["Is it shut?", "Yes.", "For how long?"]),
        (("Over to you, Ann,", "Thanks.", "It is shut."), "ABC", ["Over to you, Ann,", "Thanks.", "It is shut."]),
    ],
)
def test_stray_words_join_their_sentence_and_answers_stay(texts, speakers, expected):
    turns = with_whole_sentences(heard(*texts, speakers=speakers))
    assert [turn.text for turn in turns] == expected
    assert turns[-1].speaker == speakers[-1]


def test_a_noise_is_no_turn_but_long_speech_without_words_is():
    first, second = heard("The bridge is shut.", "It opens in May.", pause=1, speakers="AA")
    missed = Turn(10, 15, "C", recognised=())
    whole, kept = with_whole_sentences([first, Turn(1.3, 1.9, "B", recognised=()), second, missed])
    assert (whole.start, whole.end, whole.text, kept) == (0, second.end, f"{first.text} {second.text}", missed)


_TEXTS = st.lists(st.sampled_from(["so", "Ann", "well,", "shut.", "桥", "。"]), max_size=5)


@given(st.lists(st.tuples(st.floats(0.1, 3), st.floats(0.3, 4), st.sampled_from("ABC"), _TEXTS), max_size=7))
def test_every_word_is_kept_inside_a_turn_however_turns_overlap(plan):
    turns, start = [], 0
    for step, length, speaker, texts in plan:
        start += step
        pace = length / max(1, len(texts))
        words = [Word(start + at * pace, start + (at + 0.9) * pace, text) for at, text in enumerate(texts)]
        turns.append(with_recognised(Turn(start, start + length, speaker, id=str(len(turns))), words))
    result = with_whole_sentences(turns)
    before, after = (sorted(word.text for turn in side for word in turn.words) for side in (turns, result))
    assert before == after
    assert len({turn.id for turn in result}) == len(result)
    for turn in result:
        assert turn.start < turn.end and turn.recognised == turn.words
        assert all(turn.start <= word.start <= word.end <= turn.end for word in turn.words)
