"""A project's turns as columns, and the values by which they can be grouped."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import date
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.broadcast import Kind, Label
from newsdesk.core.variables import Unit, Variables, folded, spelled

SPEAKER, STORY, BROADCAST, DATE, OUTLET = "speaker", "story", "broadcast", "date", "outlet"
DURATION, ESTIMATED = "duration", "estimated"
# The origins of a label, beside those of a mark. A tie has no value.
ADJUDICATED, MODEL, TIED = "adjudicated", "model", "tied"

# None where nobody has said, and empty for a turn that is in no story. Neither is a value.
Level = Label | None
Columns = Mapping[str, Sequence[Any]]
Mask = NDArray[np.bool_]


class Selection(NamedTuple):
    """The turns that have one of the given levels of each name, and a length from `shortest` to under `longest`."""

    where: Mapping[str, Collection[Level]] = {}
    shortest: float = 0.0
    longest: float = inf

    def within(self, other: "Selection") -> "Selection":
        """Of a name that both have, this one's levels hold."""
        lengths = max(self.shortest, other.shortest), min(self.longest, other.longest)
        return Selection({**other.where, **self.where}, *lengths)


class Factor(NamedTuple):
    """A column as its distinct levels, and the index among them of each turn's."""

    levels: list[Level]
    codes: NDArray[np.intp]

    def among(self, levels: Collection[Level]) -> Mask:
        wanted = set(levels)
        return np.array([level in wanted for level in self.levels], bool)[self.codes]


def names_of(variables: Variables) -> list[str]:
    """Whatever turns can be grouped by."""
    own = [name for name, variable in variables.items() if not variable.is_built_in]
    return [*own, Kind.ROLE.value, SPEAKER, STORY, BROADCAST, DATE, OUTLET, Kind.SUMMARY.value]


def column_of(name: str) -> str:
    return Kind.TOPIC.value if name == STORY else name


def origin_of(name: str) -> str:
    """The column of its labels' origins. No variable's name has a tab."""
    return f"{column_of(name)}\torigin"


def coder_of(name: str) -> str:
    return f"{column_of(name)}\tcoder"


def is_value(level: Level) -> bool:
    return level is not None and level != ""


def day_of(level: Level) -> date | None:
    try:
        return date.fromisoformat(str(level))
    except ValueError:
        return None


class Turns:
    def __init__(self, columns: Columns, variables: Variables) -> None:
        self.columns, self.variables = columns, variables
        self.seconds = np.array(columns[DURATION], float)
        self._factors: dict[str, Factor] = {}

    def factor(self, name: str) -> Factor:
        if (name := column_of(name)) not in self._factors:
            variable = self.variables.get(name)
            is_typed = variable.is_text if variable else name in (SPEAKER, OUTLET)
            self._factors[name] = _factor(self.columns[name], is_typed)
        return self._factors[name]

    def selected(self, selection: Selection) -> Mask:
        mask = (self.seconds >= selection.shortest) & (self.seconds < selection.longest)
        for name, levels in selection.where.items():
            mask &= self.factor(name).among(levels)
        return mask

    def having(self, names: Collection[str], level: Level) -> Mask:
        """The turns that have that level of any of the names."""
        masks = (self.factor(name).among([level]) for name in names)
        return np.logical_or.reduce([np.zeros(len(self.seconds), bool), *masks], axis=0)  # type: ignore[no-any-return]

    def from_origin(self, names: Collection[str], origin: str) -> Mask:
        return self.having([origin_of(name) for name in names if column_of(name) in self.variables], origin)

    def ranked(self, name: str, mask: Mask) -> list[int]:
        """The codes that those turns have: dates, broadcasts and numbers in order, the rest by airtime, None last."""
        levels, codes = self.factor(name)
        seconds = np.bincount(codes[mask], self.seconds[mask], len(levels)).tolist()
        is_ordered = self.is_ordered(name)

        def rank(code: int) -> tuple[object, ...]:
            if not is_value(level := levels[code]):
                return 1, level is None
            return (0, level) if is_ordered else (0, -seconds[code], level)

        return sorted(np.flatnonzero(np.bincount(codes[mask])).tolist(), key=rank)

    def is_ordered(self, name: str) -> bool:
        return name in (DATE, BROADCAST) or (name in self.variables and self.variables[name].is_number)


def wording(name: str, level: Level, variables: Variables) -> str:
    variable = variables.get(column_of(name))
    if level is None:
        return "(uncoded)" if variable else f"(no {name})"
    if level == "":
        return f"(no {Unit.STORY.value})"
    return variable.wording(level) if variable else spelled(level)


def _factor(cells: Sequence[Level], is_typed: bool) -> Factor:
    """What people type is one level whatever its case and spacing, under its commonest spelling."""
    levels: list[Level] = []
    code_by_key: dict[Hashable, int] = {}
    code_by_cell = {}
    for cell, _ in Counter(cells).most_common():
        key = (folded(cell) or cell) if is_typed and isinstance(cell, str) else cell
        code_by_cell[cell] = code_by_key.setdefault(key, len(levels))
        if code_by_cell[cell] == len(levels):
            levels.append(cell)
    return Factor(levels, np.fromiter(map(code_by_cell.__getitem__, cells), np.intp, len(cells)))
