"""Stretches of time, in seconds."""

from msgspec import Struct


class Span(Struct, frozen=True):
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Seconds shared with `other`."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def contains(self, time: float) -> bool:
        return self.start <= time < self.end


def clock(seconds: float) -> str:
    """A time as 12:41 or 1:02:41."""
    minutes, second = divmod(int(max(0.0, seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
