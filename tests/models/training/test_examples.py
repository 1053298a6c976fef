import json
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Role
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.tasks import UNKNOWN
from newsdesk.models.training import augmenting
from newsdesk.models.training.corpus import CORPUS, LabelledStory, Programme, covered, read_corpus
from newsdesk.models.training.examples import Copy, adverts_in, copies, right_tags
from newsdesk.models.training.layers import by_turn

LINES = (
    ("X", "Sleep better on a Dozy."),
    ("X", "Order one today."),
    ("A", "The harbour bridge is shut."),
    ("A", "Good evening."),
    ("A", "It is not a good day to drive."),
    ("A", "Engineers have closed the harbour bridge."),
    ("A", "Ann Lee reports."),
    ("R", "The mayor is sorry."),
    ("S", "We did not know."),
    ("R", "Ann Lee, Radio Nine."),
    ("A", "Rovers have won the cup."),
)
PROGRAMME = Programme(
    "p",
    "test",
    "en",
    [(4.0 * at, 4.0 * at + 3.7, speaker, text) for at, (speaker, text) in enumerate(LINES)],
    speakers={
        "X": (None, None),
        "A": (None, Role.ANCHOR),
        "R": ("Ann Lee", Role.REPORTER),
        "S": (None, Role.SOUNDBITE),
    },
    stories=[
        LabelledStory("Bridge shut", 3, [(4, 9)], [(2, 2), (5, 5)], [(7, 8)]),
        LabelledStory("Rovers win", 1, [(10, 10)], [(10, 10)], []),
    ],
    patter=[6, 9],
)


def tags_of(copy):
    arrays = BroadcastArrays(copy.broadcast, worded=True)
    return arrays.texts, right_tags(copy, arrays)


def test_labels_become_the_tags_of_their_sentences():
    _, tags = tags_of(Copy(PROGRAMME, PROGRAMME.broadcast(), True))
    ones = {name: np.flatnonzero(tags[name] == 1).tolist() for name in tags if name not in ("role", "weight")}
    assert ones == {
        "opening": [4, 10],
        "filler": [0, 1, 2, 3],
        "advert": [0, 1],
        "patter": [0, 1, 3, 6, 9],
        "tells": [2, 5, 10],
        "adds": [7],
        "continues": [8],
    }
    assert tags["weight"].tolist() == [UNKNOWN, UNKNOWN, 2, UNKNOWN, *[2] * 6, 0]


@given(st.integers(0, 10_000))
def test_in_every_altered_copy_the_tags_stay_with_their_words(seed):
    for copy in copies(PROGRAMME, list(adverts_in(PROGRAMME)), Random(seed)):
        texts, tags = tags_of(copy)
        for row, text in enumerate(texts):
            if text in (LINES[2][1], LINES[5][1], LINES[10][1]):
                assert tags["tells"][row] == 1
            if text in (LINES[0][1], LINES[1][1]):
                assert (tags["advert"][row], tags["role"][row]) == (1, UNKNOWN)
            if text == LINES[7][1]:
                assert tags["role"][row] == 1


def test_a_report_may_come_without_its_introduction_and_then_nothing_is_known_to_tell_it():
    reports = [augmenting.single_report(PROGRAMME, Random(seed)) for seed in range(8)]
    assert {len(each.sentences) for each in reports} == {3, 6}
    bare = min(reports, key=lambda each: len(each.sentences))
    assert tags_of(Copy(bare, bare.broadcast(), False))[1]["tells"].tolist() == [UNKNOWN] * 3


def test_by_turn_the_first_telling_of_weighty_news_is_marked():
    assert [(turn.speaker, turn.topic, turn.summary) for turn in by_turn(PROGRAMME).turns] == [
        ("X", "", False),
        ("A", "", False),
        ("A", "1", True),
        ("R", "1", False),
        ("S", "1", False),
        ("R", "1", False),
        ("A", "2", False),
    ]


def test_the_labels_quote_no_sentence():
    for path in (CORPUS / "labels").iterdir():
        labels = json.loads(path.read_bytes())
        assert labels.keys() <= {"range", "speakers", "turns", "stories", "patter"}
        assert max(len(story["title"].split()) for story in labels["stories"]) <= 8


def test_the_corpus_fits_its_transcripts_and_leaves_the_recordings_out(data):
    for programme in read_corpus(data):
        assert not programme.source.startswith("recordings")
        told = [index for story in programme.stories for index in covered(story.spans)]
        assert len(told) == len(set(told)) and max(told) < len(programme.sentences)
