from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.cases import Fault, Filter, cases_of
from newsdesk.evaluation.comparison import compare
from newsdesk.evaluation.guesses import Opening, rejoined
from newsdesk.evaluation.plan import Plan, Split
from tests.building import bulletin
from tests.evaluation.guessing import guesses

MONDAY = bulletin(labelled=True)


def errors(broadcast=MONDAY, **mistakes):
    return [case for case in cases_of([broadcast], {broadcast.id: guesses(broadcast, **mistakes)}) if case.fault]


def test_every_kind_of_error_is_listed_most_confident_first():
    spread = MONDAY.with_turns(replace(turn, start=turn.start * 10, end=turn.end * 10) for turn in MONDAY.turns)
    found = errors(spread, roles={2: Role.ANCHOR}, top=[1], openings=[Opening(45, 0.8, "Rain"), Opening(170, 0.9, "x")])
    assert [(case.fault, case.row) for case in found] == [
        (Fault.WRONG_ROLE, 2),
        (Fault.FALSE_BOUNDARY, 2),
        (Fault.FALSE_SUMMARY, 1),
        (Fault.MISSED_BOUNDARY, 4),
        *((Fault.MISSED_SUMMARY, row) for row in (8, 4, 0)),
    ]
    assert (found[1].time, found[1].title) == (45, "Rain")


def test_unreviewed_turns_give_no_errors():
    partly = MONDAY.with_turns([MONDAY.turns[0], *(turn.unlabelled() for turn in MONDAY.turns[1:])])
    assert errors(partly, roles={5: Role.ANCHOR}, openings=[Opening(20, 0.9, "x")]) == []


def test_not_a_soundbite_is_right_for_anchors_and_reporters():
    assert [case.row for case in errors(roles={0: None, 1: None, 2: None}) if case.kind == Kind.ROLE] == [2]


def test_filters_combine():
    found = errors(roles={2: Role.ANCHOR, 6: Role.ANCHOR, 1: Role.ANCHOR})
    wanted = Filter(fault=Fault.WRONG_ROLE, role=Role.SOUNDBITE, broadcast="monday", length="under 5 s")
    assert [case.row for case in wanted.apply(found)] == [2, 6]
    assert [case.row for case in replace(wanted, topic="Budget").apply(found)] == [6]
    assert [case.row for case in replace(wanted, speaker="Guest 1").apply(found)] == [2]
    assert replace(wanted, length="over 60 s").apply(found) == []


def test_a_verdict_outlasts_a_new_prediction_only_where_it_still_applies():
    case = errors(roles={2: Role.ANCHOR})[0]

    def applies(judgement, **changes):
        verdict = Verdict(case.turn, case.kind, judgement, "", case.label, case.predicted)
        return replace(case, **changes).verdict_in({case.key: verdict}) is not None

    assert applies(Judgement.EQUALLY_GOOD)
    assert applies(Judgement.MODEL_WRONG, predicted=Role.REPORTER)
    assert not applies(Judgement.EQUALLY_GOOD, predicted=Role.REPORTER)
    assert not applies(Judgement.MODEL_WRONG, label=Role.REPORTER)


def test_a_comparison_lists_what_was_fixed_and_what_broke():
    old, new = (
        guesses(MONDAY, roles={2: Role.ANCHOR, 3: Role.ANCHOR}),
        guesses(MONDAY, roles={3: Role.ANCHOR, 5: Role.ANCHOR}),
    )
    plan = Plan.make([MONDAY], Split(), False, ())
    result = compare(plan, "a", "b", {"monday": old}, {"monday": new})
    assert ([case.row for case in result.fixed], [case.row for case in result.broke]) == ([2], [5])
    assert result.table.rows[1][3].value == 0.2
    assert compare(plan, "a", "b", {"monday": old}, {}).fixed == []


def test_rejoining_hides_the_cuts_inside_a_speakers_talk():
    turns = Turn(0, 5, "A", "One."), Turn(5, 9, "A", "Two."), Turn(20, 25, "A", "Three."), Turn(25, 30, "B", "Four.")
    assert [turn.text for turn in rejoined(Broadcast("b", turns)).turns] == ["One. Two.", "Three.", "Four."]
