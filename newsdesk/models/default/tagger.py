"""The starter's sequence model, which reads a whole broadcast and tags every sentence."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features import meaning, role_structure, sentences, stories
from newsdesk.models.default.features.columns import spread_over
from newsdesk.models.default.state import PipelineState
from newsdesk.models.starter.weights import network

# Its outputs in order, each with its number of logits. `core.suggestion.SentenceScores` explains the last six.
TAGS = {
    "role": 3,
    "opening": 1,
    "filler": 1,
    "advert": 1,
    "patter": 1,
    "tells": 1,
    "adds": 1,
    "continues": 1,
    "weight": 3,
}
_FEATURES = (sentences.form, sentences.place, stories.vocabulary, meaning.likeness)
_NONE: Mapping[str, Array] = MappingProxyType({})


class TaggerInputs(NamedTuple):
    """One row per sentence."""

    vectors: Array
    features: Array
    # The numbers of its speaker and of its speaker run.
    speakers: Array
    runs: Array


def tagger_inputs(state: PipelineState, averaged: Mapping[str, Array] = _NONE) -> TaggerInputs:
    """`averaged` names features that take their mean at some sentences, which shows what they weigh there."""
    arrays, run = state.arrays, state.arrays.run_of_sentence
    table = spread_over(role_structure.timing(state) | role_structure.company(state), run)
    named = [*table.items(), *(pair for features in _FEATURES for pair in features(state).items())]
    columns = [np.where(averaged[name], each.mean(), each) if name in averaged else each for name, each in named]
    return TaggerInputs(
        arrays.vectors.astype(np.float32),
        np.column_stack(columns).astype(np.float32),
        arrays.speaker_of_run[run].astype(np.int64),
        run.astype(np.int64),
    )


def shipped_tagger(state: PipelineState, averaged: Mapping[str, Array] = _NONE) -> Array:
    logits: Array = network("tagger").run(None, tagger_inputs(state, averaged)._asdict())[0]
    return logits


def by_tag(logits: Array) -> dict[str, Array]:
    return dict(zip(TAGS, np.split(logits, np.cumsum(list(TAGS.values()))[:-1], axis=1), strict=True))
