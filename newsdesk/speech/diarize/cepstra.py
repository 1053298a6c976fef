"""Gaussians over cepstra, and the exact place of a speaker change found with them."""

from itertools import pairwise

import numpy as np

from newsdesk.speech.activity import Activity, SpeechRun
from newsdesk.speech.arrays import Indexes, Numbers, equal_stretches
from newsdesk.speech.spectra import BANDS, FRAME_RATE

_ORDER = 20
# Keeps a covariance invertible on a pure tone or digital silence.
_RIDGE = 0.05 * np.eye(_ORDER)
_ANGLES = np.outer(np.arange(BANDS) + 0.5, np.arange(1, _ORDER + 1)) * np.pi / BANDS
_COSINES = (np.cos(_ANGLES) * np.sqrt(2 / BANDS)).astype(np.float32)
_CONTEXT = 8 * FRAME_RATE
_PAUSE = FRAME_RATE // 5
# The log-likelihood that it is worth to put a change where the sound is one neper quieter.
_PAUSE_WEIGHT = 25


def moments(activity: Activity, frames: Indexes) -> Numbers:
    """The count, sums and sums of products of their cepstra in one matrix, so that pooling stretches is adding."""
    points = _points(activity, frames)
    return points.T @ points


def _points(activity: Activity, frames: Indexes) -> Numbers:
    """A one, and then the mel cepstra but for the one that stands for loudness."""
    return np.column_stack([np.ones(len(frames)), activity.bands[frames].astype(np.float32) @ _COSINES])


def gaussian_cost(moments: Numbers) -> Numbers:
    """n log|S|, of n frames with the covariance S."""
    cost: Numbers = moments[..., 0, 0] * np.linalg.slogdet(_scaled(moments))[1]
    return cost


def log_likelihoods(parts: Numbers, speakers: Numbers) -> Numbers:
    """Of the mean frame of each part under the Gaussian of each speaker, up to a constant. Both are `moments`."""
    scaled = _scaled(speakers)
    distances = (parts / parts[:, :1, :1]).reshape(len(parts), -1) @ np.linalg.inv(scaled).reshape(len(scaled), -1).T
    result: Numbers = -0.5 * (distances + np.linalg.slogdet(scaled)[1])
    return result


def _scaled(moments: Numbers) -> Numbers:
    """Its determinant is the covariance's, and its inverse gives the Mahalanobis distance, plus one."""
    scaled: Numbers = moments / moments[..., :1, :1]
    scaled[..., 1:, 1:] += _RIDGE
    return scaled


def place_changes(activity: Activity, run: SpeechRun, speakers: Indexes, reach: int) -> Indexes:
    """The speaker of each frame of the run, with each change moved up to `reach` frames to where it fits best."""
    speakers = speakers.copy()
    stretches = equal_stretches(speakers)
    start = 0
    for (_, change), (_, end) in pairwise(stretches):
        low, high = max(change - reach, (start + change + 1) // 2), min(change + reach, (change + end) // 2)
        if high > low:
            sides = run.frames[max(start, low - _CONTEXT) : low], run.frames[high : min(end, high + _CONTEXT)]
            points = _points(activity, run.frames[low:high])
            fits = log_likelihoods(points[:, None] * points[..., None], np.array([moments(activity, s) for s in sides]))
            evidence = np.clip(fits[:, 0] - fits[:, 1], -3, 3)
            fit = np.cumsum(evidence) + _PAUSE_WEIGHT * _quietness(activity, run.frames[low:high])
            placed = low + 1 + int(fit.argmax())
            speakers[low:placed], speakers[placed:high] = speakers[change - 1], speakers[change]
            change = placed
        start = change
    return speakers


def _quietness(activity: Activity, frames: Indexes) -> Numbers:
    """How quiet it is just after each frame."""
    around = np.clip(np.arange(frames[0], frames[-1] + _PAUSE) - _PAUSE // 2 + 1, 0, len(activity.bands) - 1)
    level = np.convolve(activity.loudness(around), np.full(_PAUSE, 1 / _PAUSE), "valid")
    result: Numbers = -np.minimum.reduceat(level, frames - frames[0])
    return result
