"""The chapters that an episode's publisher gave it. They travel among a broadcast's extras."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast

_KEY = "episode_chapters"


class Chapter(msgspec.Struct, frozen=True, order=True):
    start: float
    title: str = ""


def chapters_of(broadcast: Broadcast) -> list[Chapter]:
    """In order of time."""
    try:
        return sorted(msgspec.convert(broadcast.extras.get(_KEY, ()), list[Chapter]))
    except msgspec.ValidationError:
        return []


def with_chapters(broadcast: Broadcast, chapters: Iterable[Chapter]) -> Broadcast:
    listed = msgspec.to_builtins(list(chapters))
    others = {key: value for key, value in broadcast.extras.items() if key != _KEY}
    return replace(broadcast, extras=others | ({_KEY: listed} if listed else {}))
