import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.estimates import Estimate
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.agreement import answers
from newsdesk.evaluation.scoring.held_out import HeldOut
from newsdesk.evaluation.scoring.intervals import difference, estimate
from newsdesk.evaluation.scoring.metrics import (
    Counts,
    boundary_counts,
    boundary_times,
    soundbite_counts,
    summary_overlap,
)
from newsdesk.evaluation.scoring.scores import Scorer

A, R, S = Role


def marked(*rows):
    return [Turn(i, i + 1, topic=topic, summary=mark) for i, (topic, mark) in enumerate(rows)]


TURNS = marked(("flood", True), ("flood", False), ("vote", True), ("vote", False), ("", False), ("ferry", False))


@pytest.mark.parametrize(
    ("chosen", "segment", "topic", "score"),
    [([0, 2], 1, 1, 1), ([1, 3], 0, 1, 0.5), ([0, 1], 0.5, 0.5, 0.5), ([4, 5], 0, 0, 0), ([0, 2, 3, 5], 0.5, 0.5, 0.5)],
)
def test_equation_4_against_worked_values(chosen, segment, topic, score):
    overlap = summary_overlap(TURNS, chosen)
    assert (overlap.segment, overlap.topic, overlap.score) == (segment, topic, score)


def test_turns_outside_stories_share_no_topic_and_unreviewed_turns_do_not_count():
    assert summary_overlap(marked(("", True), ("", False)), [1]).topic == 0
    assert summary_overlap(marked(("a", True), ("b", None)), [0, 1]).score == 1


def test_soundbite_measures_against_worked_values():
    counts = soundbite_counts([S, S, S, A, R, None, A], [S, S, R, S, A, S, None])
    assert counts == Counts(hits=2, found=3, true=3)
    # The paper's binary, frequency row: 84.3 precision and recall, 94.2 accuracy, and a baseline of 81.5.
    labels, guesses = [S] * 255 + [A] * 1127, [S] * 215 + [R] * 40 + [S] * 40 + [R] * 1087
    dev = Broadcast("dev", tuple(Turn(row, row + 1, role=role) for row, role in enumerate(labels)))
    scores = Scorer([dev]).roles({"dev": HeldOut(tuple(Suggestion(role=role, role_confidence=1) for role in guesses))})
    assert (scores.soundbite_f1, scores.accuracy, scores.majority_accuracy) == (0.8431, 0.9421, 0.8155)


def test_boundaries_match_one_to_one_within_fifteen_seconds():
    assert boundary_counts([100, 110, 300], [105, 316]) == Counts(1, 2, 3)
    assert boundary_counts([100, 120], [112, 90]).f1 == 1
    assert boundary_times(marked(("a", None), ("", None), (None, None), ("b", None))) == [1]


@given(st.lists(st.floats(0, 200), max_size=8), st.lists(st.floats(0, 200), max_size=8))
def test_boundary_matching_is_symmetric(true, found):
    assert boundary_counts(true, found).hits == boundary_counts(found, true).hits <= min(len(true), len(found))


def test_intervals_resample_whole_broadcasts():
    halves = {f"b{i}": (i % 2, 1) for i in range(100)}
    assert estimate(halves, 0).value == 0.5
    assert estimate(halves, 0).interval == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)
    assert estimate({"one": (3, 4)}, 0) == Estimate(0.75)
    assert estimate({"a": (1, 10), "b": (90, 90)}, 0).value == 0.91
    better = {name: (hits + 0.1, total) for name, (hits, total) in halves.items()}
    assert difference(better, halves, 0) == Estimate(0.1, (0.1, 0.1))


def test_baselines():
    turns = [
        Turn(100 * i, 100 * i + 1 + (i == 7), f"s{i}", role=S if i % 5 else A, topic=str(i // 5), summary=i == 7)
        for i in range(10)
    ]
    found = Scorer([Broadcast("b", tuple(turns))]).baselines()
    assert (found["longest_turns"][Kind.SUMMARY].score, found["first_turns"][Kind.SUMMARY].score) == (1, 0)
    assert found["random"][Kind.SUMMARY].score == pytest.approx((0.1 + 0.5) / 2, abs=0.08)
    assert found["majority"][Kind.ROLE].accuracy == 0.8
    assert found["anchor_turns"][Kind.TOPIC].boundary_f1 == 1
    assert all(len(scores) == 1 for scores in found.values())


def test_two_neighbouring_stories_with_one_title_stay_two():
    turns = [Turn(row, row + 1, topic="Vote", story_id=name, summary=name == "a") for row, name in enumerate("ab")]
    assert (boundary_times(turns), answers(turns, Kind.TOPIC)) == ([1], [None, True])
    assert summary_overlap(turns, [1]).topic == 0
