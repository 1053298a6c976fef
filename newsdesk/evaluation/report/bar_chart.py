"""Draws the bars of a chart of airtime. Each spot's one case is the index of its part."""

import re
import textwrap
from collections import defaultdict
from math import ceil, isinf
from typing import Any

from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from newsdesk.core.colours import Colours
from newsdesk.evaluation.report.linked_chart import Box, LinkedChart, shortened
from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.statistics.bars import AXIS_PIXELS, BAR_PIXELS, Bars, Category, Chart, Part

# A fill, and its hatching.
_Look = tuple[str, str]
_THICKNESS = 0.72
_CHARACTER_PIXELS = 6.3
_MARGIN_INCHES = 0.12
# A few bars keep the thickness of many.
_WIDEST_COLUMN_PIXELS, _TALLEST_ROW_PIXELS = 90, 56


def draw_bars(
    bars: Bars, colours: Colours, size: tuple[int, int], suffix: str, scale: float = 2, notes: str | None = None
) -> Picture:
    """With `notes`, it has its title above and those below, to stand on its own. A few bars take less height."""
    if bars.chart is Chart.AIRTIME and notes is None:
        needed = max(len(bars.bars) * _TALLEST_ROW_PIXELS, (len(bars.series) + 1) * BAR_PIXELS) + AXIS_PIXELS
        size = size[0], min(size[1], needed)
    picture = _BarChart(bars, colours, size, scale, notes).draw(bars.chart, _BarChart.plot, suffix)
    assert picture
    return picture


