"""A project as each released format stored it. The files are never made again: every release must open them whole."""

import shutil

import pytest

from newsdesk.core.broadcast import Kind, Word
from newsdesk.core.span import Span
from newsdesk.project.desk import Desk
from newsdesk.project.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.workflows.teams import agreement
from tests.building import bulletin


@pytest.fixture
def first(pytestconfig, tmp_path):
    return Project.open(shutil.copytree(pytestconfig.rootpath / "tests/stored/format-1", tmp_path / "project"))


def test_format_1_keeps_its_broadcast(first):
    base = first.base("monday")
    assert (base.date, base.music, base.audio.is_file()) == ("2026-03-02", (Span(23.7, 24),), True)
    assert (base.turns[0].words[1].text, base.turns[0].extras) == ("river", {"channel": 1})
    assert (base.turns[0].recognised, base.turns[1].estimated) == ((Word(0, 2, "the river rows"),), True)
    assert first.labelled("tuesday").turns == bulletin(labelled=True).turns


def test_format_1_keeps_an_annotators_work_and_takes_more(first):
    desk = Desk(first, "monday", "ann")
    assert [(t.end, t.speaker, t.role, t.topic, t.summary) for t in desk.turns[:7]] == [
        (2, "Ada Vale", "anchor", "Flood", True),
        (4, "Reporter 1", "soundbite", "Rescue", None),
        (6, "Guest 1", None, "Rescue", False),
        (8, "Reporter 1", "soundbite", "Rescue", None),
        (9, "Ada Vale", None, "Rescue", None),
        (10, "Ada Vale", None, "Rescue", None),
        (14, "Reporter 2", None, "Rescue", None),
    ]
    assert [desk.marks[turn, Kind.TOPIC].how for turn in ("t0", "t2000")] == ["accepted", "blind"]
    assert (len(desk.turns), desk.turns[2].text) == (11, "Well, 我 never.")
    assert {mark.value for mark in desk.strays} == {"Rescue", True}
    assert {row: note.text for row, note in desk.notes.items()} == {3: "unclear"}
    assert (desk.verdicts["t0", Kind.ROLE].note, desk.summary_edits.cuts[0].trim) == ("a note", Span(0, 1.5))
    before = dict(desk.entries)
    desk.apply(Labeller(desk).toggle_summary(1))
    assert before.items() < first.entries("monday", "ann").items()


def test_format_1_keeps_what_the_team_agreed(first):
    assert first.annotators() == ["ann", "bo"]
    assert [each.agreed for each in agreement(first).disagreements[:3]] == ["soundbite", True, None]
