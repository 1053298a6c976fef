"""Cases as columns of numbers, so that filtering, sorting and grouping them is instant however many there are."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from newsdesk.core.broadcast import Kind, Label
from newsdesk.core.variables import VARIABLES, spelled
from newsdesk.core.verdict import Heard
from newsdesk.evaluation.errors.cases import LENGTHS, Case, CaseKey, ErrorType
from newsdesk.models.arrays import Array
from newsdesk.text.speakers import is_placeholder

# The column of the kinds of error, which has the name of the `Case` property.
HEADING = "heading"
# The columns that are no variable.
DETAILS = ("speaker", "broadcast", "story", "length", "outlet")
NOT_LABELLED = "(not labelled)"
# A number with more values than this is grouped by its quartiles.
_MOST_NUMBERS = 12
_ERROR_PLACES = {str(error): place for place, error in enumerate(ErrorType)}
_is_placeholder = cache(is_placeholder)

# The numbers of some values, by the name of their column.
Chosen = Mapping[str, Collection[int]]


class Column(NamedTuple):
    # The values in their natural order, and each case's place among them.
    names: list[str]
    numbers: Array


class CaseIndex:
    """Has a column for the kind of error, the speaker, broadcast, story, length and outlet, and for each variable."""

    def __init__(self, cases: Sequence[Case] = ()) -> None:
        column = partial(_column, cases)
        self.columns = {
            HEADING: column(attrgetter(HEADING), order=_error_order),
            "speaker": column(_speaker, _in_broadcast),
            "broadcast": column(attrgetter("broadcast")),
            "story": column(_story, _in_broadcast),
            "length": column(attrgetter("length"), order=list(LENGTHS).index),
            "outlet": column(attrgetter("outlet"), lambda outlet: outlet or "(no outlet)"),
        }
        for kind, variable in VARIABLES.items():
            self.columns[str(kind)] = column(attrgetter(kind), partial(_label_name, variable.wording))
        for name in sorted({name for case in cases for name in case.codes}):
            self.columns.setdefault(name, _code_column([case.codes.get(name) for case in cases]))
        self.is_error = np.array([case.error is not None for case in cases], bool)
        self._keys = np.array([_hashed(case.key) for case in cases], np.uint32)
        self._times = np.array([case.time for case in cases])
        self._seconds = np.array([case.end - case.start for case in cases])
        trials = defaultdict(list)
        for place, case in enumerate(cases):
            for error in _risks(case):
                trials[error].append(place)
        # By kind of error, the cases in which it could be made.
        self.trials = {str(error): np.array(places) for error, places in trials.items()}

    @property
    def groupings(self) -> list[str]:
        """The columns that tell some of the cases apart."""
        return [by for by, column in self.columns.items() if by != HEADING and len(column.names) > 1]

    def having(self, chosen: Chosen, places: Array | slice = slice(None)) -> Array:
        """For each case, or each in those places, whether it has one of the chosen values in each of those columns."""
        kept = np.ones_like(self.is_error[places])
        for by, numbers in chosen.items():
            wanted = np.zeros(len(self.columns[by].names), bool)
            wanted[list(numbers)] = True
            kept &= wanted[self.columns[by].numbers[places]]
        return kept

    def near(self, keys: Iterable[CaseKey]) -> list[int]:
        """The places of the cases with those keys, and rarely of another."""
        return np.flatnonzero(np.isin(self._keys, np.fromiter(map(_hashed, keys), np.uint32))).tolist()

    def in_order(self, kept: Array, by: str | None = None) -> Array:
        """The places of the kept cases. Equals stay as they came, but a broadcast's or story's follow the clock."""
        places = np.flatnonzero(kept)
        if by == "length":
            return places[np.argsort(-self._seconds[places], kind="stable")]
        if by in ("broadcast", "story"):
            places = places[np.argsort(self._times[places], kind="stable")]
        return places[np.argsort(self.columns[by].numbers[places], kind="stable")] if by else places


def _hashed(key: CaseKey) -> int:
    """The same in every process."""
    return crc32("\0".join(key).encode(errors="replace"))


def _column(
    cases: Sequence[Any],
    value_of: Callable[[Any], Hashable],
    name_of: Callable[[Any], str] = str,
    order: Callable[[Any], Any] | None = None,
) -> Column:
    values = list(map(value_of, cases))
    names = {value: name_of(value) for value in dict.fromkeys(values)}
    ranked = sorted(names, key=order or (lambda value: _name_order(names[value])))
    numbers = {value: number for number, value in enumerate(ranked)}
    return Column([names[value] for value in ranked], np.array([numbers[value] for value in values], np.int32))


def _name_order(name: str) -> tuple[bool, bool, str]:
    return name == NOT_LABELLED, name.startswith("("), name.casefold()


def _error_order(heading: str) -> tuple[int, str]:
    return _ERROR_PLACES.get(heading, _ERROR_PLACES[ErrorType.WRONG_CODE]), heading


def _speaker(case: Case) -> tuple[str, ...]:
    """A name is one person in every broadcast, but "Speaker 1" is not."""
    if not case.speaker:
        return ("(no speaker)",)
    return (case.speaker, case.broadcast) if _is_placeholder(case.speaker) else (case.speaker,)


def _story(case: Case) -> tuple[str, ...]:
    if case.topic:
        return case.topic, case.broadcast, case.story_id
    return (NOT_LABELLED if case.topic is None else "(no story)",)


def _in_broadcast(value: tuple[str, ...]) -> str:
    return " · ".join(value[:2])


def _label_name(wording: Callable[[Label], str], label: Label | None) -> str:
    return NOT_LABELLED if label is None else f"({wording(label)})" if label == "" else wording(label)


def _code_column(labels: list[Label | None]) -> Column:
    numbers = sorted(label for label in labels if isinstance(label, int | float))
    if not numbers or any(isinstance(label, str) for label in labels):
        return _column(labels, lambda label: label, partial(_label_name, spelled))
    starts = sorted(set(numbers))
    if len(starts) > _MOST_NUMBERS:
        starts = sorted({numbers[quarter * len(numbers) // 4] for quarter in range(4)})
    ends = {bisect_right(starts, number): number for number in numbers}
    names = {at: " to ".join(map(spelled, sorted({starts[at - 1], end}))) for at, end in ends.items()}
    unlabelled = len(starts) + 1
    names[unlabelled] = NOT_LABELLED
    return _column(
        labels, lambda label: unlabelled if label is None else bisect_right(starts, label), names.__getitem__, int
    )


def _risks(case: Case) -> Sequence[str]:
    """The kinds of error that it is a test of. Only a marked turn can be missed, and only a found start be false."""
    if case.kind == Kind.SUMMARY:
        return [ErrorType.MISSED_SUMMARY if case.label else ErrorType.FALSE_SUMMARY]
    if case.kind == Kind.TOPIC:
        return [ErrorType.MISSED_BOUNDARY] * bool(case.label) + [ErrorType.FALSE_BOUNDARY] * bool(case.predicted)
    if case.kind == Heard.STORY:
        return [ErrorType.STORY_LEFT_OUT]
    return [] if case.is_heard else [f"wrong {case.kind}"]
