"""JSON parsing whose errors name the line."""

import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.formats.limits import MAX_DEPTH, TOO_DEEP

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))


def parse_json(content: bytes, path: Path, shape: Any = Any, *, strict: bool = True) -> Any:
    try:
        return msgspec.json.decode(content, type=shape, strict=strict)
    except RecursionError:
        raise FileError(path, TOO_DEEP) from None
    except msgspec.ValidationError as error:
        raise FileError(path, f"unexpected JSON ({error})", 1) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        if place := re.search(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error)):
            raise FileError(path, f"not valid JSON: {place[1]}", line_at(content, int(place[2]))) from None
        cause = "the JSON stops before its end: the file is cut short" if "truncated" in str(error) else str(error)
        raise FileError(path, cause, line_at(content, len(content.rstrip()))) from None


def line_at(content: bytes, offset: int) -> int:
    return content.count(b"\n", 0, max(0, offset)) + 1


def without_nan(content: bytes) -> bytes:
    """With null for the NaN and Infinity that Python programs write, and JSON forbids."""
    if b"NaN" not in content and b"Infinity" not in content:
        return content
    return re.sub(b"(" + _STRING + b")|NaN|-?Infinity", lambda match: match[1] or b"null", content)


def refuse_deep_nesting(content: bytes, path: Path) -> None:
    skeleton = content.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    brackets = b"".join(skeleton.replace(b'""', b"").split(b'"')[::2])
    if MAX_DEPTH + 1 not in accumulate(map(_STEPS.__getitem__, brackets)):
        return
    depth = 0
    for match in re.finditer(_STRING + rb"|[\[\]{}]", content):
        depth += _STEPS.get(match[0][0], 0)
        if depth > MAX_DEPTH:
            raise FileError(path, TOO_DEEP, line_at(content, match.start()))
