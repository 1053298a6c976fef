"""The broadcasts that retraining in the background reads, so that it takes no longer as a project grows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from zlib import crc32

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.mark import Mark
from newsdesk.core.variables import Variable
from newsdesk.evaluation.scoring.splits import is_labelled
from newsdesk.models.codes.units import MOST_EXAMPLES, coded_units
from newsdesk.project.project import Project

WORKING_HOURS = 20


def working_set(project: Project) -> list[Broadcast]:
    """About `WORKING_HOURS` of labelled broadcasts, in the project's order.

    The variables take turns to add the one in which each was labelled last, so that none is crowded out.
    """
    names, latest = project.broadcast_ids(), _last_labelled(project)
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


def coded_set(project: Project, variables: Sequence[Variable]) -> list[Broadcast]:
    """For each variable, the broadcasts that were coded last, until they hold as many examples as the coder takes."""
    latest, chosen = _last_labelled(project) if variables else {}, dict[str, Broadcast]()
    for variable in variables:
        examples = 0
        for name in _latest_first(latest[variable.name]):
            if examples >= MOST_EXAMPLES:
                break
            if name not in chosen:
                chosen[name] = project.training_broadcast(name)
            examples += len(coded_units(chosen[name].turns, variable))
    return [chosen[name] for name in sorted(chosen)]


def _last_labelled(project: Project) -> dict[str, dict[str, float]]:
    """By variable and broadcast, the time of the latest mark."""
    latest: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name in project.broadcast_ids():
        for entries in project.work(name).values():
            for mark in (entry for entry in entries.values() if isinstance(entry, Mark)):
                latest[mark.kind][name] = max(latest[mark.kind].get(name, 0), mark.when.timestamp())
    return latest


def _latest_first(times: dict[str, float]) -> list[str]:
    """One import's broadcasts are shuffled, as their names would put one station or one week first."""
    return sorted(times, key=lambda name: (-times[name], crc32(name.encode())))
