import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Turn, Word, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.text import join_text, retimed_words, split_sentences, split_turn, timed_sentences


def test_titles_and_initials_do_not_end_sentences():
    text = "Dr. Vale met J. Smith in the U.S. today. It's over! 你好。再见"
    assert split_sentences(text) == ["Dr. Vale met J. Smith in the U.S. today.", "It's over!", "你好。", "再见"]


def test_chinese_joins_without_spaces():
    assert join_text(["今天", "下雨。", "Rain", "fell"]) == "今天下雨。 Rain fell"


def test_sentences_take_the_times_of_their_words():
    words = (Word(0, 1, "Rain"), Word(1, 2, "fell."), Word(5, 6, "Roads"), Word(6, 7, "closed."))
    turn = Turn(0, 8, text="Rain fell. Roads closed.", words=words)
    assert timed_sentences(turn) == [Word(0, 2, "Rain fell."), Word(5, 7, "Roads closed.")]


def test_corrected_words_keep_the_times_of_the_rest():
    heard = [Word(0, 1, "the"), Word(1, 2, "rain"), Word(3, 4, "felt"), Word(4, 5, "hard")]
    assert retimed_words("The rain fell hard", heard) == (
        Word(0, 1, "The"),
        Word(1, 2, "rain"),
        Word(3, 4, "fell"),
        Word(4, 5, "hard"),
    )


@given(st.text("ab .今天，\n", max_size=40), st.floats(0.1, 9.9))
def test_a_split_loses_no_text(text, time):
    first, second = split_turn(Turn(0, 10, text=text), time)
    assert "".join((first.text + second.text).split()) == "".join(text.split())
    assert (first.start, first.end, second.start, second.end) == (0, time, time, 10)


def test_turns_that_start_together_get_different_ids():
    turns = with_ids([Turn(1, 2), Turn(1, 3), Turn(1, 4, id="t1000"), Turn(1, 5, id="t1000")])
    assert len({turn.id for turn in turns}) == 4
    assert turns[2].id == "t1000"


@pytest.mark.parametrize("spelling", ["90", "90s", "1.5m", "1,5 min", "1m30s", "1:30", "0:01:30", " 90 SECONDS "])
def test_lengths_as_people_type_them(spelling):
    assert Length.parse(spelling) == Length(90, "seconds")


@pytest.mark.parametrize("spelling", ["", "0", "-5s", "soon", "150%", "nan"])
def test_impossible_lengths_are_refused(spelling):
    with pytest.raises(NewsdeskError):
        Length.parse(spelling)


def test_a_share_of_turns_rounds_half_up():
    assert [Length.top("10%").turn_count(turns) for turns in (0, 3, 24, 25, 134)] == [0, 1, 2, 3, 13]
