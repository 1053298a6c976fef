from itertools import islice
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.select.ranking import best_first, ranked

NEWS = "the river burst its banks overnight and two thousand people left their homes"


def case(*rows, texts=()):
    """Ten-second turns from (score, topic) or (score, topic, filler)."""
    turns = tuple(Turn(10 * at, 10 * at + 10, text=texts[at] if texts else "") for at in range(len(rows)))
    return Broadcast("b", turns), [Suggestion(score=row[0], topic=row[1], filler=sum(row[2:])) for row in rows]


def by_time(broadcast, suggestions, **options):
    return list(best_first(broadcast.turns, suggestions, by_time=True, **options))


def test_covers_the_stories_before_dwelling_on_one():
    assert by_time(*case((0.9, "a"), (0.8, "a"), (0.5, "b"), (0.1, "c"))) == [0, 2, 1, 3]


def test_two_stories_with_one_title_are_each_covered():
    broadcast, suggestions = case((0.9, "a"), (0.8, "a"), (0.5, "a"))
    suggestions[2] = replace(suggestions[2], story_id="second")
    assert by_time(broadcast, suggestions) == [0, 2, 1]


def test_a_time_gets_no_repeats_or_filler():
    assert by_time(*case((0.9, "a"), (0.8, "b"), (0.7, "", 0.9), (0.1, "c"), texts=[NEWS, NEWS.upper(), "", ""])) == [
        0,
        3,
    ]


def test_a_count_is_exact_and_takes_filler_last():
    broadcast, suggestions = case((0.9, "", 0.9), (0.2, "a"), (0.1, "b"))
    assert sorted(islice(ranked(broadcast, suggestions), 2)) == [1, 2]
    assert sorted(islice(ranked(broadcast, suggestions), 3)) == [0, 1, 2]


def test_a_broadcast_of_nothing_but_filler_still_gets_a_summary():
    assert by_time(*case((0.2, "", 0.9), (0.4, "", 0.9))) == [1, 0]


def test_suggestions_without_stories_give_exactly_the_top_scores():
    assert list(ranked(*case((0.5, None), (0.9, None), (0.9, None), (0.5, None), texts=[NEWS] * 4))) == [1, 2, 0, 3]


def test_a_wordless_turn_comes_last_unless_its_words_are_yet_to_be_recognised():
    broadcast, suggestions = case((0.9, None), (0.1, None), texts=["", NEWS])
    assert list(ranked(broadcast, suggestions)) == [1, 0]
    waiting = replace(broadcast, audio=Path("news.mp3"))
    assert list(ranked(waiting, suggestions)) == [0, 1]
    heard = waiting.with_turns(replace(turn, recognised=()) for turn in waiting.turns)
    assert list(ranked(heard, suggestions)) == [1, 0]


def test_a_pinned_turn_counts_as_telling_its_story():
    assert by_time(*case((0.9, "a"), (0.1, "a"), (0.5, "b")), pinned=[1]) == [2, 0]


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(["", "a", "b"]), st.floats(0, 1))))
def test_every_turn_that_is_not_dropped_is_ranked_once(rows):
    broadcast, suggestions = case(*rows)
    assert sorted(best_first(broadcast.turns, suggestions, dropped=[0])) == list(range(1, len(rows)))
