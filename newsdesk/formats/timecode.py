"""SMPTE timecode, which counts frames at a rate that it does not state."""

import re

from msgspec import Struct

TIMECODE = re.compile(r"(?<!\d)(\d{1,2})[:;](\d\d)[:;](\d\d)[:;](\d\d)(?!\d)")
# The rates that began with American colour television are this much slower than their names.
NTSC = 1000 / 1001
_USUAL_RATES = (24, 25, 30, 50, 60, 100)
# Frame numbers below this suit every rate alike.
_TELLING_FRAME = 20
_DEFAULT_RATE = 30


class FrameRate(Struct, frozen=True):
    # As in 25 or 29.97002997.
    exact: float = _DEFAULT_RATE
    # Drop-frame timecode skips the first numbers of nine minutes in ten, to keep up with the clock.
    drops: bool = False

    @classmethod
    def near(cls, rate: float, drops: bool = False) -> "FrameRate":
        """From a rounded rate such as 23.98, or from the average of a video whose rate varies."""
        nominal = max(1, round(rate))
        drops = drops and nominal % 30 == 0
        return cls(nominal * NTSC if drops or abs(rate - nominal * NTSC) < 0.01 else nominal, drops)

    @property
    def nominal(self) -> int:
        return round(self.exact)

    def seconds(self, hours: int, minutes: int = 0, seconds: int = 0, frames: int = 0) -> float:
        minutes += 60 * hours
        skipped = self.nominal // 15 * (minutes - minutes // 10) if self.drops else 0
        return round(((60 * minutes + seconds) * self.nominal + frames - skipped) / self.exact, 3)

    def __str__(self) -> str:
        return f"{round(self.exact, 3):g} frames a second" + ", drop-frame" * self.drops


def frame_rate_of(text: str, chosen: float | None, video: float | None) -> tuple[FrameRate, str]:
    """The rate of the timecodes in a text, and what gave it."""
    found = list(TIMECODE.finditer(text))
    highest = max((int(match[4]) for match in found), default=0)
    drops = any(";" in match[0] for match in found)
    if chosen:
        return FrameRate.near(chosen, drops), "as chosen"
    # An editor's sequence may have another rate than its video.
    if video and highest < (rate := FrameRate.near(video, drops)).nominal and rate.drops == drops:
        return rate, "as in the video"
    if not drops and highest < _TELLING_FRAME:
        return FrameRate(), "which is a guess"
    nominal = next(rate for rate in ((30, 60, 120) if drops else _USUAL_RATES) if rate > highest)
    return FrameRate.near(nominal, drops), "judging by its frame numbers"
