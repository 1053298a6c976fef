"""Where the errors gather: each kind's count and rate in a slice of the cases, beside its rate in the rest."""

from collections.abc import Iterable, Iterator, Sequence
from math import log

import numpy as np
from msgspec import Struct

from newsdesk.core.errors import NewsdeskError
from newsdesk.evaluation.errors.index import DETAILS, HEADING, NOT_LABELLED, CaseIndex, Chosen
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.models.arrays import Array

# The share of the slices that stand out which may do so by chance, over all the ways to group.
_FALSE_DISCOVERIES = 0.05
# A slice stands out only with odds of error this many times those of the rest, however many cases bear it out.
_LEAST_ODDS_RATIO = 2
# What is pointed out of each kind of error: at most so many findings, each with at least this share of the errors.
_MOST_FINDINGS, _LEAST_SHARE = 3, 0.1
_NAMED = 3
_PLURALS = {"story": "stories"} | {by: f"{by}s" for by in ("speaker", "broadcast", "outlet", "topic")}


class Slice(Struct, frozen=True, gc=False):
    """One kind of error, in the cases that have one of some values. Only cases in which it could be made count."""

    error: str
    # What they are values of, such as "speaker".
    by: str
    # Those with most errors first, and their numbers in the index.
    values: tuple[str, ...]
    numbers: tuple[int, ...]
    errors: int
    # 0 for a listener's edits, which have no right answers to count.
    cases: int
    other_errors: int
    other_cases: int
    # Whether its rate is above that of the rest, by much and beyond chance.
    stands_out: bool = True

    @property
    def share(self) -> float:
        """Of all the errors of its kind."""
        return self.errors / (self.errors + self.other_errors)

    @property
    def rate(self) -> float | None:
        return self.errors / self.cases if self.cases else None

    @property
    def other_rate(self) -> float | None:
        return self.other_errors / self.other_cases if self.other_cases else None

    @property
    def title(self) -> str:
        """As "5 speakers: Ada, Bo, Cy and 2 more", or "length: under 5 s"."""
        count = len(self.values)
        what = f"{count:,} {_PLURALS[self.by]}" if count > 1 and self.by in _PLURALS else self.by
        return f"{what}: {', '.join(self.values[:_NAMED])}" + f" and {count - _NAMED:,} more" * (count > _NAMED)

    def as_dict(self) -> dict[str, object]:
        fields = (name for name in self.__struct_fields__ if name != "numbers")
        return {name: getattr(self, name) for name in (*fields, "share", "rate", "other_rate")}


def check_grouping(by: str, variables: Iterable[str]) -> None:
    if by not in (known := [*DETAILS, *sorted(set(variables).difference(DETAILS))]):
        raise NewsdeskError(f"errors cannot be grouped by {by!r}: choose from {', '.join(known)}")


def grouped(index: CaseIndex, by: str, within: Chosen | None = None) -> list[Slice]:
    """A slice for each value and kind of error. Those that stand out come first, and then those with most errors."""
    check_grouping(by, index.columns.keys() - {HEADING})
    names, slices = index.columns[by].names, []
    for error, wrong, trials in _kinds(index, within or {}):
        errors, cases = _counts(index, by, wrong), _counts(index, by, trials)
        found = np.flatnonzero(errors)
        parts = errors, cases, len(wrong) - errors, len(trials) - cases, _standing_out(index, by, errors, cases)
        rows = zip(found.tolist(), *(part[found].tolist() for part in parts), strict=True)
        slices += [Slice(error, by, (names[at],), (at,), *counts) for at, *counts in rows]
    return sorted(slices, key=lambda each: (not each.stands_out, -each.errors))


def findings(index: CaseIndex, within: Chosen | None = None) -> list[Slice]:
    """For each kind of error, the values of one column that stand out most, taken together; and so on.

    Each next is sought among the cases that are left, so that a broadcast is not named for one speaker's errors.
    """
    found = []
    for error, wrong, trials in _kinds(index, within or {}):
        open_columns, left = index.groupings, (wrong, trials)
        for _ in range(_MOST_FINDINGS):
            offers = [offer for by in open_columns if (offer := _offer(index, by, *left, _LEAST_SHARE * len(wrong)))]
            if not offers:
                break
            _, by, numbers = max(offers)
            names, inside = tuple(index.columns[by].names[at] for at in numbers), index.having({by: numbers})
            errors, cases = int(inside[wrong].sum()), int(inside[trials].sum())
            if errors * len(trials) > cases * len(wrong):
                found.append(Slice(error, by, names, numbers, errors, cases, len(wrong) - errors, len(trials) - cases))
            open_columns.remove(by)
            left = left[0][~inside[left[0]]], left[1][~inside[left[1]]]
    return found


