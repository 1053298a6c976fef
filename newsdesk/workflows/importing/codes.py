"""Making room in a project's codebook for the codes that a file brings."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.span import clock
from newsdesk.core.variables import Variable

_MOST_NAMED = 8


def extended(codebook: Codebook, broadcasts: Sequence[Broadcast], described: Codebook, path: Path) -> Codebook:
    """With the variables and values that the codes need, as the file describes them. Raises if they cannot fit."""
    names = {name for each in broadcasts for turn in each.turns for name in turn.codes if turn.label(name) is not None}
    used = {variable.name for name in names if not codebook.find(name) and (variable := described.find(name))}
    for variable in described.variables:
        if variable.name in used and not codebook.find(variable.name):
            # Its former names mean nothing here, and could claim the labels of another variable.
            codebook = codebook.with_variable(replace(variable, formerly=()))
    for broadcast in broadcasts if names else ():
        codebook = codebook.admitting(broadcast.turns)
        for turn in broadcast.turns:
            try:
                codebook.respelled(turn)
            except ValueError as error:
                raise FileError(path, f"at {clock(turn.start)}, {error}") from None
    try:
        codebook.check()
    except NewsdeskError as error:
        raise FileError(path, f"its codes do not fit a codebook: {error}") from None
    return codebook


def gains(old: Codebook, new: Codebook) -> list[str]:
    """What the codebook has gained, a line for each variable."""
    lines = []
    for variable in new.variables:
        if not (known := old.find(variable.name)):
            kind = "a number" if variable.is_number else _values(variable, None) or "free text"
            lines.append(f"added the variable {variable.name} to the codebook, for each {variable.unit.value}: {kind}")
        elif values := _values(variable, known):
            lines.append(f"added {values} to the values of {variable.name}; the codebook can merge one into another")
    return lines


def _values(variable: Variable, known: Variable | None) -> str:
    new = [f"“{value}”" for value in variable.values if not known or value not in known.values]
    return ", ".join(new[:_MOST_NAMED]) + (f" and {len(new) - _MOST_NAMED} more" if new[_MOST_NAMED:] else "")
