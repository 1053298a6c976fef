import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.length import TOP_TENTH
from newsdesk.models import training
from newsdesk.models.default import DefaultModel
from newsdesk.models.paper.model import top_turns
from newsdesk.project.project import Project
from newsdesk.workflows import train as workflow
from newsdesk.workflows.runs import list_runs, read_run, run_broadcasts
from newsdesk.workflows.suggest import load_model, suggest
from newsdesk.workflows.train import train
from tests.models.synthetic import marked_share, meeting


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(training, "TREES", 15)


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for seed in (1, 2):
        project.add(meeting(seed), "ann")
    return project


def test_a_run_is_put_to_use_and_keeps_its_labels_and_scores(project):
    run = train(project.folder)
    assert run.scores["summary_score"] > 0.3 + run.scores_before["summary_score"]
    assert read_run(project, project.runs.in_use()) == run
    assert marked_share(suggest(meeting(9), load_model(project.folder)), meeting(9)) >= 0.8
    project.add(meeting(3), "ann")
    assert run_broadcasts(project, run.name) == project.training_broadcasts()[:2]


def test_a_run_that_validates_worse_is_kept_but_not_used(project, monkeypatch):
    good = train(project, from_scratch=True)
    fit = DefaultModel.fit
    monkeypatch.setattr(DefaultModel, "fit", lambda model, given, _: fit(model, [each.unlabelled() for each in given]))
    project.add(meeting(3), "ann")
    notices = []
    bad = train(project, from_scratch=True, notify=notices.append)
    assert not bad.accepted
    assert project.runs.in_use() == good.name
    assert project.runs.names() == [good.name, bad.name]
    assert "validated worse" in notices[-1]


def test_training_from_scratch_replaces_an_adapted_model_and_uses_no_starter(project):
    train(project)
    assert train(project, from_scratch=True).accepted
    assert load_model(project).panel.base is None


def test_says_which_labels_are_missing(tmp_path):
    project = Project.open_or_create(tmp_path)
    project.add(meeting(1, labelled=False), "ann")
    with pytest.raises(TooFewLabelsError, match=r"marked for the summary.*roles need.*changes of topic"):
        train(project)
    assert project.runs.names() == []
    project.add(meeting(2).with_turns(replace(turn, role=None) for turn in meeting(2).turns), "ann")
    assert [lack.split()[0] for lack in train(project).missing] == ["roles"]


def test_automatic_runs_keep_the_settings_of_the_run_in_use(project):
    from_scratch = train(project, from_scratch=True)
    assert train(project, automatic=True) == from_scratch


def test_automatic_runs_wait_for_new_labels_and_old_ones_go(project, monkeypatch):
    monkeypatch.setattr(workflow, "AUTOMATIC_RUNS_KEPT", 1)
    by_hand = train(project)
    assert train(project, automatic=True) == by_hand
    for seed in range(3, 7):
        project.add(meeting(seed), "ann")
        newest = train(project, automatic=True)
    assert {by_hand.name, newest.name, project.runs.in_use()} <= set(project.runs.names())
    assert len(project.runs.names()) <= 3


def test_a_damaged_model_in_use_is_replaced(project):
    broken = train(project)
    (project.runs.folder(broken.name) / "adapted.npz").write_bytes(b"junk")
    train(project)
    assert isinstance(load_model(project), DefaultModel)


def test_the_papers_model_is_trained_on_first_use_and_picks_its_own_top_tenth(project):
    train(project)
    model = load_model(project, "paper")
    load_model(project, "paper")
    assert [run.model for run in list_runs(project)] == ["default", "paper"]
    chosen = [index for index, each in enumerate(suggest(meeting(9), model)) if each.summary]
    assert chosen == sorted(top_turns([each.score for each in model.suggest(meeting(9))], TOP_TENTH))
    project.add(meeting(3), "ann")
    train(project)
    load_model(project, "paper")
    assert list_runs(project)[-1].model == "paper"


def test_the_command_prints_scores_and_takes_the_papers_options(project, capsys):
    assert main(["train", str(project.folder), "--from-scratch"]) == 0
    assert "held-out summary score" in capsys.readouterr().out
    assert main(["train", str(project.folder), "--classifier", "maxent"]) == 0
    assert [(run.from_scratch, run.paper and run.paper.classifier) for run in list_runs(project)] == [
        (True, None),
        (True, "maxent"),
    ]
    assert main(["train", str(project.folder), "--model", "default", "--cutoff", "1"]) == 1
