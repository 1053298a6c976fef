import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.transcripts.words import split_turn
from tests.building import bulletin


def test_labels_come_back_as_they_went_in(project):
    assert project.add(bulletin(labelled=True), "bo") == ("monday", False, 36, [], [])
    assert project.labelled("monday", "bo") == bulletin(labelled=True)
    assert project.labelled("monday", "ann") == bulletin()
    assert project.add(bulletin(labelled=True), "BO").labels == 0


def test_importing_again_replaces_no_edit(project):
    project.add(bulletin(labelled=True), "ann")
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    editor.apply(Labeller(editor).clear(1))
    editor.apply(turn_edits.merge_with_next(editor, 3))
    editor.apply(turn_edits.split(editor, 6, 15))
    assert len(project.add(bulletin(labelled=True), "ann").conflicts) == 5
    assert project.labelled("monday", "ann").turns == editor.turns


def test_a_file_corrected_again_and_again_is_taken_each_time(project):
    turns = list(bulletin(labelled=True).turns)
    for row, change in (
        (0, {"end": 1.5}),
        (1, {"end": 3.5, "role": Role.ANCHOR}),
        (2, {"speaker": "Eve", "text": "Yes."}),
    ):
        turns[row] = replace(turns[row], **change)
        project.add(bulletin().with_turns(turns), "ann")
        assert project.labelled("monday", "ann").turns == tuple(turns)


def test_nobody_can_take_the_name_of_the_agreed_labels(project):
    with pytest.raises(NewsdeskError, match="adjudicated"):
        project.add(bulletin(labelled=True), "Agreed")


def test_predictions_do_not_become_labels(project):
    analyzed = bulletin(labelled=True)
    project.add(analyzed.with_turns(replace(t, predicted=(Kind.SUMMARY, Kind.TOPIC)) for t in analyzed.turns), "bo")
    first = project.labelled("monday", "bo").turns[0]
    assert (first.role, first.summary, first.topic) == (Role.ANCHOR, None, None)


def test_a_colleagues_own_cuts_come_in_with_their_labels(project):
    theirs = bulletin(labelled=True)
    head, tail = split_turn(theirs.turns[0], 1)
    turns = [replace(turn, id="") for turn in (head, replace(tail, topic="Other"), *theirs.turns[1:])]
    project.add(theirs.with_turns(turns), "bo")
    assert [turn.topic for turn in project.labelled("monday", "bo").turns[:3]] == ["Flood", "Other", "Flood"]
    assert len(project.base("monday").turns) == 12


def test_another_programme_with_the_same_name_is_kept_apart(project):
    other = bulletin().with_turns([Turn(0, 9, "Eve", "Quite different matters entirely", summary=True)])
    assert project.add(other, "ann") == ("monday-2", True, 1, [], [])
    assert project.add(other, "ann") == ("monday-2", False, 0, [], [])
    assert project.labelled("monday", "ann") == bulletin()


def test_names_cannot_lead_out_of_the_project(project, tmp_path):
    project.add(bulletin("../../escape", labelled=True), "../../who")
    assert [path.name for path in tmp_path.iterdir()] == ["project"]
    assert project.labelled("../../escape", "../../who").turns[0].summary is True
