import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.cases import Fault, cases_of
from newsdesk.evaluation.metrics import boundary_times
from newsdesk.evaluation.scoring.held_out import Opening
from newsdesk.evaluation.scoring.scores import Scorer
from newsdesk.project.desk import Desk
from newsdesk.project.project import Project
from newsdesk.workflows.learning.verdicts import judge
from tests.building import bulletin
from tests.evaluation.mistakes import guesses


@pytest.fixture
def desk(tmp_path):
    project, monday = Project.open_or_create(tmp_path), bulletin(labelled=True)
    project.add(
        monday.with_turns(replace(turn, start=turn.start * 10, end=turn.end * 10) for turn in monday.turns), "ann"
    )
    return Desk(project, "monday", "ann")


def error(desk, fault, **mistakes):
    cases = cases_of(Scorer([desk.broadcast]), {"monday": guesses(desk.broadcast, **mistakes)})
    return next(case for case in cases if case.fault == fault)


def topics(desk):
    return [(turn.start, turn.topic) for turn in desk.project.labelled("monday").turns[:6]]


@pytest.mark.parametrize(
    ("fault", "openings", "expected"),
    [
        (Fault.FALSE_BOUNDARY, [Opening(40, 0.9, "Rain")], ["Flood", "Flood", "Rain", "Rain", "Budget", "Budget"]),
        (Fault.FALSE_BOUNDARY, [Opening(30, 0.9, "Rain")], ["Flood", "Flood", "Rain", "Rain", "Rain", "Budget"]),
        (Fault.FALSE_BOUNDARY, [Opening(40, 0.9, "Flood")], [*["Flood"] * 4, *["Budget"] * 2]),
        (Fault.FALSE_BOUNDARY, [Opening(10, 0.9, "Flood")], [*["Flood"] * 5, "Budget"]),
        (Fault.FALSE_BOUNDARY, [Opening(30, 0.9, "")], ["Flood", "Flood", "", "", "", "Budget"]),
        (Fault.MISSED_BOUNDARY, [], ["Flood"] * 6),
    ],
)
def test_label_wrong_corrects_the_stories_in_one_undoable_step(desk, fault, openings, expected):
    before = topics(desk)
    change = desk.apply(judge(desk, error(desk, fault, openings=openings), Judgement.LABEL_WRONG))
    assert [topic for _, topic in topics(desk)] == expected
    starts = boundary_times(desk.project.labelled("monday").turns)
    assert starts == ([openings[0].time, 80, 160] if openings else [160])
    desk.revert(change)
    assert (topics(desk), desk.verdicts) == (before, {})


def test_another_verdict_takes_a_correction_back(desk):
    case = error(desk, Fault.WRONG_ROLE, roles={1: Role.ANCHOR})
    desk.apply(judge(desk, case, Judgement.LABEL_WRONG))
    assert [turn.role for turn in desk.turns[1:4]] == [Role.ANCHOR, Role.SOUNDBITE, Role.REPORTER]
    desk.apply(judge(desk, case, Judgement.LABEL_WRONG, "with a note"))
    assert desk.turns[1].role == Role.ANCHOR
    desk.apply(judge(desk, case, Judgement.EQUALLY_GOOD))
    assert desk.turns[1].role == Role.REPORTER


def test_corrections_that_cannot_be_made_are_refused(desk):
    with pytest.raises(NewsdeskError, match="give it its role"):
        judge(desk, error(desk, Fault.WRONG_ROLE, roles={2: None}), Judgement.LABEL_WRONG)
    with pytest.raises(NewsdeskError, match="another annotator's"):
        judge(
            Desk(desk.project, "monday", "bob"), error(desk, Fault.MISSED_BOUNDARY, openings=[]), Judgement.LABEL_WRONG
        )
