from functools import partial
from random import Random

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.models.default.features import acoustics
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.learners import stacking
from newsdesk.models.default.learners.fitting import fit_additive, fit_booster
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.stage import FeatureStage
from newsdesk.models.default.state import Modality, PipelineState
from newsdesk.models.default.tasks import OPENING, RANK, UNKNOWN
from newsdesk.models.folds import NO_FOLD, row_folds
from tests.models.synthetic import BANK, BANK_CLIP, FLOOD, FLOOD_REPORT, TRIAL, bulletin, marked_share, meeting, spoken


def test_one_broadcast_takes_over_where_the_material_differs():
    starter, adapted, unseen = DefaultModel(), DefaultModel().fit([meeting(1)]), [*map(meeting, range(9, 15))]
    assert np.mean([marked_share(starter.suggest(each), each) for each in unseen]) <= 0.2
    assert np.mean([marked_share(adapted.suggest(each), each) for each in unseen]) >= 0.8
    assert starter.notices(unseen[0]) and not adapted.notices(unseen[0])


def test_marks_on_turns_change_which_sentences_are_worth_hearing():
    def fond_of_clips(seed):
        stories = Random(seed).sample([(FLOOD, FLOOD_REPORT), (BANK, BANK_CLIP), (TRIAL, BANK_CLIP)], 3)
        lines = [line for at, (lead, rest) in enumerate(stories) for line in (("A", lead), (f"S{at}", rest))]
        turns = (replace(turn, summary=turn.text == BANK_CLIP) for turn in spoken(*lines).turns)
        return Broadcast(str(seed), tuple(turns), "en")

    before, after = (
        model.suggest(bulletin()) for model in (DefaultModel(), DefaultModel().fit([*map(fond_of_clips, range(8))]))
    )
    lead, clip = 3, 4
    assert before[clip].sentences[0].tells < 0.1 < 0.5 < before[lead].sentences[0].tells
    assert max(each.tells for each in after[clip].sentences) > 0.5 > after[lead].sentences[0].tells


def test_fitting_again_forgets_the_last_fit_and_ignores_unlabelled_broadcasts():
    again = DefaultModel().fit([meeting(1)]).fit([meeting(2), meeting(3, labelled=False), Broadcast("empty")])
    assert again.suggest(meeting(9)) == DefaultModel().fit([meeting(2)]).suggest(meeting(9))
    assert list(again.out_of_fold) == [meeting(2).id]


def test_without_labels_it_says_what_it_needs_and_stays_as_it_was():
    model = DefaultModel()
    with pytest.raises(TooFewLabelsError, match=r"ranking needs 2 turns.*roles need.*stories need"):
        model.fit([meeting(1, labelled=False)])
    assert model.suggest(bulletin()) == DefaultModel().suggest(bulletin())


def test_a_new_stage_needs_only_its_features():
    def counting(seed):
        turns = meeting(seed).turns
        return Broadcast(str(seed), tuple(replace(turn, summary=row % 7 == 3) for row, turn in enumerate(turns)))

    def weekday(state):
        return {"fourth": np.arange(len(state.arrays.turns)) % 7 == 3}

    plain, extended, unseen = DefaultModel(from_scratch=True), DefaultModel(from_scratch=True), counting(9)
    extended.stages.append(FeatureStage(Modality.STRUCTURE, "rank_by_weekday", RANK, [weekday]))
    found = [model.fit([counting(1), counting(2)]).suggest(unseen) for model in (plain, extended)]
    assert marked_share(found[0], unseen) < marked_share(found[1], unseen) == 1


def test_unreviewed_and_predicted_labels_are_not_targets():
    turns = (
        Turn(0, 1, summary=True),
        Turn(1, 2, summary=False),
        Turn(2, 3),
        Turn(3, 4, summary=True, predicted=(Kind.SUMMARY,)),
    )
    assert RANK.classes(BroadcastArrays(Broadcast("b", turns), worded=False)).tolist() == [1, 0, UNKNOWN, UNKNOWN]


def test_two_neighbouring_stories_with_one_title_are_two():
    turns = tuple(Turn(at, at + 1, "AB"[at % 2], topic="Weather", story_id=story) for at, story in enumerate("aab"))
    assert OPENING.classes(BroadcastArrays(Broadcast("b", turns), worded=False)).tolist() == [UNKNOWN, 0, 1]


