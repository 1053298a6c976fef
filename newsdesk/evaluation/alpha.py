"""Krippendorff's alpha, with a confidence interval."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from newsdesk.core.broadcast import Label

RESAMPLES = 2000
# Resamples are drawn in batches of about this many numbers, which bounds the memory.
_BATCH = 1_000_000
Floats = NDArray[np.float64]


class Alpha(Struct, frozen=True):
    # Those that at least two annotators labelled.
    units: int = 0
    # None with no units, or if only one value was ever given.
    alpha: float | None = None
    # 95%. None for a single unit.
    interval: tuple[float, float] | None = None
    # The share of the units on which all agree.
    observed: float | None = None

    def __str__(self) -> str:
        if self.alpha is None:
            return "–"
        return f"{self.alpha:z.2f}" + (" ({:z.2f} to {:z.2f})".format(*self.interval) if self.interval else "")


class Confusion(Struct, frozen=True):
    values: tuple[Label, Label]
    # Those that were given both.
    units: int


def krippendorff_alpha(units: Iterable[Sequence[Label]], *, is_number: bool = False) -> Alpha:
    """Of the values that each unit was given: 1 - observed / expected disagreement.

    Two values differ by 0 or 1 or, if they are numbers, by the square of their difference.

    The interval is a Bayesian bootstrap over units. No resample of a few units that all agree would show any doubt,
    so half a unit of disagreement and half a unit of agreement are added, as in Jeffreys' interval for a share.
    """
    patterns = Counter(tuple(sorted(values)) for values in units if len(values) > 1)
    if not (total := patterns.total()):
        return Alpha()
    observed = sum(count for values, count in patterns.items() if values[0] == values[-1]) / total
    # In a fixed order, so that the interval does not depend on that of the broadcasts.
    ordered, counts = zip(*sorted(patterns.items()), strict=True)
    given = Counter(value for values in ordered for value in values * patterns[values])
    if len(given) == 1:
        return Alpha(total, observed=observed)
    one, other = _median_and_farthest(given) if is_number else (value for value, _ in given.most_common(2))
    sums = _Sums([*ordered, (one, other), (other, other)], is_number)
    alpha = sums.alphas(np.array([[*counts, 0, 0]], float)).item()
    if total == 1:
        return Alpha(total, alpha, None, observed)
    random, shape = np.random.default_rng(0), [*counts, 0.5, 0.5]
    batches = np.array_split(range(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * len(shape) // _BATCH))
    weights = (random.gamma(shape, size=(len(batch), len(shape))) for batch in batches)
    alphas = np.hstack([sums.alphas(each * total / each.sum(1, keepdims=True)) for each in weights])
    low, high = np.percentile(alphas, [2.5, 97.5]).tolist()
    return Alpha(total, alpha, (min(low, alpha), max(high, alpha)), observed)


def confusions(units: Iterable[Sequence[Label]]) -> tuple[Confusion, ...]:
    """Each two values that one unit was given, commonest first."""
    counts = Counter(pair for values in units for pair in combinations(sorted(set(values)), 2))
    return tuple(Confusion(*each) for each in sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def _median_and_farthest(given: Counter[Label]) -> tuple[float, float]:
    numbers = np.array(list(given.elements()), float)
    median = float(np.median(numbers))
    return median, float(numbers[np.abs(numbers - median).argmax()])


class _Sums:
    """Alpha needs only sums over units, so a resample is a row of weights."""

    def __init__(self, units: Sequence[Sequence[Label]], is_number: bool) -> None:
        self._is_number = is_number
        self._sizes = np.array([len(values) for values in units], float)
        distinct, codes = np.unique([value for values in units for value in values], return_inverse=True)
        owners = np.repeat(range(len(units)), self._sizes.astype(int))
        if is_number:
            numbers = distinct[codes] - distinct.mean()
            self._totals, self._squares = np.bincount(owners, numbers), np.bincount(owners, numbers**2)
            differences = 2 * self._sizes * np.bincount(owners, (numbers - (self._totals / self._sizes)[owners]) ** 2)
        else:
            self._owners_by_value = owners[np.argsort(codes)]
            self._firsts = np.searchsorted(np.sort(codes), range(len(distinct)))
            differences = self._sizes**2 - [sum(n * n for n in Counter(values).values()) for values in units]
        self._within = differences / (self._sizes - 1)

    def alphas(self, weights: Floats) -> Floats:
        """One for each row."""
        size = weights @ self._sizes
        if self._is_number:
            between = 2 * (size * (weights @ self._squares) - (weights @ self._totals) ** 2)
        else:
            between = size**2 - (np.add.reduceat(weights[:, self._owners_by_value], self._firsts, 1) ** 2).sum(1)
        return np.asarray(1 - (size - 1) * (weights @ self._within) / between)
