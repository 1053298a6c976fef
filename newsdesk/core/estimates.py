"""A score with its interval, and the difference between two scores, as training runs record them."""

from enum import StrEnum

from msgspec import Struct


class Estimate(Struct, frozen=True):
    value: float
    # The 95% percentile interval. None for a single broadcast.
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        low, high = self.interval or (0, 0)
        return f"{self.value:z.3f}" + (f" ({low:z.2f} to {high:z.2f})" if self.interval else "")


class Finding(StrEnum):
    """From the strongest sign of a difference to the weakest."""

    BEYOND_CHANCE = "beyond chance"
    WITHIN_CHANCE = "within chance"
    TOO_FEW = "too few broadcasts to tell"
    NO_CHANGE = "no change"


class Difference(Struct, frozen=True):
    """Of one measure, over the broadcasts that both sides have."""

    before: Estimate
    after: Estimate
    change: Estimate
    broadcasts: int
    p_value: float
    finding: Finding

    def __str__(self) -> str:
        if self.finding in (Finding.NO_CHANGE, Finding.TOO_FEW):
            return str(self.finding)
        return f"{self.finding} ({'p < 0.001' if self.p_value < 0.001 else f'p = {self.p_value:.3f}'})"
