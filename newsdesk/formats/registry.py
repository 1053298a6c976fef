"""Every format, and reading and writing through the right one."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, silent
from newsdesk.formats import limits, newsdesk_json, rttm
from newsdesk.formats.source import GUESS, Layout, ReadOptions, Source
from newsdesk.storage.files import write_atomically

# What a broadcast may have that a format may not hold.
_FEATURES: dict[str, Callable[[Broadcast], bool]] = {
    "text": lambda broadcast: any(turn.text for turn in broadcast.turns),
    "roles": lambda broadcast: any(turn.role for turn in broadcast.turns),
    "topics": lambda broadcast: any(turn.topic for turn in broadcast.turns),
    "summary marks": lambda broadcast: any(turn.summary is not None for turn in broadcast.turns),
    "word times": lambda broadcast: any(turn.words for turn in broadcast.turns),
    "that times are estimated": lambda broadcast: any(turn.estimated for turn in broadcast.turns),
}
_LABELS = ("roles", "topics", "summary marks", "that times are estimated")


class Format(Struct, frozen=True):
    name: str
    title: str
    # In lower case. The first is the one written.
    suffixes: tuple[str, ...]
    recognises: Callable[[Source], bool]
    read: Callable[[Source], list[Broadcast]]
    # Gives the content of a file to be stored at the path.
    write: Callable[[Broadcast, Path], bytes] | None = None
    loses: tuple[str, ...] = ()
    # Of several files beside a recording, the richest gives the turns.
    richness: int = 0


# In the order in which they are tried, so the strictest come first.
FORMATS = {
    entry.name: entry
    for entry in (
        Format(
            "json",
            "newsdesk JSON",
            (".json",),
            newsdesk_json.recognises,
            newsdesk_json.read,
            newsdesk_json.write,
            (),
            100,
        ),
        Format("rttm", "RTTM", (".rttm",), rttm.recognises, rttm.read, rttm.write, ("text", *_LABELS), 50),
    )
}
WRITABLE = {name: entry for name, entry in FORMATS.items() if entry.write}
SUFFIXES = frozenset(suffix for entry in FORMATS.values() for suffix in entry.suffixes)


class UnknownFormatError(FileError):
    """A file that is in none of the formats, as opposed to a damaged one."""


class Reading(Struct, frozen=True):
    """Everything that reading one file found."""

    path: Path
    # A key of `FORMATS`.
    format: str
    broadcasts: list[Broadcast]
    # Repairs, guesses and omissions, a line each.
    notes: list[str]
    layout: Layout | None = None


def read_file(path: Path, options: ReadOptions = GUESS) -> Reading:
    source = Source(path, options)
    entry = next((entry for entry in FORMATS.values() if entry.recognises(source)), None)
    if entry is None:
        raise UnknownFormatError(path, "not in a format that newsdesk reads")
    broadcasts = [_finished(broadcast, source) for broadcast in entry.read(source)]
    return Reading(path, entry.name, broadcasts, source.notes(), source.layout)


def read_broadcasts(path: str | Path, options: ReadOptions = GUESS, *, notify: Notify = silent) -> list[Broadcast]:
    """The broadcasts in a file of turns, whose content tells its format. Turns are sorted by start and have ids."""
    reading = read_file(Path(path), options)
    for note in reading.notes:
        notify(note)
    return reading.broadcasts


def output_format(path: Path, name: str | None = None) -> Format:
    """The writable format with that name or suffix, or else the one that `path`'s suffix names."""
    wanted = (name or path.suffix).lower().lstrip(".")
    for entry in WRITABLE.values():
        if wanted == entry.name or f".{wanted}" in entry.suffixes:
            return entry
    if name:
        raise NewsdeskError(f"newsdesk cannot write {name!r}; choose from {', '.join(WRITABLE)}")
    suffixes = ", ".join(entry.suffixes[0] for entry in WRITABLE.values())
    raise FileError(path, f"the name must end in a format that newsdesk writes: {suffixes}")


def write_broadcast(
    broadcast: Broadcast, path: str | Path, format: str | None = None, *, notify: Notify = silent
) -> None:
    """Write the file atomically, and tell `notify` what its format cannot hold."""
    path = Path(path)
    entry = output_format(path, format)
    assert entry.write
    write_atomically(path, entry.write(broadcast, path))
    if lost := [feature for feature in entry.loses if _FEATURES[feature](broadcast)]:
        notify(f"{path.name}: {entry.title} cannot hold {', '.join(lost)}")


def _finished(broadcast: Broadcast, source: Source) -> Broadcast:
    if len(broadcast.turns) > limits.MAX_TURNS:
        raise source.fault(limits.TOO_MANY_TURNS)
    turns = broadcast.turns if source.options.keep_order else sorted(broadcast.turns, key=lambda turn: turn.start)
    return replace(broadcast, turns=with_ids(turns))
