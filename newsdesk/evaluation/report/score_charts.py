"""Charts of scores: by compression, by broadcast and by the amount of training."""

from collections import defaultdict
from itertools import cycle, repeat
from typing import Any

from matplotlib.ticker import PercentFormatter

from newsdesk.core.broadcast import Kind
from newsdesk.evaluation.report.linked_chart import HALF, WIDE, shortened
from newsdesk.evaluation.report.model_chart import ModelChart
from newsdesk.evaluation.scoring.scores import BASELINES, MEASURES, Scorer, Scores, title_of
from newsdesk.models.registry import MODELS

COMPRESSIONS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
MOST_BROADCASTS = 24


def compression(chart: ModelChart) -> None:
    if chart.model not in chart.evaluation.summary:
        return
    caption = "Overlap is taken over the longer summary, so it peaks near the share that was marked."
    [[axes]] = chart.start("Summary score against compression", caption, (HALF, 300))
    splits, ranked = chart.evaluation.splits, chart.where(kind=Kind.SUMMARY)
    curves: defaultdict[str, list[float]] = defaultdict(list)
    for share in COMPRESSIONS:
        scorer = Scorer(splits.tested, splits.method.seed, share)
        for name, scores in chart.evaluation.scored_by(scorer)[Kind.SUMMARY].items():
            curves[name].append(scores.headline.value)
        taken = [at for at in ranked if chart.cases[at].rank < scorer.share.turn_count(chart.cases[at].rows)]
        score = curves[chart.model][-1]
        chart.link(axes, (share, score, 0, 0), f"The top {share:.0%} of the turns, which score {score:.2f}", taken)
    for name, values in curves.items():
        axes.plot(COMPRESSIONS, values, **_look(name, chart))
    axes.set(xlabel="Share of the turns taken", ylabel="Score", ylim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    axes.legend(ncols=2)


def by_broadcast(chart: ModelChart) -> None:
    panels = {kind: scores for kind, scores in chart.evaluation.scores.items() if chart.model in scores}
    own = [_values(scores[chart.model]) for scores in panels.values()]
    # The weakest first, as those are the ones to open.
    ids = sorted({name for each in own for name in each}, key=lambda name: (min(o.get(name, 1) for o in own), name))
    if not ids:
        return
    caption = "The weakest first." if len(ids) <= MOST_BROADCASTS else f"The weakest {MOST_BROADCASTS} of {len(ids):,}."
    ids = ids[:MOST_BROADCASTS]
    [grid] = chart.start("Scores by broadcast", caption, (WIDE, 90 + 19 * len(ids)), 1, len(panels), sharey=True)
    for axes, (kind, scores) in zip(grid, panels.items(), strict=True):
        for name in (name for name in chart.evaluation.predictions if name in scores):
            values = _values(scores[name])
            rows = [row for row, each in enumerate(ids) if each in values]
            axes.plot([values[ids[row]] for row in rows], rows, **_look(name, chart) | {"linestyle": ""})
        measure, errors = MEASURES[kind].title, chart.errors(kind=kind)
        for row, name in enumerate(ids):
            own_errors = chart.where(errors, broadcast=name)
            chart.link(axes, (-0.03, row - 0.5, 1.06, 1), f"{measure}: errors in {name}", own_errors)
        axes.set(title=measure, xlim=(-0.03, 1.03), ylim=(len(ids) - 0.5, -0.5))
        axes.grid()
    grid[0].set_yticks(range(len(ids)), map(shortened, ids))
    _legend_above(grid[0])


def overlap_figure(chart: ModelChart, number: int, part: str) -> None:
    """Maskey and Hirschberg's figure of that number, with the papers' experiments."""
    columns = {name: scores.by_broadcast(part) for name, scores in chart.evaluation.summary.items()}
    if not (columns and chart.evaluation.experiments):
        return
    everything = list(columns["random"])
    ids = everything[:MOST_BROADCASTS]
    caption = f"Between the marked turns and the top {chart.evaluation.splits.scorer.share.amount:.0%}."
    if ids != everything:
        caption += f" The first {len(ids)} broadcasts."
    [[axes]] = chart.start(f"Maskey and Hirschberg, figure {number}: {part} overlap", caption, (WIDE, 300))
    for order, (name, values) in enumerate(columns.items()):
        places = [place for place, each in enumerate(ids) if each in values]
        shifted, look = [place + 0.13 * (order - (len(columns) - 1) / 2) for place in places], _look(name, chart)
        axes.vlines(shifted, 0, heights := [values[ids[place]] for place in places], look["color"], alpha=0.35)
        axes.plot(shifted, heights, **look | {"linestyle": ""})
    errors = chart.errors(kind=Kind.SUMMARY)
    for place, name in enumerate(ids):
        chart.link(axes, (place - 0.5, 0, 1, 1), f"Summary errors in {name}", chart.where(errors, broadcast=name))
    axes.set_xticks(range(len(ids)), map(shortened, ids), rotation=25, ha="right", rotation_mode="anchor", fontsize=8)
    axes.set(ylabel=f"{part.capitalize()} overlap", ylim=(0, 1.04), xlim=(-0.5, len(ids) - 0.5))
    axes.grid(axis="y")
    _legend_above(axes)


def learning(chart: ModelChart) -> None:
    curve = chart.evaluation.learning_curve
    if not curve or curve.model != chart.model or not curve.advice:
        return
    [[axes]] = chart.start("Will more labelling pay?", curve.table().note, (HALF, 300))
    colours = chart.colours.accent, chart.colours.soundbite, chart.colours.reporter
    for (kind, measure), colour, marker in zip(MEASURES.items(), colours, "os^", strict=True):
        points = [(point.turns, point.scores[kind]) for point in curve.points if kind in point.scores]
        if not points:
            continue
        turns, values = [count for count, _ in points], [score.value for _, score in points]
        lows, highs = zip(*(score.interval or (score.value, score.value) for _, score in points), strict=True)
        axes.fill_between(turns, lows, highs, color=colour, alpha=0.13, linewidth=0)
        axes.plot(turns, values, color=colour, marker=marker, label=measure.title)
        for count, score in points:
            box, title = (count, score.value, 0, 0), f"{measure.title} is {score} from {count:,} turns"
            if count == turns[-1]:
                chart.link(axes, box, f"{title}: the errors left", chart.errors(kind=kind))
            else:
                chart.link(axes, box, title)
    axes.set(xlabel="Turns trained on", ylabel="Score", ylim=(0, 1.03))
    axes.grid()
    axes.legend(loc="lower right")


def _values(scores: Scores) -> dict[str, float]:
    return {name: above / below for name, (above, below) in scores.ratio.items() if below}


def _legend_above(axes: Any) -> None:
    axes.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=len(MODELS) + len(BASELINES))


def _look(name: str, chart: ModelChart) -> dict[str, Any]:
    colours = chart.colours
    hues = cycle([colours.accent, colours.soundbite, colours.story, colours.text])
    for_models = zip(hues, cycle("osvP*Xh"), repeat("-"))
    colour, marker, line = {
        **dict(zip(dict.fromkeys([*MODELS, *sorted(chart.evaluation.predictions)]), for_models, strict=False)),
        "longest_turns": (colours.reporter, "^", "--"),
        "first_turns": (colours.muted, "d", "-."),
        "random": (colours.muted, "x", ":"),
    }[name]
    return {"color": colour, "marker": marker, "linestyle": line, "label": title_of(name)}
