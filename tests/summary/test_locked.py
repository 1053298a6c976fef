import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.cuts import Stretch, SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.saved import SavedSummary
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary import editing
from newsdesk.summary.displacement import brought_back, describe, displaced, untouched
from newsdesk.summary.select.locked import lock_of
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.words import split_turn
from newsdesk.workflows.analysis.listening import LineupMaker
from tests.summary.bulletin import SUGGESTIONS
from tests.summary.scored import PROGRAMME, programme


def ranked(analysis):
    return Analysis(analysis.broadcast, [replace(each, summary=False) for each in analysis.suggestions])


EVENING = ranked(programme())
# A model that has forgotten all about stories, roles and sentences.
FORGETFUL = Analysis(EVENING.broadcast, [Suggestion(n / 10, summary=False) for n in range(len(PROGRAMME))])


class Locked:
    """A summary that is locked and then edited as the window does it."""

    def __init__(self, seconds, *analyses):
        self.maker, length = LineupMaker(list(map(ranked, analyses))), Length(seconds, "seconds")
        self.planned = self.maker.lineup(length, "model", SummaryEdits()).summary
        assert self.planned.cuts
        ids, edits = tuple(each.broadcast.id for each in analyses), SummaryEdits(length=length)
        self.saved = SavedSummary("id", "Mine", ids, edits=edits, lock=lock_of(self.planned.cuts, edits))
        self.store(edits)

    def store(self, edits):
        self.saved = replace(self.saved, edits=edits)
        lineup = self.maker.saved_lineup(self.saved, None)
        self.saved = replace(self.saved, lock=lineup.lock or self.saved.lock)
        self.summary, self.spares = lineup.summary.as_written, lineup.spares
        self.heard = lineup.summary

    def edit(self, change, *arguments):
        self.store(change(self.saved.edits, self.summary, *arguments))

    def under(self, *analyses):
        stored = msgspec.json.decode(msgspec.json.encode(self.saved), type=SavedSummary)
        return LineupMaker(analyses).saved_lineup(stored, None).summary


def cuts(summary):
    return [(cut.broadcast.id, cut.start, cut.end, cut.text) for cut in summary.cuts]


def titles(summary):
    return [chapter.title for chapter in summary.chapters()]


@pytest.mark.parametrize("seconds", [9, 20, 32, 58])
def test_it_plays_the_same_whatever_the_model_learns(seconds):
    locked = Locked(seconds, EVENING)
    unlocked = LineupMaker([FORGETFUL]).lineup(Length(seconds, "seconds"), "model", SummaryEdits()).summary
    assert cuts(unlocked) != cuts(locked.planned)
    for summary in (locked.summary, locked.under(FORGETFUL)):
        assert cuts(summary) == cuts(locked.planned) and summary.chapters() == locked.planned.chapters()
        assert [cut.voice for cut in summary.cuts] == [cut.voice for cut in locked.planned.cuts]


def test_it_plays_the_same_sound_over_other_turns_or_none(bulletin):
    locked = Locked(40, Analysis(bulletin, SUGGESTIONS))
    halves = with_ids([half for turn in bulletin.turns for half in split_turn(turn, turn.words[2].start)])
    assert locked.summary.clips() == locked.planned.clips() and cuts(locked.summary) == cuts(locked.planned)
    assert cuts(locked.under(Analysis(bulletin.with_turns(halves)))) == cuts(locked.planned)
    assert locked.under(Analysis(bulletin.with_turns(()))).clips() == locked.planned.clips()


def test_a_persons_corrections_show_in_it():
    locked, turns = Locked(32, EVENING), list(EVENING.broadcast.turns)
    turns[2] = replace(turns[2], speaker="Ada Lind", topic="The Aldermere flood")
    summary = locked.under(Analysis(EVENING.broadcast.with_turns(turns), EVENING.suggestions))
    assert (titles(summary)[0], summary.cuts[0].turn.speaker) == ("The Aldermere flood", "Ada Lind")


def test_an_edit_changes_only_what_was_edited():
    locked = Locked(32, EVENING)
    flood, *rest = cuts(locked.summary)
    locked.edit(editing.drop, 0)
    assert cuts(locked.summary) == rest
    bakery = next(spare for spare in locked.spares if spare.turn.speaker == "Cy")
    locked.store(editing.decide(locked.saved.edits, bakery.key, bakery.turn, state="pinned"))
    added = [cut for cut in cuts(locked.summary) if cut not in rest]
    assert [text for *_, text in added] == ["Cy Dunn runs the bakery.", "We lost both ovens in ten minutes."]
    assert titles(locked.summary) == ["Flood", "Strike", "Budget", "Wreck"]
    locked.edit(editing.move_story, 0, 1)
    assert titles(locked.summary) == ["Strike", "Flood", "Budget", "Wreck"]
    assert sorted(cuts(locked.under(FORGETFUL))) == sorted([*rest, *added]) and flood not in added


