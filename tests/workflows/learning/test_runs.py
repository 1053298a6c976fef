import json
import shutil

import pytest
from msgspec.structs import replace

import newsdesk
from newsdesk.cli.main import main
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.starter import weights as starter
from newsdesk.project.project import Project
from newsdesk.project.store import runs
from newsdesk.workflows.learning.runs import runs_table
from newsdesk.workflows.learning.train import train
from tests.models.synthetic import meeting


def marks_only(seed):
    return meeting(seed).with_turns(replace(turn, role=None, topic=None, text="") for turn in meeting(seed).turns)


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for seed in (1, 2):
        project.add(marks_only(seed), "ann")
    return project


def newest(project):
    table = runs_table(project)
    return dict(zip(table.columns, table.rows[0], strict=True)) | {"note": table.note}


def test_a_name_serves_wherever_a_run_is_asked_for(project, capsys):
    folder = str(project.folder)
    assert main(["train", folder, "--model", "paper", "--name", " Café  one "]) == 0
    second = train(project, model="paper")
    assert main(["evaluate", folder, "--name-run", second.name, "../two"]) == 0
    assert newest(project)["Name"] == "../two"
    capsys.readouterr()
    assert main(["evaluate", folder, "--compare", "CAFE\u0301 one", "../two", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["differences"]["summary_score"]
    assert (found["finding"], found["p_value"], found["broadcasts"]) == ("no change", 1, 2)
    newsdesk.return_to_run(project, "café one")
    assert project.runs.in_use("paper").title == "Café one"
    assert newsdesk.name_run(project, "café one", "") == project.runs.in_use("paper")
    with pytest.raises(NewsdeskError, match="no run called"):
        newsdesk.return_to_run(project, "café one")


def test_a_name_that_is_taken_or_unfit_is_refused_before_training(project):
    first = train(project, model="paper", name="base")
    for name in ("BASE", first.name, "x" * 61, "bell\a"):
        with pytest.raises(NewsdeskError, match=r"already a run|plain text"):
            train(project, model="paper", name=name)
    assert list(project.runs) == [first]
    assert newsdesk.name_run(project, "base", "Base").title == "Base"


def test_a_named_automatic_run_is_kept_and_two_copies_name_runs_without_sharing_a_file(project, monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "AUTOMATIC_RUNS_KEPT", 1)
    named = newsdesk.name_run(project, train(project, model="paper", automatic=True).name, "keep")
    for seed in (3, 4, 5):
        project.add(marks_only(seed), "ann")
        last = train(project, model="paper", automatic=True)
    assert project.runs.find("keep") == named and len(project.runs.names()) <= 3

    clone = Project.open(shutil.copytree(project.folder, tmp_path / "clone", ignore=shutil.ignore_patterns(".local")))
    newsdesk.name_run(clone, "keep", "best")
    newsdesk.name_run(project, last.name, "best")
    shutil.copytree(clone.folder / "runs", project.folder / "runs", dirs_exist_ok=True)
    assert [run.name for run in project.runs if run.title == "best"] == [named.name, last.name]
    with pytest.raises(NewsdeskError, match=f"several runs.*{named.name}, {last.name}"):
        project.runs.find("best")


def test_each_missing_score_says_why(project):
    project.add(meeting(3), "ann")
    train(project, model="paper")
    row = newest(project)
    assert isinstance(row["Summary score"], float)
    assert (row["Soundbite F1"], row["Boundary F1"]) == ("not validated", "not predicted")
    assert "Not validated: " in row["note"] and "starter" not in row["note"]


def test_labels_that_the_starter_has_seen_are_scored_from_scratch_or_not_at_all(project, monkeypatch):
    monkeypatch.setattr(starter, "has_seen", lambda broadcast: broadcast.id != meeting(4).id)
    run, alone = train(project), DefaultModel(from_scratch=True)
    row = newest(project)
    assert (run.scores, run.basis != alone.basis) == ({}, True)
    assert (row["Soundbite F1"], row["Settings"]) == ("no labels", "default, scored from scratch")
    assert train(project).differences["summary_score"].finding == "no change"
    assert row["Summary score"] == train(project, from_scratch=True).scores["summary_score"]

    project.add(meeting(3).with_turns(replace(turn, text="") for turn in meeting(3).turns), "ann")
    project.add(marks_only(4), "ann")
    assert train(project).scores.keys() == {"summary_score"}
    assert newest(project)["Role accuracy"] == "seen by the starter"
