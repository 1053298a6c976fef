import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Role, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.paper import tuning
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import MODELS
from newsdesk.project.project import Project
from newsdesk.storage.cache import cache_folder
from newsdesk.storage.results import WouldOverwriteError
from newsdesk.workflows.learning import evaluate as workflow
from newsdesk.workflows.learning.evaluate import evaluate, write_report
from newsdesk.workflows.learning.explaining import explain
from newsdesk.workflows.learning.runs import compare_runs, runs_table
from newsdesk.workflows.learning.train import train
from tests.building import bulletin, write_tones

DefaultModel = MODELS["default"].model_class


@pytest.fixture(autouse=True)
def small_search(monkeypatch):
    monkeypatch.setattr(tuning, "WIDTHS", (0.25,))
    monkeypatch.setattr(tuning, "COSTS", (8.0,))
    monkeypatch.setattr(tuning, "PRIOR_VARIANCES", (100.0,))


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for name, date in (("mon-am", "2026-03-02"), ("mon-pm", "2026-03-02"), ("tue", "2026-03-03")):
        project.add(bulletin(name, labelled=True, date=date, repeats=2), "ann")
    return project


def test_no_model_sees_a_tested_date_or_its_labels(project, monkeypatch):
    trained_on, tests = [], []
    suggest = DefaultModel.suggest

    def spy(model, broadcast):
        assert broadcast == broadcast.unlabelled()
        tests.append((broadcast.date, trained_on[-1]))
        return suggest(model, broadcast)

    monkeypatch.setattr(DefaultModel, "fit", lambda _, seen, progress: trained_on.append({each.date for each in seen}))
    monkeypatch.setattr(DefaultModel, "suggest", spy)
    curve = evaluate(project, models=["default"], from_scratch=True, learning_curve=True).learning_curve
    assert {date for date, _ in tests} == {"2026-03-02", "2026-03-03"}
    assert all(date not in dates for date, dates in tests)
    assert [point.turns for point in curve.points] == [24, 36]
    # The second evaluation comes from the cache.
    trained_on.clear()
    evaluate(project, models=["default"], from_scratch=True)
    assert not trained_on


