"""Moving times from one timeline to another."""

from bisect import bisect_right
from operator import itemgetter
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from newsdesk.core.span import Span

T = TypeVar("T")


class Retiming(Struct, frozen=True):
    # Pairs of an old time and its new one, in order. Times between move in proportion, and others as the nearest.
    knots: tuple[tuple[float, float], ...] = ()
    decimals: int = 6

    def __bool__(self) -> bool:
        return bool(self.knots)

    def inverse(self) -> "Retiming":
        """It rounds more finely, so that a time which is taken back and then forward again is unchanged."""
        return Retiming(tuple((new, old) for old, new in self.knots), self.decimals + 3)

    def time(self, time: float) -> float:
        if not self.knots:
            return time
        after = bisect_right(self.knots, time, key=itemgetter(0))
        (old, new), slope = self.knots[max(0, after - 1)], 1.0
        if 0 < after < len(self.knots):
            slope = (self.knots[after][1] - new) / (self.knots[after][0] - old)
        return round(new + (time - old) * slope, self.decimals)

    def applied(self, value: T) -> T:
        """The value with every span in it moved, however deep among structs and tuples."""
        moved: Any = value
        if self.knots and isinstance(value, Struct):
            fields = {name: self.applied(each) for name, each in asdict(value).items()}
            if isinstance(value, Span):
                fields |= {"start": self.time(value.start), "end": self.time(value.end)}
            moved = replace(value, **fields)
        elif self.knots and type(value) is tuple:
            moved = tuple(map(self.applied, moved))
        result: T = moved
        return result
