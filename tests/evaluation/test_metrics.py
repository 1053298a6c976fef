import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Broadcast, Role, Turn
from newsdesk.core.length import TOP_TENTH
from newsdesk.evaluation.intervals import Estimate, difference, estimate
from newsdesk.evaluation.metrics import Counts, boundary_counts, boundary_times, soundbite_counts, summary_overlap
from newsdesk.evaluation.scores import RoleScores, role_baselines, story_baselines, summary_baselines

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
    scores = RoleScores.of({"dev": Counts(215, 255, 255)}, 1382, seed=0)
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
    broadcasts = [Broadcast("b", tuple(turns))]
    summaries = summary_baselines(broadcasts, 0, TOP_TENTH)
    assert (summaries["longest_turns"].score, summaries["first_turns"].score) == (1, 0)
    assert summaries["random"].score == pytest.approx((0.1 + 0.5) / 2, abs=0.08)
    assert role_baselines(broadcasts, 0)["majority"].accuracy == 0.8
    assert story_baselines(broadcasts, 0)["anchor_turns"].boundary_f1 == 1
