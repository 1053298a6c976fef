import json
import random
import subprocess
import sys
from argparse import ArgumentParser
from math import log

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import csr_matrix
from sklearn.svm import SVC

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.errors import FileError, NewsdeskError, TooFewLabelsError
from newsdesk.models.paper import tuning
from newsdesk.models.paper.lexical import lexical_features, sentences_of, structural_features
from newsdesk.models.paper.machines import squared_distances
from newsdesk.models.paper.model import PaperModel
from newsdesk.models.paper.settings import PaperSettings, add_paper_options, paper_settings
from newsdesk.models.paper.weighting import Vectorizer, examples_of, global_weights, weighted

TRANSCRIPT = [sentences_of(text, "en") for text in ("Hello. Over there.", "I ran. Far away. I did.", "Thanks. Bye.")]
CUES = {
    "en": {Role.ANCHOR: "good evening", Role.REPORTER: "reporting live", Role.SOUNDBITE: "i was scared"},
    "zh": {Role.ANCHOR: "观众朋友晚上好", Role.REPORTER: "本台记者报道", Role.SOUNDBITE: "我觉得很高兴"},
}


def bulletin(seed, language="en"):
    chance = random.Random(seed)
    roles = chance.sample([*Role] * 8, 24)
    turns = [
        Turn(i * 9, i * 9 + 8, role, f"{CUES[language][role]} w{chance.randrange(30)}.", role, summary=i % 8 == 0)
        for i, role in enumerate(roles)
    ]
    return Broadcast(f"b{seed}", tuple(turns), language)


def test_lexical_and_structural_features():
    def middle(**settings):
        return lexical_features(TRANSCRIPT, PaperSettings(**settings))[1]

    own = {"lf1:i": 2, "lf1:ran": 1, "lf1:did": 1, "lf1:i ran": 1, "lf1:i did": 1}
    assert middle(features="lf1") == own
    assert middle() == {**own, "lf2:over": 1, "lf2:there": 1, "lf2:over there": 1, "lf2:thanks": 1}
    assert not any(" " in name for name in middle(unigrams_only=True))
    assert middle(all_sentences=True)["all:far away"] == 1
    assert structural_features(TRANSCRIPT[1]) == (6, 3, 2)
    assert lexical_features([[["once"]]], PaperSettings()) == [{"lf1:once": 1}]


@pytest.mark.parametrize(
    ("weighting", "first_row"),
    [
        ("frequency", [2, 1, 3]),
        ("tfidf", [2 * log(3 / 2), 0, 3 * log(3)]),
        ("tfiwf", [2 * log(9 / 3), log(9 / 3), 3 * log(9 / 3)]),
        ("entropy", [log(3) * (1 + (2 / 3 * log(2 / 3) + 1 / 3 * log(1 / 3)) / log(3)), 0, log(4)]),
    ],
)
def test_equations_1_to_4_against_worked_values(weighting, first_row):
    counts = csr_matrix([[2.0, 1, 3], [1, 1, 0], [0, 1, 0]])
    weights = global_weights(counts, weighting)
    plain = weighted(counts, weights, PaperSettings(weighting=weighting, unit_length=False))
    assert plain.toarray()[0] == pytest.approx(first_row)
    scaled = weighted(counts, weights, PaperSettings(weighting=weighting))
    assert scaled.toarray()[0] == pytest.approx(first_row / np.linalg.norm(first_row))