class _BarChart(LinkedChart):
    def __init__(self, bars: Bars, colours: Colours, size: tuple[int, int], scale: float, notes: str | None) -> None:
        super().__init__(colours, scale)
        self._bars, self._size, self._notes = bars, size, notes
        self._lying = bars.chart is Chart.AIRTIME
        self._wholes = [part for part in bars.parts if part.series is None]
        # Uncoded time may dwarf the rest, and its bar is then cut short.
        coded = [part.size for part in self._wholes if not bars.bars[part.bar].lacks_value]
        longest = max((part.size for part in self._wholes), default=1) or 1
        self._longest = min(longest, 1.5 * max(coded, default=0) or longest)

    def plot(self) -> None:
        bars = self._bars
        [[axes]] = self.start(bars.title, bars.caption, self._size)
        if self._lying:
            self._lay_out_rows(axes)
        else:
            self._lay_out_columns(axes)
        self._fill(axes)
        self._add_legend(axes.figure)
        if self._notes is not None:
            axes.figure.get_layout_engine().set(w_pad=_MARGIN_INCHES, h_pad=_MARGIN_INCHES)
            left = _MARGIN_INCHES / axes.figure.get_figwidth()
            axes.figure.suptitle(_one_line(bars.title, 95), x=left, ha="left", fontsize=12, fontweight="bold")
            notes = textwrap.fill(f"{bars.caption} {self._notes}".strip(), int(self._size[0] / _CHARACTER_PIXELS))
            axes.figure.supxlabel(notes, x=left, ha="left", fontsize=8.5, color=self.colours.muted)

    def _lay_out_rows(self, axes: Any) -> None:
        bars = self._bars.bars
        self._scale_axis(axes.xaxis)
        axes.set_xlim(0, self._longest * (1 + 150 / self._size[0]))
        axes.set_ylim(len(bars) - 0.5, -0.5)
        axes.set_yticks(range(len(bars)), [_one_line(bar.label, 34) for bar in bars])
        for bar, text in zip(bars, axes.get_yticklabels(), strict=True):
            text.set_color(self.colours.muted if bar.lacks_value else self.colours.text)
        axes.spines["bottom"].set_visible(False)
        for part in self._wholes:
            end = min(part.size, self._longest), part.bar
            beside = {"xytext": (5, 0), "textcoords": "offset points", "va": "center_baseline", "in_layout": False}
            backing = {"facecolor": self.colours.surface, "linewidth": 0, "pad": 1.5}
            axes.annotate(part.figures, end, color=self.colours.muted, fontsize=8.5, bbox=backing, **beside)
            if part.size > self._longest:
                gap = [0.93 * self._longest, 0.94 * self._longest], [part.bar + 0.45, part.bar - 0.45]
                axes.plot(*gap, color=self.colours.surface, linewidth=4, zorder=3)

    def _lay_out_columns(self, axes: Any) -> None:
        bars, width = self._bars.bars, self._size[0] - (220 if self._bars.series else 70)
        self._scale_axis(axes.yaxis)
        spare = max(0.0, width / _WIDEST_COLUMN_PIXELS - len(bars))
        axes.set_xlim(-0.5 - spare / 2, len(bars) - 0.5 + spare / 2)
        axes.set_ylim(0, self._longest * (1.01 if self._bars.unit == "share" else 1.1))
        axes.spines["left"].set_visible(False)
        if median := self._bars.median:
            # A histogram is labelled at its bars' edges.
            labels, shift = [f"{bar.selection.shortest:g} s" for bar in bars], -0.5
            axes.axvline(median[0] + shift, color=self.colours.text, linewidth=1, linestyle=(0, (4, 3)), zorder=3)
            top = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points", "va": "top"}
            axes.annotate(median[1], (median[0] + shift, 1), (5, 0), **top)
            labels[-1] += "+" * isinf(bars[-1].selection.longest)
        else:
            labels, shift = [bar.label.removeprefix("Week of ") for bar in bars], 0
        longest = max(len(label if median else label[:-5] or label) for label in labels)
        every = ceil((longest + 2) * _CHARACTER_PIXELS * (len(bars) + spare) / width)
        places = list(range(0, len(bars), every))
        if median:
            # The last bar may be wider than the rest, which only its label says.
            places[-1] = len(bars) - 1
        shown = [labels[at] for at in places]
        axes.set_xticks([at + shift for at in places], shown if median else _years_once(shown))
        axes.tick_params(axis="x", length=3, color=self.colours.border)

    def _scale_axis(self, axis: Any) -> None:
        unit, longest = self._bars.unit, self._longest
        if unit == "seconds":
            size, suffix = (3600, " h") if longest > 3 * 3600 else (60, " min") if longest > 180 else (1, " s")
            scale = float(size)
        else:
            scale, suffix = (0.01, "%") if unit == "share" else (1, "")
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=True).tick_values(0, longest / scale)
        ticks = [tick for tick in ticks if 0 <= tick <= 1.05 * longest / scale]
        axis.set_ticks([tick * scale for tick in ticks], [f"{tick:,g}{suffix}" if tick else "0" for tick in ticks])
        axis.set_label_text("Turns" if unit == "turns" else "")
        axis.grid()

    def _fill(self, axes: Any) -> None:
        bars, boxes, reached = self._bars, defaultdict(list), 0.0
        thickness = 0.92 if bars.median else _THICKNESS
        for index, part in enumerate(bars.parts):
            if part.series is None:
                reached = 0.0
                end = (axes.get_xlim() if self._lying else axes.get_ylim())[1]
                self.link(axes, self._box(part, 0, end, 1), part.title, [index])
                if bars.series:
                    continue
            size = min(part.size, self._longest - reached)
            by_people = min(size, part.size - part.by_model)
            fill, hatch = self._look(part)
            boxes[fill, hatch].append(self._box(part, reached, by_people, thickness))
            boxes[self._faded(fill), hatch].append(self._box(part, reached + by_people, size - by_people, thickness))
            if bars.series:
                self.link(axes, self._box(part, reached, max(size, 1e-9), thickness), part.title, [index])
            reached += size
        for look, members in boxes.items():
            corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in members if w * h > 1e-9]
            axes.add_collection(PolyCollection(corners, in_layout=False, **self._paint(look)), autolim=False)

    def _add_legend(self, figure: Any) -> None:
        bars = self._bars
        shown = {part.series for part in bars.parts}
        entries = [
            (each.label, each.remark, self._series_look(at)) for at, each in enumerate(bars.series) if at in shown
        ]
        entries = entries if self._lying else entries[::-1]
        if any(part.by_model for part in bars.parts):
            entries.append(("faded: the model's", "", (self._faded(self.colours.muted), "")))
        if entries:
            labels = [_one_line(label, 24) + remark for label, remark, _ in entries]
            patches = [Patch(**self._paint(look)) for *_, look in entries]
            figure.legend(patches, labels, loc="outside right center", handlelength=1, handleheight=1)

    def _box(self, part: Part, start: float, size: float, thickness: float) -> Box:
        side = part.bar - thickness / 2
        return (start, side, size, thickness) if self._lying else (side, start, thickness, size)

    def _look(self, part: Part) -> _Look:
        bar = self._bars.bars[part.bar]
        if part.series is None or bar.lacks_value:
            return self._category_look(bar, self.colours.accent)
        return self._series_look(part.series)

    def _series_look(self, at: int) -> _Look:
        category = self._bars.series[at]
        if self._bars.is_graded and not category.lacks_value:
            steps = sum(not each.lacks_value for each in self._bars.series)
            return to_hex(
                colormaps["viridis"]((0.32 if self.colours.dark else 0.15) + 0.66 * at / max(1, steps - 1))
            ), ""
        return self._category_look(category, self.colours.wave if category.level is None else self.colours.hue(at))

    def _category_look(self, category: Category, usual: str) -> _Look:
        variable = self._bars.variable
        if category.lacks_value:
            return (self.colours.raised, "////") if category.level is None else (self.colours.border, "")
        if variable and category.level in variable.values and not variable.is_flag:
            return self.colours.of(variable, category.level), ""
        return usual, ""

    def _paint(self, look: _Look) -> dict[str, Any]:
        fill, hatch = look
        edge = {"edgecolor": self.colours.wave, "linewidth": 0} if hatch else {"edgecolor": self.colours.surface}
        return {"facecolor": fill, "hatch": hatch or None, "linewidth": 0.5, **edge}

    def _faded(self, colour: str) -> str:
        red, green, blue = (
            0.45 * a + 0.55 * b for a, b in zip(to_rgb(colour), to_rgb(self.colours.surface), strict=True)
        )
        return to_hex((red, green, blue))


def _one_line(text: str, most: int) -> str:
    """Without control characters, which SVG cannot hold."""
    return shortened(" ".join(re.sub(r"[\x00-\x1f]", " ", text).split()), most)


def _years_once(dates: list[str]) -> list[str]:
    """Each year goes on a second line, under the first of its dates."""
    parts = [text.rpartition(" ") for text in dates]
    return [
        day if at and year == parts[at - 1][2] else f"{day}\n{year}".strip() for at, (day, _, year) in enumerate(parts)
    ]
