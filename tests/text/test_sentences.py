import math

import pytest

from newsdesk.core.broadcast import Word
from newsdesk.text.sentences import is_question, split_at_pauses, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Vale met J. Smith in the U.S. today.", "It's over!", "你好。", "再见"],
        ["नदी बढ़ गई।", "सड़कें बंद हैं।"],
        ["वह बोला कि पानी कम.", "फिर गया."],
        ["Er sagte „nein.“", "Dann ging er."],
        ["هل ارتفع النهر؟", "نعم."],
        ["It rose 2.5 metres."],
    ],
)
def test_sentences_end_at_their_marks_but_not_at_titles_or_initials(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_questions():
    assert [is_question(text) for text in ('"Why?" ', "为什么？", "Why? So.")] == [True, True, False]


def lengths(pauses, count, **limits):
    """Of the sentences of `count` words, one a second, with those pauses after the words at those places."""
    words = [Word(place, place + 1 - pauses.get(place, 0), "word") for place in range(count)]
    return [len(sentence) for sentence in split_at_pauses(words, **limits)]


def test_a_long_pause_ends_a_sentence_unless_it_would_leave_a_stump():
    assert lengths({0: 0.9, 4: 0.6, 6: 0.2}, 10) == [5, 5]
    assert lengths({0: 0.9, 4: 0.6, 6: 0.2}, 10, shortest=0) == [1, 4, 5]


def test_a_long_stretch_is_cut_at_its_longest_pause_or_else_evenly():
    assert lengths({5: 0.1, 8: 0.2}, 20) == [9, 11]
    assert lengths({}, 40) == [10] * 4
    assert lengths({}, 40, longest=math.inf) == [40]
    assert lengths({}, 0) == []
