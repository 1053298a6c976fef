"""A model that newsdesk knows only from its entry in the registry is trained, listed and reviewed like the others."""

import json

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.report.files import as_html
from newsdesk.models.interface import Model
from newsdesk.models.registry import MODELS, ModelSpec
from newsdesk.project.project import Project
from newsdesk.workflows.learning.evaluate import evaluate
from newsdesk.workflows.learning.loading import load_model
from newsdesk.workflows.learning.runs import return_to_run, runs_table
from newsdesk.workflows.learning.train import train, train_if_needed
from tests.building import bulletin


class FirstWordModel(Model):
    """Remembers the role of each first word, and takes every turn for a new story. It does not cross-fit."""

    predicts = frozenset(Kind)

    def __init__(self, roles=None):
        self.roles = roles or {}

    def fit(self, broadcasts, progress=None):
        self.roles = {turn.text.split()[0]: turn.role for each in broadcasts for turn in each.turns if turn.role}
        return self

    def suggest(self, broadcast):
        roles = [Role(self.roles.get(turn.text.split()[0], "anchor")) for turn in broadcast.turns]
        return tuple(
            Suggestion(
                0.9 if role is Role.ANCHOR else 0.1, role=role, role_confidence=1, topic="News", story_id=turn.id
            )
            for turn, role in zip(broadcast.turns, roles, strict=True)
        )

    def save(self, folder):
        (folder / "roles.json").write_text(json.dumps(self.roles))

    @classmethod
    def load(cls, folder):
        return cls(json.loads((folder / "roles.json").read_text()))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "own", ModelSpec("own", "My models", f"{__name__}:FirstWordModel"))
    project = Project.open_or_create(tmp_path)
    for day in (1, 2, 3):
        broadcast = bulletin(f"day-{day}", labelled=True, date=f"2026-03-0{day}")
        # On the last day a soundbite opens as the reporters do.
        changed = replace(broadcast.turns[2], text="Here we go.") if day == 3 else broadcast.turns[2]
        project.add(broadcast.with_turns([*broadcast.turns[:2], changed, *broadcast.turns[3:]]), "ann")
    return project


def test_training_and_review_give_the_same_scores(project):
    run, result = train(project, model="own"), evaluate(project, models=["own"], folds=3)
    assert run.scores["summary_score"] == result.summary["own"].score == 1
    assert run.scores["soundbite_f1"] == result.roles["own"].soundbite_f1 < 1
    assert run.scores["boundary_f1"] == result.stories["own"].boundary_f1 < 1
    assert b"Own" in as_html(result)


def test_it_is_trained_on_first_use_listed_and_returned_to(project, capsys):
    train_if_needed(project, "own")
    assert load_model(project, "own").suggest(bulletin())[2].role == Role.SOUNDBITE
    assert main(["train", str(project.folder), "--model", "own"]) == 0
    assert "(before: 1.000)" in capsys.readouterr().out
    return_to_run(project, project.runs.names()[0])
    assert [(row[2], row[-1]) for row in runs_table(project).rows] == [("", "own"), ("in use", "own")]


def test_cuts_inside_one_speakers_talk_do_not_give_the_stories_away(project):
    for name in project.broadcast_ids():
        project.update_found(name, lambda base: base.with_turns(replace(turn, speaker="Ada") for turn in base.turns))
    assert train(project, model="own").scores["boundary_f1"] == 0


def test_the_model_in_use_keeps_its_held_out_suggestions_when_turns_are_recut(project):
    first = train(project, model="own")
    project.update_found(
        "day-1", lambda base: base.with_turns(replace(turn, id=f"new-{turn.id}") for turn in base.turns)
    )
    assert train(project, model="own").scores_before == first.scores
