"""Types and small operations on arrays that hold a value for each frame."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]
Numbers = NDArray[np.floating]


def equal_stretches(values: NDArray[np.generic]) -> list[tuple[int, int]]:
    """The start and end of each stretch of one value."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return list(pairwise(edges)) if len(values) else []


def widened(flags: Flags, margin: int) -> Flags:
    """True within `margin` frames of a true flag."""
    counts = np.pad(flags, (margin + 1, margin)).cumsum(dtype=np.int32)
    result: Flags = counts[2 * margin + 1 :] > counts[: len(flags)]
    return result
