import numpy as np
from msgspec.structs import replace

from newsdesk.formats.registry import read_broadcasts
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.stage import FeatureStage
from newsdesk.models.default.state import PipelineState
from newsdesk.models.encoder import weights as encoder
from newsdesk.models.starter import weights as starter
from tests.models.synthetic import bulletin


def test_the_weights_are_small_and_hold_no_text():
    assert sum(path.stat().st_size for path in (encoder.WEIGHTS, *starter.FOLDER.iterdir())) <= 30_000_000
    with np.load(starter.WEIGHTS, allow_pickle=False) as stored:
        assert {name for name in stored if stored[name].dtype.kind not in "fi"} == {"basis", "description"}
        assert b" " not in stored["description"].tobytes()


def test_the_starter_was_built_on_todays_stages_and_features():
    state, checked = PipelineState(bulletin(), "en", read=True, contours=None), []
    for stage in DefaultModel().stages:
        if state.offers[stage.modality]:
            stage.predict(state)
            if isinstance(stage, FeatureStage) and stage.starter:
                assert tuple(state.evidence[stage.task][-1][0]) == stage.starter.learner.names
                checked.append(stage.name.partition("_")[0])
    assert checked == ["roles", "openings", "filler", "rank", "rank"]


def test_knows_which_broadcasts_it_has_seen(data):
    [seen] = read_broadcasts(min((data / "cnn").glob("*.json")))
    assert starter.has_seen(replace(seen, id="renamed").with_turns(seen.turns[1:]))
    assert starter.has_seen(seen.with_turns(replace(turn, text="") for turn in seen.turns))
    assert not starter.has_seen(read_broadcasts(data / "audio" / "voa-newscast.json")[0])
    assert not starter.has_seen(bulletin())
    assert DefaultModel().has_seen(seen) and not DefaultModel(from_scratch=True).has_seen(seen)
