"""Maskey and Hirschberg's Bayesian network (their section 3.2)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.suggestion import Reason
from newsdesk.models.arrays import Array
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.structure import Feature, FeatureBins

PARENTS: dict[Feature, tuple[Feature, ...]] = {
    Feature.POSITION: (),
    Feature.LENGTH: (Feature.POSITION, Feature.SPEAKER),
    Feature.SPEAKER: (Feature.POSITION,),
    Feature.PREVIOUS_LENGTH: (Feature.LENGTH, Feature.PREVIOUS_SPEAKER),
    Feature.NEXT_LENGTH: (Feature.LENGTH, Feature.NEXT_SPEAKER),
    Feature.PREVIOUS_SPEAKER: (Feature.SPEAKER,),
    Feature.NEXT_SPEAKER: (Feature.SPEAKER,),
}


def table_shape(feature: Feature, bins: FeatureBins) -> tuple[int, ...]:
    """An axis for each parent, then one for the feature."""
    return tuple(len(bins.names(node)) for node in (*PARENTS[feature], feature))


def table_cells(feature: Feature, rows: Array) -> tuple[Array, ...]:
    """Where each row of features falls in the feature's table."""
    return tuple(rows[:, node] for node in (*PARENTS[feature], feature))


class Network(Struct, frozen=True):
    """Equation 3: P(x1) P(x3|x1) P(x2|x1,x3) P(x6|x3) P(x7|x3) P(x4|x2,x6) P(x5|x2,x7), among marked turns."""

    bins: FeatureBins
    # One for each `Feature`, of `table_shape`.
    tables: tuple[Array, ...]

    @classmethod
    def fit(cls, broadcasts: Sequence[Broadcast], settings: PaperSettings) -> Self:
        """Equation 2 with smoothing a: (m(x, parents) + a) / (m(parents) + a * bins). 0/0 is taken as 0."""
        marks = [[bool(turn.label(Kind.SUMMARY)) for turn in broadcast.turns] for broadcast in broadcasts]
        used = [(broadcast, marked) for broadcast, marked in zip(broadcasts, marks, strict=True) if any(marked)]
        if not used:
            raise TooFewLabelsError("the paper's summarizer needs at least one turn marked for the summary")
        bins = FeatureBins.for_training((turn for broadcast, _ in used for turn in broadcast.turns), settings)
        rows = np.concatenate([bins.features(broadcast.turns)[marked] for broadcast, marked in used])
        tables = []
        for feature in Feature:
            counts = np.full(table_shape(feature, bins), float(settings.smoothing))
            np.add.at(counts, table_cells(feature, rows), 1)
            totals = counts.sum(axis=-1, keepdims=True)
            tables.append(np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0))
        return cls(bins, tuple(tables))

    def is_sound(self) -> bool:
        return [table.shape for table in self.tables] == [table_shape(feature, self.bins) for feature in Feature]

    def factors(self, rows: Array) -> Array:
        """The seven terms of equation 3 for each row of features."""
        return np.column_stack([self.tables[feature][table_cells(feature, rows)] for feature in Feature])

    def probabilities(self, turns: Sequence[Turn]) -> Array:
        return np.asarray(self.factors(self.bins.features(turns)).prod(axis=1))

    def reasons(self, turns: Sequence[Turn]) -> list[list[Reason]]:
        """For each turn, the two terms that are furthest from an even chance, weighed by the log of how far."""
        rows = self.bins.features(turns)
        factors = self.factors(rows)
        names = [self.bins.names(feature) for feature in Feature]
        lift = np.log(np.maximum(factors * [len(each) for each in names], 1e-9))
        return [
            [
                Reason(Kind.SUMMARY, _wording(Feature(i), names[i][row[i]], gain[i]), round(float(gain[i]), 2))
                for i in np.argsort(-np.abs(gain), kind="stable")[:2]
                if abs(gain[i]) > 0.1
            ]
            for row, gain in zip(rows, lift, strict=True)
        ]


def _wording(feature: Feature, value: str, gain: float) -> str:
    return f"{feature.title} {value} is {'common' if gain > 0 else 'rare'} among marked turns"
