"""Arithmetic on columns of numbers, with one value for each row of a broadcast."""

from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array

# Named columns.
FeatureTable = dict[str, Array]
# Keeps a divisor above zero.
TINY = 1e-9


class Ranges(NamedTuple):
    """For each row, the range `first:last` of some sequence, such as a broadcast's words. It may reach outside."""

    first: Array
    last: Array

    def sum(self, values: Array) -> Array:
        totals = np.concatenate([[0], np.cumsum(values)])
        ends = np.maximum(self.first, self.last)
        return np.asarray(totals.take(ends, mode="clip") - totals.take(self.first, mode="clip"))

    def any(self, values: Array) -> Array:
        return self.sum(values) > 0

    def take(self, rows: Array) -> "Ranges":
        return Ranges(self.first[rows], self.last[rows])


def shifted(values: Array, steps: int, fill: float = 0) -> Array:
    """Each row's value from `steps` rows earlier, or later where `steps` is negative."""
    result = np.full_like(values, fill)
    if steps > 0:
        result[steps:] = values[:-steps]
    else:
        result[:steps] = values[-steps:]
    return result


def directions(vectors: Array) -> Array:
    """Each row scaled to length 1."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY))


def with_neighbours(name: str, values: Array) -> FeatureTable:
    return {name: values, f"previous_{name}": shifted(values, 1), f"next_{name}": shifted(values, -1)}


def spread_over(table: FeatureTable, groups: Array) -> FeatureTable:
    """From one row for each group, to one for each member."""
    return {name: values[groups].astype(float) for name, values in table.items()}


def group_means(values: Array, groups: Array, weights: Array | None = None) -> Array:
    weights = np.ones(len(values)) if weights is None else weights
    return np.asarray(np.bincount(groups, values * weights) / np.maximum(np.bincount(groups, weights), TINY))


def group_maxima(values: Array, groups: Array) -> Array:
    result = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(result, groups, values)
    return result


def sums_before(values: Array, groups: Array) -> Array:
    """For each row, the sum over the earlier rows of its group."""
    order = np.argsort(groups, kind="stable")
    running = np.cumsum(values[order]) - values[order]
    result = np.empty(len(values))
    result[order] = running - running[np.searchsorted(groups[order], groups[order])]
    return result


def successive(groups: Array) -> tuple[Array, Array]:
    """The earlier and the later row of each pair of one group's rows that have no other of them in between."""
    order = np.argsort(groups, kind="stable")
    same = np.diff(groups[order]) == 0
    return order[:-1][same], order[1:][same]
