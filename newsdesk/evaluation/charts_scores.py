"""Charts of scores: by compression, by broadcast and by the amount of training."""

from collections import defaultdict
from typing import Any

from matplotlib.ticker import PercentFormatter

from newsdesk.core.broadcast import Kind
from newsdesk.core.length import Length
from newsdesk.evaluation.canvas import HALF, WIDE, Canvas, shortened
from newsdesk.evaluation.picture import Palette
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.scores import MEASURES, Scores, mean_ratio, summary_baselines, summary_scores
from newsdesk.evaluation.tables import NAMES

COMPRESSIONS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
MOST_BROADCASTS = 24


def compression(canvas: Canvas, evaluation: Evaluation, model: str) -> None:
    if model not in evaluation.summary:
        return
    tested, seed = evaluation.plan.tested, evaluation.plan.split.seed
    curves: defaultdict[str, list[float]] = defaultdict(list)
    for share in COMPRESSIONS:
        length = Length(share, "turn_share")
        scores = {name: summary_scores(tested, each, seed, length) for name, each in evaluation.predictions.items()}
        for name, each in (scores | summary_baselines(tested, seed, length)).items():
            curves[name] += [each.score] if each else []
    caption = "Overlap is taken over the longer summary, so it peaks near the share that was marked."
    [[axes]] = canvas.start("Summary score against compression", caption, (HALF, 300))
    for name, values in curves.items():
        if values:
            axes.plot(COMPRESSIONS, values, **_look(name, canvas.palette))
    ranked = canvas.where(lambda case: case.kind == Kind.SUMMARY)
    for share, score in zip(COMPRESSIONS, curves[model], strict=True):
        length = Length(share, "turn_share")
        taken = canvas.where(lambda case: case.rank < length.turn_count(case.rows), ranked)  # noqa: B023
        canvas.link(axes, (share, score, 0, 0), f"The top {share:.0%} of the turns, which score {score:.2f}", taken)
    axes.set(xlabel="Share of the turns taken", ylabel="Score", ylim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    axes.legend(ncols=2)


def by_broadcast(canvas: Canvas, evaluation: Evaluation, model: str) -> None:
    scored: tuple[Any, ...] = evaluation.summary, evaluation.roles, evaluation.stories
    panels: list[tuple[str, Kind, dict[str, Scores]]] = [
        panel for panel in zip(MEASURES, Kind, scored, strict=True) if model in panel[2]
    ]
    own = [_values(scores[model].ratio) for _, _, scores in panels]
    # The weakest first, as those are the ones to open.
    ids = sorted({name for each in own for name in each}, key=lambda name: (min(o.get(name, 1) for o in own), name))
    if not ids:
        return
    caption = "The weakest first." if len(ids) <= MOST_BROADCASTS else f"The weakest {MOST_BROADCASTS} of {len(ids):,}."
    ids = ids[:MOST_BROADCASTS]
    [grid] = canvas.start("Scores by broadcast", caption, (WIDE, 90 + 19 * len(ids)), 1, len(panels), sharey=True)
    for axes, (measure, kind, scores) in zip(grid, panels, strict=True):
        for name in filter(scores.__contains__, evaluation.predictions):
            values = _values(scores[name].ratio)
            rows = [row for row, each in enumerate(ids) if each in values]
            axes.plot([values[ids[row]] for row in rows], rows, **_look(name, canvas.palette) | {"linestyle": ""})
        errors = canvas.where(lambda case: case.fault and case.kind == kind)  # noqa: B023
        for row, name in enumerate(ids):
            mine = canvas.where(lambda case: case.broadcast == name, errors)  # noqa: B023
            canvas.link(axes, (-0.03, row - 0.5, 1.06, 1), f"{measure}: errors in {name}", mine)
        axes.set(title=measure, xlim=(-0.03, 1.03), ylim=(len(ids) - 0.5, -0.5))
        axes.grid()
    grid[0].set_yticks(range(len(ids)), map(shortened, ids))
    _legend_above(grid[0])


def overlap_figure(canvas: Canvas, evaluation: Evaluation, model: str, part: str) -> None:
    """Maskey and Hirschberg's figure 2, for the segment part, or 3, for the topic part."""
    columns = {name: _values(mean_ratio(scores.broadcasts, part)) for name, scores in evaluation.summary.items()}
    if not columns:
        return
    everything = list(columns["random"])
    ids = everything[:MOST_BROADCASTS]
    title = f"Maskey and Hirschberg, figure {2 if part == 'segment' else 3}: {part} overlap"
    caption = (
        f"Between the marked turns and the top {evaluation.plan.share.amount:.0%}."
        + f" The first {len(ids)} broadcasts." * (ids != everything)
    )
    [[axes]] = canvas.start(title, caption, (WIDE, 300))
    for order, (name, values) in enumerate(columns.items()):
        places = [place for place, each in enumerate(ids) if each in values]
        shifted, look = (
            [place + 0.13 * (order - (len(columns) - 1) / 2) for place in places],
            _look(name, canvas.palette),
        )
        axes.vlines(shifted, 0, heights := [values[ids[place]] for place in places], look["color"], alpha=0.35)
        axes.plot(shifted, heights, **look | {"linestyle": ""})
    errors = canvas.where(lambda case: case.fault and case.kind == Kind.SUMMARY)
    for place, name in enumerate(ids):
        mine = canvas.where(lambda case: case.broadcast == name, errors)  # noqa: B023
        canvas.link(axes, (place - 0.5, 0, 1, 1), f"The {model} model's summary errors in {name}", mine)
    axes.set_xticks(range(len(ids)), map(shortened, ids), rotation=25, ha="right", rotation_mode="anchor", fontsize=8)
    axes.set(ylabel=f"{part.capitalize()} overlap", ylim=(0, 1.04), xlim=(-0.5, len(ids) - 0.5))
    axes.grid(axis="y")
    _legend_above(axes)


def learning(canvas: Canvas, evaluation: Evaluation, model: str) -> None:
    curve = evaluation.learning_curve
    if not curve or curve.model != model or not curve.advice:
        return
    [[axes]] = canvas.start("Will more labelling pay?", curve.table().note, (HALF, 300))
    colours = canvas.palette.accent, canvas.palette.soundbite, canvas.palette.reporter
    for measure, kind, colour, marker in zip(MEASURES, Kind, colours, "os^", strict=True):
        points = [(point.turns, point.scores[measure]) for point in curve.points if measure in point.scores]
        if not points:
            continue
        turns, values = [count for count, _ in points], [score.value for _, score in points]
        lows, highs = zip(*(score.interval or (score.value, score.value) for _, score in points), strict=True)
        axes.fill_between(turns, lows, highs, color=colour, alpha=0.13, linewidth=0)
        axes.plot(turns, values, color=colour, marker=marker, label=measure)
        left = canvas.where(lambda case: case.fault and case.kind == kind)  # noqa: B023
        for count, score in points:
            title = f"{measure} is {score} from {count:,} turns"
            last = count == turns[-1]
            canvas.link(axes, (count, score.value, 0, 0), title + ": the errors left" * last, left if last else ())
    axes.set(xlabel="Turns trained on", ylabel="Score", ylim=(0, 1.03))
    axes.grid()
    axes.legend(loc="lower right")


def _values(ratio: Any) -> dict[str, float]:
    return {name: above / below for name, (above, below) in ratio.items() if below}


def _legend_above(axes: Any) -> None:
    axes.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=len(NAMES))


def _look(name: str, palette: Palette) -> dict[str, Any]:
    colour, marker, line = {
        "default": (palette.accent, "o", "-"),
        "paper": (palette.soundbite, "s", "-"),
        "longest_turns": (palette.reporter, "^", "--"),
        "first_turns": (palette.muted, "d", "-."),
        "random": (palette.muted, "x", ":"),
    }[name]
    return {"color": colour, "marker": marker, "linestyle": line, "label": NAMES[name]}
