import json
import shutil
from collections import Counter
from itertools import pairwise

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Role, Turn
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller, set_note
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.project.team.adoption import adopt_turns
from newsdesk.project.team.merging import merge
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.teams import agreement, settlement
from tests.building import bulletin, find_again


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for name in ("ann", "bo"):
        project.add(bulletin(labelled=True), name)
    return project


def copy_of(project):
    return Project.open(shutil.copytree(project.folder, project.folder.with_name("copy")))


def settle_all(project, annotator):
    for disagreement in agreement(project).disagreements:
        AnnotationEditor(project, "monday", AGREED).apply(settlement(disagreement, annotator))


def test_kappa_against_a_worked_value():
    # Observed 35/50; chance 0.5 * 0.6 + 0.5 * 0.4.
    result = measure(Counter({(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}), Kind.TOPIC)
    assert (result.observed, result.kappa, result.boundary_f1) == pytest.approx((0.7, 0.4, 40 / 55))


def test_agreement_counts_only_what_both_reviewed(project, capsys):
    bo = AnnotationEditor(project, "monday", "bo")
    bo.apply(Labeller(bo).choose(1, Kind.SUMMARY))
    for row in range(8, 12):
        bo.apply(Labeller(bo).clear(row))
    assert main(["agreement", str(project.folder), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    # Observed 7/8; chance (2 * 3 + 6 * 5) / 64.
    assert (printed["summary"]["compared"], printed["summary"]["kappa"]) == (8, pytest.approx(20 / 28))
    assert (printed["roles"]["kappa"], printed["stories"]["compared"], printed["unsettled"]) == (1, 7, 1)


def test_agreement_needs_two_annotators(tmp_path, capsys):
    Project.open_or_create(tmp_path).add(bulletin(labelled=True), "ann")
    assert main(["agreement", str(tmp_path)]) == 1
    assert "two annotators (it has work by ann)" in capsys.readouterr().err


def test_the_majority_trains_unless_adjudicated(project):
    project.add(bulletin(labelled=True), "cy")
    cy = AnnotationEditor(project, "monday", "cy")
    cy.apply(Labeller(cy).label([2], Kind.ROLE, Role.REPORTER))
    assert project.training_broadcast("monday").turns[2].role is Role.SOUNDBITE
    settle_all(project, "cy")
    assert project.training_broadcast("monday").turns[2].role is Role.REPORTER
    assert project.labelled("monday", "ann").turns[2].role is Role.SOUNDBITE


@pytest.mark.parametrize(("winner", "starts"), [("ann", [8, 16]), ("bo", [4, 16, 22])])
def test_adjudication_sets_the_story_boundaries(project, winner, starts):
    bo = AnnotationEditor(project, "monday", "bo")
    bo.apply(Labeller(bo).label(range(2, 8), Kind.TOPIC, "Money"))
    bo.apply(Labeller(bo).start_story(11, ""))
    assert agreement(project).stories.boundary_f1 == pytest.approx(2 / 5)
    settle_all(project, winner)
    turns = project.training_broadcast("monday").turns
    assert [turn.start for before, turn in pairwise(turns) if before.topic != turn.topic] == starts
    assert [each.agreed for each in agreement(project).disagreements] == [
        each.answers[winner] for each in agreement(project).disagreements
    ]


def test_work_in_a_copy_merges_without_loss(project):
    copy = copy_of(project)
    theirs, ours = AnnotationEditor(copy, "monday", "bo"), AnnotationEditor(project, "monday", "bo")
    theirs.apply(turn_edits.split(theirs, 0, 1))
    theirs.apply(Labeller(theirs).choose(1, Kind.SUMMARY))
    theirs.apply(turn_edits.merge_with_next(theirs, 3))
    theirs.apply(set_note(theirs, 5, "unclear"))
    ours.apply(Labeller(ours).choose(11, Kind.SUMMARY))
    copy.add(bulletin("tuesday", labelled=True), "cy")
    assert merge(project, copy).broadcasts == ["tuesday"]
    ours.reload()
    assert ours.turns[:-1] == theirs.turns[:-1] and ours.turns[-1].summary is True
    assert (ours.notes[5].text, ours.strays) == ("unclear", [])
    assert project.labelled("tuesday", "cy") == bulletin("tuesday", labelled=True)
    assert project.labelled("monday", "ann") == bulletin(labelled=True)
    assert merge(project, copy).entries == 0


def test_turns_adopted_in_the_copy_come_along(project):
    copy = copy_of(project)
    theirs = AnnotationEditor(copy, "monday", "bo")
    theirs.apply(turn_edits.split(theirs, 0, 1))
    theirs.apply(Labeller(theirs).choose(1, Kind.SUMMARY))
    theirs.apply(turn_edits.rename_speaker(theirs, "Ada", "Ada Vale"))
    adopt_turns(copy, "monday", "bo")
    assert copy.labelled("monday", "bo").turns == theirs.turns
    assert [turn.summary for turn in copy.labelled("monday", "ann").turns[:3]] == [True, True, False]
    merge(project, copy)
    assert project.labelled("monday", "bo").turns == theirs.turns


def edit(project, annotator, build):
    editor = AnnotationEditor(project, "monday", annotator)
    editor.apply(build(editor))
    return editor


def test_an_older_copy_undoes_nothing(project):
    edit(project, "ann", lambda editor: set_note(editor, 3, "check"))
    edit(project, "ann", lambda editor: turn_edits.set_words(editor, 2, "First try"))
    copy = copy_of(project)
    edit(copy, "bo", lambda editor: Labeller(editor).choose(11, Kind.SUMMARY))
    edit(project, "ann", lambda editor: set_note(editor, 3, None))
    edit(project, "ann", lambda editor: turn_edits.set_words(editor, 2, "Second try"))
    ours = edit(project, "ann", lambda editor: turn_edits.split(editor, 0, 1))
    adopt_turns(project, "monday", "ann")
    assert merge(project, copy).entries == 1
    after = AnnotationEditor(project, "monday", "ann")
    assert (after.turns, after.notes) == (ours.turns, {})
    theirs = project.labelled("monday", "bo").turns
    assert (len(theirs), theirs[-1].summary) == (13, True)


def test_one_stretch_edited_in_both_takes_the_edits_of_both(project):
    copy = copy_of(project)
    edit(copy, "ann", lambda editor: turn_edits.set_words(editor, 1, "Corrected there"))
    edit(copy, "ann", lambda editor: Labeller(editor).label([4], Kind.ROLE, Role.REPORTER))
    edit(project, "ann", lambda editor: turn_edits.split(editor, 4, 9))
    edit(project, "ann", lambda editor: turn_edits.merge_with_next(editor, 0))
    edit(copy, "ann", lambda editor: turn_edits.split(editor, 4, 9.2))
    merge(project, copy)
    editor = AnnotationEditor(project, "monday", "ann")
    assert [(turn.start, turn.end) for turn in editor.turns[:5]] == [(0, 4), (4, 6), (6, 8), (8, 9.2), (9.2, 10)]
    assert [turn.role for turn in editor.turns[3:5]] == [Role.REPORTER] * 2
    assert editor.turns[0].text == f"{bulletin().turns[0].text} Corrected there"
    assert merge(project, copy).entries == 0


def test_a_later_label_reaches_both_halves_of_a_turn_split_elsewhere(project):
    copy = copy_of(project)
    edit(copy, "ann", lambda editor: Labeller(editor).choose(0, Kind.SUMMARY))
    edit(project, "ann", lambda editor: turn_edits.split(editor, 0, 1))
    merge(project, copy)
    assert [turn.summary for turn in project.labelled("monday", "ann").turns[:2]] == [False, False]


def test_an_agreed_story_start_outlasts_renaming_and_mending(project):
    find_again(project, bulletin().with_turns(replace(t, start=5 * t.start, end=5 * t.end) for t in bulletin().turns))
    edit(
        project,
        "ann",
        lambda editor: Labeller(editor).accept(range(12)).plus(turn_edits.rename_speaker(editor, "Ada", "Eve")),
    )
    for name in ("ann", "bo"):
        edit(project, name, lambda editor: Labeller(editor).label(range(12), Kind.TOPIC, "Flood"))
    for row in range(5):
        edit(project, "ann", lambda editor, row=row: set_note(editor, row, ""))
    edit(project, "bo", lambda editor: turn_edits.split(editor, 1, 15))
    edit(project, "bo", lambda editor: Labeller(editor).start_story(2, "Budget"))
    settle_all(project, "bo")
    edit(
        project,
        "ann",
        lambda editor: Labeller(editor).rename_story(0, "River").plus(turn_edits.set_words(editor, 0, "New")),
    )
    turns = project.labelled("monday").turns
    assert [(turn.start, turn.topic) for turn in turns[:4]] == [
        (0, "River"),
        (10, "River"),
        (15, "Budget"),
        (20, "Budget"),
    ]
    assert turns[0].text == "New"


def test_one_press_of_t_does_not_outweigh_a_reviewed_broadcast(project):
    edit(project, "al", lambda editor: Labeller(editor).start_story(0, "Headlines"))
    assert project.labelled("monday") == bulletin(labelled=True)


@pytest.fixture
def unlabelled(tmp_path):
    project = Project.open_or_create(tmp_path / "unlabelled")
    project.add(bulletin().with_turns(replace(t, start=5 * t.start, end=5 * t.end) for t in bulletin().turns))
    return project


def correct(project, annotator, row, old, new):
    return edit(
        project, annotator, lambda editor: turn_edits.set_words(editor, row, editor.turns[row].text.replace(old, new))
    )


def topics(project):
    return [turn.topic for turn in project.labelled("monday").turns]


def test_two_halves_make_one_broadcast(unlabelled):
    for name, row, title in (("ann", 0, "Flood"), ("ann", 4, "Budget"), ("bo", 8, "Harvest")):
        edit(unlabelled, name, lambda editor, row=row, title=title: Labeller(editor).start_story(row, title))
    edit(unlabelled, "ann", lambda editor: Labeller(editor).accept(range(6)))
    correct(unlabelled, "ann", 8, "Farmers", "Growers")
    correct(unlabelled, "bo", 8, "wheat", "barley")
    edit(unlabelled, "bo", lambda editor: turn_edits.rename_speaker(editor, "Ada", "Ada Vale"))
    edit(unlabelled, "bo", lambda editor: turn_edits.split(editor, 8, 86.7))
    team = unlabelled.consensus("monday")
    assert topics(unlabelled) == ["Flood"] * 4 + ["Budget"] * 4 + ["Harvest"] * 5
    assert [(turn.speaker, turn.text) for turn in team.broadcast.turns[8:10]] == [
        ("Ada Vale", "Growers expect the best barley harvest for a decade."),
        ("Ada Vale", "Our correspondent has more."),
    ]
    assert (team.ties, team.conflicts) == (0, [])


def test_edits_that_conflict_are_listed_and_the_rest_are_taken(unlabelled, tmp_path, capsys):
    for name, word, speaker in (("ann", "Rhine", "Eve"), ("bo", "Rhone", "Eva")):
        correct(unlabelled, name, 0, "river", word)
        edit(unlabelled, name, lambda editor, speaker=speaker: turn_edits.rename_speaker(editor, "Ada", speaker))
    correct(unlabelled, "bo", 0, "town", "city")
    edit(unlabelled, "ann", lambda editor: Labeller(editor).label([5], Kind.SUMMARY, True))
    edit(unlabelled, "ann", lambda editor: Labeller(editor).label([6], Kind.SUMMARY, False))
    edit(unlabelled, "ann", lambda editor: set_note(editor, 6, "check"))
    edit(unlabelled, "bo", lambda editor: turn_edits.merge_with_next(editor, 5))
    assert main(["export", str(unlabelled.folder), "-o", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().err.splitlines()[1:] == [
        "monday at 0:00: bo's name for Eve is Eva",
        "monday at 0:00: bo's “Rhone” for “river” was not taken",
        "monday at 0:50: bo's cuts would lose a label, so the turns stay as they were",
    ]
    turns = unlabelled.labelled("monday").turns
    assert "Rhine" in turns[0].text and "city" in turns[0].text and len(turns) == 12


@pytest.mark.parametrize("order", [("ann", "bo"), ("bo", "ann")])
def test_a_tie_stays_unsettled_whoever_came_last(tmp_path, order):
    ours = bulletin(labelled=True)
    theirs = ours.with_turns(replace(t, role=Role.ANCHOR) if t.role is Role.REPORTER else t for t in ours.turns)
    for name in order:
        write_broadcast({"ann": ours, "bo": theirs}[name], tmp_path / name / "monday.csv")
        notes = import_files(tmp_path / "p", tmp_path / name, annotator=name).notes
    project = Project.open(tmp_path / "p")
    assert [turn.role for turn in project.labelled("monday").turns] == [Role.ANCHOR, None, Role.SOUNDBITE, None] * 3
    assert notes[0].startswith("6 labels left unsettled") and agreement(project).ties == 6
    settle_all(project, "ann")
    assert (project.labelled("monday").turns, agreement(project).ties) == (ours.turns, 0)


def test_a_disputed_story_start_leaves_only_the_disputed_turns_open(project):
    edit(project, "bo", lambda editor: Labeller(editor).label(range(3, 8), Kind.TOPIC, "Money"))
    assert topics(project) == ["Flood"] * 3 + [None] + ["Budget"] * 4 + ["Harvest"] * 4
    assert [str(each) for each in agreement(project).conflicts] == [
        "monday at 0:08: bo's title is “Money”, and the team's “Budget”"
    ]


def test_adopted_edits_outlast_analyzing_again(unlabelled):
    found = unlabelled.found("monday")
    edit(unlabelled, "ann", lambda editor: turn_edits.merge_with_next(editor, 1))
    edited = edit(unlabelled, "ann", lambda editor: turn_edits.split(editor, 4, 55)).turns
    adopt_turns(unlabelled, "monday", "ann")
    find_again(unlabelled, found)
    assert [unlabelled.labelled("monday", name).turns for name in ("ann", "bo", None)] == [edited] * 3


@pytest.mark.parametrize(("row", "old"), [(4, "taxes"), (0, "town")])
def test_corrections_adopted_in_two_copies_add_up(project, row, old):
    copy = copy_of(project)
    for side, name, place in ((project, "ann", (0, "river", "Rhine")), (copy, "bo", (row, old, "money"))):
        correct(side, name, *place)
        adopt_turns(side, "monday", name)
    assert merge(project, copy).notes == []
    turns = project.base("monday").turns
    assert "Rhine" in turns[0].text and "money" in turns[row].text


def test_one_word_corrected_in_two_copies_takes_the_later_and_flags_the_other(project):
    copy = copy_of(project)
    correct(copy, "ann", 2, "saw", "heard")
    editor = correct(project, "ann", 2, "saw", "felt")
    assert merge(project, copy).notes == ["ann, monday at 0:04: the earlier “heard” for “saw” was not taken"]
    editor.reload()
    assert "felt" in editor.turns[2].text
    assert editor.notes[2].text == "Another copy had: Well, I never heard anything like it."


def test_an_edit_made_before_a_colleagues_was_adopted_does_not_undo_it(project):
    correct(project, "bo", 0, "town", "city")
    correct(project, "ann", 0, "river", "Rhine")
    for name in ("ann", "bo"):
        adopt_turns(project, "monday", name)
        assert {"Rhine", "city."} <= set(project.labelled("monday").turns[0].text.split())


def test_an_undone_role_stays_undone_after_a_merge(project):
    editor = AnnotationEditor(project, "monday", "ann")
    change = editor.apply(Labeller(editor).label([1], Kind.ROLE, Role.ANCHOR))
    copy = copy_of(project)
    editor.revert(change)
    merge(project, copy)
    merge(copy, project)
    assert [side.labelled("monday", "ann").turns[1].role for side in (project, copy)] == [Role.REPORTER] * 2


def test_a_removed_broadcast_stays_removed_and_keeps_the_copys_work(project):
    copy = copy_of(project)
    correct(copy, "bo", 0, "river", "Rhine")
    kept = project.remove("monday")
    assert "monday was removed here and stays removed" in merge(project, copy).notes[0]
    assert project.broadcast_ids() == []
    assert merge(copy, project).notes == ["monday was removed in the copy, and is kept here"]
    merge(project, kept)
    assert "Rhine" in project.labelled("monday").turns[0].text


def test_namesakes_numbered_differently_in_two_copies_find_each_other(project):
    copy = copy_of(project)
    days = [bulletin("show"), bulletin("show").with_turns([Turn(0, 9, "Eve", "Other matters entirely", summary=True)])]
    for ours, theirs in zip(days, reversed(days), strict=True):
        project.add(ours.unlabelled(), "ann"), copy.add(theirs, "bo")
    assert merge(project, copy).broadcasts == []
    assert project.labelled("show-2", "bo").turns[0].summary is True
