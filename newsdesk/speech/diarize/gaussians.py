"""Speakers told apart with no voice model: Gaussians over cepstra, BIC clustering and resegmentation.

Stretches of n1 and n2 frames, with covariances S1 and S2 apart and S together, are one voice when

    n log|S| - n1 log|S1| - n2 log|S2|  <  penalty (d + d (d + 1) / 2) log n  +  drift n1 n2 / n

This is the Bayesian information criterion but for the last term. Without it, enough speech would prove any two
stretches different, and an anchor would fall apart.
"""

from math import ceil

import numpy as np

from newsdesk.core.progress import Progress
from newsdesk.speech.activity import Activity, SpeechRun
from newsdesk.speech.arrays import Indexes, Numbers, equal_stretches
from newsdesk.speech.diarize.cepstra import ORDER, RIDGE, cepstra, place_changes
from newsdesk.speech.diarize.clustering import agglomerate, best_path
from newsdesk.speech.spectra import FRAME_RATE

_CELL = FRAME_RATE // 2
_PARAMETERS = ORDER + ORDER * (ORDER + 1) / 2
_CHANGE_PENALTY = 1.4
_SPEAKER_PENALTY = 2.0
_DRIFT = 2.75
# The log-likelihood that a change of speaker within a run must gain.
_SWITCH_COST = 150
_ROUNDS = 2
# In cells: the least and the most that is heard on either side of a possible change.
_LEAST_SIDE, _MOST_SIDE = 3, 10
# Stretches are first clustered among this many neighbours, so that the time grows with the length and not its square.
_NEIGHBOURS = 200


def label_by_cepstra(activity: Activity, runs: list[SpeechRun], progress: Progress) -> list[Indexes]:
    """For each run, the speaker of each of its frames."""
    cells = [run.cells(_CELL) for run in runs]
    moments = [np.array([_moments(cepstra(activity, cell)) for cell in run]) for run in cells]
    changes = [_changes(run) for run in moments]
    for done in range(_ROUNDS):
        progress("Telling voices apart", done / _ROUNDS)
        stretches = [np.add.reduceat(run, starts) for run, starts in zip(moments, changes, strict=True)]
        paths = _resegment(moments, _cluster(np.concatenate(stretches)))
        changes = [[start for start, _ in equal_stretches(path)] for path in paths]
    labels = []
    for run, parts, path in zip(runs, cells, paths, strict=True):
        cell_of_frame = np.searchsorted([cell[0] for cell in parts[1:]], run.frames, "right")
        labels.append(place_changes(activity, run, path[cell_of_frame], FRAME_RATE))
    return labels


def _moments(points: Numbers) -> Numbers:
    """The count, sums and sums of products in one matrix, so that pooling stretches is adding."""
    extended = np.column_stack([np.ones(len(points)), points])
    moments: Numbers = extended.T @ extended
    return moments


def _scaled(moments: Numbers) -> Numbers:
    """Its determinant is the covariance's, and its inverse gives the Mahalanobis distance, plus one."""
    scaled: Numbers = moments / moments[..., :1, :1]
    scaled[..., 1:, 1:] += RIDGE
    return scaled


def _cost(moments: Numbers) -> Numbers:
    """n log|S|."""
    cost: Numbers = moments[..., 0, 0] * np.linalg.slogdet(_scaled(moments))[1]
    return cost


def _changes(cells: Numbers) -> list[int]:
    """The cells of a run at which a voice seems to start."""
    sums = np.concatenate([np.zeros_like(cells[:1]), cells.cumsum(axis=0)])
    places = np.arange(_LEAST_SIDE, len(cells) - _LEAST_SIDE + 1)
    left = sums[places] - sums[np.maximum(0, places - _MOST_SIDE)]
    right = sums[np.minimum(len(cells), places + _MOST_SIDE)] - sums[places]
    both = left + right
    gain = _cost(both) - _cost(left) - _cost(right) - _CHANGE_PENALTY * _PARAMETERS * np.log(both[:, 0, 0])
    found = [0]
    while gain.max(initial=0) > 0:
        found.append(int(places[gain.argmax()]))
        gain[abs(places - found[-1]) < 2 * _LEAST_SIDE] = 0
    return sorted(found)


def _cluster(stretches: Numbers) -> Numbers:
    """The moments of each speaker."""
    if len(stretches) > _NEIGHBOURS:
        neighbourhoods = np.array_split(stretches, ceil(len(stretches) / _NEIGHBOURS))
        stretches = np.concatenate([_pool(part) for part in neighbourhoods])
    return _pool(stretches)


def _pool(stretches: Numbers) -> Numbers:
    pooled, costs = stretches.copy(), _cost(stretches)

    def affinity(one: int, others: Indexes) -> Numbers:
        both = pooled[one] + pooled[others]
        frames = both[:, 0, 0]
        drift = _DRIFT * pooled[one, 0, 0] * pooled[others, 0, 0] / frames
        allowed = _SPEAKER_PENALTY * _PARAMETERS * np.log(frames) + drift
        margin: Numbers = allowed - (_cost(both) - costs[one] - costs[others])
        return margin

    def merge(kept: int, gone: int, others: Indexes) -> Numbers:
        pooled[kept] += pooled[gone]
        costs[kept] = _cost(pooled[kept])
        return affinity(kept, others)

    table = np.zeros((len(pooled), len(pooled)))
    for one in range(len(pooled)):
        table[one, :one] = table[:one, one] = affinity(one, np.arange(one))
    groups = agglomerate(table, merge)
    return np.array([stretches[groups == group].sum(axis=0) for group in range(groups.max() + 1)])


def _resegment(runs: list[Numbers], speakers: Numbers) -> list[Indexes]:
    """The likeliest speaker of each cell of each run."""
    scaled = _scaled(speakers)
    precisions, spreads = np.linalg.inv(scaled).reshape(len(speakers), -1).T, np.linalg.slogdet(scaled)[1]
    return [
        best_path(-0.5 * (cells.reshape(len(cells), -1) @ precisions + cells[:, 0, :1] * spreads), _SWITCH_COST)
        for cells in runs
    ]
