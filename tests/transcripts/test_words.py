from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Turn, Word
from newsdesk.transcripts.words import split_turn, timed_sentences


def test_sentences_take_the_times_of_their_words():
    words = (Word(0, 1, "Rain"), Word(1, 2, "fell."), Word(5, 6, "Roads"), Word(6, 7, "closed."))
    turn = Turn(0, 8, text="Rain fell. Roads closed.", words=words)
    assert timed_sentences(turn) == [Word(0, 2, "Rain fell."), Word(5, 7, "Roads closed.")]


def test_unpunctuated_speech_is_cut_at_its_pauses_but_a_slow_sentence_is_not():
    words = tuple(Word(n * 0.375, (n + 1) * 0.375 - 0.2 * (n % 25 == 24), "word") for n in range(100))
    sentences = timed_sentences(Turn(0, 40, text=" ".join(["word"] * 100), words=words))
    assert [len(sentence.text.split()) for sentence in sentences] == [25] * 4
    assert len(timed_sentences(Turn(0, 60, text="新" * 300))) > 3
    assert len(timed_sentences(Turn(0, 60, text="The river rose very slowly."))) == 1


@given(st.text("ab .今天，\n", max_size=40), st.floats(0.1, 9.9))
def test_a_split_loses_no_text(text, time):
    first, second = split_turn(Turn(0, 10, text=text), time)
    assert "".join((first.text + second.text).split()) == "".join(text.split())
    assert (first.start, first.end, second.start, second.end) == (0, time, time, 10)
