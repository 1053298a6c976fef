"""What the charts of airtime show: bars made of parts, each of which stands for some turns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from enum import StrEnum, auto
from itertools import pairwise
from math import ceil, floor, inf, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.variables import Variable
from newsdesk.evaluation.statistics.airtime import share_text, time_text
from newsdesk.evaluation.statistics.turns import (
    BROADCAST,
    DATE,
    MODEL,
    Level,
    Mask,
    Selection,
    Turns,
    column_of,
    day_of,
    is_value,
    wording,
)
from newsdesk.text.english import plural

MOST_SERIES, MOST_PERIODS, MOST_BINS = 12, 62, 24
# The least height of a bar that has its name beside it, and that of the axis below.
BAR_PIXELS, AXIS_PIXELS = 20, 30
_BIN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800)
# Each with the first day of the one that holds a day, its most days, and how it is written.
_PERIODS: dict[str, tuple[Callable[[date], date], int, str]] = {
    "day": (lambda day: day, 1, "{0.day} {0:%b} {0.year}"),
    "week": (lambda day: day - timedelta(day.weekday()), 7, "Week of {0.day} {0:%b} {0.year}"),
    "month": (lambda day: day.replace(day=1), 31, "{0:%b} {0.year}"),
    "year": (lambda day: day.replace(month=1, day=1), 366, "{0.year}"),
}


class Chart(StrEnum):
    AIRTIME = auto()
    LENGTHS = auto()
    TIME = auto()


class Category(NamedTuple):
    """One bar, or one colour in the bars."""

    label: str
    selection: Selection = Selection()
    # True for uncoded time and for time in no story, which `level` then tells apart.
    lacks_value: bool = False
    # None for several together.
    level: Level = None
    # To follow the label in a legend.
    remark: str = ""


class Part(NamedTuple):
    bar: int
    # None for the whole bar.
    series: int | None
    # In the chart's unit; the second is the model's part of the first.
    size: float
    by_model: float
    title: str
    figures: str
    selection: Selection


class Bars(NamedTuple):
    chart: Chart
    title: str
    caption: str
    # "seconds", "share" or "turns".
    unit: str
    bars: list[Category]
    # Empty where the bars are not divided.
    series: list[Category]
    # Each whole bar, followed by its parts.
    parts: list[Part]
    # That whose values give the colours.
    variable: Variable | None
    # Whether the series are steps of a scale, as dates and numbers are.
    is_graded: bool
    # Where the median lies among the bars, each being 1 wide.
    median: tuple[float, str] | None = None


class _Axis(NamedTuple):
    categories: list[Category]
    # Each turn's index among them, or -1.
    places: NDArray[np.intp]


def airtime_bars(turns: Turns, by: Sequence[str], selection: Selection, most: int, shares: bool) -> Bars:
    """A bar for each of the first name's `most` longest levels, divided by the second name."""
    mask = turns.selected(selection)
    bars, left_out = _levels(turns, by[0], mask, most, pooling=False)
    shown = sum(not bar.lacks_value for bar in bars.categories)
    caption = f"The longest {shown} of {shown + left_out:,}." if left_out else ""
    unit = "share" if shares and len(by) > 1 else "seconds"
    title = f"{'Share of airtime' if unit == 'share' else 'Airtime'} by {' and '.join(by[:2])}"
    chart = _divided(Chart.AIRTIME, title, caption, unit, turns, bars, by[1] if by[1:] else None, selection, by[:1])
    return chart if by[1:] else chart._replace(variable=turns.variables.get(column_of(by[0])))


