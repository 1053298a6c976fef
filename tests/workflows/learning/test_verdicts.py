import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.cases import ErrorType, cases_of
from newsdesk.evaluation.errors.worklist import Worklist
from newsdesk.evaluation.scoring.held_out import Opening
from newsdesk.evaluation.scoring.metrics import boundary_times
from newsdesk.evaluation.scoring.scores import Scorer
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from newsdesk.workflows.learning.verdicts import judge, judge_speaker
from tests.building import bulletin
from tests.evaluation.mistakes import guesses


@pytest.fixture
def editor(tmp_path):
    project, monday = Project.open_or_create(tmp_path), bulletin(labelled=True)
    project.add(
        monday.with_turns(replace(turn, start=turn.start * 10, end=turn.end * 10) for turn in monday.turns), "ann"
    )
    return AnnotationEditor(project, "monday", "ann")


def error(editor, error_type, **mistakes):
    cases = cases_of(Scorer([editor.broadcast]), {"monday": guesses(editor.broadcast, **mistakes)})
    return next(case for case in cases if case.error == error_type)


def topics(editor):
    return [(turn.start, turn.topic) for turn in editor.project.labelled("monday").turns[:6]]


@pytest.mark.parametrize(
    ("error_type", "openings", "expected"),
    [
        (ErrorType.FALSE_BOUNDARY, [Opening(40, 0.9, "Rain")], ["Flood", "Flood", "Rain", "Rain", "Budget", "Budget"]),
        (ErrorType.FALSE_BOUNDARY, [Opening(30, 0.9, "Rain")], ["Flood", "Flood", "Rain", "Rain", "Rain", "Budget"]),
        (ErrorType.FALSE_BOUNDARY, [Opening(40, 0.9, "Flood")], [*["Flood"] * 4, *["Budget"] * 2]),
        (ErrorType.FALSE_BOUNDARY, [Opening(10, 0.9, "Flood")], [*["Flood"] * 5, "Budget"]),
        (ErrorType.FALSE_BOUNDARY, [Opening(30, 0.9, "")], ["Flood", "Flood", "", "", "", "Budget"]),
        (ErrorType.MISSED_BOUNDARY, [], ["Flood"] * 6),
    ],
)
def test_label_wrong_corrects_the_stories_in_one_undoable_step(editor, error_type, openings, expected):
    before = topics(editor)
    change = editor.apply(judge(editor, error(editor, error_type, openings=openings), Judgement.LABEL_WRONG))
    assert [topic for _, topic in topics(editor)] == expected
    starts = boundary_times(editor.project.labelled("monday").turns)
    assert starts == ([openings[0].time, 80, 160] if openings else [160])
    editor.revert(change)
    assert (topics(editor), editor.verdicts) == (before, {})


def test_another_verdict_takes_a_correction_back(editor):
    case = error(editor, ErrorType.WRONG_ROLE, roles={1: Role.ANCHOR})
    editor.apply(judge(editor, case, Judgement.LABEL_WRONG))
    assert [turn.role for turn in editor.turns[1:4]] == [Role.ANCHOR, Role.SOUNDBITE, Role.REPORTER]
    editor.apply(judge(editor, case, Judgement.LABEL_WRONG, "with a note"))
    assert editor.turns[1].role == Role.ANCHOR
    editor.apply(judge(editor, case, Judgement.EQUALLY_GOOD))
    assert editor.turns[1].role == Role.REPORTER


def test_corrections_that_cannot_be_made_are_refused(editor):
    with pytest.raises(NewsdeskError, match="give it its role"):
        judge(editor, error(editor, ErrorType.WRONG_ROLE, roles={2: None}), Judgement.LABEL_WRONG)
    with pytest.raises(NewsdeskError, match="another annotator's"):
        judge(
            AnnotationEditor(editor.project, "monday", "bob"),
            error(editor, ErrorType.MISSED_BOUNDARY, openings=[]),
            Judgement.LABEL_WRONG,
        )


def test_one_verdict_covers_a_speakers_turns_and_a_wrong_role_all_of_them(editor):
    cases = cases_of(
        Scorer([editor.broadcast]), {"monday": guesses(editor.broadcast, roles={0: "reporter", 4: "reporter"})}
    )
    same = Worklist(cases).same_errors(cases[0])
    editor.apply(judge(editor, same[1], Judgement.MODEL_WRONG, "its own"))
    change = editor.apply(judge_speaker(editor, same, Judgement.LABEL_WRONG, "for all"))
    adas = lambda: [turn.role for turn in editor.turns if turn.speaker == "Ada"]  # noqa: E731
    assert adas() == [Role.REPORTER] * 3
    assert sorted(verdict.note for verdict in editor.verdicts.values()) == ["for all", "for all", "its own"]
    other = editor.apply(judge_speaker(editor, same, Judgement.EQUALLY_GOOD))
    assert adas() == [Role.ANCHOR] * 3
    editor.revert(other)
    editor.revert(change)
    assert (adas(), len(editor.verdicts)) == ([Role.ANCHOR] * 3, 1)
