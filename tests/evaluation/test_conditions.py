import pytest

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word
from newsdesk.evaluation.papers.conditions import (
    aligned_sentences,
    automatic_sentences,
    has_both_transcripts,
    under_condition,
)
from newsdesk.models.paper.lexical import transcript_of


def turn(reference, heard, pauses_after=()):
    words, time = [], 0.0
    for index, word in enumerate(heard.split()):
        words.append(Word(time, time + 0.3, word))
        time += 1 if index in pauses_after else 0.3
    return Turn(0, 60, text=reference, role=Role.ANCHOR, recognised=tuple(words))


def joined(sentences):
    return [" ".join(words) for words in sentences]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("the river. rose roads are shut stay home", ["the river rose", "roads are shut", "stay home"]),
        ("the river rows rhodes are shut home", ["the river rows", "rhodes are shut", "home"]),
        ("um the river rose stay home now", ["um the river rose", "stay home now"]),
        ("", []),
    ],
)
def test_reference_sentence_ends_carry_across_errors(heard, expected):
    assert joined(aligned_sentences(turn("The river rose. Roads are shut. Stay home.", heard), "en")) == expected


def test_mandarin_is_aligned_by_words():
    assert joined(aligned_sentences(turn("河水上涨。道路关闭。", "河 水 上 涨 道 路 关 闭"), "zh")) == [
        "河水 上涨",
        "道路 关闭",
    ]


def test_automatic_sentences_follow_punctuation_or_else_pauses():
    assert joined(automatic_sentences(turn("", "It rose. Go home", [0]), "en")) == ["it rose", "go home"]
    assert joined(automatic_sentences(turn("", "it rose go home", [0]), "en")) == ["it", "rose go home"]


def test_a_condition_reaches_the_features_unchanged():
    broadcast = Broadcast("b", (turn("We need plan A? It works.", "we need plan a it works"),), "en")
    assert joined(transcript_of(under_condition(broadcast, aligned_sentences))[0]) == ["we need plan a", "it works"]


def test_recognised_words_alone_are_no_reference():
    words = (Word(0, 1, "hello"),)
    heard_only = Turn(0, 1, text="hello", role=Role.ANCHOR, words=words, recognised=words)
    assert not has_both_transcripts(Broadcast("b", (heard_only,)))
    assert has_both_transcripts(Broadcast("b", (turn("Hello.", "hullo"),)))
