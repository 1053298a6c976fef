"""Bootstrap intervals over broadcasts. Every score here is one sum over broadcasts divided by another."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.estimates import Estimate

RESAMPLES = 2000
DECIMALS = 4
# Each broadcast's numerator and denominator, by its id.
Ratio = Mapping[str, tuple[float, float]]


def estimate(ratio: Ratio, seed: int) -> Estimate:
    return _summed_up(_resampled(ratio, sorted(ratio), seed), len(ratio))


def difference(ratio: Ratio, other: Ratio, seed: int) -> Estimate:
    """How much higher the first score is, over the broadcasts that both have, each resample being the same for both."""
    shared = sorted(ratio.keys() & other.keys())
    return _summed_up(_resampled(ratio, shared, seed) - _resampled(other, shared, seed), len(shared))


def _resampled(ratio: Ratio, ids: Sequence[str], seed: int) -> NDArray[np.float64]:
    """The score itself, then that of each resample. A resample with nothing to score gives NaN."""
    parts = np.array([ratio[name] for name in ids], float).reshape(-1, 2)
    draws = np.random.default_rng(seed).integers(max(1, len(ids)), size=(RESAMPLES, len(ids)))
    above, below = (np.append(part.sum(), part[draws].sum(axis=1)) for part in parts.T)
    return np.asarray(np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0))


def _summed_up(values: NDArray[np.float64], broadcasts: int) -> Estimate:
    if np.isnan(values[0]):
        return Estimate(0.0)
    low, high = np.nanpercentile(values[1:], [2.5, 97.5]).round(DECIMALS).tolist()
    return Estimate(round(float(values[0]), DECIMALS), (low, high) if broadcasts > 1 else None)
