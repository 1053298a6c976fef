"""Whether two sets of predictions differ by more than chance: a paired permutation test over broadcasts.

If neither set is better, each broadcast's two results could as well have come the other way round. The p-value is the
share of such swaps that part the two scores at least as far, in either direction.
"""

import numpy as np

from newsdesk.core.estimates import Difference, Finding
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.intervals import DECIMALS, Ratio, difference, estimate
from newsdesk.evaluation.scoring.scores import Scorer

LEVEL = 0.05
# Even if one side wins on all n broadcasts, p is 2 / 2ⁿ, which for five is above the level.
FEWEST_BROADCASTS = 6
PAIRED_TEST = (
    f"A change is beyond chance if p < {LEVEL} in a paired permutation test over broadcasts, "
    f"which needs at least {FEWEST_BROADCASTS}."
)
# Where there are more ways to swap than this, so many are drawn.
_SWAPS = 9999
_ROUNDING = 1e-12


def differences(scorer: Scorer, before: Predictions, after: Predictions) -> dict[str, Difference]:
    """By their keys in `scores.HEADLINES`, the measures that both sides have for some broadcast."""
    old, new = scorer.ratios(before), scorer.ratios(after)
    return {key: paired_test(old[key], new[key], scorer.seed) for key in old if old[key].keys() & new.get(key, {})}


def paired_test(before: Ratio, after: Ratio, seed: int = 0) -> Difference:
    """The two sides must share a broadcast."""
    shared = sorted(before.keys() & after.keys())
    before, after = ({name: side[name] for name in shared} for side in (before, after))
    p_value = _p_value(before, after, seed)
    if before == after:
        finding = Finding.NO_CHANGE
    elif len(shared) < FEWEST_BROADCASTS:
        finding = Finding.TOO_FEW
    else:
        finding = Finding.BEYOND_CHANCE if p_value < LEVEL else Finding.WITHIN_CHANCE
    scores = estimate(before, seed), estimate(after, seed), difference(after, before, seed)
    return Difference(*scores, len(shared), round(p_value, DECIMALS), finding)


def _p_value(before: Ratio, after: Ratio, seed: int) -> float:
    old, new = (np.array(list(side.values()), float) for side in (before, after))
    # Swapping two equal results changes nothing.
    gains = (new - old)[(new != old).any(axis=1)]
    if 2 ** len(gains) <= _SWAPS:
        swaps = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
    else:
        swaps = np.random.default_rng(seed).integers(2, size=(_SWAPS + 1, len(gains)), dtype=np.int8)
        swaps[0] = 0
    moved = swaps @ gains
    first, second = (
        np.divide(above, below, out=np.zeros(len(moved)), where=below > 0)
        for above, below in ((old.sum(axis=0) + moved).T, (new.sum(axis=0) - moved).T)
    )
    # The first row swaps nothing, and so is what was observed.
    gaps = np.abs(second - first)
    return float(np.mean(gaps >= gaps[0] - _ROUNDING))
