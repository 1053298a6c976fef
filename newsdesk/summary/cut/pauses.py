"""Where the sound pauses, and so where it can be cut."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import BINS_PER_SECOND, Peaks, bin_count, measure_bins
from newsdesk.core.span import Span
from newsdesk.transcripts.words import middle

# Shorter silences occur inside words, before a p, t or k.
BETWEEN_WORDS = 0.12
# A longer pause is no likelier to end a sentence.
_AMPLE_PAUSE = 0.6
_SHORTEST_PAUSE = 0.02
_SMOOTHING_BINS = 5
# Quiet is judged this far up from the background to the speech, within limits, so that a music bed is no obstacle.
_QUIET_SHARE = 0.3
_QUIET_BELOW_SPEECH_DB = (10.0, 30.0)
# The quantiles of the level that stand for the background and for speech, and how far speech falls below its usual.
_BACKGROUND, _SPEECH, _SOFTEST_SPEECH_DB = 0.03, 0.9, 12
# The background is measured afresh for each few seconds, because beds and phone lines come and go.
_STRETCH_SECONDS = 2
# A pause that holds a breath or a swell of music may be this much louder, if it is long enough.
_LULL_DB, _CLEAR_PAUSE = 5.0, 0.15
# With no pause to go to, a cut moves no further than this.
_SLACK = 0.12
# A word may end once in so many bins.
_MOMENT_BINS = 6
# Room left around the speech, for the fades and for soft consonants.
LEAD_IN, TAIL = 0.08, 0.14
ROOM_AROUND_SPEECH = LEAD_IN + TAIL


class Stops(NamedTuple):
    """Where a word may end in a stretch of speech: its pauses, and elsewhere each moment's quietest instant."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    # In decibels.
    levels: NDArray[np.float64]
    # The seconds of speech before each, less the pauses, and in the whole stretch.
    spoken: NDArray[np.float64]
    speech: float


