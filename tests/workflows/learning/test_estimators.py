"""scikit-learn estimators and feature functions, from Python."""

import re

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import newsdesk
from newsdesk import Estimator, NewsdeskError, Role, Turn
from newsdesk.models.default.model import DefaultModel
from newsdesk.workflows.learning import review
from tests.building import bulletin
from tests.plug_ins import ANCHORS


class Memory:
    """It has neither probabilities nor anything else of scikit-learn's."""

    def fit(self, rows, labels):
        self.seen = dict(zip(map(tuple, rows), labels, strict=True))

    def predict(self, rows):
        return [self.seen[tuple(row)] for row in rows]


def initial(turn):
    return ord(turn.speaker[0])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = newsdesk.Project.open_or_create(tmp_path_factory.mktemp("project"))
    for name, day in (("mon-am", 2), ("mon-pm", 2), ("tue", 3), ("wed", 4)):
        project.add(bulletin(name, labelled=True, date=f"2026-03-0{day}"), "ann")
    return project


def test_the_manuals_example_runs(pytestconfig, tmp_path, monkeypatch):
    page = (pytestconfig.rootpath / "docs" / "own-model.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    # Training the default model, to compare with, would take most of the time.
    monkeypatch.setattr(DefaultModel, "fit", lambda model, *_: model)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    evaluation, project = names["evaluation"], names["project"]
    assert names["table"].names[:2] == ["asks", "says_i"]
    assert (
        f"{len(names['table'].names) - 2} for a turn and {len(newsdesk.features(project, 'topic').names)} for" in page
    )
    assert evaluation.roles["logistic"].accuracy > evaluation.roles["majority"].accuracy
    assert evaluation.summary["logistic"].score > evaluation.summary["random"].score
    assert evaluation.stories["logistic"].boundary_f1 > evaluation.stories["anchor_turns"].boundary_f1
    assert review.avoided_errors(project, "logistic", "default")
    assert len((tmp_path / "summary.txt").read_text(encoding="utf-8").split()) > 100
    assert project.runs.names() == []


@pytest.mark.parametrize(
    "model",
    [
        Estimator(Memory(), [initial], variables="role", built_in=False),
        Estimator(make_pipeline(TfidfVectorizer(), LinearSVC()), variables="role"),
        Estimator(
            make_pipeline(make_column_transformer((TfidfVectorizer(), 0), remainder="passthrough"), LinearSVC()),
            [lambda turn: turn.text, lambda turn: turn.duration],
            variables="role",
            built_in=False,
        ),
        Estimator(
            GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 3]}, cv=LeaveOneGroupOut()), variables="role"
        ),
    ],
    ids=lambda model: model.name,
)
def test_any_estimator_learns_the_roles(project, model):
    result = newsdesk.evaluate(project, models=[model])
    assert result.roles[model.name].soundbite_f1 == 1 and not result.errors(model.name)
    assert model.name not in result.summary and not model.predicts


def test_no_label_reaches_a_feature(project, tmp_path):
    other = newsdesk.Project.open_or_create(tmp_path)
    for each in project.training_broadcasts():
        pairs = zip(each.turns, each.turns[5:] + each.turns[:5], strict=True)
        other.add(each.with_turns(replace(a, role=b.role, topic=b.topic, summary=b.summary) for a, b in pairs), "ann")
    peek = {"peek": lambda _, broadcast, row: broadcast.turns[row] != broadcast.turns[row].unlabelled()}
    for variable in ("role", "summary", "topic"):
        ours, theirs = (newsdesk.features(each, variable, peek) for each in (project, other))
        assert np.array_equal(ours.X, theirs.X) and not np.array_equal(ours.y, theirs.y)
        assert not ours.columns["peek"].any() and np.isfinite(ours.X).all()


def test_a_cut_at_a_story_does_not_show_in_its_features(tmp_path):
    texts = "The river rose. It is still high.", "Ministers voted today.", "They will meet again."
    project = newsdesk.Project.open_or_create(tmp_path)
    turns = [Turn(10 * at, 10 * at + 10, "Ada", text, topic="AB"[at > 0]) for at, text in enumerate(texts)]
    project.add(newsdesk.Broadcast("solo", tuple(turns), "en"), "ann")
    table = newsdesk.features(project, "topic", [lambda turn: turn.id == "t0"])
    assert [turn.text for turn, starts in zip(table.turns, table.y, strict=True) if starts] == [texts[1]]
    assert len(table.y) == 3 and table.columns["feature_1"].all() and not table.columns["opens_run"].any()


