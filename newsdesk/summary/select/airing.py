"""The order in which broadcasts went out."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.times import date_in, parse_date, parse_moment, time_of_day_in


def airing_order(broadcasts: Sequence[Broadcast]) -> list[int]:
    """Their indexes, earliest first. One whose day or time is not known keeps its place among the others."""
    order = list(range(len(broadcasts)))
    for key in (_day, _moment, _time_of_undated):
        known = {index: value for index, each in enumerate(broadcasts) if (value := key(each))}
        in_order = iter(sorted((index for index in order if index in known), key=known.__getitem__))
        order = [next(in_order) if index in known else index for index in order]
    return order


def of_unknown_order(broadcasts: Sequence[Broadcast]) -> list[str]:
    """The ids of those that lack the day, or the time of day, that would place them among the others."""
    days = Counter(map(_day, broadcasts))
    if len(broadcasts) < 2 or all(map(_time_of_undated, broadcasts)):
        return []
    return [each.id for each in broadcasts if not _day(each) or (days[_day(each)] > 1 and not _moment(each))]


def _names(broadcast: Broadcast) -> list[str]:
    return [broadcast.id, *([broadcast.audio.stem] if broadcast.audio else [])]


def _day(broadcast: Broadcast) -> date | None:
    days = filter(None, (broadcast.date and parse_date(broadcast.date), *map(date_in, _names(broadcast))))
    return next(map(date.fromisoformat, days), None)


def _named_time(broadcast: Broadcast) -> time | None:
    return next(filter(None, map(time_of_day_in, _names(broadcast))), None)


def _time_of_undated(broadcast: Broadcast) -> time | None:
    return None if _day(broadcast) else _named_time(broadcast)


def _moment(broadcast: Broadcast) -> datetime | None:
    """From its date, or else with the time in its name. Without a time zone it is local."""
    moment = parse_moment(broadcast.date or "")
    if not moment and (day := _day(broadcast)) and (named := _named_time(broadcast)):
        moment = datetime.combine(day, named)
    return moment and moment.replace(tzinfo=moment.tzinfo or datetime.now().astimezone().tzinfo)
