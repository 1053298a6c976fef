"""Where the times that newsdesk stored before project format 3 lie on the present timeline.

Those counted from the first sample of the first track, and followed its time stamps wherever they jumped.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.chain import ChainDecoder
from newsdesk.audio.decode.decoder import Decoder, SndfileDecoder
from newsdesk.audio.decode.mp3 import Mp3Decoder
from newsdesk.audio.decode.recording import Recording
from newsdesk.core.retiming import Retiming
from newsdesk.core.sound import Sound

FORMER_TRACKS = (1,)
# In seconds: a smaller move is not made, and less sound after a restart of the clock was never labelled.
_TOLERANCE, _SHORTEST_REST = 0.02, 1.0

Seconds = NDArray[np.float64]


class FormerTimeline(NamedTuple):
    retiming: Retiming
    # On the present timeline, the end of what was read of the recording.
    end: float


def former_timeline(path: Path) -> FormerTimeline:
    recording = Recording(Sound(path, FORMER_TRACKS))
    decoder = recording.decoder.links[0] if isinstance(recording.decoder, ChainDecoder) else recording.decoder
    old, new = _counterparts(decoder)
    return FormerTimeline(_simplified(old, new), float(new[-1]))


def _counterparts(decoder: Decoder) -> tuple[Seconds, Seconds]:
    """Former times, and the present ones of the same sound."""
    end = decoder.frames / decoder.rate
    if isinstance(decoder, SndfileDecoder | Mp3Decoder):
        return np.array([0, end]), np.array([0, end])
    from newsdesk.audio.decode.container import IndexedTrack, StampedTrack  # FFmpeg is slow to import.

    if isinstance(decoder, StampedTrack):
        return np.array([0, end - decoder.start]), np.array([decoder.start, end])
    assert isinstance(decoder, IndexedTrack)
    index = decoder.index[decoder.index["frames"] > 0]
    lengths, stamps = index["frames"] / index["rate"], index["stamp"]
    if np.isnan(stamps[0]):
        # Every packet of bare AAC was taken to last as long as the first.
        stamps = np.arange(len(index)) * lengths[0]
    # Sound whose stamps went back was passed over until they had caught up.
    rows = np.flatnonzero(stamps > np.fmax.accumulate(np.append(-np.inf, stamps[:-1])))
    resumed = 1 + np.flatnonzero(np.diff(index["time"][rows]) > _SHORTEST_REST)
    if len(resumed) and lengths[rows[resumed[-1] :]].sum() < _SHORTEST_REST:
        rows = rows[: resumed[-1]]
    old, new, lengths = stamps[rows] - stamps[0], index["time"][rows], lengths[rows]
    old_ends = np.minimum(old + lengths, np.append(old[1:], np.inf))
    old, new = np.column_stack([old, old_ends]).ravel(), np.column_stack([new, new + lengths]).ravel()
    return old, np.maximum.accumulate(new)


def _simplified(old: Seconds, new: Seconds) -> Retiming:
    """The few knots that put every time within the tolerance (Douglas and Peucker)."""
    shifts = new - old
    kept, waiting = {0, len(old) - 1}, [(0, len(old) - 1)]
    while waiting:
        first, last = waiting.pop()
        part, ends = slice(first + 1, last), [first, last]
        errors = np.abs(shifts[part] - np.interp(old[part], old[ends], shifts[ends]))
        if errors.max(initial=0) > _TOLERANCE:
            kept.add(worst := first + 1 + int(errors.argmax()))
            waiting += [(first, worst), (worst, last)]
    knots, shift, reached = [], 0.0, 0.0
    for row in sorted(kept):
        shift = round(float(shifts[row]), 3) if abs(shifts[row] - shift) > _TOLERANCE else shift
        time = round(float(old[row]), 3)
        knots.append((time, reached := max(reached, round(time + shift, 3))))
    return Retiming(tuple(knots) if any(before != after for before, after in knots) else ())
