"""A project as each released format stored it. The files are never made again: every release must open them whole."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Word
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.team.merging import merge
from newsdesk.workflows.export import export
from newsdesk.workflows.teams import agreement
from tests.building import bulletin, find_again


@pytest.fixture
def stored(pytestconfig, tmp_path):
    return shutil.copytree(pytestconfig.rootpath / "tests/stored/format-1", tmp_path / "project")


@pytest.fixture
def first(stored):
    return Project.open(stored)


def test_format_1_keeps_its_broadcast(first):
    base = first.base("monday")
    assert (base.date, base.music, base.audio.is_file()) == ("2026-03-02", (Span(23.7, 24),), True)
    assert (base.turns[0].words[1].text, base.turns[0].extras) == ("river", {"channel": 1})
    assert (base.turns[0].recognised, base.turns[1].estimated) == ((Word(0, 2, "the river rows"),), True)
    assert first.labelled("tuesday").turns == bulletin(labelled=True).turns


@pytest.mark.parametrize(
    ("keys", "prefix"),
    [
        ({"note": "Hiss", "codes": {"tape": 4}}, "source_"),
        ({"note": "", "codes": {"tape": None, "side": ""}, "flag": True}, "source_"),
        ({"flag": False}, "source_"),
        ({"note": {"by": "x"}, "codes": ["A1"], "flag": "red", "doubtful": True, "provisional": "yes"}, ""),
        ({"codes": {"tapes": [4, 5]}, "language": {"iso": "en"}}, ""),
    ],
)
def test_another_programs_keys_survive_the_upgrade_and_an_export(stored, tmp_path, keys, prefix):
    path = stored / "broadcasts/monday.json"
    content = path.read_text(encoding="utf-8").replace('"channel": 1', json.dumps(keys)[1:-1])
    path.write_text(json.dumps(json.loads(content) | keys | {"outlet": 5, "language": "en"}), encoding="utf-8")
    [exported] = export(stored, tmp_path / "out", broadcasts=["monday"])
    for broadcast in (Project.open(stored).labelled("monday"), *read_broadcasts(exported)):
        turn = broadcast.turns[0]
        assert (turn.extras, turn.codes, turn.note) == ({prefix + key: keys[key] for key in keys}, {}, None)
        assert (broadcast.extras["outlet"], broadcast.extras.get(f"{prefix}codes")) == (5, keys.get("codes"))


def test_format_1_keeps_an_annotators_work_and_takes_more(first):
    desk = AnnotationEditor(first, "monday", "ann")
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
    desk.apply(Labeller(desk).choose(1, Kind.SUMMARY))
    assert before.items() < first.entries("monday", "ann").items()


def test_format_1_keeps_what_the_team_agreed(first):
    assert first.annotators() == ["ann", "bo"]
    assert [each.agreed for each in agreement(first).disagreements[:3]] == ["soundbite", True, None]


def test_format_1_is_upgraded_with_its_runs_and_its_recordings_known(first, pytestconfig):
    stored = pytestconfig.rootpath / "tests/stored/format-1"
    assert first.settings.format == 3 and not (first.folder / "runs/in-use.json").exists()
    chosen = json.loads((stored / "runs/in-use.json").read_bytes())
    assert {model: first.runs.in_use(model).name for model in chosen} == chosen
    assert first.runs.names() == sorted(path.parent.name for path in stored.glob("runs/*/run.json"))
    soundfile.write(first.folder / "recordings/monday.flac", np.zeros(24 * 8000), 8000)
    assert first.base("monday").audio is None


def test_format_1s_automatic_runs_leave_git(stored):
    [record, *_] = sorted(stored.glob("runs/*/run.json"))
    record.write_text(record.read_text().replace('"automatic": false', '"automatic": true'))
    project = Project.open(stored)
    assert not record.exists() and project.runs.folder(record.parent.name).is_relative_to(stored / ".local")


def test_a_copy_of_format_1_is_merged_whole_and_only_read(stored, tmp_path):
    before = {path: path.read_bytes() for path in stored.rglob("*") if path.is_file()}
    merge(project := Project.open_or_create(tmp_path / "new"), stored)
    assert {path: path.read_bytes() for path in stored.rglob("*") if path.is_file()} == before
    for name in ("ann", "bo", None):
        assert project.labelled("monday", name).turns == Project.open(stored).labelled("monday", name).turns


def test_edits_adopted_in_format_1_outlast_analyzing_again(stored):
    """Format 1 put the edited turn in the broadcast's file, and struck the edit out of the annotator's."""
    old = Project.open(stored, read_only=True)
    found = old.found("tuesday")
    find_again(old, found.with_turns([replace(found.turns[0], text="Adopted"), *found.turns[1:]]))
    old.store_entries("tuesday", "ann", {("mend", "t0"): None})
    find_again(project := Project.open(stored), found)
    assert project.labelled("tuesday", "bo").turns[0].text == "Adopted"
