"""Music and stings: sound that is not speech, is loud enough to be meant, and holds its notes."""

import numpy as np

from newsdesk.core.span import Span
from newsdesk.speech.activity import Activity
from newsdesk.speech.arrays import Floats, equal_stretches
from newsdesk.speech.spectra import FRAME_RATE

_SHORTEST = FRAME_RATE // 2
_LONGEST_REST = FRAME_RATE // 2
# In nepers of energy below the typical speech: about 20 dB.
_QUIETEST = 4.6
# Noise is near 0, the echo after a word up to 0.4, and music above 0.35. Within a second, only a clear note counts.
_STEADY, _VERY_STEADY = 0.35, 0.6
# In frames: far enough apart to share no samples, and near enough to fall within a note.
_LAG = 5
_LONGEST_SAMPLE = 60 * FRAME_RATE


def find_music(activity: Activity, level: Floats) -> tuple[Span, ...]:
    """Music heard in the clear. A bed under speech is not listed."""
    if not len(level):
        return ()
    typical = np.median(level[activity.speech]) if activity.speech.any() else np.maximum(0, np.quantile(level, 0.9))
    sounding = (level > typical - _QUIETEST) & ~activity.speech
    for start, end in equal_stretches(sounding)[1:-1]:
        if end - start <= _LONGEST_REST and not activity.speech[start:end].any():
            sounding[start:end] = True
    return tuple(
        Span(start / FRAME_RATE, end / FRAME_RATE)
        for start, end in equal_stretches(sounding)
        if sounding[start]
        and end - start >= _SHORTEST
        and _steadiness(activity, start, end) >= (_STEADY if end - start > 1.2 * FRAME_RATE else _VERY_STEADY)
    )


def _steadiness(activity: Activity, start: int, end: int) -> float:
    """The correlation between the fine shape of the spectrum and that of a moment later."""
    bands = activity.bands[start : min(end, start + _LONGEST_SAMPLE)].astype(np.float32)
    ripple = bands[:, 4:-4] - (bands[:, 2:-6] + bands[:, 6:-2]) / 2
    return float((ripple[_LAG:] * ripple[:-_LAG]).mean() / ((ripple**2).mean() + 1e-9))
