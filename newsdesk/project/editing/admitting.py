"""Making room in a project's codebook for the codes that a file brings."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import clock
from newsdesk.core.variables import Variable
from newsdesk.project.editing.recoding import some_of
from newsdesk.project.store.codebook_log import CodebookLog

_NONE = Codebook()


def admit(log: CodebookLog, broadcasts: Sequence[Broadcast], described: Codebook = _NONE) -> list[str]:
    """Add to the codebook what their codes need, and return what it gained, a line for each variable."""
    if not any(turn.codes for broadcast in broadcasts for turn in broadcast.turns):
        return []
    old = log.read().codebook
    if (new := extended(old, broadcasts, described)) != old:
        log.change(lambda codebook: extended(codebook, broadcasts, described))
    return _gains(old, new)


def extended(codebook: Codebook, broadcasts: Sequence[Broadcast], described: Codebook) -> Codebook:
    """With the variables and values that the codes need, as the file describes them. Raises if they cannot fit."""
    names = {name for each in broadcasts for turn in each.turns for name in turn.codes if turn.label(name) is not None}
    if not names:
        return codebook
    used = {variable.name for name in names if not codebook.find(name) and (variable := described.find(name))}
    for variable in described.variables:
        if variable.name in used and not codebook.find(variable.name):
            # Its former names mean nothing here, and could claim the labels of another variable.
            codebook = codebook.with_variable(replace(variable, formerly=()))
    for broadcast in broadcasts:
        codebook = codebook.admitting(broadcast.turns)
        for turn in broadcast.turns:
            try:
                codebook.respelled(turn)
            except ValueError as error:
                raise NewsdeskError(f"{broadcast.id} at {clock(turn.start)}: {error}") from None
    codebook.check()
    return codebook


def _gains(old: Codebook, new: Codebook) -> list[str]:
    lines = []
    for variable in new.variables:
        if not (known := old.find(variable.name)):
            kind = "a number" if variable.is_number else _values(variable, None) or "free text"
            lines.append(f"added the variable {variable.name} to the codebook, for each {variable.unit.value}: {kind}")
        elif values := _values(variable, known):
            lines.append(f"added {values} to the values of {variable.name}; the codebook can merge one into another")
    return lines


def _values(variable: Variable, known: Variable | None) -> str:
    return some_of([f"“{value}”" for value in variable.values if not known or value not in known.values])
