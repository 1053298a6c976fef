"""The arithmetic that the models share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.softmax import softmax

Array = NDArray[Any]

# Keeps `exp` within a float's range.
_LARGEST_LOGIT = 30


def probabilities(logits: Array) -> Array:
    """For each row: the softmax of several columns, or the logistic function of one."""
    if logits.shape[1] == 1:
        return np.asarray(1 / (1 + np.exp(-np.clip(logits, -_LARGEST_LOGIT, _LARGEST_LOGIT))))
    return softmax(logits)
