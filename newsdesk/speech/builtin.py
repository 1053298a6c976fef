"""Speakers told apart with no voice model: Gaussians over cepstra, BIC clustering and resegmentation.

Two stretches are one speaker when the Bayesian information criterion prefers one Gaussian to two:

    n log|S| - n1 log|S1| - n2 log|S2| < penalty * (d + d (d + 1) / 2) * log n
"""

import numpy as np

from newsdesk.core.progress import Progress
from newsdesk.speech.activity import Activity, Indexes, Run
from newsdesk.speech.cepstra import ORDER, RIDGE, cepstra, place_changes
from newsdesk.speech.clustering import Numbers, agglomerate, best_path, equal_stretches
from newsdesk.speech.spectra import FRAME_RATE

_CELL = FRAME_RATE // 2
_PARAMETERS = ORDER + ORDER * (ORDER + 1) / 2
_CHANGE_PENALTY = 1.2
_SPEAKER_PENALTY = 3.0
_SWITCH_COST = 150
_ROUNDS = 2
_SHORTEST_STRETCH = 3


def label_by_cepstra(activity: Activity, runs: list[Run], progress: Progress) -> list[Indexes]:
    """For each run, the speaker of each of its frames."""
    cells = [np.array_split(run.clear, max(1, round(len(run.clear) / _CELL))) for run in runs]
    moments = [np.array([_moments(cepstra(activity, cell)) for cell in run]) for run in cells]
    stretches = np.array([part.sum(axis=0) for run in moments for part in np.split(run, _changes(run))])
    for done in range(_ROUNDS):
        progress("Telling voices apart", done / _ROUNDS)
        speakers = _cluster(stretches)
        paths = [best_path(_fit(run, speakers), _SWITCH_COST) for run in moments]
        stretches = np.array(
            [run[a:b].sum(axis=0) for run, path in zip(moments, paths, strict=True) for a, b in equal_stretches(path)]
        )
    return [
        place_changes(
            activity, run, path[np.searchsorted([cell[0] for cell in parts[1:]], run.frames, "right")], FRAME_RATE
        )
        for run, parts, path in zip(runs, cells, paths, strict=True)
    ]


def _moments(points: Numbers) -> Numbers:
    """The count, sums and sums of products in one matrix, so that pooling stretches is adding."""
    extended = np.column_stack([np.ones(len(points)), points])
    return extended.T @ extended


def _gaussians(moments: Numbers) -> tuple[Numbers, Numbers]:
    scaled = moments / moments[..., :1, :1]
    means = scaled[..., 0, 1:]
    return means, scaled[..., 1:, 1:] - means[..., :, None] * means[..., None, :] + RIDGE


def _cost(moments: Numbers) -> Numbers:
    """n log|S|."""
    return moments[..., 0, 0] * np.linalg.slogdet(_gaussians(moments)[1])[1]


def _changes(cells: Numbers) -> list[int]:
    if len(cells) < 2 * _SHORTEST_STRETCH:
        return []
    sums = np.concatenate([np.zeros_like(cells[:1]), cells.cumsum(axis=0)])
    at = np.arange(_SHORTEST_STRETCH, len(cells) - _SHORTEST_STRETCH + 1)
    left, right = sums[at] - sums[np.maximum(0, at - 10)], sums[np.minimum(len(cells), at + 10)] - sums[at]
    both = left + right
    gain = _cost(both) - _cost(left) - _cost(right) - _CHANGE_PENALTY * _PARAMETERS * np.log(both[:, 0, 0])
    found = []
    while gain.max() > 0:
        found.append(best := at[gain.argmax()])
        gain[abs(at - best) < 2 * _SHORTEST_STRETCH] = 0
    return sorted(found)


def _cluster(stretches: Numbers) -> Numbers:
    pooled, costs = stretches.copy(), _cost(stretches)

    def affinity(one: int, others: Indexes) -> Numbers:
        both = pooled[one] + pooled[others]
        return _SPEAKER_PENALTY * _PARAMETERS * np.log(both[:, 0, 0]) - (_cost(both) - costs[one] - costs[others])

    def merge(kept: int, gone: int, others: Indexes) -> Numbers:
        pooled[kept] += pooled[gone]
        costs[kept] = _cost(pooled[kept])
        return affinity(kept, others)

    table = np.zeros((len(pooled), len(pooled)))
    for one in range(len(pooled)):
        table[one, :one] = table[:one, one] = affinity(one, np.arange(one))
    groups = agglomerate(table, merge)
    return np.array([stretches[groups == group].sum(axis=0) for group in range(groups.max() + 1)])


def _fit(cells: Numbers, speakers: Numbers) -> Numbers:
    """The log-likelihood of each cell under each speaker's Gaussian."""
    scaled = speakers / speakers[:, :1, :1]
    scaled[:, 1:, 1:] += RIDGE
    spread = cells.reshape(len(cells), -1) @ np.linalg.inv(scaled).reshape(len(speakers), -1).T
    return -0.5 * (spread + cells[:, 0, :1] * np.linalg.slogdet(scaled)[1])