def length_bars(turns: Turns, name: str | None, selection: Selection, noun: str) -> Bars:
    """A histogram. Its last bar takes in the longest few turns, which would else squeeze the rest."""
    seconds = turns.seconds[turns.selected(selection)]
    usual, median = np.percentile(seconds, [97, 50]).tolist() if len(seconds) else (0, 0)
    step = next((step for step in _BIN_SECONDS if usual < step * MOST_BINS), ceil(usual / MOST_BINS) + 1)
    last = int(usual // step) + 1
    edges = pairwise(range(0, last * step + 1, step))
    bins = [Category(f"{low}–{high} s", Selection({}, low, high)) for low, high in edges]
    if seconds.max(initial=0) >= last * step:
        bins.append(Category(f"{last * step} s or more", Selection({}, last * step, inf)))
    bars = _Axis(bins, np.minimum(turns.seconds // step, last).astype(np.intp))
    title = f"Length of {noun}s" + (f" by {name}" if name else "")
    chart = _divided(
        Chart.LENGTHS,
        title,
        "The legend gives each one's median." if name else "",
        "turns",
        turns,
        bars,
        name,
        selection,
    )
    medians = (np.median(turns.seconds[turns.selected(each.selection.within(selection))]) for each in chart.series)
    series = [
        each._replace(remark=f" · {time_text(float(own))}") for each, own in zip(chart.series, medians, strict=True)
    ]
    return chart._replace(series=series, median=(median / step, f"median {time_text(median)}"))


def time_bars(turns: Turns, name: str | None, selection: Selection, shares: bool) -> Bars:
    mask = turns.selected(selection)
    bars, period = _periods(turns, mask, MOST_PERIODS)
    undated = turns.seconds[mask & (bars.places < 0)].sum()
    caption = f"Without {time_text(undated)} of broadcasts that have no date." if undated else ""
    unit = "share" if shares and name else "seconds"
    title = f"{'Share of airtime' if unit == 'share' else 'Airtime'} per {period}" + (f" by {name}" if name else "")
    return _divided(Chart.TIME, title, caption, unit, turns, bars, name, selection)


def _periods(turns: Turns, mask: Mask, most: int) -> tuple[_Axis, str]:
    """Each day or, where those would be too many, each week, month or year, and which of those they are.

    A period without broadcasts is kept, so that the gap shows, unless even the years are too many.
    """
    levels, codes = turns.factor(DATE)
    days = {code: day for code in turns.ranked(DATE, mask) if (day := day_of(levels[code]))}
    for period, (first_day, length, _) in _PERIODS.items():  # noqa: B007 (the one that it stops at is used)
        held = sorted(set(map(first_day, days.values())))
        starts = held[:1]
        while starts and starts[-1] < held[-1] and len(starts) <= most:
            starts.append(first_day(starts[-1] + timedelta(length)))
        if len(starts) <= most:
            break
    else:
        starts = held
    place_by_code, members = np.full(len(levels), -1), defaultdict(list)
    for code, day in days.items():
        place_by_code[code] = starts.index(first_day(day))
        members[first_day(day)].append(levels[code])
    periods = [Category(_PERIODS[period][2].format(start), Selection({DATE: members[start]})) for start in starts]
    return _Axis(periods, place_by_code[codes]), period


def _ranges(turns: Turns, name: str, mask: Mask, most: int) -> _Axis:
    """Numbers, in ranges of one round width."""
    levels, codes = turns.factor(name)
    numbers = {
        code: float(level) for code in turns.ranked(name, mask) if isinstance(level := levels[code], int | float)
    }
    least = (max(numbers.values()) - min(numbers.values())) / max(1, most - 1)
    width = next(step for each in (1, 2, 5, 10) if (step := each * 10 ** floor(log10(least))) >= least)
    members = defaultdict(list)
    for code, number in numbers.items():
        members[floor(round(number / width, 9))].append(code)
    categories: list[Category] = []
    place_by_code = np.full(len(levels), -1)
    for at, held in members.items():
        place_by_code[held] = len(categories)
        label = f"{at * width:,.12g} to under {(at + 1) * width:,.12g}"
        categories.append(Category(label, Selection({name: [levels[code] for code in held]})))
    return _Axis(categories, place_by_code[codes])


def _levels(turns: Turns, name: str, mask: Mask, most: int, *, pooling: bool) -> tuple[_Axis, int]:
    """At most `most` categories of values, then what lacks one. Also how many values are left out.

    Dates and numbers are pooled with their neighbours. Of other values the longest are kept, and the rest are pooled
    if `pooling`.
    """
    levels, codes = turns.factor(name)
    ranked = turns.ranked(name, mask)
    values, lacking = [c for c in ranked if is_value(levels[c])], [c for c in ranked if not is_value(levels[c])]
    room = most if pooling else max(2, most - len(lacking))
    categories: list[Category] = []
    places, others = np.full(len(codes), -1), []
    if len(values) > room and _is_scale(turns, name):
        categories, places = _periods(turns, mask, room)[0] if name == DATE else _ranges(turns, name, mask, room)
        values = []
    elif len(values) > room:
        seconds = np.bincount(codes[mask], turns.seconds[mask], len(levels)).tolist()
        kept = set(sorted(values, key=lambda code: -seconds[code])[: room - pooling])
        values, others = [code for code in values if code in kept], [code for code in values if code not in kept]
    place_by_code = np.full(len(levels), -1)
    for members in filter(None, (*([code] for code in values), others if pooling else [], *([c] for c in lacking))):
        place_by_code[members] = len(categories)
        selection, level = Selection({name: [levels[code] for code in members]}), levels[members[0]]
        if members is others:
            categories.append(Category(f"{len(others):,} others", selection))
        else:
            categories.append(Category(wording(name, level, turns.variables), selection, not is_value(level), level))
    return _Axis(categories, np.maximum(places, place_by_code[codes])), 0 if pooling else len(others)


def _is_scale(turns: Turns, name: str | None) -> bool:
    return name != BROADCAST and turns.is_ordered(name or "")


def _divided(
    chart: Chart,
    title: str,
    caption: str,
    unit: str,
    turns: Turns,
    bars: _Axis,
    name: str | None,
    selection: Selection,
    names: Sequence[str] = (),
) -> Bars:
    """The bars, each divided by `name`. `names` are those that the bars themselves go by."""
    selected = turns.selected(selection)
    mask = selected & (bars.places >= 0)
    series = _levels(turns, name, mask, MOST_SERIES, pooling=True)[0] if name else _Axis([], bars.places * 0)
    mask &= series.places >= 0
    shape = len(bars.categories), max(1, len(series.categories))
    cells = (bars.places * shape[1] + series.places)[mask]
    by_model = turns.from_origin([*names, *selection.where, *filter(None, [name])], MODEL)[mask]

    def summed(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)

    ones, lengths = np.ones(len(cells)), turns.seconds[mask]
    counts, seconds, weights = summed(ones), summed(lengths), ones if unit == "turns" else lengths
    sizes, modelled = summed(weights), summed(weights * by_model)
    has_value = np.array([not each.lacks_value for each in series.categories] or [True])
    coded_in_bar = (seconds * has_value).sum(axis=1)
    coded = turns.seconds[selected & ~turns.having(names, None) & ~turns.having(names, "")].sum()
    parts = []
    for at, bar in enumerate(bars.categories):
        if not counts[at].any():
            continue
        # Shares are of the bar's coded time. A bar with none shows what it has instead.
        counted = has_value if unit == "share" and coded_in_bar[at] else np.ones_like(has_value)
        scale = counted / ((sizes[at] * counted).sum() or 1) if unit == "share" else counted
        size, model, whole = sizes[at] * scale, modelled[at] * scale, bar.selection.within(selection)
        figures = time_text(seconds[at].sum()) if unit != "turns" else f"{counts[at].sum():,.0f}"
        if chart is Chart.AIRTIME and not name and not bar.lacks_value:
            figures += f" · {share_text(seconds[at].sum(), coded)}"
        parts.append(Part(at, None, float(size.sum()), float(model.sum()), bar.label, figures, whole))
        for within, each in enumerate(series.categories):
            if counts[at, within] and counted[within]:
                figures = time_text(seconds[at, within]) if unit != "turns" else plural(int(counts[at, within]), "turn")
                if unit != "turns" and not each.lacks_value:
                    figures += f" · {share_text(seconds[at, within], coded_in_bar[at])} of the bar's coded time"
                amounts, called = (float(size[within]), float(model[within])), f"{bar.label}, {each.label}"
                parts.append(Part(at, within, *amounts, called, figures, each.selection.within(whole)))
    variable = turns.variables.get(column_of(name or ""))
    return Bars(
        chart, title, caption, unit, bars.categories, series.categories, parts, variable, _is_scale(turns, name)
    )