def slice_table(key: str, title: str, slices: Sequence[Slice], *, marked: bool = False) -> ResultTable:
    """With `marked`, the last column says which stand out."""
    columns = "Slice", "Errors", "Share of all", "Cases", "Error rate", "Rate in the rest", "Stands out"
    rows: list[Row] = []
    for each in slices:
        rates = ("" if figure is None else round(figure, 3) for figure in (each.rate, each.other_rate))
        name = f"{each.error[0].upper()}{each.error[1:]}, {each.title}"
        rows.append((name, each.errors, round(each.share, 3), each.cases or "", *rates, "yes" * each.stands_out))
    width = len(columns) - (not marked)
    return ResultTable(key, title, columns[:width], [row[:width] for row in rows])


def _kinds(index: CaseIndex, within: Chosen) -> Iterator[tuple[str, Array, Array]]:
    """Each kind of error that is made within those values, with the places of its errors and of its trials."""
    kept, headings = index.having({by: some for by, some in within.items() if by != HEADING}), index.columns[HEADING]
    errors = np.flatnonzero(kept & index.is_error)
    for number in within.get(HEADING, range(len(headings.names))):
        if len(wrong := errors[headings.numbers[errors] == number]):
            trials = index.trials.get(headings.names[number], wrong[:0])
            yield headings.names[number], wrong, trials[kept[trials]]


def _counts(index: CaseIndex, by: str, places: Array) -> Array:
    return np.bincount(index.columns[by].numbers[places], minlength=len(index.columns[by].names))


def _offer(
    index: CaseIndex, by: str, wrong: Array, trials: Array, fewest: float
) -> tuple[float, str, tuple[int, ...]] | None:
    """The values that stand out, and how much likelier they make the errors, less what it takes to name them."""
    errors, cases = _counts(index, by, wrong), _counts(index, by, trials)
    chosen = np.flatnonzero(_standing_out(index, by, errors, cases))
    if errors[chosen].sum() < fewest:
        return None
    gain = _evidence(errors[chosen].sum(), cases[chosen].sum(), len(wrong), len(trials))
    numbers = tuple(chosen[np.argsort(-errors[chosen], kind="stable")].tolist())
    return float(gain) - len(chosen) * log(np.count_nonzero(cases) / len(chosen)), by, numbers


def _standing_out(index: CaseIndex, by: str, errors: Array, cases: Array) -> Array:
    """For each value. The chances of so much evidence go through Benjamini and Hochberg's procedure."""
    result, tested = np.zeros(len(cases), bool), np.count_nonzero(cases)
    if tested < 2:
        return result
    all_errors, all_cases = errors.sum(), cases.sum()
    other_errors = all_errors - errors
    other_right = all_cases - cases - other_errors
    worse = np.flatnonzero(errors * other_right > _LEAST_ODDS_RATIO * other_errors * (cases - errors))
    chances = np.exp(-_evidence(errors[worse], cases[worse], all_errors, all_cases))
    allowed = _FALSE_DISCOVERIES / len(index.groupings) * np.arange(1, len(worse) + 1) / tested
    result[worse] = chances <= allowed[np.sort(chances) <= allowed].max(initial=-1)
    result[-1] &= index.columns[by].names[-1] != NOT_LABELLED
    return result


def _evidence(errors: Array, cases: Array, all_errors: int, all_cases: int) -> Array:
    """The log likelihood ratio of one rate inside and another outside, against the same in both: half of G."""

    def likelihood(wrong: Array | int, total: Array | int) -> Array:
        return np.asarray(sum(n * np.log(np.maximum(n, 1) / np.maximum(total, 1)) for n in (wrong, total - wrong)))

    apart = likelihood(errors, cases) + likelihood(all_errors - errors, all_cases - cases)
    return np.asarray(apart - likelihood(all_errors, all_cases))
