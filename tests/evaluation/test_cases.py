from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import ErrorType, cases_of
from newsdesk.evaluation.errors.comparison import compare
from newsdesk.evaluation.scoring.held_out import Opening, openings_of
from newsdesk.evaluation.scoring.scores import Scorer
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.transcripts.join import rejoined
from tests.building import bulletin
from tests.evaluation.mistakes import guesses, unseen

MONDAY = bulletin(labelled=True)


def errors(broadcast=MONDAY, **mistakes):
    return [
        case
        for case in cases_of(Scorer([broadcast], top=0.1), {broadcast.id: guesses(broadcast, **mistakes)})
        if case.error
    ]


def test_every_kind_of_error_is_listed_most_confident_first():
    spread = MONDAY.with_turns(replace(turn, start=turn.start * 10, end=turn.end * 10) for turn in MONDAY.turns)
    found = errors(spread, roles={2: Role.ANCHOR}, top=[1], openings=[Opening(45, 0.8, "Rain"), Opening(170, 0.9, "x")])
    assert [(case.error, case.row) for case in found] == [
        (ErrorType.WRONG_ROLE, 2),
        (ErrorType.FALSE_BOUNDARY, 2),
        (ErrorType.FALSE_SUMMARY, 1),
        (ErrorType.MISSED_BOUNDARY, 4),
        *((ErrorType.MISSED_SUMMARY, row) for row in (8, 4, 0)),
    ]
    assert (found[1].time, found[1].title) == (45, "Rain")


def test_unreviewed_turns_give_no_errors():
    partly = MONDAY.with_turns([MONDAY.turns[0], *(turn.unlabelled() for turn in MONDAY.turns[1:])])
    assert errors(partly, roles={5: Role.ANCHOR}, openings=[Opening(20, 0.9, "x")]) == []


def test_not_a_soundbite_is_right_for_anchors_and_reporters():
    assert [case.row for case in errors(roles={0: None, 1: None, 2: None}) if case.kind == Kind.ROLE] == [2]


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
    splits = Splits.make([MONDAY], Method(), False, unseen)
    result = compare(splits, "a", "b", {"monday": old}, {"monday": new})
    assert ([case.row for case in result.fixed], [case.row for case in result.broke]) == ([2], [5])
    assert result.table.rows[1][3].value == 0.2
    assert compare(splits, "a", "b", {"monday": old}, {}).fixed == []


def test_rejoining_hides_the_cuts_inside_a_speakers_talk():
    turns = Turn(0, 5, "A", "One."), Turn(5, 9, "A", "Two."), Turn(20, 25, "A", "Three."), Turn(25, 30, "B", "Four.")
    assert [turn.text for turn in rejoined(Broadcast("b", turns)).turns] == ["One. Two.", "Three.", "Four."]


def test_stories_start_where_the_id_changes_and_once_at_a_cut_inside_a_turn():
    turns = [Turn(10 * row, 10 * row + 10) for row in range(4)]
    suggestions = [
        Suggestion(topic="Vote", story_id="a"),
        Suggestion(topic="Vote", story_id="b", story_start=0.4),
        Suggestion(topic="Vote", story_id="b", story_cuts=(28,)),
        Suggestion(topic="Rain", story_id="c", story_start=0.1),
    ]
    assert [each.time for each in openings_of(turns, suggestions) if each.title is not None] == [10, 28]
    assert openings_of(turns, [Suggestion()] * 4) is None
