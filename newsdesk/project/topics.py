"""The topics that a project has been labelled with, for completing the next one."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from newsdesk.core.broadcast import Kind, Label
from newsdesk.storage.files import stamp

# Of the annotators' files, the latest.
FILES_READ = 500


class _Entry(msgspec.Struct):
    kind: str = ""
    value: Label | None = None


class _File(msgspec.Struct):
    entries: list[_Entry]


def recent_topics(besides: Path, *, own_only: bool) -> list[str]:
    """From the annotators' files other than that one, or only those of its annotator. The latest come first."""
    paths = besides.parent.glob("*.json") if own_only else besides.parent.parent.glob("*/*.json")
    stamps = sorted(((found, path) for path in paths if path != besides and (found := stamp(path))), reverse=True)
    return list(dict.fromkeys(topic for found, path in stamps[:FILES_READ] for topic in _topics_in(path, found)))


@lru_cache(maxsize=2 * FILES_READ)
def _topics_in(path: Path, _stamp: object) -> list[str]:
    # A damaged file is named when it is opened.
    with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
        entries = msgspec.json.decode(path.read_bytes(), type=_File).entries
        return list(dict.fromkeys(str(entry.value) for entry in entries if entry.kind == Kind.TOPIC and entry.value))
    return []
