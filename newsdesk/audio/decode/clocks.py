"""From a stream's time stamps, which may restart or jump at a splice, to times that run on.

The picture is laid out first, with each jump closed. The sound keeps its distance from the picture, but never goes
back over itself.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Seconds = NDArray[np.float64]

# In seconds. Where a capture's clock skips more than this it has jumped, and where less the signal was lost.
LONGEST_DROPOUT = 30.0
# Where the sound's stamps fall back by less than this, they only correct its drift.
_LONGEST_OVERLAP = 0.1
# Stamps are rounded, in Matroska to a millisecond. A live recorder's waver by more, and get more slack.
_LEAST_SLACK, _SLACK_PER_WAVER = 0.01, 6
# Frames are stored out of order by less than this.
_REORDERING = 1.0
_NEARBY_PACKETS = 50
# Where a clock repeats itself, being one packet further off in the file counts as this much between stamps.
_SECONDS_PER_PACKET = 0.2


class Clock(NamedTuple):
    """A stream's stamped packets: where each is in the file, its stamp, and its time on the timeline."""

    places: NDArray[np.int64]
    stamps: Seconds
    times: Seconds

    def time_of(self, stamp: float, place: int, reach: float) -> float | None:
        """For another stream's packet at that place. None if no stamp that follows there is within `reach` of its."""
        first = min(int(self.places.searchsorted(place)), len(self.places) - 1)
        nearest = first + np.abs(self.stamps[first : first + _NEARBY_PACKETS] - stamp).argmin()
        distance = stamp - self.stamps[nearest]
        return float(self.times[nearest] + distance) if abs(distance) <= reach else None

    def nearest_time(self, stamp: float, place: int) -> float:
        """For another stream's packet at that place, which at a splice may belong with either side of it."""
        row = int(self.places.searchsorted(place))
        rows = np.arange(max(0, row - _NEARBY_PACKETS), min(len(self.places), row + _NEARBY_PACKETS))
        nearest = rows[(np.abs(self.stamps[rows] - stamp) + _SECONDS_PER_PACKET * np.abs(rows - row)).argmin()]
        return float(self.times[nearest] + stamp - self.stamps[nearest])


def picture_clock(places: NDArray[np.int64], stamps: Seconds, longest_gap: float) -> Clock:
    """The first frame is at zero."""
    steps = np.diff(stamps := _without_outliers(stamps))
    times, end = [], 0.0
    for section in np.split(stamps, 1 + np.flatnonzero((steps < -_REORDERING) | (steps > longest_gap))):
        times.append(section - section.min() + end)
        end += np.ptp(section) * len(section) / max(1, len(section) - 1)
    return Clock(places, stamps, np.concatenate(times))


def sound_times(
    places: NDArray[np.int64], stamps: Seconds, lengths: Seconds, reference: Clock | None, longest_gap: float
) -> Seconds:
    """When each packet starts. One with no stamp (NaN) follows the one before."""
    counted = np.cumsum(lengths) - lengths
    if not len(rows := np.flatnonzero(~np.isnan(stamps))):
        return counted
    # Steady for as long as each packet follows on from the last.
    offsets = _without_outliers(stamps[rows] - counted[rows])
    slack = max(_LEAST_SLACK, _SLACK_PER_WAVER * float(np.median(np.abs(np.diff(offsets, prepend=offsets[0])))))

    def delay_by_reference(row: int, offset: float) -> float | None:
        time = reference.time_of(counted[row] + offset, places[row], longest_gap) if reference else None
        return None if time is None else time - counted[row]

    steps, held = np.zeros(len(stamps)), float(offsets[0])
    steps[0] = delay = delay_by_reference(rows[0], held) or 0.0
    for row, offset in zip(rows.tolist(), offsets.tolist(), strict=True):
        if abs(step := offset - held) > slack:
            if not -max(_LONGEST_OVERLAP, 2 * slack) <= step <= longest_gap:
                wanted = delay_by_reference(row, offset)
                step = 0.0 if wanted is None or wanted - delay <= slack else wanted - delay
            steps[row], delay, held = step, delay + step, offset
    return counted + np.cumsum(steps)


def _without_outliers(values: Seconds) -> Seconds:
    """A lone stamp that disagrees with both its neighbours is damaged."""
    result: Seconds = np.median(sliding_window_view(np.pad(values, 1, "edge"), 3), axis=1)
    return result
