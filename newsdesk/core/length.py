"""How long a summary should be."""

import math
import re
from typing import Literal

from msgspec import Struct

from newsdesk.core.errors import NewsdeskError

_NUMBER = r"(\d+(?:[.,]\d+)?|[.,]\d+)"
_WITH_UNITS = re.compile(
    rf"(?:{_NUMBER}\s*h(?:ours?|rs?)?\s*)?(?:{_NUMBER}\s*m(?:in(?:ute)?s?)?\s*)?(?:{_NUMBER}\s*(?:s(?:ec(?:ond)?s?)?)?)?"
)
_CLOCK = re.compile(rf"(?:(\d+):)?(\d+):{_NUMBER}")
_PERCENT = re.compile(rf"{_NUMBER}\s*%")


class Length(Struct, frozen=True):
    """Seconds, a share of the running time, or a share of the turns."""

    amount: float = 0.1
    unit: Literal["seconds", "time_share", "turn_share"] = "time_share"

    @classmethod
    def parse(cls, text: str) -> "Length":
        """From 90s, 3m, 1m30s, 1:30, or 10% of the running time."""
        spelling = text.strip().lower()
        if spelling.endswith("%"):
            return cls(_share(spelling), "time_share")
        match = _CLOCK.fullmatch(spelling) or _WITH_UNITS.fullmatch(spelling)
        parts = zip(match.groups("0"), (3600, 60, 1), strict=True) if match else ()
        seconds = sum(float(part.replace(",", ".")) * unit for part, unit in parts)
        if seconds <= 0:
            raise NewsdeskError(f"{text!r} is not a length: write it as 90s, 3m, 1:30 or 10%")
        return cls(seconds, "seconds")

    @classmethod
    def top(cls, text: str) -> "Length":
        """A share of the turns, from 10%."""
        return cls(_share(text.strip()), "turn_share")

    def seconds(self, running_time: float) -> float:
        return self.amount if self.unit == "seconds" else self.amount * running_time

    def turn_count(self, turns: int) -> int:
        """That share of the turns, rounded half up, and at least one."""
        return min(turns, max(1, math.floor(round(self.amount * turns, 9) + 0.5)))


TOP_TENTH = Length(0.1, "turn_share")


def _share(text: str) -> float:
    match = _PERCENT.fullmatch(text)
    share = float(match[1].replace(",", ".")) / 100 if match else 0.0
    if not 0 < share <= 1:
        raise NewsdeskError(f"{text!r} is not a share: write it as 10%, above 0% and up to 100%")
    return share