def test_the_command_prints_json_and_writes_reports(project, tmp_path, capsys):
    assert main(["evaluate", str(project.folder), "--json", "--test", "tue", "-o", str(tmp_path / "r.CSV")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert set(printed["summary"]) == {"default", "paper", "random", "first_turns", "longest_turns"}
    assert printed["summary"]["default"]["score"] > 0
    assert printed["roles"]["paper"]["soundbite_f1"] == 1 > printed["roles"]["majority"]["soundbite_f1"]
    assert printed["folds"] == [["tue"]]
    assert "Soundbite F1" in (tmp_path / "r.CSV").read_text(encoding="utf-8")


def test_errors_are_grouped_by_the_command_and_the_tested_model_can_be_asked_why(project, capsys):
    command = ["evaluate", str(project.folder), "--json", "--test", "tue", "--model", "paper", "--by"]
    assert main([*command, "mood"]) == 1
    assert "choose from speaker, broadcast" in capsys.readouterr().err
    assert main([*command, "speaker"]) == 0
    rows = json.loads(capsys.readouterr().out)["tables"]["by-speaker"]["rows"]
    result = evaluate(project, models=["paper"], test=["tue"])
    assert sum(row[1] for row in rows) == len(result.errors("paper")) > 0
    case = next(case for case in result.cases["paper"] if case.label == Role.SOUNDBITE)
    assert any(each.turn == case.turn and each.weight > 0 for each in explain(project, case).words)
    # A model that has left the cache is missed, and made again.
    for path in cache_folder().glob("evaluation/*.zip"):
        path.unlink()
    again = evaluate(project, models=["paper"], test=["tue"]).cases["paper"]
    assert next(each for each in again if each.key == case.key).fold not in ("", case.fold)


@pytest.mark.parametrize("name", ["report.pdf", "project/project.json", "project/broadcasts/tue.json"])
def test_a_report_never_replaces_the_projects_files(project, tmp_path, capsys, name):
    assert main(["evaluate", str(project.folder), "-o", str(tmp_path / name)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert name.rpartition("/")[2] in line
    assert len(Project.open(project.folder).base("tue").turns) == 24


def test_a_report_never_replaces_a_recordings_turns_whatever_the_project_names_as_sound(project, tmp_path, capsys):
    project.update_found(project.broadcast_ids()[-1], lambda base: replace(base, audio=Path(tmp_path.anchor)))
    project.update_found("tue", lambda base: replace(base, audio=write_tones(tmp_path / "tue.wav")))
    (tmp_path / "tue.wav.json").write_text("{}")
    assert main(["evaluate", str(project.folder), "-o", str(tmp_path / "tue.wav.json")]) == 1
    assert "write over" in capsys.readouterr().err


def test_a_report_replaces_only_an_unchanged_report_unless_told_to(project, tmp_path, capsys):
    path = tmp_path / "tables.csv"
    command = ["evaluate", str(project.folder), "--model", "paper", "-o", str(path)]
    assert [main(command), main(command)] == [0, 0]
    path.write_text("my own sums")
    assert main(command) == 1
    with pytest.raises(WouldOverwriteError):
        write_report(evaluate(project, models=["paper"]), path)
    assert ("--overwrite" in capsys.readouterr().err, path.read_text()) == (True, "my own sums")
    assert main([*command, "--overwrite"]) == 0
    assert "Soundbite F1" in path.read_text(encoding="utf-8")


def test_the_json_has_its_documented_keys(project):
    result = evaluate(project, test=["tue"]).as_dict()
    assert {"from_scratch", "seed", "top", "folds", "paper_settings", "notes"} < set(result)
    shared = {"interval", "broadcasts"}
    assert set(result["summary"]["default"]) == {"score", "segment_overlap", "topic_overlap", *shared}
    assert set(result["roles"]["paper"]) == {
        "soundbite_f1",
        "precision",
        "recall",
        "accuracy",
        "majority_accuracy",
        *shared,
    }
    assert set(result["stories"]["default"]) == {"boundary_f1", "precision", "recall", *shared}
    assert {"title", "columns", "rows", "note"} < set(result["tables"]["summary"])


def test_the_experiments_recognise_once_and_run_every_table(project, tmp_path, monkeypatch):
    project.update_found("tue", lambda base: replace(base, audio=write_tones(tmp_path / "tue.wav")))
    calls = []

    def recognise(broadcast, settings, **_):
        calls.append(broadcast.id)
        return broadcast.with_turns(replace(t, recognised=(Word(t.start, t.end, "mumble"),)) for t in broadcast.turns)

    monkeypatch.setattr(workflow, "recognise", recognise)
    monkeypatch.setattr(DefaultModel, "fit", lambda *_: None)
    tables = {table.key: table for table in evaluate(project, test=["tue"], experiments=True).experiments}
    assert {f"liu-table-{number}" for number in range(1, 6)} | {"maskey-figure-2", "maskey-table-1"} < set(tables)
    assert [len(tables[f"liu-table-{number}"].rows) for number in (2, 3, 4)] == [8, 10, 6]
    assert tables["liu-table-1"].rows[:2] == [("Fold 1, training", 2, 48, 12), ("Fold 1, test", 1, 24, 6)]
    f1 = {row[0]: row[1].value for row in tables["liu-table-4"].rows}
    assert f1["REF, three-way"] == 1 > f1["ASR_RSB, three-way"]
    assert tables["liu-table-5"].rows[0][1] == 1
    assert project.base("tue").turns[2].text == "Well, I never saw anything like it."
    assert list(evaluate(project, test=["tue"], experiments=True).experiments) == list(tables.values())
    assert calls == ["tue"]


def test_what_has_no_data_is_shown_as_not_run(tmp_path, monkeypatch):
    project = Project.open_or_create(tmp_path / "few")
    for name in ("one", "two"):
        project.add(bulletin(name, labelled=True, audio=write_tones(tmp_path / f"{name}.wav")), "ann")

    def offline(*_, **__):
        raise NewsdeskError("the recogniser cannot be downloaded")

    monkeypatch.setattr(workflow, "recognise", offline)
    monkeypatch.setattr(DefaultModel, "fit", lambda *_: None)
    result = evaluate(project, experiments=True)
    assert "paper" not in result.roles
    assert "needs 5 soundbites" in " ".join(result.notes)
    assert "cannot be downloaded" in " ".join(result.notes)
    assert "ASR_ASB, binary     not run" in result.as_text()


def test_runs_are_compared_on_the_labels_that_each_saw_and_can_be_returned_to(project, capsys):
    def relabel(role):
        for name in project.broadcast_ids():
            broadcast = project.labelled(name)
            project.add(broadcast.with_turns(replace(t, role=role(t)) for t in broadcast.turns), "ann")

    swapped = {Role.ANCHOR: Role.REPORTER, Role.REPORTER: Role.ANCHOR, Role.SOUNDBITE: Role.SOUNDBITE}
    relabel(lambda turn: swapped[turn.role])
    first = train(project, model="paper", paper=PaperSettings(smoothing=2)).name
    relabel(lambda turn: swapped[turn.role])
    second = train(project, model="paper", paper=PaperSettings(smoothing=2)).name
    comparison = compare_runs(project, first, second)
    assert (len(comparison.fixed), comparison.broke) == (3 * 18, [])
    assert len(compare_runs(project, second, first).broke) == 3 * 18

    assert main(["evaluate", str(project.folder), "--return-to", first]) == 0
    assert "smoothing 2" in capsys.readouterr().out
    assert (project.runs.in_use("paper").name, project.settings.model, project.settings.paper.smoothing) == (
        first,
        "paper",
        2,
    )
    assert [row[2] for row in runs_table(project).rows] == ["", "in use"]
