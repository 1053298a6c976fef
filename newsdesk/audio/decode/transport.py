"""Transport streams in which one service gives way to another, as when captures of two channels are joined.

FFmpeg shows only the streams that it met at the start, so the other service looks like bytes with no sound in them.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np

from newsdesk.audio.decode.packet_index import packet_indexes
from newsdesk.core.errors import FileError

# A stretch with no sound is looked into if it is this many times the usual distance between packets.
_HOLE_STEPS = 10
_MOST_HOLES, _MOST_SERVICES = 50, 20


def services_of(path: Path, extent: range | None = None, depth: int = 1) -> list[range]:
    """The bytes of each service in turn. Each runs on into the next, which it cannot see, to hold its last packet."""
    indexes, whole = packet_indexes(path, extent), extent or range(path.stat().st_size)
    if not indexes or depth == _MOST_SERVICES:
        return [whole]
    places = whole.start + np.unique(np.concatenate([index["place"] for index in indexes.values()]))
    steps = np.diff(places, append=whole.stop)
    usual = np.percentile(steps[:-1] if len(steps) > 1 else steps, 90)
    services, start = [], whole.start
    for row in np.flatnonzero(steps > _HOLE_STEPS * usual)[:_MOST_HOLES]:
        hole = range(places[row] + 1, places[row] + steps[row])
        with suppress(FileError):
            if packet_indexes(path, hole):
                services += [
                    range(start, min(hole.stop, hole.start + int(_HOLE_STEPS * usual))),
                    *services_of(path, hole, depth + 1),
                ]
                start = hole.stop
    return [*services, range(start, whole.stop)] if start < whole.stop else services
