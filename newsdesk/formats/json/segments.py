"""What Whisper's and podcasts' JSON share: a list of timed segments."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from newsdesk.formats.json.parsing import parse_json
from newsdesk.formats.source import SourceFile


class JsonSegment(Struct):
    """A segment or one of its words, with its place for errors to name."""

    source: SourceFile
    line: int
    fields: dict[str, Any]

    def seconds(self, value: Any) -> float | None:
        return value if value is None or isinstance(value, float) else self.source.time(str(value), self.line)

    def text(self, key: str, other_key: str = "") -> str:
        value = self.fields[key] if key in self.fields else self.fields.get(other_key)
        if isinstance(value, str):
            return value
        if isinstance(value, list | dict):
            raise self.source.error("a segment's text and speaker must be strings", self.line)
        return "" if value is None else str(value)

    def children(self, key: str) -> list["JsonSegment"]:
        items = items if isinstance(items := self.fields.get(key), list) else []
        return [JsonSegment(self.source, self.line, item) for item in items if isinstance(item, dict)]


def listed(source: SourceFile, keys: tuple[str, ...]) -> bytes:
    """The list under the first of these keys, or the list that is the whole file. Empty if there is none."""
    if source.is_json and source.head.startswith("["):
        return source.json_content.strip()
    return next((raw for key in keys if (raw := bytes(source.json_keys.get(key, b""))).startswith(b"[")), b"")


def segments(source: SourceFile, keys: tuple[str, ...]) -> Iterator[JsonSegment]:
    content, raw = source.json_content, listed(source, keys)
    if not raw:
        raise source.error(f'the JSON has no list of "{keys[0]}"', 1)
    offset, line = 0, 1
    for item in map(bytes, parse_json(raw, source.path, list[Raw])):
        start = max(offset, content.find(item, offset))
        line += content.count(b"\n", offset, start)
        fields = parse_json(item, source.path)
        if not isinstance(fields, dict):
            raise source.error("a segment must be an object with times and text", line)
        yield JsonSegment(source, line, fields)
        offset, line = start + len(item), line + item.count(b"\n")
