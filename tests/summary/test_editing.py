import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.summary import editing
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.words import split_turn
from tests.summary.bulletin import SUGGESTIONS, candidates_of

NONE = SummaryEdits()


@pytest.fixture(scope="module")
def candidates(bulletin):
    return candidates_of(bulletin)


def planned(candidates, edits=NONE, length=25):
    return plan(candidates, Length(length, "seconds"), "model", edits)


def pinning(bulletin, *rows):
    edits = NONE
    for row in rows:
        edits = editing.decide(edits, bulletin.turns[row].id, bulletin.turns[row], state="pinned")
    return edits


def titles(summary):
    return [chapter.title for chapter in summary.chapters()]


def test_the_rest_refills_around_a_drop_and_a_pin(bulletin, candidates):
    before = planned(candidates)
    dropped = planned(candidates, editing.drop(NONE, before, 0))
    pinned = planned(candidates, pinning(bulletin, 6))
    assert before.cuts[0].key not in [cut.key for cut in dropped.cuts]
    assert "Di" not in [cut.turn.speaker for cut in before.cuts]
    assert [cut.turn.speaker for cut in pinned.cuts if cut.pinned] == ["Di"]
    assert 22.5 <= dropped.duration <= 25 and 22.5 <= pinned.duration <= 25


def test_pins_that_cannot_fit_are_counted_and_the_length_holds(bulletin, candidates):
    summary = planned(candidates, pinning(bulletin, 1, 3, 5, 7), 10)
    assert summary.duration <= 10 and summary.pins_left_out == 2


def test_a_trim_holds_at_any_length_until_it_is_reset(candidates):
    before = planned(candidates, length=40)
    number = next(n for n, cut in enumerate(before.cuts) if cut.turn.topic == "Budget")
    edits = editing.trim(NONE, before, number, editing.stepped(before, number, start=1))
    for length in (15, 70):
        after = planned(candidates, edits, length)
        (cut,) = (cut for cut in after.cuts if cut.trimmed and not cut.introduction)
        assert cut.text.startswith("Three of its own") and cut.end == before.cuts[number].end
    reset = editing.trim(edits, after, after.cuts.index(cut), None)
    assert any(cut.text.startswith("The government") for cut in planned(candidates, reset).cuts)


def test_a_trim_inside_a_sentence_keeps_the_words_that_are_heard(bulletin, candidates):
    words = bulletin.turns[1].words
    edits = editing.trim(NONE, planned(candidates), 0, Span(words[1].start, words[4].end))
    assert planned(candidates, edits).cuts[0].text == "river broke its banks"


def test_dropping_an_introduction_leaves_its_soundbite(bulletin, candidates):
    before = planned(candidates, pinning(bulletin, 6), 9)
    assert [cut.introduction for cut in before.cuts] == [True, False]
    after = planned(candidates, editing.drop(pinning(bulletin, 6), before, 0), 9)
    assert not any(cut.introduction for cut in after.cuts) and "Di" in [cut.turn.speaker for cut in after.cuts]


def test_an_order_holds_when_more_cuts_come_in(candidates):
    before = planned(candidates, length=20)
    edits = editing.move_story(NONE, before, 0, 1)
    assert titles(planned(candidates, edits, 20))[:3] == ["Strike", "Flood", "Budget"]
    assert titles(planned(candidates, edits, 62)) == ["Strike", "Flood", "Budget", "Wreck"]
    assert editing.move_cut(NONE, before, 0, -1) == NONE
    assert planned(candidates, editing.move_to(NONE, before, 0, len(before.cuts)), 20).cuts[-1] == before.cuts[0]


def test_edits_follow_a_turn_that_is_split_or_found_again(bulletin, candidates):
    edits, turn = editing.drop(NONE, planned(candidates), 0), bulletin.turns[1]
    halves = split_turn(turn, turn.words[12].start)
    for turns in (halves, [replace(turn, id="new", start=turn.start + 0.1)]):
        broadcast = bulletin.with_turns((bulletin.turns[0], *turns, *bulletin.turns[2:]))
        suggestions = (SUGGESTIONS[0], *[SUGGESTIONS[1]] * len(turns), *SUGGESTIONS[2:])
        summary = planned(CandidateTurns([Analysis(broadcast, suggestions)]), edits, 60)
        assert not any(cut.overlap(turn) for cut in summary.cuts)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 20)), max_size=8), st.integers(8, 70))
def test_any_edits_keep_the_length_and_can_be_stored(candidates, steps, length):
    edits = NONE
    for action, place in steps:
        summary = planned(candidates, edits, length)
        if summary.cuts:
            arguments = (edits, summary, place % len(summary.cuts))
            if action < 4:
                edits = editing.trim(
                    *arguments, editing.stepped(*arguments[1:], *[(1, 0), (-1, 0), (0, 1), (0, -1)][action])
                )
            elif action < 6:
                edits = (editing.move_cut, editing.move_story)[action - 4](*arguments, 1)
            else:
                edits = (editing.toggle_pin, editing.drop)[action - 6](*arguments)
    summary = planned(candidates, edits, length)
    assert summary.duration <= length
    assert not any(a.overlap(b) for n, a in enumerate(summary.cuts) for b in summary.cuts[:n])
    assert msgspec.json.decode(msgspec.json.encode(edits), type=SummaryEdits) == edits
