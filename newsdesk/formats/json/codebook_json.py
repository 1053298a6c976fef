"""The codebook as a JSON file that people write and share."""

import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from newsdesk.core.codebook import Codebook, check_names, tidy
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.variables import Unit, Value, Variable, by_name, folded, spelled
from newsdesk.formats.json.parsing import parse_json
from newsdesk.formats.source import SourceFile

MAX_BYTES = 5_000_000
_EXAMPLE = '{"variables": [{"name": "section", "unit": "story", "values": ["war", "sport"]}]}'
_SHARED_KEYS = ("name", "description", "key", "formerly")
_OTHER_SPELLINGS = {"color": "colour"}
_TYPES = {
    **dict.fromkeys(("text", "free text", "string"), "text"),
    **dict.fromkeys(("number", "numeric", "integer", "int", "float", "decimal"), "number"),
    "closed": "closed",
}
Fields = dict[str, Any]


def read_codebook(path: str | Path) -> Codebook:
    source = SourceFile(path := Path(path))
    if len(source.content) > MAX_BYTES:
        raise FileError(path, f"a codebook can be at most {MAX_BYTES // 1_000_000} MB")
    try:
        return codebook_of(parse_json(source.json_content, path) if source.is_json else None)
    except FileError:
        raise
    except NewsdeskError as error:
        raise FileError(path, str(error)) from None


def codebook_of(content: object) -> Codebook:
    """From decoded JSON."""
    fields, extras = _split(content if isinstance(content, dict) else {"variables": content}, ["variables"])
    if not isinstance(variables := fields.get("variables"), list):
        raise NewsdeskError(f"not a codebook, which is JSON such as {_EXAMPLE}")
    codebook = Codebook(tuple(_variable(each, number) for number, each in enumerate(variables, 1)), extras)
    codebook.check()
    _check_keys(codebook.variables)
    return codebook


def declare(source: SourceFile, codebook: object) -> None:
    """Take in the codebook that a file of turns carries, as JSON text or decoded. Its codes can do without."""
    try:
        source.declared = codebook_of(json.loads(codebook) if isinstance(codebook, str) else codebook)
    except (NewsdeskError, ValueError, RecursionError) as error:
        source.note(f"left out its codebook: {error}")


def codebook_text(codebook: Codebook) -> str:
    return json.dumps(as_json(codebook), ensure_ascii=False, indent=2) + "\n"


def as_json(codebook: Codebook) -> Fields:
    """What `codebook_of` reads back as the same, less the former names."""

    def described(each: Variable | Value, **fields: object) -> Fields:
        own = {"name": each.name, "unit": fields.pop("unit", ""), "description": each.description, "key": each.key}
        known = {key: value for key, value in (own | fields).items() if value}
        return known | {key: value for key, value in each.extras.items() if key not in known}

    variables = []
    for variable in codebook.variables:
        values = [described(value, colour=value.colour) for value in variable.values.values()]
        kind = "" if values else "number" if variable.is_number else "text"
        plain = [each if len(each) > 1 else each["name"] for each in values]
        variables.append(described(variable, unit=variable.unit.value, type=kind, values=plain))
    return codebook.extras | {"variables": variables}


def _variable(content: object, number: int) -> Variable:
    if not isinstance(content, dict):
        raise NewsdeskError(f'variable {number} must be an object with a "name" and a "unit"')
    fields, extras = _split(content, (*_SHARED_KEYS, "unit", "values", "type"))
    shared = _shared(fields, f"variable {number}")
    name, units = shared["name"], {unit.value: unit for unit in Unit}
    if not (unit := units.get(folded(str(fields.get("unit"))))):
        given = f", not {str(fields['unit'])[:40]!r}" if "unit" in fields else ""
        raise NewsdeskError(f'the "unit" of {name} must be turn, speaker, story or broadcast{given}')
    listed = fields.get("values", [])
    if isinstance(listed, str) and folded(listed) in _TYPES:
        fields["type"], listed = listed, []
    if isinstance(listed, dict):
        listed = [(v if isinstance(v, dict) else {"description": v}) | {"name": key} for key, v in listed.items()]
    if not isinstance(listed, list):
        raise NewsdeskError(f'the "values" of {name} must be a list, such as ["war", "sport"]')
    values = [_value(each, f"value {place} of {name}") for place, each in enumerate(listed, 1)]
    check_names(values, name)
    _check_keys(values)
    kind = _TYPES.get(folded(str(fields.get("type", "closed" if values else "text"))))
    if values and not kind:  # Such as "ordinal".
        extras["type"] = fields["type"]
    elif not kind or (kind == "closed") != bool(values):
        raise NewsdeskError(f'{name} must have either a list of "values", or the "type" "text" or "number"')
    return Variable(unit=unit, values=by_name(values), is_number=kind == "number", extras=extras, **shared)


def _value(content: object, what: str) -> Value:
    fields, extras = _split(content if isinstance(content, dict) else {"name": content}, (*_SHARED_KEYS, "colour"))
    return Value(colour=_colour(_text(fields, "colour", what)), extras=extras, **_shared(fields, what))


def _shared(fields: Fields, what: str) -> Fields:
    """What variables and values both have."""
    if not (name := tidy(_text(fields, "name", what))):
        raise NewsdeskError(f'{what} has no "name"')
    former = fields.get("formerly", [])
    names = (_text({"formerly": each}, "formerly", name) for each in (former if isinstance(former, list) else [former]))
    texts = {key: _text(fields, key, name) for key in ("description", "key")}
    return {"name": name, "formerly": tuple(filter(None, map(tidy, names))), **texts}


def _text(fields: Fields, key: str, whose: str) -> str:
    if isinstance(value := fields.get(key), list | dict):
        raise NewsdeskError(f'the "{key}" of {whose} must be text')
    return "" if value is None else spelled(value).strip()


def _colour(text: str) -> str:
    """As #rrggbb, where it is a colour at all."""
    if re.fullmatch("(#[0-9a-fA-F]{6})?", text):
        return text
    from matplotlib.colors import is_color_like, to_hex

    return to_hex(text.lower()) if is_color_like(text.lower()) else text


def _split(content: Fields, known: Collection[str]) -> tuple[Fields, Fields]:
    """The keys that are known, in any letter case, and the others."""
    names = {key: _OTHER_SPELLINGS.get(folded(key), folded(key)) for key in content}
    fields = {names[key]: value for key, value in content.items() if names[key] in known and value is not None}
    return fields, {key: value for key, value in content.items() if names[key] not in known}


def _check_keys(things: Sequence[Variable] | Sequence[Value]) -> None:
    owners: dict[str, str] = {}
    for each in things:
        if each.key and (owner := owners.setdefault(each.key.upper(), each.name)) != each.name:
            raise NewsdeskError(f"{owner} and {each.name} both have the key {each.key.upper()}")
