"""The cases that a person is going through: which are listed, in what order, and which have a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey
from newsdesk.evaluation.errors.index import CaseIndex, Chosen
from newsdesk.models.arrays import Array


class Worklist:
    """Of the errors among the cases or, where those were `picked`, of them all."""

    def __init__(self, cases: Sequence[Case] = (), index: CaseIndex | None = None, *, picked: bool = False) -> None:
        self._all, self.index, self.is_picked = cases, index or CaseIndex(cases), picked
        # For each case, whether it can be listed.
        self.eligible: Array = self.index.is_error | picked
        self.listed: list[Case] = []
        # Places among the cases: of those listed, and of the errors that have a verdict.
        self._places: Array = np.zeros(0, int)
        self.judged: Array = np.zeros(0, int)
        self._verdicts: Mapping[CaseKey, Verdict] = {}

    @property
    def judged_count(self) -> int:
        """Among those listed."""
        return int(np.isin(self._places, self.judged).sum())

    def take_verdicts(self, verdicts: Mapping[CaseKey, Verdict]) -> None:
        self._verdicts = given = dict(verdicts)
        self.judged = np.array([at for at in self.index.near(given) if self._all[at].verdict_in(given)], int)

    def arrange(self, *filters: Chosen, by: str | None = None, hide_judged: bool = False) -> None:
        kept = np.logical_and.reduce([self.eligible, *map(self.index.having, filters)])
        kept[self.judged] &= not hide_judged
        self._places = self.index.in_order(kept, by)
        self.listed = self._at(self._places)

    def row_of(self, key: CaseKey | None) -> int:
        """-1 if it is not listed."""
        return int(next(iter(np.flatnonzero(np.isin(self._places, self._places_of(key)))), -1))

    def awaiting(self, row: int) -> Iterator[int]:
        """The other rows that have no verdict, from the one after that, and round again."""
        rows = np.flatnonzero(~np.isin(self._places, self.judged))
        return map(int, chain(rows[rows > row], rows[rows < row]))

    def same_errors(self, case: Case) -> list[Case]:
        """What one verdict for its speaker covers, whatever the filters. None unless it is about a turn's label.

        They have its label and prediction, and either its verdict or none.
        """
        if not case.speaker or case.is_boundary or case.is_heard:
            return []
        speakers = self.index.columns["speaker"].numbers
        places = np.flatnonzero(np.isin(speakers, speakers[self._places_of(case.key)]) & self.index.is_error)
        own = (verdict := case.verdict_in(self._verdicts)) and verdict.judgement
        return [
            each
            for each in self._at(places)
            if (each.kind, each.label, each.predicted) == (case.kind, case.label, case.predicted)
            if not (verdict := each.verdict_in(self._verdicts)) or verdict.judgement == own
        ]

    def _at(self, places: Array) -> list[Case]:
        return list(map(self._all.__getitem__, places.tolist()))

    def _places_of(self, key: CaseKey | None) -> list[int]:
        return [at for at in self.index.near([key]) if self._all[at].key == key] if key else []
