"""The keys of a study's codes: one for a variable and then one for its value, or a value's own key alone."""

import string
from collections.abc import Collection, Iterable, Sequence

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import Variable

_KEYS = "123456789" + string.ascii_uppercase + "0"
# A variable with more values than this is typed, with completion.
MOST_KEYED_VALUES = len(_KEYS)


def first_keys(variables: Sequence[Variable], taken: Collection[str]) -> dict[tuple[str, Label | None], str]:
    """By variable, with None; and by variable and value, where all the keys chosen for its values are free."""
    free = [key for key in _KEYS if key not in taken]
    keys: dict[tuple[str, Label | None], str] = {}
    for variable in variables:
        if variable.key:
            keys[variable.name, None] = _take(free, variable.key.upper())
    for variable in variables:
        chosen = {label: value.key.upper() for label, value in variable.values.items() if value.key}
        if set(chosen.values()) <= set(free):
            keys |= {(variable.name, label): _take(free, key) for label, key in chosen.items()}
    for variable in variables:
        keys[variable.name, None] = keys.get((variable.name, None)) or _take(free, _KEYS)
    return keys


def value_keys(variable: Variable) -> dict[Label, str]:
    """Each value's own key, or else its initial, another of its letters, or the next free key."""
    free, values = list(_KEYS), variable.values
    keys = {label: _take(free, value.key.upper()) for label, value in values.items()}
    for tried in (slice(1), slice(None)):
        for label, value in values.items():
            keys[label] = keys[label] or _take(free, (value.name.upper() + _KEYS)[tried])
    return keys


def _take(free: list[str], wanted: Iterable[str]) -> str:
    key = next((key for key in wanted if key in free), "")
    if key:
        free.remove(key)
    return key
