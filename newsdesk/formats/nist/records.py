"""What NIST's RTTM, STM and CTM share: records of fields, comments, and several recordings in one file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.nist import RECORDING_KEY
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import is_time

ABSENT = "<NA>"

Fits = Callable[[list[str]], bool]


def records(source: SourceFile, fits: Fits, *, fixed_width: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line that is not empty, a comment or a title above the first record."""
    widths: set[int] = set()
    for number, fields in _lines(source):
        if not widths and not fits(fields) and sum(map(is_time, fields[2:])) < 2:
            source.note("left out a heading", number)
            continue
        if fixed_width and source.is_last(number) and widths and len(fields) < min(widths):
            raise source.error("the last record lacks fields: the file is cut short", number)
        widths.add(len(fields))
        yield number, fields


def record_span(
    source: SourceFile, start: str, duration: str, line: int, after: float | None = None
) -> tuple[float, float]:
    """A start and an end. A word with no times is put at `after`, where the word before it ends."""
    if after is not None and {start, duration} & {"*", ABSENT}:
        source.note("put words that have no times after the word before them", line)
        return after, after
    # A star after a time says that it was estimated.
    begin = source.time(start.rstrip("*"), line)
    return source.span(begin, round(begin + source.time(duration.rstrip("*"), line), 6), line)


def mostly_fit(source: SourceFile, fits: Fits) -> bool:
    """Whether most of the first records fit a format."""
    sample = [fits(fields) for _, fields in islice(_lines(source), 20)]
    return bool(sample) and 2 * sum(sample) >= len(sample)


def _lines(source: SourceFile) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(source.lines, 1):
        fields = line.split()
        if fields and not fields[0].startswith((";", "#")):
            yield number, fields


def as_broadcasts(source: SourceFile, recordings: Mapping[str, Sequence[Turn]]) -> list[Broadcast]:
    """A lone recording is named after the file, since many programs give every recording the same name."""
    if len(recordings) != 1:
        return [Broadcast(name, tuple(turns)) for name, turns in recordings.items()]
    ((name, turns),) = recordings.items()
    extras = {} if name in (source.path.stem, ABSENT) else {RECORDING_KEY: name}
    return [source.broadcast(turns, extras=extras)]
