"""Whether a track is another microphone of the same programme, which no header says. Microphones take turns."""

from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.decoder import Decoder

_PROBES, _PROBE_SECONDS = 24, 2.0
_STEPS_PER_SECOND = 25
# In decibels: below this is silence; speech rises and falls by more than this; a track's own voices are within this of
# its loudest; and a microphone hears its own speaker this much better than another does.
_SILENCE, _LEAST_SWING, _FOREGROUND, _NEARER = -60.0, 8.0, 10.0, 5.0
# The correlation between the levels of one sound, heard in two places.
_SAME_SOUND = 0.7
# A track that is the nearer in this share of the probes is more than a copy.
_NEEDED_SHARE = 0.2

Decibels = NDArray[np.float64]


class Relation(Enum):
    # Also a track that was silent wherever it was probed, since it may have a voice elsewhere and costs nothing to mix.
    MICROPHONE = auto()
    COPY = auto()
    # Another language or programme, which speaks at the same time.
    RIVAL = auto()


def relation_of(track: Decoder, main: Decoder) -> Relation:
    seconds = min(each.frames / each.rate for each in (track, main))
    ours, theirs = _probed_levels(track, seconds), _probed_levels(main, seconds)
    speaks, main_speaks = _has_the_floor(ours), _has_the_floor(theirs)
    one, other = (levels - levels.mean(1, keepdims=True) for levels in (ours, theirs))
    is_same = np.vecdot(one, other) > _SAME_SOUND * np.sqrt(np.vecdot(one, one) * np.vecdot(other, other))
    if (speaks & main_speaks & ~is_same).sum() > speaks.sum() / 2:
        return Relation.RIVAL
    lead = ours.max(1) - theirs.max(1)
    repeats_main = (main_speaks & is_same & (np.abs(lead) < _NEARER)).sum() > main_speaks.sum() / 2
    return Relation.COPY if repeats_main and (speaks & (lead > _NEARER)).mean() < _NEEDED_SHARE else Relation.MICROPHONE


def _probed_levels(decoder: Decoder, seconds: float) -> Decibels:
    """The level of each step, in probes spread over the first `seconds`."""
    length = min(_PROBE_SECONDS, seconds)
    steps, step = max(1, int(length * _STEPS_PER_SECOND)), max(1, decoder.rate // _STEPS_PER_SECOND)
    starts = np.linspace(0, seconds - length, min(_PROBES, int(seconds / length)))
    blocks = (next(decoder.decode(round(start * decoder.rate), steps * step)) for start in starts)
    power = [np.square(np.resize(block, (steps, step * decoder.channels))).mean(1) for block in blocks]
    levels: Decibels = 10 * np.log10(np.maximum(power, 10 ** (_SILENCE / 10)), dtype=float)
    return levels


def _has_the_floor(levels: Decibels) -> NDArray[np.bool_]:
    """In each probe. Silence, hum and line-up tone are steady, and background sound is faint."""
    low, high = np.percentile(levels, (10, 90), axis=1)
    varies = high - low > _LEAST_SWING
    return np.asarray(varies & (high > high.max(where=varies, initial=_SILENCE) - _FOREGROUND))
