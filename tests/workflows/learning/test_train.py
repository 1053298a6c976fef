import shutil
import subprocess

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.models.registry import MODELS
from newsdesk.project.project import Project
from newsdesk.project.store import runs
from newsdesk.workflows.analysis.route import suggest
from newsdesk.workflows.learning import working_set
from newsdesk.workflows.learning.loading import load_model
from newsdesk.workflows.learning.snapshots import read_snapshots
from newsdesk.workflows.learning.train import train, train_if_needed
from tests.models.synthetic import marked_share, meeting

DEFAULT = MODELS["default"].model_class


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for seed in (1, 2):
        project.add(meeting(seed), "ann")
    return project


def test_a_run_is_put_to_use_and_keeps_its_labels_and_scores(project):
    run = train(project.folder)
    assert run.scores["summary_score"] > 0.8 > run.scores_before["summary_score"]
    assert project.runs.in_use() == run
    assert marked_share(suggest(meeting(9), load_model(project.folder)), meeting(9)) >= 0.8
    project.add(meeting(3), "ann")
    assert [each.turns for each in read_snapshots(project, run)] == [
        each.turns for each in project.training_broadcasts()[:2]
    ]


def test_a_run_that_validates_worse_is_kept_but_not_used(project, monkeypatch):
    good = train(project, from_scratch=True)
    fit = DEFAULT.fit

    def contrary(broadcast):
        return broadcast.with_turns(replace(turn, summary=not turn.summary) for turn in broadcast.turns)

    monkeypatch.setattr(DEFAULT, "fit", lambda model, given, _: fit(model, list(map(contrary, given))))
    project.add(meeting(3), "ann")
    notices = []
    bad = train(project, from_scratch=True, notify=notices.append)
    assert (bad.accepted, project.runs.in_use(), list(project.runs)) == (False, good, [good, bad])
    assert "validated worse" in notices[-1]
    shutil.rmtree(project.folder / ".local")
    assert project.runs.in_use() == good


def test_training_from_scratch_replaces_an_adapted_model_and_names_no_starter(project):
    adapted, alone = train(project), train(project, from_scratch=True)
    assert project.runs.in_use() == alone
    assert alone.basis == load_model(project).basis == DEFAULT(from_scratch=True).basis
    assert adapted.basis == DEFAULT().basis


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
    project.add(meeting(3), "ann")
    assert train(project, automatic=True).settings == from_scratch.settings


def test_old_automatic_runs_go_and_those_asked_for_stay(project, monkeypatch):
    monkeypatch.setattr(runs, "AUTOMATIC_RUNS_KEPT", 1)
    by_hand = train(project, model="paper")
    made = []
    for seed in range(3, 7):
        project.add(meeting(seed).with_turns(replace(turn, role=None) for turn in meeting(seed).turns), "ann")
        made.append(train(project, model="paper", automatic=True))
    in_use = project.runs.in_use("paper")
    assert set(project.runs.names()) == {by_hand.name, in_use.name, [run for run in made if run != in_use][-1].name}


def test_a_damaged_model_in_use_is_named_and_replaced(project):
    [weights] = project.runs.folder(train(project).name).glob("*.npz")
    weights.write_bytes(b"junk")
    with pytest.raises(NewsdeskError, match="damaged"):
        load_model(project)
    assert train(project) == project.runs.in_use()
    assert load_model(project).suggest(meeting(9))


def test_loading_never_trains(project):
    with pytest.raises(NewsdeskError, match="train --model paper"):
        load_model(project, "paper")
    load_model(project)
    train_if_needed(project)
    assert project.runs.names() == []


def test_the_papers_model_is_trained_on_first_use_and_picks_its_own_top_tenth(project):
    train(project)
    for _ in range(2):
        train_if_needed(project, "paper")
    assert [(run.model, run.automatic) for run in project.runs] == [("default", False), ("paper", True)]
    model = load_model(project, "paper")
    suggestions = suggest(meeting(9), model)
    best = sorted(range(len(suggestions)), key=lambda row: -suggestions[row].score)[:5]
    assert [row for row, each in enumerate(suggestions) if each.summary] == sorted(best)
    project.add(meeting(3), "ann")
    train(project)
    train_if_needed(project, "paper")
    assert [run.model for run in project.runs] == ["default", "paper"] * 2


