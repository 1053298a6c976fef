import pytest
from msgspec.structs import replace

from newsdesk.core.cuts import CutEdit, Stretch, SummaryEdits
from newsdesk.core.saved import SavedSummary
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.heard import HeardSummary, left_out_cases
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import set_summary_edits
from newsdesk.project.project import Project
from newsdesk.project.store.summaries import SummaryStore
from newsdesk.workflows.learning.hearing import heard_summaries, listeners_cuts
from newsdesk.workflows.learning.verdicts import judge, team_verdicts
from tests.building import bulletin
from tests.evaluation.mistakes import guesses

MONDAY = bulletin(labelled=True)


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path)
    project.add(MONDAY, "ann")
    project.add(bulletin("tuesday", date="2026-03-03"), "ann")
    return project


def stories(*told, broadcast=MONDAY):
    return list(left_out_cases([broadcast], {"monday": guesses(broadcast)}, {"monday": HeardSummary(9, told)}))


def test_a_marked_story_is_left_out_unless_a_cut_tells_of_it():
    found = stories(Span(2, 4), Span(4, 8.5))
    assert [(case.topic, case.error) for case in found] == [
        ("Flood", None),
        ("Budget", "story left out"),
        ("Harvest", "story left out"),
    ]
    unmarked = MONDAY.with_turns(replace(turn, summary=turn.summary and turn.start > 0) for turn in MONDAY.turns)
    assert [case.topic for case in stories(broadcast=unmarked)] == ["Budget", "Harvest"]


def test_the_summary_is_planned_from_the_predictions_and_not_from_the_marks():
    slow = MONDAY.with_turns(replace(turn, start=turn.start * 4, end=turn.end * 4) for turn in MONDAY.turns[:11])
    held_out = guesses(slow, top=[7])
    sure = tuple(replace(each, score=0.9 if row == 7 else 0.01) for row, each in enumerate(held_out.suggestions))
    predictions = {"monday": replace(held_out, suggestions=sure)}
    cases = left_out_cases([slow], predictions, heard_summaries([slow], predictions))
    assert [case.topic for case in cases if not case.error] == ["Budget"]


def test_label_wrong_takes_a_left_out_storys_marks_away_and_another_verdict_puts_them_back(project):
    editor, case = AnnotationEditor(project, "monday", "ann"), stories()[1]
    editor.apply(judge(editor, case, Judgement.LABEL_WRONG))
    assert [turn.summary for turn in editor.turns[::4]] == [True, False, True]
    editor.apply(judge(editor, case, Judgement.MODEL_WRONG))
    assert editor.turns[4].summary
    assert case.verdict_in(team_verdicts(project, ["monday"])).judgement == Judgement.MODEL_WRONG


def test_what_listeners_dropped_and_added_is_read_from_their_own_summaries_and_the_saved_ones(project):
    own = SummaryEdits(
        (
            CutEdit("t0", Span(0, 2), "dropped", played=(Span(0, 1.5),)),
            CutEdit("t2000", Span(2, 4), "pinned"),
            CutEdit("t4000", Span(4, 6), "pinned", added=True),
        ),
        kept=(Stretch(8, 10, "monday", added=True), Stretch(12, 14, "monday")),
        struck=(Stretch(9, 10, "monday"), Stretch(12, 13, "monday")),
    )
    AnnotationEditor(project, "monday", "ann").apply(set_summary_edits(own, "cutting"))
    cuts = CutEdit("tuesday/t8000", Span(8, 10), "dropped"), CutEdit("monday/t0", Span(0, 2), skipped=(Span(1, 2),))
    store = SummaryStore(project.files)
    store.queue("1", SavedSummary("1", "Morning", ("monday", "tuesday"), edits=SummaryEdits(cuts)), "bob")
    store.save()
    found = listeners_cuts(project, project.training_broadcasts())
    assert [(case.broadcast, case.error, case.spans) for case in found] == [
        ("monday", "dropped cut", (Span(0, 2),)),
        ("monday", "added cut", (Span(4, 6),)),
        ("monday", "added cut", (Span(8, 9),)),
        ("monday", "dropped cut", (Span(12, 13),)),
        ("tuesday", "dropped cut", (Span(8, 10),)),
    ]
    assert set(map(str, found[0].reasons)) == {"dropped by ann", "dropped by bob, in “Morning”"}
    assert found[3].text == "Well, I never saw"
