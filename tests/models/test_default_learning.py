from random import Random

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.errors import FileError
from newsdesk.formats.registry import read_broadcasts
from newsdesk.models import acoustics, training
from newsdesk.models.augmenting import as_recognised, with_prompt_topics
from newsdesk.models.build_starter import train_starter
from newsdesk.models.bulletins import as_bulletin
from newsdesk.models.default import DefaultModel
from newsdesk.models.fitting import fit_booster
from newsdesk.models.lessons import assign_folds
from newsdesk.models.reading import Reading
from newsdesk.models.targets import UNKNOWN, targets
from tests.models.synthetic import BANK, FLOOD, bulletin, marked_share, meeting, spoken


@pytest.fixture(scope="module")
def adapted():
    return DefaultModel().fit([meeting(1)])


def test_one_broadcast_takes_over_where_the_material_differs(adapted):
    unseen = meeting(9)
    assert marked_share(DefaultModel().suggest(unseen), unseen) <= 0.2
    assert marked_share(adapted.suggest(unseen), unseen) >= 0.8
    assert not adapted.ignores_words(unseen)


def test_a_saved_model_suggests_the_same(adapted, tmp_path):
    adapted.save(tmp_path)
    assert DefaultModel.load(tmp_path).suggest(meeting(9)) == adapted.suggest(meeting(9))


@pytest.mark.parametrize("damage", ["truncated", "pickled", "out of range"])
def test_a_damaged_model_is_refused(adapted, tmp_path, damage):
    adapted.save(tmp_path)
    [path] = tmp_path.iterdir()
    with np.load(path) as stored:
        arrays = dict(stored)
    if damage == "truncated":
        path.write_bytes(path.read_bytes()[:2000])
    else:
        roots = np.array([print], object) if damage == "pickled" else np.array([10**8])
        np.savez(path, **arrays | {"words.rank/roots": roots})
    with pytest.raises(FileError, match="damaged"):
        DefaultModel.load(tmp_path)


def test_unreviewed_and_predicted_labels_are_not_targets():
    turns = (
        Turn(0, 1, summary=True),
        Turn(1, 2, summary=False),
        Turn(2, 3),
        Turn(3, 4, summary=True, predicted=(Kind.SUMMARY,)),
    )
    assert targets("rank", Reading(Broadcast("b", turns), worded=False)).tolist() == [1, 0, UNKNOWN, UNKNOWN]


def test_kinds_without_labels_stay_as_they_were():
    marks_only = meeting(1).with_turns(replace(turn, role=None, topic=None) for turn in meeting(1).turns)
    model = DefaultModel().fit([marks_only])
    assert [each.role_confidence for each in model.suggest(bulletin())] == [
        each.role_confidence for each in DefaultModel().suggest(bulletin())
    ]


def test_held_out_scores_do_not_reward_memorising():
    random = Random(0)
    noise = [
        each.with_turns(replace(turn, summary=random.random() < 0.15) for turn in each.turns)
        for each in map(meeting, range(3))
    ]
    model = DefaultModel(from_scratch=True).fit(noise)
    assert np.mean([marked_share(*pair) for pair in zip(model.held_out, noise, strict=True)]) < 0.4


def test_a_date_stays_in_one_fold():
    classes = [np.zeros(2, int)] * 3 + [np.full(2, UNKNOWN)]
    assert assign_folds(["mon", "tue", "mon", "wed"], classes).tolist() == [0, 0, 1, 1, 0, 0, -1, -1]


@pytest.mark.parametrize(("gain", "used"), [(-10, True), (1, False)])
def test_co_training_is_used_only_when_it_gains_enough(monkeypatch, adapted, gain, used):
    monkeypatch.setattr(training, "_CO_TRAINING_GAIN", gain)
    model = DefaultModel().fit([meeting(1), meeting(2, labelled=False)])
    assert adapted.co_trained is None
    assert model.co_trained is used
    assert np.mean([marked_share(model.suggest(each), each) for each in map(meeting, range(9, 15))]) >= 0.6


def test_a_boosters_explanation_adds_up_to_its_logit():
    matrix = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    wanted = (np.abs(matrix[:, :1]) > 1).astype(float)
    booster = fit_booster(matrix, np.array(["a", "b", "c"]), wanted, np.ones(400), np.zeros((400, 1)), 200)
    table = dict(zip("abc", matrix.T, strict=True))
    logits, effects = booster.predict(table)[:, 0], booster.explain(table, np.zeros(400, int))
    assert np.mean((logits > 0) == wanted[:, 0]) > 0.9
    assert np.ptp(logits - sum(effects.values())) < 1e-3
    assert effects["a"].std() > 5 * effects["b"].std()


def tone(hertz, seconds):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * acoustics.RATE)) / acoustics.RATE)


def test_contours_give_a_tones_pitch_and_level():
    level, pitch = acoustics.contours(np.concatenate([tone(200, 1), np.zeros(acoustics.RATE)]))
    assert 2 ** (pitch[3] / 12) == pytest.approx(200, rel=0.03)
    assert level[3] == pytest.approx(10 * np.log10(0.3**2 / 2), abs=0.3)
    assert pitch[-1] == 0


def test_the_ranking_learns_from_pitch_and_survives_a_missing_recording(tmp_path):
    def sung(seed):
        marks = [index in Random(seed).sample(range(40), 8) for index in range(40)]
        path = tmp_path / f"{seed}.wav"
        soundfile.write(path, np.concatenate([tone(190 if mark else 130, 2) for mark in marks]), acoustics.RATE)
        turns = tuple(Turn(2 * at, 2 * at + 2, "AB"[at % 2], summary=mark) for at, mark in enumerate(marks))
        return Broadcast(str(seed), turns, audio=path)

    model, unseen = DefaultModel().fit([sung(1), sung(2)]), sung(3)
    found = model.suggest(unseen)
    assert marked_share(found, unseen) == 1
    assert "spoken higher than usual" in [reason.text for reason in max(found, key=lambda each: each.score).reasons]
    assert model.suggest(replace(unseen, audio=tmp_path / "gone.wav")) == model.suggest(replace(unseen, audio=None))


def test_a_late_topic_change_moves_back_a_sentence():
    lead, rest = BANK.split(". ", 1)
    first, second = spoken(("A", f"{FLOOD} {lead}."), ("A", rest)).turns
    mended = with_prompt_topics(Broadcast("b", (replace(first, topic="flood"), replace(second, topic="bank"))))
    assert [turn.text for turn in mended.turns] == [FLOOD, BANK]


def test_a_synthetic_bulletin_has_one_anchor_and_marks_each_lead():
    for seed in range(5):
        turns = as_bulletin(meeting(seed), Random(seed)).turns
        assert {turn.speaker for turn in turns if turn.role is Role.ANCHOR} == {"anchor"}
        assert sorted(turn.topic for turn in turns if turn.summary) == sorted({turn.topic for turn in turns} - {""})


def test_a_recognised_copy_differs_but_keeps_its_marks():
    copy = as_recognised(meeting(1), Random(0))
    assert copy.turns != meeting(1).turns
    assert sum(turn.summary for turn in copy.turns) == 6


def test_the_starters_recipe_finds_soundbites_on_another_date(data):
    programmes = [read_broadcasts(path)[0] for path in sorted((data / "cnn").glob("*.json"))]
    model = DefaultModel(from_scratch=True)
    model.panel = train_starter(programmes[:3], [])
    right = [
        turn.role == guess.role
        for each in programmes[-4:]
        for turn, guess in zip(each.turns, model.suggest(each), strict=True)
        if turn.role
    ]
    assert np.mean(right) > 0.88
