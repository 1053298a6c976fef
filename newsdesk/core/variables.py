"""What can be labelled. Code that handles labels loops over variables, and goes by each one's unit and values."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct

from newsdesk.core.broadcast import BUILT_IN_NAMES, Kind, Label, Role, Story, Turn, story_runs

# A comma before three digits may part thousands or decimals, so that spelling is no number.
_NUMBER = re.compile(r"[-+]?(?![1-9]\d{0,2},\d{3}$)(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?", re.I)
_LARGEST_NUMBER = 1e15


class Unit(Enum):
    """What one label is about. Whatever the unit, each turn carries its own copy."""

    TURN = "turn"
    SPEAKER = "speaker"
    STORY = "story"
    BROADCAST = "broadcast"


class Value(Struct, frozen=True):
    """One of the values of a closed variable."""

    name: str
    description: str = ""
    # A letter or digit, which follows the variable's key.
    key: str = ""
    # As #rrggbb.
    colour: str = ""
    # Its earlier names, and those of the values that were merged into it.
    formerly: tuple[str, ...] = ()
    # Other keys of the codebook's file, carried through unchanged.
    extras: dict[str, Any] = {}


class Variable(Struct, frozen=True):
    name: str
    unit: Unit
    # Empty for free text and for numbers.
    values: Mapping[Label, Value] = {}
    is_number: bool = False
    description: str = ""
    key: str = ""
    formerly: tuple[str, ...] = ()
    extras: dict[str, Any] = {}

    @classmethod
    def closed(cls, name: str, unit: Unit, values: Iterable[str | Value], description: str = "") -> "Variable":
        return cls(name, unit, by_name(values), description=description)

    @property
    def noun(self) -> str:
        """As in "clearing the summary mark"."""
        return f"{self.name} mark" if self.is_flag else str(self.name)

    @property
    def heading(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN_NAMES

    @property
    def is_flag(self) -> bool:
        """Whether it is a yes or a no, where a yes holds for any turn that takes in the flagged one."""
        return True in self.values

    @property
    def is_text(self) -> bool:
        return not (self.values or self.is_number)

    @property
    def is_title(self) -> bool:
        """Whether its labels are the titles of stories, and so say where each starts."""
        return self.name == Kind.TOPIC

    def allows(self, value: Label) -> bool:
        if self.values:
            return value in self.values
        return type(value) in (int, float) if self.is_number else isinstance(value, str)

    def wording(self, value: Label | None) -> str:
        if value is None:
            return ""
        return self.values[value].name if value in self.values else spelled(value) or f"no {self.unit.value}"

    def parse(self, given: Label | None) -> Label | None:
        """The label that a person means, in any letter case or by a former name. None for a blank."""
        if given is None or not (text := spelled(given).strip()):
            return None
        if self.is_number:
            return _number(text)
        if not self.values:
            return text
        if value := named(self.values.values(), text):
            return next(label for label, each in self.values.items() if each is value)
        names = ", ".join(value.name for value in self.values.values())
        raise ValueError(f"{text[:40]!r} is not a value of {self.name}: its values are {names[:300]}")


Variables = Mapping[str, Variable]
Named = TypeVar("Named", Value, Variable)


def by_name(values: Iterable[str | Value]) -> dict[Label, Value]:
    return {value.name: value for value in (Value(each) if isinstance(each, str) else each for each in values)}


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Equal for the spellings of one name, which differ in letter case, spacing or underscores for spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def named(things: Iterable[Named], name: str) -> Named | None:
    """The one that has that name, or else had it."""
    things, name = list(things), folded(name)
    present = next((each for each in things if folded(each.name) == name), None)
    return present or next((each for each in things if name in map(folded, each.formerly)), None)


def spelled(value: Label) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def unit_rows(turns: Sequence[Turn], unit: Unit, stories: Iterable[Story | None] | None = None) -> list[list[int]]:
    """The rows of each turn, speaker, story or broadcast.

    A story that returns is one. Each stretch without a story stands alone, as does each turn with no speaker named.
    """
    keys: Iterable[Hashable]
    if unit is Unit.STORY:
        runs = story_runs((turn.story for turn in turns) if stories is None else stories)
        keys = (story if story and story.title else rows for story, rows in runs for _ in rows)
    elif unit is Unit.SPEAKER:
        keys = (turn.speaker or row for row, turn in enumerate(turns))
    else:
        keys = range(len(turns)) if unit is Unit.TURN else [unit] * len(turns)
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return list(groups.values())


def variable_called(name: str) -> Variable:
    """Enough of any variable to put its labels into words, where no codebook is at hand."""
    return VARIABLES.get(name) or Variable(name, Unit.TURN)


def _number(text: str) -> int | float:
    plain = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(plain) or abs(number := float(plain.replace(",", "."))) >= _LARGEST_NUMBER:
        raise ValueError(f"{text[:40]!r} is not a number: write it as 1200 or 3.5, with at most 15 digits")
    return int(number) if number.is_integer() else number


# The variables that every project has.
VARIABLES: dict[str, Variable] = {
    variable.name: variable
    for variable in (
        Variable(Kind.SUMMARY, Unit.TURN, {True: Value("in the summary"), False: Value("not in the summary")}),
        Variable(Kind.ROLE, Unit.SPEAKER, {role: Value(role.value) for role in Role}),
        Variable(Kind.TOPIC, Unit.STORY),
    )
}
