from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.length import Length
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.choosing import choose, ranked

NEWS = "the river burst its banks overnight and two thousand people left their homes"


def case(*rows, texts=()):
    """Ten-second turns from (score, topic) or (score, topic, filler)."""
    turns = tuple(Turn(10 * at, 10 * at + 10, text=texts[at] if texts else "") for at in range(len(rows)))
    return Broadcast("b", turns), [Suggestion(score=row[0], topic=row[1], filler=sum(row[2:])) for row in rows]


def seconds(amount):
    return Length(amount, "seconds")


def test_covers_the_stories_before_dwelling_on_one():
    assert choose(*case((0.9, "a"), (0.8, "a"), (0.5, "b"), (0.1, "c")), seconds(20)) == [0, 2]


def test_leaves_out_repeats_and_filler_even_with_time_to_spare():
    broadcast, suggestions = case(
        (0.9, "a"), (0.8, "b"), (0.7, "", 0.9), (0.1, "c"), texts=[NEWS, NEWS.upper(), "", ""]
    )
    assert choose(broadcast, suggestions, seconds(100)) == [0, 3]


def test_a_share_of_the_turns_is_exact_and_takes_filler_last():
    broadcast, suggestions = case((0.9, "", 0.9), (0.2, "a"), (0.1, "b"))
    assert choose(broadcast, suggestions, Length.top("67%")) == [1, 2]
    assert choose(broadcast, suggestions, Length.top("100%")) == [0, 1, 2]


def test_a_broadcast_of_nothing_but_filler_still_gets_a_summary():
    assert choose(*case((0.2, "", 0.9), (0.4, "", 0.9)), seconds(10)) == [1]


def test_suggestions_without_stories_give_exactly_the_top_scores():
    broadcast, suggestions = case((0.5, None), (0.9, None), (0.9, None), (0.5, None), texts=[NEWS] * 4)
    assert list(ranked(broadcast, suggestions)) == [1, 2, 0, 3]
    assert choose(broadcast, suggestions, Length.top("75%")) == [0, 1, 2]


def test_trimmed_durations_and_gaps_count():
    broadcast, suggestions = case((0.9, "a"), (0.8, "b"), (0.7, "c"), (0.6, "d"))
    assert choose(broadcast, suggestions, seconds(11), durations=[5, 0, 6, 5], gap=1) == [0, 3]


def test_a_pinned_turn_counts_as_telling_its_story():
    assert choose(*case((0.9, "a"), (0.1, "a"), (0.5, "b")), seconds(20), pinned=[1]) == [1, 2]


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(["", "a", "b"]), st.floats(0, 1))), st.floats(1, 90))
def test_never_runs_over_or_takes_a_dropped_turn(rows, amount):
    chosen = choose(*case(*rows), seconds(amount), dropped=[0])
    assert chosen == sorted(set(chosen) - {0})
    assert 10 * len(chosen) <= amount
