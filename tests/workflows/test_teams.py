import json
import shutil
from collections import Counter
from itertools import pairwise

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Role
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.project import mending
from newsdesk.project.adoption import adopt_turns
from newsdesk.project.desk import Desk
from newsdesk.project.entries import AGREED
from newsdesk.project.labelling import Labeller, set_note
from newsdesk.project.merging import merge
from newsdesk.project.project import Project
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
        Desk(project, "monday", AGREED).apply(settlement(disagreement, annotator))


def test_kappa_against_a_worked_value():
    # Observed 35/50; chance 0.5 * 0.6 + 0.5 * 0.4.
    result = measure(Counter({(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}), Kind.TOPIC)
    assert (result.observed, result.kappa, result.boundary_f1) == pytest.approx((0.7, 0.4, 40 / 55))


def test_agreement_counts_only_what_both_reviewed(project, capsys):
    bo = Desk(project, "monday", "bo")
    bo.apply(Labeller(bo).toggle_summary(1))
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
    cy = Desk(project, "monday", "cy")
    cy.apply(Labeller(cy).label([2], Kind.ROLE, Role.REPORTER))
    assert project.training_broadcast("monday").turns[2].role is Role.SOUNDBITE
    settle_all(project, "cy")
    assert project.training_broadcast("monday").turns[2].role is Role.REPORTER
    assert project.labelled("monday", "ann").turns[2].role is Role.SOUNDBITE


@pytest.mark.parametrize(("winner", "starts"), [("ann", [8, 16]), ("bo", [4, 16, 22])])
def test_adjudication_sets_the_story_boundaries(project, winner, starts):
    bo = Desk(project, "monday", "bo")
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
    theirs, ours = Desk(copy, "monday", "bo"), Desk(project, "monday", "bo")
    theirs.apply(mending.split(theirs, 0, 1))
    theirs.apply(Labeller(theirs).toggle_summary(1))
    theirs.apply(mending.merge_with_next(theirs, 3))
    theirs.apply(set_note(theirs, 5, "unclear"))
    ours.apply(Labeller(ours).toggle_summary(11))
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
    theirs = Desk(copy, "monday", "bo")
    theirs.apply(mending.split(theirs, 0, 1))
    theirs.apply(Labeller(theirs).toggle_summary(1))
    theirs.apply(mending.rename_speaker(theirs, "Ada", "Ada Vale"))
    adopt_turns(copy, "monday", "bo")
    assert copy.labelled("monday", "bo").turns == theirs.turns
    assert [turn.summary for turn in copy.labelled("monday", "ann").turns[:3]] == [True, True, False]
    merge(project, copy)
    assert project.labelled("monday", "bo").turns == theirs.turns


def edit(project, annotator, build):
    desk = Desk(project, "monday", annotator)
    desk.apply(build(desk))
    return desk


def test_an_older_copy_undoes_nothing(project):
    edit(project, "ann", lambda desk: set_note(desk, 3, "check"))
    edit(project, "ann", lambda desk: mending.set_words(desk, 2, "First try"))
    copy = copy_of(project)
    edit(copy, "bo", lambda desk: Labeller(desk).toggle_summary(11))
    edit(project, "ann", lambda desk: set_note(desk, 3, None))
    edit(project, "ann", lambda desk: mending.set_words(desk, 2, "Second try"))
    ours = edit(project, "ann", lambda desk: mending.split(desk, 0, 1))
    adopt_turns(project, "monday", "ann")
    assert merge(project, copy).entries == 1
    after = Desk(project, "monday", "ann")
    assert (after.turns, after.notes) == (ours.turns, {})
    theirs = project.labelled("monday", "bo").turns
    assert (len(theirs), theirs[-1].summary) == (13, True)


def test_one_stretch_edited_in_both_takes_the_edits_of_both(project):
    copy = copy_of(project)
    edit(copy, "ann", lambda desk: mending.set_words(desk, 1, "Corrected there"))
    edit(copy, "ann", lambda desk: Labeller(desk).label([4], Kind.ROLE, Role.REPORTER))
    edit(project, "ann", lambda desk: mending.split(desk, 4, 9))
    edit(project, "ann", lambda desk: mending.merge_with_next(desk, 0))
    edit(copy, "ann", lambda desk: mending.split(desk, 4, 9.2))
    merge(project, copy)
    desk = Desk(project, "monday", "ann")
    assert [(turn.start, turn.end) for turn in desk.turns[:5]] == [(0, 4), (4, 6), (6, 8), (8, 9.2), (9.2, 10)]
    assert [turn.role for turn in desk.turns[3:5]] == [Role.REPORTER] * 2
    assert desk.turns[0].text == f"{bulletin().turns[0].text} Corrected there"
    assert merge(project, copy).entries == 0


def test_a_later_label_reaches_both_halves_of_a_turn_split_elsewhere(project):
    copy = copy_of(project)
    edit(copy, "ann", lambda desk: Labeller(desk).toggle_summary(0))
    edit(project, "ann", lambda desk: mending.split(desk, 0, 1))
    merge(project, copy)
    assert [turn.summary for turn in project.labelled("monday", "ann").turns[:2]] == [False, False]


def test_an_agreed_story_start_outlasts_renaming_and_mending(project):
    find_again(project, bulletin().with_turns(replace(t, start=5 * t.start, end=5 * t.end) for t in bulletin().turns))
    edit(project, "ann", lambda desk: Labeller(desk).accept(range(12)).plus(mending.rename_speaker(desk, "Ada", "Eve")))
    for name in ("ann", "bo"):
        edit(project, name, lambda desk: Labeller(desk).label(range(12), Kind.TOPIC, "Flood"))
    for row in range(5):
        edit(project, "ann", lambda desk, row=row: set_note(desk, row, ""))
    edit(project, "bo", lambda desk: mending.split(desk, 1, 15))
    edit(project, "bo", lambda desk: Labeller(desk).start_story(2, "Budget"))
    settle_all(project, "bo")
    edit(
        project,
        "ann",
        lambda desk: Labeller(desk).rename_topic("Flood", "River").plus(mending.set_words(desk, 0, "New")),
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
    edit(project, "al", lambda desk: Labeller(desk).start_story(0, "Headlines"))
    assert project.labelled("monday") == bulletin(labelled=True)
