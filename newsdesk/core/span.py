"""Stretches of time, in seconds."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace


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


AnySpan = TypeVar("AnySpan", bound=Span)


def without(span: AnySpan, holes: Iterable[Span]) -> list[AnySpan]:
    """What is left of the span around the holes, in order."""
    parts, start = [], span.start
    for hole in sorted((hole for hole in holes if hole.overlap(span)), key=lambda hole: hole.start):
        if hole.start > start:
            parts.append(replace(span, start=start, end=hole.start))
        start = max(start, hole.end)
    return [*parts, replace(span, start=start)] if start < span.end else parts


def clock(seconds: float) -> str:
    """A time as 12:41 or 1:02:41."""
    minutes, second = divmod(int(max(0.0, seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
