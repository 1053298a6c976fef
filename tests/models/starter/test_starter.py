from random import Random

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.formats.registry import read_broadcasts
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.stage import TreeStage
from newsdesk.models.default.state import PipelineState
from newsdesk.models.starter import weights as starter
from newsdesk.models.starter.augmenting import as_recognised, with_prompt_topics
from newsdesk.models.starter.build import train_starter
from newsdesk.models.starter.synthetic_bulletins import as_bulletin
from tests.models.synthetic import BANK, FLOOD, bulletin, meeting, spoken


def test_the_starter_is_small_and_holds_no_text():
    assert sum(path.stat().st_size for path in starter.FOLDER.iterdir()) < 5_000_000
    with np.load(starter.WEIGHTS, allow_pickle=False) as stored:
        assert {name for name in stored if stored[name].dtype.kind not in "fi"} == {"basis", "description"}
        assert b" " not in stored["description"].tobytes()


def test_the_starter_was_built_on_todays_stages_and_features():
    state = PipelineState(bulletin(), "en", read=True, contours=None)
    for stage in DefaultModel().stages:
        if state.offers[stage.modality]:
            stage.predict(state)
            if isinstance(stage, TreeStage):
                assert tuple(state.evidence[stage.task][-1][0]) == stage.starter.learner.names


def test_knows_which_broadcasts_it_has_seen(data):
    [seen] = read_broadcasts(min((data / "cnn").glob("*.json")))
    assert starter.has_seen(replace(seen, id="renamed").with_turns(seen.turns[1:]))
    assert starter.has_seen(seen.with_turns(replace(turn, text="") for turn in seen.turns))
    assert not starter.has_seen(read_broadcasts(data / "audio" / "voa-newscast.json")[0])
    assert not starter.has_seen(bulletin())
    assert DefaultModel().has_seen(seen) and not DefaultModel(from_scratch=True).has_seen(seen)


def test_a_late_topic_change_moves_back_a_sentence():
    lead, rest = BANK.split(". ", 1)
    first, second = spoken(("A", f"{FLOOD} {lead}."), ("A", rest)).turns
    moved = with_prompt_topics(Broadcast("b", (replace(first, topic="flood"), replace(second, topic="bank"))))
    assert [turn.text for turn in moved.turns] == [FLOOD, BANK]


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
    model = train_starter(programmes[:3], [])
    right = [
        turn.role == guess.role
        for each in programmes[-4:]
        for turn, guess in zip(each.turns, model.suggest(each), strict=True)
        if turn.role
    ]
    assert np.mean(right) > 0.88
