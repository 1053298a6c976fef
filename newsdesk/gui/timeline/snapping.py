"""Draws a dragged boundary to the nearest pause."""

import numpy as np

from newsdesk.audio.peaks import BINS_PER_SECOND, Peaks
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.transcripts.words import timed_words

MOST_SECONDS = 1.0
# A pause is this long at least, and this much quieter than the speech around it.
PAUSE_BINS = 12
PAUSE_LEVEL = 0.2


def snapped(time: float, reach: float, peaks: Peaks | None, turns: TurnIndex) -> float:
    """The middle of the nearest pause within `reach` seconds; with no sound, the nearest edge of a word."""
    reach = min(reach, MOST_SECONDS)
    if peaks:
        edges = _pauses(peaks, time, reach)
    else:
        near = turns.touching(Span(time - reach, time + reach))
        edges = [edge for turn in near for word in timed_words(turn) for edge in (word.start, word.end)]
    return min((edge for edge in edges if abs(edge - time) <= reach), key=lambda edge: abs(edge - time), default=time)


def _pauses(peaks: Peaks, time: float, reach: float) -> list[float]:
    first = max(0, round((time - 2 * MOST_SECONDS) * BINS_PER_SECOND))
    levels = peaks.bins(first, round((time + 2 * MOST_SECONDS) * BINS_PER_SECOND))[2]
    if not len(levels):
        return []
    quiet = levels <= PAUSE_LEVEL * np.percentile(levels, 80)
    runs = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2)
    pauses = (runs[runs[:, 1] - runs[:, 0] >= PAUSE_BINS] + first) / BINS_PER_SECOND
    # In a pause too long to reach its middle, go as far towards it as the reach allows.
    return [
        float(np.clip((start + end) / 2, time - 0.999 * reach, time + 0.999 * reach))
        for start, end in pauses
        if start < time + reach and end > time - reach
    ]
