"""The broadcasts that retraining in the background reads, so that it takes no longer as a project grows."""

from collections import defaultdict
from itertools import chain, zip_longest
from zlib import crc32

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.mark import Mark
from newsdesk.evaluation.scoring.splits import is_labelled
from newsdesk.project.project import Project

WORKING_HOURS = 20


def working_set(project: Project) -> list[Broadcast]:
    """About `WORKING_HOURS` of labelled broadcasts, in the project's order.

    The variables take turns to add the one in which each was labelled last, so that none is crowded out.
    """
    names = project.broadcast_ids()
    latest: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name in names:
        for entries in project.work(name).values():
            for mark in (entry for entry in entries.values() if isinstance(entry, Mark)):
                latest[mark.kind][name] = max(latest[mark.kind].get(name, 0), mark.when.timestamp())
    queues = (_latest_first(latest[kind]) for kind in Kind)
    chosen: dict[str, Broadcast] = {}
    seconds = 0.0
    for name in filter(None, dict.fromkeys(chain.from_iterable(zip_longest(*queues)))):
        if seconds >= WORKING_HOURS * 3600:
            break
        if is_labelled(broadcast := project.training_broadcast(name)):
            chosen[name] = broadcast
            seconds += broadcast.duration - broadcast.turns[0].start
    return [chosen[name] for name in names if name in chosen]


def _latest_first(times: dict[str, float]) -> list[str]:
    """One import's broadcasts are shuffled, as their names would put one station or one week first."""
    return sorted(times, key=lambda name: (-times[name], crc32(name.encode())))