def test_the_command_prints_scores_and_takes_the_papers_options(project, capsys):
    assert main(["train", str(project.folder), "--from-scratch"]) == 0
    assert "held-out summary score" in capsys.readouterr().out
    assert main(["train", str(project.folder), "--classifier", "maxent"]) == 0
    assert [(run.from_scratch, run.options and run.options.classifier) for run in project.runs] == [
        (True, None),
        (True, "maxent"),
    ]
    assert main(["train", str(project.folder), "--model", "default", "--cutoff", "1"]) == 1


def git(folder, *words):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(project):
    git(project.folder, "add", "--all")
    git(project.folder, "commit", "-m", "Work")


def clone(project, name):
    git(project.folder.parent, "clone", project.folder.name, name)
    return Project.open(project.folder.parent / name)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_two_git_clones_both_retrain_and_merge_without_a_conflict(project):
    git(project.folder, "init")
    shared = train(project)
    commit(project)
    ann, bob = clone(project, "ann"), clone(project, "bob")
    assert ann.runs.in_use() == shared

    asked, automatic = {}, {}
    for seed, (name, copy) in enumerate({"ann": ann, "bob": bob}.items(), 3):
        asked[name] = train(copy, from_scratch=True)
        copy.add(meeting(seed), name)
        automatic[name] = train(copy, automatic=True)
        commit(copy)
    anns_choice = ann.runs.in_use()
    git(ann.folder, "pull", "--no-rebase", "--no-edit", "../bob")

    assert git(ann.folder, "status", "--porcelain") == ""
    assert ann.runs.in_use() == anns_choice
    assert list(ann.runs) == [shared, asked["ann"], automatic["ann"], asked["bob"]]
    assert train(ann, automatic=True).counts["broadcasts"] == 4
    assert git(ann.folder, "status", "--porcelain") == ""
    fresh = clone(ann, "fresh")
    assert (list(fresh.runs), fresh.runs.in_use()) == ([shared, *asked.values()], asked["bob"])
    assert marked_share(suggest(meeting(9), load_model(fresh)), meeting(9)) >= 0.8


@pytest.mark.parametrize("choice", [b"<<<<<<< HEAD\n{}", b"", b"[1]", b'{"paper": "gone"}', b'{"paper": "../.."}'])
def test_a_damaged_choice_gives_the_newest_accepted_run_and_a_shared_choice_is_never_read(project, choice):
    older, newer = train(project, model="paper"), train(project, model="paper")
    project.runs.use(older)
    assert project.runs.in_use("paper") == older
    (project.folder / "runs/in-use.json").write_text(f'{{"paper": "{older.name}"}}')
    (project.folder / ".local/runs/in-use.json").write_bytes(choice)
    assert project.runs.in_use("paper") == newer
    project.runs.use(older)
    assert project.runs.in_use("paper") == older


def test_retraining_by_itself_reads_the_hours_labelled_last_and_crowds_out_no_variable(project, monkeypatch):
    monkeypatch.setattr(working_set, "WORKING_HOURS", 1.5 * meeting(1).duration / 3600)
    for seed in (3, 4):
        project.add(meeting(seed).with_turns(replace(t, summary=None, topic=None) for t in meeting(seed).turns), "ann")
    whole = train(project)
    assert whole.counts["broadcasts"] == 4 and train(project, automatic=True) == whole
    project.add(meeting(5).with_turns(replace(t, summary=None, topic=None) for t in meeting(5).turns), "ann")
    run = train(project, automatic=True)
    assert [each.id for each in read_snapshots(project, run)] == ["meeting-2", "meeting-5"] and not run.missing