class Pauses:
    """The pauses in one part of a recording. The result is the same with or without cached peaks."""

    def __init__(self, sound: Peaks | Recording, start: float, end: float) -> None:
        count = round(sound.duration * BINS_PER_SECOND) if isinstance(sound, Peaks) else bin_count(sound)
        stop = max(1, min(count, math.ceil(end * BINS_PER_SECOND)))
        first = min(max(0, int(start * BINS_PER_SECOND)), stop - 1)
        bins = sound.bins(first, stop) if isinstance(sound, Peaks) else measure_bins(sound, first, stop)
        power = np.pad(np.square(bins[2], dtype=np.float64), _SMOOTHING_BINS // 2, mode="edge")
        self._levels = 10 * np.log10(np.convolve(power, np.full(_SMOOTHING_BINS, 1 / _SMOOTHING_BINS), "valid") + 1)
        self._first = first
        self._times = (first + np.arange(stop - first + 1)) / BINS_PER_SECOND
        limits = _quiet_levels(self._levels)
        quiet = self._levels < limits
        self._spoken = np.concatenate(([0], np.cumsum(~quiet)))
        self.spans = self._runs(quiet)
        self._lulls = [span for span in self._runs(self._levels < limits + _LULL_DB) if span.duration >= _CLEAR_PAUSE]
        # Nothing is cut short at the ends of the recording.
        self._ends = [Span(time, time) for time in (0.0, count / BINS_PER_SECOND)]

    def _runs(self, flags: NDArray[np.bool_]) -> list[Span]:
        edges = self._times[np.flatnonzero(np.diff(flags, prepend=False, append=False))].reshape(-1, 2)
        return [Span(start, end) for start, end in edges.tolist() if end - start >= _SHORTEST_PAUSE]

    def between(self, start: float, end: float, shortest: float = BETWEEN_WORDS) -> list[Span]:
        return [span for span in self.spans if start < span.start and span.end < end and span.duration >= shortest]

    def edge(self, inner: float, outer: float, outward: int, doubt: float) -> Span:
        """The pause where speech starts (`outward` is -1) or stops (1), or else the quietest instant there.

        The speech is known to reach `inner`, and may reach `outer`. Either may be `doubt` seconds off.
        """
        moment = Span(*sorted((inner, outer)))
        # Speakers are often edited end to end. A brief silence on the inner side is then a consonant of this one's.
        reach = outer - outward * _SLACK
        brief = (span for span in self.spans if (middle(span) - reach) * outward >= 0)
        found = likeliest([span for span in self.spans if span.duration >= _CLEAR_PAUSE], moment, doubt)
        if found is None or _distance(found, moment) > doubt:
            found = likeliest([*self._lulls, *brief, *filter(None, [found])], moment, doubt)
        for end in self._ends:
            if _distance(end, moment) < min(doubt, _distance(found, moment) if found else doubt):
                return end
        return found or self.dip(outer)

    def dip(self, time: float) -> Span:
        """The quietest instant near that time."""
        first = max(0, math.ceil((time - _SLACK) * BINS_PER_SECOND) - self._first)
        near = self._levels[first : max(0, math.floor((time + _SLACK) * BINS_PER_SECOND) + 1 - self._first)]
        quietest = (self._first + first + int(near.argmin())) / BINS_PER_SECOND if len(near) else time
        return Span(quietest, quietest)

    def stops(self, speech: Span) -> Stops:
        pauses = self.between(speech.start, speech.end, BETWEEN_WORDS / 2)
        first, stop = np.searchsorted(self._times[:-1], (speech.start, speech.end)).tolist()
        count = (stop - first) // _MOMENT_BINS
        moments = self._levels[first : first + count * _MOMENT_BINS].reshape(count, _MOMENT_BINS)
        bins = first + np.arange(count) * _MOMENT_BINS + moments.argmin(axis=1)
        edges = np.array([(pause.start, pause.end) for pause in pauses]).reshape(-1, 2)
        bins = bins[np.searchsorted(edges.ravel(), self._times[bins], "right") % 2 == 0]
        # Pauses differ by their length, and not by how quiet the studio is.
        floor = float(np.quantile(self._levels[bins], _BACKGROUND)) if len(bins) else 0.0
        starts, ends = (np.concatenate((self._times[bins], side)) for side in edges.T)
        levels = np.concatenate((self._levels[bins], np.full(len(edges), floor)))
        order = np.argsort(starts, kind="stable")
        starts, ends, paused = starts[order], ends[order], np.cumsum((ends - starts)[order])
        total = speech.duration - float(np.diff(edges).sum())
        return Stops(starts, ends, levels[order], ends - paused - speech.start, total)

    def paced(self, times: Sequence[float], extent: Span) -> list[float]:
        """Times that were shared out evenly over `extent`, shared out over its speech alone."""
        ends = np.interp((extent.start, extent.end), self._times, self._spoken)
        if ends[1] <= ends[0]:
            return list(times)
        spoken = np.interp(times, (extent.start, extent.end), ends)
        result: list[float] = np.clip(np.interp(spoken, self._spoken, self._times), extent.start, extent.end).tolist()
        return result


def nearest_pause(peaks: Peaks, time: float, reach: float) -> float | None:
    """The middle of the nearest pause within `reach` seconds, or as far towards its middle as that allows."""
    window = Span(time - reach, time + reach)
    spans = Pauses(peaks, window.start - _STRETCH_SECONDS, window.end + _STRETCH_SECONDS).spans
    middles = (middle(span) for span in spans if span.duration >= BETWEEN_WORDS and span.overlap(window))
    nearest = min(middles, key=lambda each: abs(each - time), default=None)
    return None if nearest is None else min(max(nearest, window.start), window.end)


def likeliest(pauses: Sequence[Span], moment: Span, doubt: float) -> Span | None:
    """The pause that is best for its length and its nearness together, if any is near."""

    def merit(pause: Span) -> float:
        return math.log(min(pause.duration, _AMPLE_PAUSE)) - (_distance(pause, moment) / doubt) ** 2

    return max((pause for pause in pauses if _distance(pause, moment) <= 2 * doubt), key=merit, default=None)


def cut_in(pause: Span) -> float:
    """Where to start, for the speech after this pause."""
    return round(pause.end - min(LEAD_IN, pause.duration / 2), 3)


def cut_out(pause: Span) -> float:
    """Where to stop, for the speech before this pause."""
    return round(pause.start + min(TAIL, pause.duration / 2), 3)


def _distance(one: Span, other: Span) -> float:
    return max(0.0, one.start - other.end, other.start - one.end)


def _quiet_levels(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each bin, the level under which it is part of a pause."""
    step = _STRETCH_SECONDS * BINS_PER_SECOND
    padded = np.pad(levels, (step, 2 * step), mode="reflect")
    stretches = np.sort(np.lib.stride_tricks.sliding_window_view(padded, 3 * step)[::step, ::2])
    background, speech = (stretches[:, round(share * stretches.shape[1])] for share in (_BACKGROUND, _SPEECH))
    # In a long silence the loudest tenth is silence too.
    speech = np.maximum(speech, np.quantile(levels, _SPEECH) - _SOFTEST_SPEECH_DB)
    limits = speech - np.clip((1 - _QUIET_SHARE) * (speech - background), *_QUIET_BELOW_SPEECH_DB)
    return np.interp(np.arange(len(levels)), (np.arange(len(limits)) + 0.5) * step, limits)