def test_the_cutoff_keeps_features_seen_more_than_once():
    settings = PaperSettings(cutoff=1, features="lf")
    assert Vectorizer.fit(examples_of(TRANSCRIPT, settings), settings).names == ["lf2:i", "lf1:i"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("precomputed", [1000, 0])
def test_plain_arrays_predict_as_libsvm_does(classes, precomputed, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_PRECOMPUTED", precomputed)
    chance = np.random.default_rng(0)
    train, test, targets = chance.random((90, 5)), chance.random((300, 5)), chance.integers(classes, size=90)
    machine = tuning.svm_with(csr_matrix(train), targets, 10, 2.0)
    libsvm = SVC(C=10, gamma=2.0, decision_function_shape="ovo").fit(train, targets)
    clear = np.abs(libsvm.decision_function(test)).reshape(300, -1).min(axis=1) > 0.01
    assert clear.mean() > 0.9
    assert machine.predict(csr_matrix(test))[0][clear].tolist() == libsvm.predict(test)[clear].tolist()


def test_distances_against_worked_values():
    # The first feature is common and the others are rare, so both kinds of product count.
    others = np.hstack([np.ones((40, 1)), 2 * np.eye(40)])
    distances = np.concatenate(list(squared_distances(csr_matrix(np.tile(others[:1], (300, 1))), csr_matrix(others))))
    assert distances.tolist() == [[0, *[8] * 39]] * 300


def test_the_svm_of_two_points_against_worked_values():
    machine = tuning.svm_with(csr_matrix([[0.0], [1.0]]), np.array([0, 1]), 100, log(2))
    # With k = exp(-gamma) = 1/2 between them, both coefficients are 1 / (1 - k) in size, and the intercept is 0.
    assert (*machine.coefficients[0], *machine.intercepts) == pytest.approx((2, -2, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("language", "settings"),
    [
        ("en", {}),
        ("zh", {"weighting": "tfiwf"}),
        ("en", {"formulation": "binary", "weighting": "tfidf"}),
        ("en", {"classifier": "maxent", "features": "lf1"}),
        ("en", {"classifier": "maxent", "formulation": "binary", "weighting": "frequency"}),
    ],
)
def test_each_variant_learns_and_survives_saving(language, settings, tmp_path):
    model = PaperModel(PaperSettings(**settings)).fit([bulletin(seed, language) for seed in range(3)])
    unseen = bulletin(9, language)
    suggestions = model.suggest(unseen.unlabelled())
    binary = settings.get("formulation") == "binary"
    expected = [None if binary and turn.role != Role.SOUNDBITE else turn.role for turn in unseen.turns]
    assert [each.role for each in suggestions] == expected
    assert model.predicts == {Kind.SUMMARY, Kind.ROLE}
    model.save(tmp_path)
    assert PaperModel.load(tmp_path).suggest(unseen) == suggestions


def test_predicting_needs_no_scikit_learn(tmp_path):
    PaperModel().fit([bulletin(0)]).save(tmp_path)
    script = (
        "import sys, pathlib; from newsdesk.models.paper.model import *; from newsdesk.core.broadcast import Turn;"
        "model = PaperModel.load(pathlib.Path(sys.argv[1]));"
        "print(model.suggest(Broadcast('b', (Turn(0, 1, text='I was scared'),)))[0].role, 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split() == [
        "soundbite",
        "False",
    ]


def test_turns_of_unknown_role_are_ignored():
    training = bulletin(0)
    unknown = Turn(900, 905, text="First. Mystery. Last.")
    model = PaperModel().fit([training.with_turns([*training.turns, unknown])])
    assert "lf1:first" not in model.roles.vectorizer.names
    assert "lf2:first" in model.roles.vectorizer.names


def test_too_few_labels_are_named():
    few = bulletin(0).with_turns(bulletin(0).turns[:4])
    assert "needs 5 soundbites" in PaperModel().fit([few]).missing[0]
    with pytest.raises(TooFewLabelsError, match=r"marked for the summary.*needs 5 soundbites"):
        PaperModel().fit([few.unlabelled()])


@pytest.mark.parametrize("damage", ["truncated", "bad index", "pickle", "short table", "short weights", "short svm"])
def test_a_damaged_model_is_refused(damage, tmp_path):
    PaperModel().fit([bulletin(0)]).save(tmp_path)
    path = tmp_path / "paper.npz"
    with np.load(path) as archive:
        arrays = dict(archive)
    if damage == "truncated":
        path.write_bytes(path.read_bytes()[:500])
    else:
        _, network, roles = json.loads(arrays["description"].tobytes()).values()
        indices = roles["machine"]["vectors"][1]
        name = {
            "short table": network["tables"][1],
            "short weights": roles["vectorizer"]["weights"],
            "short svm": roles["machine"]["coefficients"],
        }.get(damage, indices)
        arrays[name] = {"bad index": arrays[name] + 10**6, "pickle": [object()]}.get(damage, arrays[name][1:])
        np.savez(path, **arrays)
    with pytest.raises(FileError, match=r"paper\.npz: this model is damaged"):
        PaperModel.load(tmp_path)


def test_options_change_only_what_they_name():
    parser = ArgumentParser()
    add_paper_options(parser)
    arguments = parser.parse_args(["--smoothing", "0", "--length-edges", "3,9.5", "--no-unit-length"])
    expected = PaperSettings(smoothing=0, length_edges=(3, 9.5), unit_length=False, cutoff=1)
    assert paper_settings(arguments, PaperSettings(cutoff=1)) == expected
    with pytest.raises(NewsdeskError, match="rising"):
        paper_settings(parser.parse_args(["--position-edges", "50,10"]))


def test_the_search_holds_out_whole_dates_and_knows_none_of_their_words(monkeypatch):
    def on(day, seed):
        turns = (replace(turn, text=f"{turn.text[:-1]} day{day}.") for turn in bulletin(seed).turns)
        return replace(bulletin(seed).with_turns(turns), date=f"2026-03-0{day}")

    searched, fit = [], Vectorizer.fit

    def noting_days(examples, settings):
        vectorizer = fit(examples, settings)
        searched.append(([day for day in (1, 2) if f"lf1:day{day}" in vectorizer.vocabulary], len(examples)))
        return vectorizer

    monkeypatch.setattr(Vectorizer, "fit", noting_days)
    PaperModel().fit([on(1, 0), on(2, 1), on(1, 2)])
    assert sorted(searched) == [([1], 48), ([1, 2], 72), ([2], 24)]


@pytest.mark.parametrize("classifier", ["svm", "maxent"])
def test_roles_that_each_fill_one_date_are_learned_untuned(classifier):
    def only(role, day):
        turns = (turn for turn in bulletin(day).turns if turn.role == role)
        return replace(bulletin(day).with_turns(turns), date=f"2026-03-0{day}")

    model = PaperModel(PaperSettings(classifier=classifier, features="lf1"))
    model.fit([only(Role.ANCHOR, 1), only(Role.SOUNDBITE, 2)])
    assert {each.role for each in model.suggest(only(Role.SOUNDBITE, 3))} == {Role.SOUNDBITE}