def test_kinds_without_labels_stay_as_they_were():
    marks_only = meeting(1).with_turns(replace(turn, role=None, topic=None) for turn in meeting(1).turns)
    model = DefaultModel().fit([marks_only])
    assert [lack.split()[0] for lack in model.missing] == ["roles", "stories"]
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
    assert np.mean([marked_share(model.out_of_fold[each.id], each) for each in noise]) < 0.4


def test_out_of_fold_stories_are_not_read_off_the_cuts():
    lengths = (20, 20, 20, 9, 20, 9, 20, 9) * 4
    speakers, ends = "AABCBCBC" * 4, np.cumsum(lengths).tolist()
    turns = tuple(
        Turn(end - length, end, speaker, topic=str(2 * (row // 8) + (row % 8 > 0)))
        for row, (end, length, speaker) in enumerate(zip(ends, lengths, speakers, strict=True))
    )
    broadcast = Broadcast("cut at its stories", turns)
    model = DefaultModel(from_scratch=True).fit([broadcast])
    assert model.out_of_fold[broadcast.id][9].story_start < 0.1 < 0.8 < model.suggest(broadcast)[9].story_start


def folds(*dates, unlabelled=()):
    broadcasts = [Broadcast(str(number), date=date) for number, date in enumerate(dates)]
    classes = [np.full(3, UNKNOWN if number in unlabelled else 0) for number in range(len(dates))]
    return row_folds(broadcasts, [each != UNKNOWN for each in classes], 3).reshape(-1, 3).tolist()


def test_folds_go_by_date_then_by_broadcast_then_by_thirds():
    assert folds("mon", "tue", "mon", "wed", unlabelled=[3]) == [[0] * 3, [1] * 3, [0] * 3, [NO_FOLD] * 3]
    assert folds("mon", "mon") == [[0] * 3, [1] * 3]
    assert folds("mon", "tue", unlabelled=[0]) == [[NO_FOLD] * 3, [0, 1, 2]]


@pytest.mark.parametrize("fit", [partial(fit_booster, trees=200), fit_additive])
def test_a_learners_explanation_adds_up_to_its_logit(fit):
    matrix = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    wanted = (np.abs(matrix[:, :1]) > 1).astype(float)
    learner = fit(matrix, ("a", "b", "c"), wanted, np.ones(400), np.zeros((400, 1)))
    table = dict(zip("abc", matrix.T, strict=True))
    logits, effects = learner.predict(table)[:, 0], learner.explain(table, np.zeros(400, int))
    assert np.mean((logits > 0) == wanted[:, 0]) > 0.9
    assert np.ptp(logits - sum(effects.values())) < 1e-3
    assert effects["a"].std() > 5 * effects["b"].std()


def test_the_additive_model_finds_a_pair_among_many_and_one_label_barely_moves_it():
    matrix, unseen = np.random.default_rng(0).normal(size=(2, 1000, 30)).astype(np.float32)
    wanted, flipped = ((matrix[:, 3:4] * matrix[:, 7:8] > 0).astype(float) for _ in range(2))
    flipped[0] = 1 - flipped[0]
    before, after = (
        fit_additive(matrix, (), each, np.ones(1000), np.zeros((1000, 1))).logits(unseen)[:, 0]
        for each in (wanted, flipped)
    )
    assert np.mean((before > 0) == (unseen[:, 3] * unseen[:, 7] > 0)) > 0.85
    assert np.mean((before > 0) != (after > 0)) < 0.01


def test_a_very_common_class_is_thinned_without_changing_its_weight_or_redrawing_its_sample(monkeypatch):
    monkeypatch.setattr(stacking, "_MOST_ROWS", 100)

    def thinned(seeds):
        states = [PipelineState(meeting(seed), "", False, None) for seed in seeds]
        rows = stacking.TrainingRows(RANK, states, [np.zeros((len(each.arrays.turns), 1)) for each in states])
        chosen, weights = rows.thinned(np.flatnonzero(rows.known))
        assert np.bincount(rows.classes[chosen], weights) == pytest.approx(np.bincount(rows.classes), rel=0.2)
        assert len(chosen) < 0.6 * len(rows.classes)
        return chosen

    fewer, more = set(thinned(range(1, 12)) + len(meeting(0).turns)), set(thinned(range(12)))
    assert len(fewer & more) > 0.85 * len(fewer)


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