def test_the_table_has_evaluates_folds_and_a_name_for_each_column(project):
    mine = {"pair": lambda turn: (turn.start, None), "says": lambda turn: {turn.speaker[0]: 1}}
    table = newsdesk.features(project, "role", mine, built_in=False)
    assert table.names == ["pair.0", "pair.1", "says.A", "says.R", "says.G"]
    np.testing.assert_array_equal(table.X[1], [2, np.nan, 0, 1, 0])
    assert table.y[:3].tolist() == ["anchor", "reporter", "soundbite"]
    assert [sorted(set(table.broadcasts[test])) for _, test in table.folds] == [["mon-am", "mon-pm"], ["tue"], ["wed"]]
    assert all(sorted([*train, *test]) == list(range(48)) for train, test in table.folds)


def test_a_feature_is_worked_out_once_however_many_folds_there_are(project):
    calls = []
    newsdesk.evaluate(
        project, models=Estimator(DecisionTreeClassifier(), [lambda turn: calls.append(turn) or 0], variables="role")
    )
    assert len(calls) == 48


def test_a_trained_ranker_chooses_the_summary_and_the_default_models_do_the_rest(project, tmp_path):
    # It learns that the earlier a speaker's initial is in the alphabet, the better.
    given = Estimator(LinearRegression(), [initial], variables="summary", built_in=False)
    model = newsdesk.train(project, model=given)
    assert model.scores == {"summary_score": 1} and model.estimators["summary"].coef_[0] < 0
    blind = bulletin("new")
    renamed = (replace(turn, speaker="1st") if row == 9 else turn for row, turn in enumerate(blind.turns))
    newsdesk.write_broadcast(blind.with_turns(renamed), path := tmp_path / "new.json")
    assert [
        cut.turn.speaker for cut in newsdesk.summarize(path, length=newsdesk.Length.top("5%"), model=model).cuts
    ] == ["1st"]
    options = newsdesk.AnalysisOptions(model=model, length=newsdesk.Length.top("5%"))
    for _ in range(2):
        done = newsdesk.analyze_files([path], tmp_path / "out", options)
        [analyzed] = newsdesk.read_broadcasts(done.written[0])
        assert not done.skipped and [turn.speaker for turn in analyzed.turns if turn.summary] == ["1st"]
    assert analyzed.turns[0].role == Role.ANCHOR
    with pytest.raises(NewsdeskError, match="not trained"):
        newsdesk.suggest(blind, given)


def test_the_encoders_vectors_are_pooled_by_turn_and_by_speaker(project):
    table = newsdesk.features(project, built_in=False, meaning=True)
    own, speakers = np.hsplit(table.X, 2)
    assert (table.names[0], table.names[-1]) == ("meaning.0", "speaker_meaning.383")
    # The first reporter speaks twice, and the guests all say the same.
    assert not np.allclose(own[1], own[3]) and np.array_equal(speakers[1], speakers[3])
    assert own[2].any() and np.allclose(own[2], own[6], atol=0.01)


def test_any_other_model_can_be_given_as_an_object(project):
    exec(ANCHORS, names := {})
    model = newsdesk.train(project, model=names["Anchors"]())
    assert isinstance(model, names["Anchors"]) and model.scores["role_accuracy"] == 0.25
    assert [type(each.score) for each in newsdesk.suggest(bulletin(), model)] == [float] * 12


def test_mistakes_are_named(project):
    def broken(turn):
        return 1 / turn.start

    with pytest.raises(
        NewsdeskError, match=r"feature broken failed on .*ZeroDivisionError.*test_estimators.py, line"
    ) as caught:
        newsdesk.train(project, model=LogisticRegression(), features=[broken])
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    for models, features, message in [
        ([LogisticRegression], (), "is not a model"),
        ([LogisticRegression()], [lambda _: None], "LogisticRegression failed to learn the ranking: .* NaN"),
        (["default"], [initial], "go with a bare scikit-learn estimator"),
        ({"paper": Memory()}, (), "name of another model"),
    ]:
        with pytest.raises(NewsdeskError, match=message):
            newsdesk.evaluate(project, models=models, features=features)
