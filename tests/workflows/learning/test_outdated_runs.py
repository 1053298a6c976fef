"""Runs whose weights this version cannot use: those of format 1, and those that corrected another starter."""

import json
import shutil

import pytest

from newsdesk.cli.main import main
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.models.registry import MODELS, ModelSettings
from newsdesk.project.project import Project
from newsdesk.workflows.learning.loading import load_model
from newsdesk.workflows.learning.snapshots import read_snapshots
from newsdesk.workflows.learning.train import train, train_if_needed
from tests.building import bulletin


@pytest.fixture
def first(pytestconfig, tmp_path):
    return Project.open(shutil.copytree(pytestconfig.rootpath / "tests/stored/format-1", tmp_path / "project"))


def test_format_1_keeps_every_runs_record_scores_and_labels(first, pytestconfig, capsys):
    stored = sorted((pytestconfig.rootpath / "tests/stored/format-1/runs").glob("*/run.json"))
    records = [json.loads(path.read_bytes()) for path in stored]
    fields = "name", "model", "from_scratch", "counts", "digest", "scores", "accepted"
    assert [[getattr(run, field) for field in fields] for run in first.runs] == [
        [record[field] for field in fields] for record in records
    ]
    assert first.runs.in_use("paper").options.position_edges == tuple(records[2]["paper"]["position_edges"])
    for run in first.runs:
        assert [each.id for each in read_snapshots(first, run)] == ["monday", "tuesday", "wednesday"]

    assert main(["evaluate", str(first.folder), "--runs", "--json"]) == 0
    table = json.loads(capsys.readouterr().out)
    listed = {row[0]: row[table["columns"].index("Summary score")] for row in table["rows"]}
    assert listed == {record["name"]: record["scores"]["summary_score"] for record in records}


@pytest.mark.parametrize("model", MODELS)
def test_an_outdated_run_is_named_and_trained_again_once_with_its_settings(first, model):
    old, notices = first.runs.in_use(model), []
    for _ in range(2):
        train_if_needed(first, model, notify=notices.append)
    new = first.runs.in_use(model)
    assert [old.name in notice for notice in notices] == [True]
    assert (len(first.runs.names()), new.settings, new.automatic, new.is_outdated) == (4, old.settings, True, False)
    assert first.runs.read(old.name) == old

    unseen = bulletin("thursday", labelled=True)
    suggestions = load_model(first, model).suggest(unseen.unlabelled())
    assert [each.role for each in suggestions] == [turn.role for turn in unseen.turns]
    best = sorted(range(len(suggestions)), key=lambda row: -suggestions[row].score)[:3]
    assert sorted(best) == [row for row, turn in enumerate(unseen.turns) if turn.summary]


def test_loading_an_outdated_run_says_so_and_does_not_train(first):
    with pytest.warns(UserWarning, match=first.runs.in_use().name):
        model = load_model(first)
    assert model.suggest(bulletin()) == ModelSettings().build().suggest(bulletin())
    with pytest.raises(NewsdeskError, match="train again"):
        load_model(first, "paper")
    assert len(first.runs.names()) == 3


def test_without_labels_to_train_on_the_starter_serves_and_says_so(first):
    shutil.rmtree(first.folder / "annotators")
    notices = []
    train_if_needed(first, notify=notices.append)
    assert load_model(first, notify=notices.append).suggest(bulletin())
    assert ["Training again" in notices[0], "too few labels" in notices[1], "untrained" in notices[2]] == [True] * 3
    with pytest.raises(TooFewLabelsError):
        train_if_needed(first, "paper")


def test_a_run_that_corrected_other_starter_weights_is_outdated(first):
    run = train(first)
    record = first.runs.folder(run.name) / "run.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"basis": f"{run.basis}, but older"}))
    train_if_needed(first)
    assert first.runs.in_use().name > run.name