def test_words_are_struck_from_it_and_added_to_it(bulletin):
    locked = Locked(25, Analysis(bulletin, SUGGESTIONS))
    before, first = cuts(locked.summary), locked.summary.cuts[0]
    river, porcelain = first.words[1], bulletin.turns[-1].words[-4:]
    struck, kept = Stretch(river.start, river.end, "evening"), Stretch(porcelain[0].start, porcelain[-1].end, "evening")
    locked.store(replace(locked.saved.edits, struck=(struck,), kept=(kept,)))
    assert cuts(locked.summary)[:-1] == before and locked.summary.cuts[-1].text == "still packed with porcelain."
    assert [cut.text[:9] for cut in locked.heard.cuts[:2]] == ["The", "broke its"]


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["pin", "drop", "start", "end", "move", "add"]), st.integers(0, 99))))
def test_no_edit_touches_another_turn_and_the_result_stays(steps):
    locked = Locked(50, EVENING)
    for kind, number in steps[:6]:
        before, place = locked.summary, number % max(1, len(locked.summary.cuts))
        if kind == "add" or not before.cuts:
            spare = locked.spares[number % len(locked.spares)]
            locked.store(editing.decide(locked.saved.edits, spare.key, spare.turn, state="pinned"))
            edited = {spare.key}
        else:
            edited = {before.cuts[each].key for each in (place, editing.introduced(before, place))}
            way = 1 if number % 2 else -1
            if kind in ("pin", "drop"):
                locked.edit(editing.toggle_pin if kind == "pin" else editing.drop, place)
            elif kind == "move":
                locked.edit(editing.move_cut, place, way)
            elif part := editing.stepped(before, place, **{kind: way}):
                locked.edit(editing.trim, place, part)
        spared = [cut for cut in before.cuts if cut.key not in edited and not cut.introduction]
        assert set(cuts(replace(before, cuts=spared))) <= set(cuts(locked.summary))
        assert {cut.key for cut in locked.summary.cuts if not cut.introduction} <= {c.key for c in before.cuts} | edited
        if kind in ("pin", "move") and before.cuts:
            assert sorted(cuts(locked.summary)) == sorted(cuts(before))
        assert cuts(locked.under(FORGETFUL)) == cuts(locked.summary)


def test_the_cuts_of_a_removed_broadcast_come_back_with_it():
    late = programme([("Bo", "anchor", "Eclipse", ("The moon hid the sun at noon.", 3, {"tells": 0.9}))], "late")
    locked = Locked(200, EVENING, late)
    whole = cuts(locked.summary)
    locked.maker = LineupMaker([EVENING, Analysis(Broadcast("late"))])
    locked.edit(editing.toggle_pin, 0)
    assert cuts(locked.summary) == [cut for cut in whole if cut[0] == "evening"] != whole
    assert cuts(locked.under(EVENING, late)) == whole
    alone = locked.saved.of_broadcasts(["evening"])
    assert cuts(LineupMaker([EVENING]).saved_lineup(alone, None).summary) == cuts(locked.summary)


def test_what_a_pin_pushes_out_is_named_and_can_be_brought_back():
    maker, edits = LineupMaker([EVENING]), SummaryEdits(length=Length(12, "seconds"))
    before = maker.lineup(edits.length, "model", edits)
    wreck = next(spare for spare in before.spares if "seabed" in spare.turn.text)
    pinned = editing.decide(edits, wreck.key, wreck.turn, state="pinned", trim=Span(wreck.turn.start, wreck.turn.end))
    after = maker.lineup(edits.length, "model", pinned).summary
    lost = displaced(untouched(before.summary.cuts, edits, pinned), after)
    assert describe(lost, after) == "pushed out “Flood”"
    restored = brought_back(pinned, lost, after, lambda each: maker.lineup(each.length, "model", each).summary)
    summary = maker.lineup(restored.length, "model", restored).summary
    assert set(cuts(summary)) == {*cuts(before.summary), *cuts(after)}
    dropped = editing.drop(edits, before.summary, 0)
    assert before.summary.cuts[0] not in untouched(before.summary.cuts, edits, dropped)
