"""Codes, the labels of a study's own variables, as columns and tiers hold them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import BUILT_IN_NAMES, Label, Turn
from newsdesk.core.codebook import RESERVED_NAMES, Codebook
from newsdesk.core.variables import Unit, Variable, folded, named, spelled
from newsdesk.formats.labels import PARSERS, is_missing, parse_text
from newsdesk.formats.times import is_time, ungrouped

# The use of a column or tier that is to be a variable of its own name. One that names its variable is `CODE + name`.
NEW_VARIABLE = "variable"
CODE = f"{NEW_VARIABLE}:"
# A column, tier or control of such a name would be taken for something else.
_TAKEN = re.compile(r"words|speech|language|transcription|audio|.*[@:].*")
# Beside a decimal comma, a point before three digits may part thousands.
_RIVAL_MARKS = re.compile(r"[-+]?\d+,\d+"), re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_ANY_NUMBER = Variable("", Unit.TURN, is_number=True)


@lru_cache(maxsize=1024)
def heading_of(name: str) -> str:
    """What a variable's column or tier is called."""
    return CODE + name if folded(name) in RESERVED_NAMES or _TAKEN.fullmatch(folded(name)) or is_time(name) else name


def use_named(heading: str, codebook: Codebook) -> str | None:
    """The use of a column or tier whose name says which variable it holds."""
    name = heading.removeprefix(CODE).strip()
    if variable := codebook.find(name):
        return CODE + variable.name
    return CODE + name if name and name != heading.strip() else None


def is_label(use: str) -> bool:
    return use in PARSERS or use.startswith(CODE)


def parse_code(variable: Variable | None, spelling: str) -> Label | None:
    """A value that the variable lacks is kept as it is spelled. Raises ValueError for what should be a number."""
    text = parse_text(spelling) or None
    if variable and variable.is_number:
        return None if is_missing(spelling) else variable.parse(ungrouped(text or ""))
    if variable and variable.values:
        # pandas and Excel have their own ways with 1 and yes.
        for name in (spelling, text or "", spelling.removesuffix(".0"), _yes_or_no(spelling)):
            if value := named(variable.values.values(), name):
                return value.name
    return None if text in ("-", "?") and not (variable and variable.is_text) else text


def check_decimal_marks(spellings: Collection[str]) -> None:
    """Raises ValueError where one variable's numbers leave in doubt what a point means."""
    comma, point = (next(filter(mark.fullmatch, spellings), None) for mark in _RIVAL_MARKS)
    if comma and point:
        plain, decimal = point.replace(".", ""), point.replace(".", ",") + "0"
        raise ValueError(f"{point!r} is unclear beside {comma!r}: write it as {plain} or {decimal}")


def turn_fields(labels: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a turn, from its parsed labels by use."""
    fields = {use: value for use, value in labels.items() if use in PARSERS}
    if len(fields) < len(labels):
        codes = ((use.removeprefix(CODE), value) for use, value in labels.items() if use not in fields)
        fields["codes"] = {name: value for name, value in codes if value is not None}
    if fields.pop("flag", False):
        fields["note"] = fields.get("note") or ""
    return fields


def as_in(codebook: Codebook, turn: Turn) -> Turn:
    """With its codes and predictions spelled as in the codebook, as far as that knows them."""
    known = codebook.all
    if all(name in known and known[name].allows(code) for name, code in turn.codes.items()):
        return turn
    names, codes = {}, {}
    for name, code in turn.codes.items():
        variable = codebook.find(name) or Variable(name, Unit.TURN)
        value = named(variable.values.values(), spelled(code))
        names[name], codes[variable.name] = variable.name, value.name if value else code
    return replace(turn, codes=codes, predicted=tuple(names.get(name, name) for name in turn.predicted))


def numbers_among(turns: Sequence[Turn], codebook: Codebook) -> dict[str, dict[Label, Label]]:
    """For each unknown variable whose codes all read as numbers, the number that each spelling stands for."""
    spellings: dict[str, set[Label]] = defaultdict(set)
    for turn in turns:
        for name, value in turn.codes.items():
            spellings[name].add(value)
    numbers = {}
    for name, given in spellings.items():
        # 007 is a name.
        if not (codebook.find(name) or any(re.match(r"0\d", spelled(value)) for value in given)):
            with suppress(ValueError):
                check_decimal_marks(list(map(spelled, given)))
                numbers[name] = {value: _ANY_NUMBER.parse(ungrouped(spelled(value))) or 0 for value in given}
    return numbers


def with_predicted_named(turn: Turn, codebook: Codebook) -> Turn:
    """`predicted` as the turn's own labels are named, so that no prediction passes for a label by its spelling."""

    def key(name: str) -> str:
        return folded(variable.name if (variable := codebook.find(name)) else name)

    if all(name in BUILT_IN_NAMES or name in turn.codes for name in turn.predicted):
        return turn
    names = {key(name): name for name in (*BUILT_IN_NAMES, *turn.codes)}
    listed = (each for item in turn.predicted for each in ([item] if key(item) in names else re.findall(r"\w+", item)))
    return replace(turn, predicted=tuple(dict.fromkeys(names[key(each)] for each in listed if key(each) in names)))


def _yes_or_no(spelling: str) -> str:
    return {"true": "yes", "false": "no"}.get(spelling.strip().lower(), "")
