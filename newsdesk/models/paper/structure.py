"""Maskey and Hirschberg's seven structural features (their section 3.1), as bin numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec import Struct

from newsdesk.core.broadcast import Turn
from newsdesk.models.arrays import Array
from newsdesk.models.paper.settings import PaperSettings


class Feature(IntEnum):
    """In the order of the paper's x1 to x7."""

    POSITION = 0
    LENGTH = 1
    SPEAKER = 2
    PREVIOUS_LENGTH = 3
    NEXT_LENGTH = 4
    PREVIOUS_SPEAKER = 5
    NEXT_SPEAKER = 6

    @property
    def title(self) -> str:
        return self.name.lower().replace("_", " ")


class FeatureBins(Struct, frozen=True):
    """A value on an edge belongs to the bin above it."""

    position_edges: tuple[float, ...]
    length_edges: tuple[float, ...]
    speakers: int

    @classmethod
    def for_training(cls, turns: Iterable[Turn], settings: PaperSettings) -> Self:
        shares = np.arange(1, settings.length_bins) / settings.length_bins
        edges = settings.length_edges or tuple(np.quantile([turn.duration for turn in turns], shares).tolist())
        return cls(settings.position_edges, edges, settings.speaker_bins)

    def names(self, feature: Feature) -> list[str]:
        """What each bin of the feature holds."""
        if feature == Feature.POSITION:
            return [f"{low:g}–{high:g}%" for low, high in pairwise((0, *self.position_edges, 100))]
        if feature in (Feature.LENGTH, Feature.PREVIOUS_LENGTH, Feature.NEXT_LENGTH):
            seconds = [f"{edge:.{int(edge < 10)}f}".removesuffix(".0") for edge in (0, *self.length_edges)]
            return [*(f"{low}–{high} s" for low, high in pairwise(seconds)), f"{seconds[-1]}+ s"]
        return [*(f"rank {rank}" for rank in range(1, self.speakers)), f"rank {self.speakers}+"]

    def features(self, turns: Sequence[Turn]) -> Array:
        """A row for each turn and a column for each `Feature`.

        The paper's tables have no entry for a missing neighbour, so it counts as the shortest turn of a minor speaker.
        """
        ranks = speaker_ranks(turns)
        minor = self.speakers - 1
        position = np.digitize(100 * np.arange(len(turns)) / max(1, len(turns)), self.position_edges)
        length = np.pad(np.digitize([turn.duration for turn in turns], self.length_edges), 1)
        speaker = np.array([minor, *(min(ranks[turn.speaker], minor) for turn in turns), minor])
        own, before, after = slice(1, -1), slice(None, -2), slice(2, None)
        return np.column_stack(
            [position, length[own], speaker[own], length[before], length[after], speaker[before], speaker[after]]
        )


def speaker_ranks(turns: Sequence[Turn]) -> dict[str, int]:
    """Rank 0 has the greatest f + (f - mean f), where f counts a speaker's turns. Speaking time breaks ties."""
    frequency = Counter(turn.speaker for turn in turns)
    mean = len(turns) / max(1, len(frequency))
    seconds: defaultdict[str, float] = defaultdict(float)
    for turn in turns:
        seconds[turn.speaker] += turn.duration
    order = sorted(
        frequency, key=lambda name: (frequency[name] + (frequency[name] - mean), seconds[name]), reverse=True
    )
    return {name: rank for rank, name in enumerate(order)}
