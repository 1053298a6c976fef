import json

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.codebook import Codebook
from newsdesk.evaluation.errors.cases import ErrorType
from newsdesk.formats.registry import write_broadcast
from newsdesk.models.codes.units import Accuracy
from newsdesk.models.default.model import DefaultModel
from newsdesk.project.project import Project
from newsdesk.workflows.learning import train as training
from newsdesk.workflows.learning.evaluate import evaluate
from newsdesk.workflows.learning.runs import held_out_accuracy, runs_table
from newsdesk.workflows.learning.train import train
from tests.building import DESK, bulletin, coded_bulletin


def codes_alone(broadcast):
    return broadcast.with_turns(replace(turn, role=None, topic=None, summary=None) for turn in broadcast.turns)


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.set_codebook(Codebook((DESK,)))
    for day in (1, 2, 3):
        project.add(codes_alone(coded_bulletin(f"day{day}", f"2026-03-0{day}")), "ann")
    return project


def test_codes_alone_train_and_analyze_lists_them_as_predicted(project, tmp_path, capsys):
    assert main(["train", str(project.folder)]) == 0
    assert "accuracy of desk 1.000  (majority 0.333; 9 labels)" in capsys.readouterr().out
    assert held_out_accuracy(project) == {"desk": Accuracy(1, 0.3333, 9)}
    table = runs_table(project)
    assert table.rows[0][table.columns.index("Accuracy of desk")] == 1
    first, *rest = bulletin(labelled=True).turns
    write_broadcast(bulletin().with_turns([first.with_labels({"desk": "west"}), *rest]), tmp_path / "new.json")
    main(["analyze", str(tmp_path / "new.json"), "-o", str(tmp_path / "out.json"), "--project", str(project.folder)])
    turns = json.loads((tmp_path / "out.json").read_text())["turns"]
    assert [turn["codes"]["desk"] for turn in turns] == ["west"] + ["north"] * 3 + ["south"] * 4 + ["west"] * 4
    assert [turn.get("predicted") for turn in turns] == [None] + [["desk"]] * 11


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("new.csv", "start,end,text,topic,Desk\n0,5,The river rose,Flood,WEST\n"),
        ("new.json", '{"turns": [{"start": 0, "end": 5, "text": "Hi", "topic": "Flood", "codes": {"Desk": "WEST"}}]}'),
    ],
)
def test_analyze_reads_and_writes_by_the_projects_codebook(project, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    main(["analyze", str(tmp_path / name), "-o", str(tmp_path / "out.json"), "--project", str(project.folder)])
    result = json.loads((tmp_path / "out.json").read_text())
    assert result["codebook"] == {"variables": [{"name": "desk", "unit": "story", "values": list(DESK.values)}]}
    assert result["turns"][0]["codes"] == {"desk": "west"} and "desk" not in result["turns"][0]["predicted"]


def test_codes_are_put_to_use_though_the_rest_is_worse_or_unchanged(project, monkeypatch):
    project.add(
        bulletin().with_turns(replace(turn, topic=None, summary=None) for turn in bulletin(labelled=True).turns), "ann"
    )
    monkeypatch.setattr(training, "TOLERANCE", -2)
    train(project, automatic=True)
    rejected, used = project.runs
    assert not rejected.accepted and project.runs.in_use() == used and used.codes and not used.scores
    monkeypatch.setattr(DefaultModel, "fit", None)
    assert train(project, automatic=True) == used
    project.add(codes_alone(coded_bulletin("day4", "2026-03-04")), "ann")
    assert train(project, automatic=True).codes["desk"].labels == held_out_accuracy(project)["desk"].labels == 12


def test_evaluation_scores_each_unit_once_and_lists_its_errors(project):
    odd = codes_alone(coded_bulletin("odd", "2026-03-04"))
    project.add(
        odd.with_turns([*(turn.with_labels({"desk": "west"}) for turn in odd.turns[:4]), *odd.turns[4:]]), "ann"
    )
    result = evaluate(project)
    scores = result.as_dict()["codes"]["desk"]
    assert (scores["accuracy"], scores["majority_accuracy"], scores["units"]) == (0.9167, 0.4167, 12)
    (case,) = result.errors()
    assert (case.broadcast, case.error, case.label, case.predicted) == ("odd", ErrorType.WRONG_CODE, "west", "north")
