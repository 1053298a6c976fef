import json
import shutil
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from newsdesk.core.errors import FileError
from newsdesk.models.default import model as default
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.interface import StaleModelError
from newsdesk.models.starter import weights as starter
from tests.models.synthetic import bulletin, meeting


@pytest.fixture(scope="module")
def fitted():
    return {from_scratch: DefaultModel(from_scratch).fit([meeting(1)]) for from_scratch in (False, True)}


@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_saved_model_suggests_the_same(fitted, tmp_path, from_scratch):
    fitted[from_scratch].save(tmp_path)
    for broadcast in (meeting(9), bulletin()):
        assert DefaultModel.load(tmp_path).suggest(broadcast) == fitted[from_scratch].suggest(broadcast)


def test_new_starter_weights_outdate_an_adapted_model_alone(fitted, tmp_path, monkeypatch):
    for from_scratch, model in fitted.items():
        model.save(tmp_path / str(from_scratch))
    other = Path(shutil.copy(starter.WEIGHTS, tmp_path))
    other.write_bytes(other.read_bytes() + b"\0")
    monkeypatch.setattr(starter, "WEIGHTS", other)
    monkeypatch.setattr(starter, "digest", starter.digest.__wrapped__)
    with pytest.raises(StaleModelError, match="train again"):
        DefaultModel.load(tmp_path / "False")
    assert DefaultModel.load(tmp_path / "True").from_scratch


@pytest.mark.parametrize("from_scratch", [False, True])
def test_new_features_outdate_every_model(fitted, tmp_path, monkeypatch, from_scratch):
    fitted[from_scratch].save(tmp_path)
    monkeypatch.setattr(default, "FEATURES_VERSION", "later features")
    with pytest.raises(StaleModelError):
        DefaultModel.load(tmp_path)


def test_weights_of_format_1_are_outdated_and_not_called_damaged():
    stored = Path(__file__).parents[2] / "stored" / "format-1"
    with pytest.raises(StaleModelError):
        DefaultModel.load(next(stored.rglob("adapted.npz")).parent)


# The last four are of boosted trees, which earlier runs hold.
DAMAGE = {
    "no such feature": ("pairs", lambda values: values + 1000),
    "no spread": ("scale", lambda values: values * 0),
    "misshapen": ("slopes", lambda values: values[1:]),
    "pickled": ("roots", lambda _: np.array([print], object)),
    "out of range": ("roots", lambda _: np.array([10**8])),
    "not a number": ("value", lambda values: values * np.nan),
    "text": ("threshold", lambda values: values.astype(str)),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "truncated", "stages swapped"])
def test_a_damaged_model_is_refused(fitted, tmp_path, damage):
    model = copy(fitted[False])
    if damage in list(DAMAGE)[-4:]:
        model.stages = [replace(each, own=each.starter) if hasattr(each, "own") else each for each in model.stages]
    model.save(tmp_path)
    assert DefaultModel.load(tmp_path).own_layers
    [path] = tmp_path.iterdir()
    with np.load(path) as stored:
        arrays = dict(stored)
    layers = json.loads(arrays["description"].tobytes())
    if damage == "stages swapped":
        layers["lead_words"] = layers["rank_by_words"]
        arrays["description"] = np.frombuffer(json.dumps(layers).encode(), np.uint8)
    elif damage in DAMAGE:
        field, change = DAMAGE[damage]
        learner = layers["rank_by_words"]["learner"]
        name = (learner | learner.get("terms", {}))[field]
        arrays[name] = change(arrays[name])
    np.savez(path, **arrays)
    if damage == "truncated":
        path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(FileError, match="damaged"):
        DefaultModel.load(tmp_path)
