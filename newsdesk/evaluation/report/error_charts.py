"""Charts of where one model goes wrong."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from newsdesk.core.broadcast import Kind, Label, Role
from newsdesk.core.variables import Variable
from newsdesk.evaluation.errors.cases import LENGTHS, Case
from newsdesk.evaluation.report.linked_chart import HALF, WIDE, shortened
from newsdesk.evaluation.report.model_chart import ModelChart
from newsdesk.evaluation.scoring.scores import MEASURES

# What a wide chart has room for.
_MOST_VALUES, _LETTERS_ACROSS = 20, 140
_FIFTHS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")
# Each way to divide the cases: its bins, and the bin of a case.
_DIVISIONS: dict[str, tuple[tuple[str, ...], Callable[[Case], str | None]]] = {
    "Length of the turn": (tuple(LENGTHS), lambda case: case.length),
    "Position in the broadcast": (_FIFTHS, lambda case: _FIFTHS[5 * case.row // case.rows]),
    "Labelled role": (tuple(Role), lambda case: case.role),
}


def confusion(chart: ModelChart) -> None:
    if not (roles := chart.where(kind=Kind.ROLE)):
        return
    made = {chart.cases[index].predicted for index in roles}
    guesses = [guess for guess in (None, *Role) if guess in made | {Role.SOUNDBITE}] if None in made else list(Role)
    axes = chart.start("Which roles are confused", "Shaded by the share of each labelled role.", (HALF, 300))[0][0]
    _draw_confusion(chart, axes, roles, list(Role), guesses, 12)


def code_confusion(chart: ModelChart, variable: Variable) -> None:
    cases = chart.where(kind=variable.name)
    uses = Counter(value for index in cases for value in (chart.cases[index].label, chart.cases[index].predicted))
    commonest = dict(uses.most_common(_MOST_VALUES))
    if values := [value for value in variable.values if value in commonest]:
        caption = f"Each {variable.unit.value} counts once. Shaded by the share of each labelled value."
        caption += f" The {_MOST_VALUES} commonest are shown." * (len(uses) > _MOST_VALUES)
        axes = chart.start(f"Which values of {variable.name} are confused", caption, (WIDE, 110 + 26 * len(values)))[0][
            0
        ]
        _draw_confusion(chart, axes, cases, values, values, 9)
        if len(values) * max(len(str(value)) for value in values) > _LETTERS_ACROSS:
            axes.tick_params(axis="x", labelrotation=30)


def _draw_confusion(
    chart: ModelChart, axes: Axes, cases: list[int], labels: Sequence[Label], guesses: Sequence[Label | None], font: int
) -> None:
    cells = [[chart.where(cases, label=label, predicted=guess) for guess in guesses] for label in labels]
    counts = np.array([list(map(len, row)) for row in cells])
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    axes.pcolormesh(shares, cmap=chart.shades, vmin=0, vmax=1, edgecolors=chart.colours.surface, linewidth=3)
    names = [str(guess or "not a soundbite") for guess in guesses]
    for (row, column), count in np.ndenumerate(counts):
        colour = chart.colours.text if count else chart.colours.muted
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", fontsize=font, color=colour)
        chart.link(axes, (column, row, 1, 1), f"Labelled {labels[row]}, predicted {names[column]}", cells[row][column])
    axes.set_xticks(np.arange(len(names)) + 0.5, list(map(shortened, names)))
    axes.set_yticks(np.arange(len(labels)) + 0.5, [shortened(str(label)) for label in labels])
    axes.set(xlabel="Predicted", ylabel="Labelled", ylim=(len(labels), 0))
    axes.spines[:].set_visible(False)


def precision_and_recall(chart: ModelChart) -> None:
    curves = [
        ("Soundbites", Kind.ROLE, Role.SOUNDBITE, chart.colours.soundbite, "s"),
        ("Summary turns", Kind.SUMMARY, True, chart.colours.accent, "o"),
    ]
    axes = None
    for name, kind, wanted, colour, marker in curves:
        ranked = sorted(chart.where(kind=kind), key=lambda index: -_strength(chart.cases[index]))
        hits = np.cumsum([chart.cases[index].label == wanted for index in ranked])
        if not (ranked and hits[-1]):
            continue
        caption = "As the model takes ever more turns. The ring is where it stops."
        axes = axes or chart.start("Precision against recall", caption, (HALF, 300))[0][0]
        precision, recall = hits / np.arange(1, len(hits) + 1), hits / hits[-1]
        marks = np.unique(np.searchsorted(recall, np.linspace(0.1, 1, 10) - 1e-9)).tolist()
        axes.plot(recall, precision, color=colour, marker=marker, markevery=marks, label=name)
        if taken := len(chart.where(ranked, predicted=wanted)):
            marks.append(taken - 1)
            axes.plot(recall[taken - 1], precision[taken - 1], "o", markersize=12, fillstyle="none", color=colour)
        for last in marks:
            title = f"{name} found at precision {precision[last]:.2f} and recall {recall[last]:.2f}"
            chart.link(axes, (recall[last], precision[last], 0, 0), title, ranked[: last + 1])
    if axes:
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.03), ylim=(0, 1.05))
        axes.grid()
        axes.legend(loc="lower left")


def breakdown(chart: ModelChart) -> None:
    groups = {kind: found for kind in MEASURES if (found := chart.where(kind=kind))}
    if not groups:
        return
    caption = "The share of each kind of decision that was wrong, with the number of errors on each bar."
    size = (WIDE, 50 + 120 * len(groups))
    how = {"sharey": "row", "sharex": "col", "width_ratios": [len(bins) for bins, _ in _DIVISIONS.values()]}
    grid = chart.start("Errors by length, position and role", caption, size, len(groups), len(_DIVISIONS), **how)
    for panels, (kind, members) in zip(grid, groups.items(), strict=True):
        bars, heading = [], MEASURES[kind].key.capitalize()
        for axes, (division, (bins, bin_of)) in zip(panels, _DIVISIONS.items(), strict=True):
            binned: defaultdict[str | None, list[int]] = defaultdict(list)
            for index in members:
                binned[bin_of(chart.cases[index])].append(index)
            wrong = [chart.errors(binned[name]) for name in bins]
            rates = [len(errors) / max(1, len(binned[name])) for name, errors in zip(bins, wrong, strict=True)]
            drawn = axes.bar(bins, rates, 0.62, color=chart.colours.accent)
            axes.bar_label(drawn, [f"{len(errors):,}" for errors in wrong], padding=2, fontsize=8)
            axes.grid(axis="y")
            axes.set_xlabel(division if kind == list(groups)[-1] else "")
            for place, (name, errors, rate) in enumerate(zip(bins, wrong, rates, strict=True)):
                bars.append((axes, place, rate, f"{heading}: errors where {division.lower()} is {name}", errors))
        top = 1.25 * max(0.03, *(rate for _, _, rate, _, _ in bars))
        panels[0].set(ylim=(0, top), ylabel=heading)
        panels[0].yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        panels[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
        for axes, place, _, title, errors in bars:
            chart.link(axes, (place - 0.4, 0, 0.8, top), title, errors)


def _strength(case: Case) -> float:
    """Higher for turns that the model would take sooner."""
    if case.kind == Kind.SUMMARY:
        return float(bool(case.predicted)) - (case.rank + 0.5) / case.rows
    return case.confidence if case.predicted == Role.SOUNDBITE else -case.confidence
