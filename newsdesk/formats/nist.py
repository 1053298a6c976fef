"""What NIST's RTTM, STM and CTM share: records of fields, comments, and several recordings in one file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.source import Source

# The recording's name inside the file, where it differs from the file's own name.
RECORDING_KEY = "recording"


def records(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line that is neither empty nor a comment."""
    for number, line in enumerate(lines, 1):
        fields = line.split()
        if fields and not fields[0].startswith((";", "#")):
            yield number, fields


def mostly(source: Source, fits: Callable[[list[str]], bool]) -> bool:
    """Whether most of the first records fit a format."""
    sample = [fits(fields) for _, fields in islice(records(source.lines), 20)]
    return bool(sample) and 2 * sum(sample) >= len(sample)


def broadcasts(source: Source, recordings: Mapping[str, Sequence[Turn]]) -> list[Broadcast]:
    """A lone recording is named after the file, since many programs give every recording the same name."""
    if len(recordings) != 1:
        return [Broadcast(name, tuple(turns)) for name, turns in recordings.items()]
    ((name, turns),) = recordings.items()
    extras = {} if name in (source.path.stem, "<NA>") else {RECORDING_KEY: name}
    return [Broadcast(source.path.stem, tuple(turns), extras=extras)]
