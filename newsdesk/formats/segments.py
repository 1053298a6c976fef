"""What Whisper's and podcasts' JSON share: a list of timed segments."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from newsdesk.formats.json_text import parse_json
from newsdesk.formats.source import Source


def listed(source: Source, keys: tuple[str, ...]) -> Raw | None:
    """The list under the first of these keys, or the list that is the whole file."""
    if source.is_json and source.head.startswith("["):
        return Raw(source.json_content.strip())
    return next((raw for key in keys if (raw := source.json_keys.get(key)) and memoryview(raw)[0] == ord("[")), None)


def segments(source: Source, keys: tuple[str, ...]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line and the fields of each segment."""
    content, raw = source.json_content, listed(source, keys)
    if raw is None:
        raise source.fault(f'the JSON has no list of "{keys[0]}"', 1)
    offset, line = 0, 1
    for item in map(bytes, parse_json(bytes(raw), source.path, list[Raw])):
        start = max(offset, content.find(item, offset))
        line += content.count(b"\n", offset, start)
        fields = parse_json(item, source.path)
        if not isinstance(fields, dict):
            raise source.fault("a segment must be an object with times and text", line)
        yield line, fields
        offset, line = start + len(item), line + item.count(b"\n")


def seconds(value: Any, source: Source, line: int) -> float | None:
    if value is None or isinstance(value, float):
        return value
    return source.time(str(value), line)


def text_of(value: Any, source: Source, line: int) -> str:
    if isinstance(value, list | dict):
        raise source.fault("a segment's text and speaker must be strings", line)
    return "" if value is None else str(value)
