"""How close in meaning sentences are, by the encoder. Every table here has one row per sentence."""

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import FeatureTable, directions, shifted
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.state import PipelineState, shared
from newsdesk.models.encoder.weights import WIDTH

# In sentences: the windows that are compared across a sentence's start, and those within which it is near another.
_WINDOWS, _NEAR = (2, 4, 8), 6
# In sentences: how far a headline may be from its story, and the opening that holds the headlines.
_REACH, _HEADLINES = 500, 12
_SAME_SUBJECT = 0.4


def meaning_rows(arrays: BroadcastArrays, groups: Array) -> SparseRows:
    """The embedding of each group of consecutive sentences, for a linear stage."""
    unit = directions(np.add.reduceat(arrays.embeddings, np.flatnonzero(np.diff(groups, prepend=-1))))
    rows, keys = np.indices(unit.shape, np.int32).reshape(2, -1)
    return SparseRows(len(unit), rows, keys, unit.ravel())


@shared
def likeness(state: PipelineState) -> FeatureTable:
    """Cosines with the sentences around, and with the closest of those far off."""
    weighted = state.arrays.embeddings
    unit, at = directions(weighted), np.arange(len(weighted))
    totals = np.concatenate([np.zeros((1, WIDTH), np.float32), np.cumsum(weighted, 0)])

    def window(first: Array, stop: Array) -> Array:
        return directions(totals.take(stop, 0, mode="clip") - totals.take(first, 0, mode="clip"))

    table = {f"like_{steps}_back": (unit * shifted(unit, steps)).sum(1) for steps in (1, 2, 3)}
    for size in _WINDOWS:
        behind = window(at - size, at)
        table[f"like_across_{size}"] = (behind * window(at, at + size)).sum(1)
        table[f"like_behind_{size}"] = (behind * unit).sum(1)
        table[f"like_ahead_{size}"] = (window(at + 1, at + 1 + size) * unit).sum(1)
    table["like_whole"] = unit @ directions(totals[-1:])[0]
    parts = [_closest(unit, weighted, at[first : first + _REACH]) for first in range(0, len(at), _REACH)]
    return table | {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _closest(unit: Array, weighted: Array, rows: Array) -> FeatureTable:
    others = np.arange(max(0, rows[0] - _REACH), min(len(unit), rows[-1] + _REACH))
    cosines, ahead = unit[rows] @ weighted[others].T, others - rows[:, None]
    places = {
        "just_before": (ahead < 0) & (ahead >= -_NEAR),
        "just_after": (ahead > 0) & (ahead <= _NEAR),
        "earlier": ahead < -_NEAR,
        "later": ahead > _NEAR,
        "headline": (ahead < -1) & (others < _HEADLINES),
    }
    table = {f"closest_{name}": (cosines * chosen).max(1) for name, chosen in places.items()}
    return table | {"same_subject": np.log1p((cosines > _SAME_SUBJECT).sum(1))}
