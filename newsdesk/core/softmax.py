"""Probabilities from logits, along the last axis. SciPy has the same, but is slow to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def log_softmax(logits: NDArray[Any]) -> NDArray[Any]:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.exp(log_softmax(logits)))
