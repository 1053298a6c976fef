"""The stages' layers on disk. Each array is an entry of the archive, and the description names it in its place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from newsdesk.models.arrays import Array
from newsdesk.models.default.learners.booster import Booster
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.pipeline import PIPELINE
from newsdesk.models.default.stage import LearnedStage, TreeStage
from newsdesk.models.weights_file import read_weights, write_weights


def write_layers(path: Path, basis: str, layers: Mapping[str, Layer]) -> None:
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> str:
        arrays[name := f"array{len(arrays)}"] = array
        return name

    write_weights(path, basis, msgspec.to_builtins(layers, enc_hook=set_aside), arrays)


def read_layers(path: Path, basis: str) -> dict[str, Layer]:
    stages = {stage.name: stage for stage in PIPELINE if isinstance(stage, LearnedStage)}
    with read_weights(path, basis, dict[str, Any]) as (description, arrays):
        layers = msgspec.convert(description, dict[str, Layer], dec_hook=lambda _, name: arrays[name])
        for name, layer in layers.items():
            suits = isinstance(layer.learner, Booster) == isinstance(stages[name], TreeStage)
            if not (suits and layer.learner.is_sound(stages[name].task.columns)):
                raise ValueError(name)
        return layers
