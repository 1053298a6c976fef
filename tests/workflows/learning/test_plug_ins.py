"""Models that an installed package registers by entry point."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.models.registry import available_models
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.model_choice import suggest_for
from newsdesk.workflows.learning.evaluate import evaluate
from newsdesk.workflows.learning.runs import runs_table
from newsdesk.workflows.learning.train import train
from tests.building import bulletin
from tests.plug_ins import ANCHORS, install


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for day in (1, 2):
        project.add(bulletin(f"day-{day}", labelled=True, date=f"2026-03-0{day}"), "ann")
    write_broadcast(bulletin("new"), tmp_path / "new.json")
    return project


def test_the_manuals_plug_in_serves_every_command(project, pytestconfig, tmp_path, monkeypatch, capsys):
    page = (pytestconfig.rootpath / "docs" / "own-model.md").read_text(encoding="utf-8")
    entries, code = re.search(r"```toml\n(.*?)```\s*```python\n(.*?)```", page, re.DOTALL).groups()
    install(tmp_path, monkeypatch, tomllib.loads(entries)["project"]["entry-points"], my_models=code)
    with pytest.raises(SystemExit):
        main(["summarize", "--help"])
    assert "forest" in capsys.readouterr().out and "my_models" not in sys.modules
    folder, source = str(project.folder), str(tmp_path / "new.json")
    assert main(["train", folder, "--model", "forest"]) == 0
    files = {path.name for path in project.runs.folder(project.runs.in_use("forest").name).iterdir()}
    assert all(name.endswith((".json", ".json.gz", ".npz")) for name in files)
    assert main(["analyze", source, "-o", str(tmp_path / "out.json"), "--project", folder, "--model", "forest"]) == 0
    [analyzed] = read_broadcasts(tmp_path / "out.json")
    assert [turn.role for turn in analyzed.turns] == [turn.role for turn in bulletin(labelled=True).turns]
    capsys.readouterr()
    assert main(["evaluate", folder, "--model", "forest", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["roles"]["forest"]["soundbite_f1"] == 1
    (project.runs.folder(project.runs.in_use("forest").name) / "training-rows.json.gz").write_bytes(b"damaged")
    assert main(["summarize", source, "-o", str(tmp_path / "out.txt"), "--project", folder, "--model", "forest"]) == 1
    assert "training-rows.json.gz: it is damaged" in capsys.readouterr().err


def test_a_pretrained_one_needs_no_project(project, tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, {"newsdesk.pretrained_models": {"Anchors": "anchors:Anchors"}}, anchors=ANCHORS)
    assert main(["analyze", str(tmp_path / "new.json"), "-o", str(tmp_path / "out.json"), "--model", "anchors"]) == 0
    assert {turn.role for turn in read_broadcasts(tmp_path / "out.json")[0].turns} == {Role.ANCHOR}
    # Its code may change between two evaluations, so no fold is cached.
    assert evaluate(project, models=["anchors"]).roles["anchors"].recall == 0
    monkeypatch.setattr(sys.modules["anchors"], "ROLE", "soundbite")
    assert evaluate(project, models=["anchors"]).roles["anchors"].recall == 1


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import torch_that_is_missing", "cannot be loaded: ModuleNotFoundError: .* \\(bad.py, line 1\\)"),
        ("raise SystemExit(3)", "cannot be loaded: SystemExit"),
        ("Anchors = print", "bad:Anchors is not a subclass of newsdesk.Model"),
        ("import newsdesk\nclass Anchors(newsdesk.Model): ...", "cannot be made: .*abstract"),
        (ANCHORS.replace("pass  # fit", "1 / 0"), "failed to train: ZeroDivisionError"),
        (ANCHORS.replace("broadcast.turns", "broadcast.turns[1:]"), "11 suggestions for the 12 turns"),
    ],
    ids=["import", "exit", "type", "abstract", "fit", "suggest"],
)
def test_a_broken_one_is_named_and_costs_only_its_own_scores(project, tmp_path, monkeypatch, code, cause):
    entries = {"bad": "bad:Anchors", "good": "good:Anchors", "default": "bad:Anchors"}
    install(tmp_path, monkeypatch, {"newsdesk.models": entries}, bad=code, good=ANCHORS)
    with pytest.raises(NewsdeskError, match=f"the model 'bad' of the package my-models .*{cause}"):
        evaluate(project, models=["bad"])
    result = evaluate(project, models=["bad", "good"])
    assert list(result.predictions) == ["good"] and re.search(cause, result.remarks[0])
    assert not available_models()["default"].package


def test_a_package_with_a_damaged_list_hides_no_other(tmp_path, monkeypatch):
    site = install(tmp_path, monkeypatch, {"newsdesk.models": {"good": "good:Anchors"}})
    (site / "a-1.dist-info").mkdir()
    (site / "a-1.dist-info" / "entry_points.txt").write_text("[newsdesk.models]\nno equals sign\n")
    assert "good" in available_models()


@pytest.mark.parametrize("is_installed", [False, True])
def test_the_default_models_stand_in_for_one_that_is_gone_or_broken(project, tmp_path, monkeypatch, is_installed):
    with monkeypatch.context() as then:
        install(tmp_path / "then", then, {"newsdesk.models": {"mine": "mine:Anchors"}}, mine=ANCHORS)
        train(project, model="mine")
    project.store_settings(replace(project.settings, model="mine"))
    install(tmp_path, monkeypatch, {"newsdesk.models": {"mine": "mine:Anchors"} if is_installed else {}}, mine="1 / 0")
    said = []
    assert suggest_for(project, bulletin(), notify=said.append)[0].topic
    assert "stand in" in said[0] and "'mine'" in said[0] and project.settings.model == "mine"
    table = runs_table(project)
    assert len(table.rows) == is_installed != ("Not listed: 1 run" in table.note)


def test_a_project_cannot_name_code(project, tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, {}, unregistered=ANCHORS)
    name = "unregistered:Anchors"
    project.store_settings(replace(project.settings, model=name))
    (project.folder / "runs" / "1").mkdir(parents=True)
    record = {"model": name, "location": name, "name": "1", "automatic": False, "counts": {}, "digest": ""}
    record |= {"scores": {}, "scores_before": {}, "accepted": True}
    (project.folder / "runs" / "1" / "run.json").write_text(json.dumps(record))
    assert suggest_for(project, bulletin()) and not runs_table(project).rows
    with pytest.raises(NewsdeskError, match="no model called"):
        train(project, model=name)
    assert "unregistered" not in sys.modules


def test_commands_search_no_packages_for_a_built_in_model():
    code = """
import argparse, sys
from newsdesk.cli import evaluate
evaluate.add_arguments(parser := argparse.ArgumentParser())
parser.format_usage(), parser.parse_args(["here", "--model", "paper"])
print("importlib.metadata" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
