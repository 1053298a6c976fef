"""Charts of what the labels teach: the paper's network with its tables, and the cue words."""

from collections import defaultdict
from itertools import product

import numpy as np

from newsdesk.core.broadcast import Kind
from newsdesk.evaluation.errors.cue_words import strongest_cues
from newsdesk.evaluation.report.linked_chart import HALF, WIDE, shortened
from newsdesk.evaluation.report.model_chart import ModelChart
from newsdesk.models.paper.network import PARENTS, Network
from newsdesk.models.paper.structure import Feature

_PLACES = {
    Feature.POSITION: (2, 3),
    Feature.SPEAKER: (2, 2),
    Feature.PREVIOUS_SPEAKER: (0.5, 1.1),
    Feature.LENGTH: (2.6, 1.1),
    Feature.NEXT_SPEAKER: (4, 1.1),
    Feature.PREVIOUS_LENGTH: (1.2, 0),
    Feature.NEXT_LENGTH: (3.5, 0),
}
# Larger tables would not be legible, and are drawn without their numbers.
_MOST_NUMBERED_CELLS = 200


def network_graph(chart: ModelChart) -> None:
    if not (network := _network(chart)):
        return
    caption = "An arrow runs from a feature to each one that depends on it. Every feature has a table."
    [[axes]] = chart.start("The paper's network", caption, (HALF, 300))
    outline = {"boxstyle": "round,pad=0.45", "facecolor": chart.shades(0.15), "edgecolor": chart.colours.accent}
    nodes = {
        feature: axes.text(*place, f"x{feature + 1}  {feature.title}", ha="center", va="center", bbox=outline)
        for feature, place in _PLACES.items()
    }
    marked = chart.where(kind=Kind.SUMMARY, label=True)
    for feature, (x, y) in _PLACES.items():
        for parent in PARENTS[feature]:
            bend = -0.45 if (parent, feature) == (Feature.POSITION, Feature.LENGTH) else 0
            arrow = {"arrowstyle": "-|>", "color": chart.colours.muted, "connectionstyle": f"arc3,rad={bend}"}
            ends = {"patchA": nodes[parent].get_bbox_patch(), "patchB": nodes[feature].get_bbox_patch()}
            axes.annotate("", (x, y), _PLACES[parent], arrowprops=arrow | ends)
        title = f"The marked turns behind the {network.tables[feature].size} entries for {feature.title}"
        chart.link(axes, (x - 0.6, y - 0.22, 1.2, 0.44), title, marked)
    axes.set(xlim=(-0.3, 4.7), ylim=(-0.3, 3.3))
    axes.axis("off")


def network_tables(chart: ModelChart) -> None:
    if not (network := _network(chart)):
        return
    marked = _by_turn(chart, Kind.SUMMARY)
    members: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for broadcast in chart.evaluation.splits.tested:
        for turn, row in zip(broadcast.turns, network.bins.features(broadcast.turns).tolist(), strict=True):
            if turn.summary and (broadcast.id, turn.id) in marked:
                for feature in Feature:
                    cell = feature, *(row[node] for node in (*PARENTS[feature], feature))
                    members[cell].append(marked[broadcast.id, turn.id])
    caption = "Percent chance of each column, given the row, among all the marked turns. Each row sums to 100."
    grid = chart.start("The network's learned tables", caption, (WIDE, 800), 2, 4, height_ratios=[1, 3.6])
    order = sorted(Feature, key=lambda feature: len(PARENTS[feature]))
    # The three large tables share the lower row.
    figure, lower = grid[1, 0].figure, grid[1, 0].get_gridspec()[1, :].subgridspec(1, 3)
    for axes in grid[1]:
        axes.remove()
    for axes, feature in zip([*grid[0], *map(figure.add_subplot, lower)], order, strict=True):
        columns, parents = network.bins.names(feature), PARENTS[feature]
        rows = [", ".join(names) for names in product(*map(network.bins.names, parents))]
        table = network.tables[feature].reshape(len(rows), len(columns))
        axes.pcolormesh(table, cmap=chart.shades, vmin=0, vmax=0.8)
        legible = table.size <= _MOST_NUMBERED_CELLS
        for place, cell in enumerate(np.ndindex(network.tables[feature].shape)):
            row, column = divmod(place, len(columns))
            if legible:
                share = f"{100 * table[row, column]:.0f}"
                axes.text(column + 0.5, row + 0.5, share, ha="center", va="center", fontsize=7.5, in_layout=False)
            if turns := members.get((feature, *cell)):
                title = f"Marked turns with {feature.title} {columns[column]}"
                chart.link(axes, (column, row, 1, 1), f"{title}, given {rows[row]}" if parents else title, turns)
        axes.set_xticks(np.arange(len(columns)) + 0.5, columns, fontsize=7.5, rotation=35, ha="right")
        named = rows if legible else []
        axes.set_yticks(np.arange(len(named)) + 0.5, named, fontsize=7.5)
        given = f" | {', '.join(parent.title for parent in parents)}" if parents else ""
        axes.set_title(f"P({feature.title}{given})", fontsize=8.5, loc="right")
        axes.set_ylim(len(rows), 0)
        axes.spines[:].set_visible(False)


def cue_words(chart: ModelChart) -> None:
    cues, cases = strongest_cues(chart.evaluation.splits.tested), _by_turn(chart, Kind.ROLE)
    if not cues:
        return
    caption = "In a turn's first or last sentence. Bars are the log odds against the other roles, in standard errors."
    [grid] = chart.start("The strongest cue words", caption, (WIDE, 260), 1, len(cues), sharex=True)
    longest = 1.05 * max(best[0].strength for best in cues.values())
    for axes, (role, best) in zip(grid, cues.items(), strict=True):
        axes.barh(range(len(best)), [cue.strength for cue in best], 0.65, color=chart.colours.role(role))
        axes.set_yticks(range(len(best)), [shortened(cue.words, 20) for cue in best], color=chart.colours.text)
        axes.set(title=role.capitalize(), ylim=(9.6, -0.6), xlim=(0, longest))
        axes.grid(axis="x")
        for row, cue in enumerate(best):
            turns = [cases[turn] for turn in cue.turns if turn in cases]
            chart.link(axes, (0, row - 0.5, longest, 1), f"Turns that open or close with “{cue.words}”", turns)


def _network(chart: ModelChart) -> Network | None:
    tested = chart.evaluation.splits.tested
    is_marked = any(turn.summary for each in tested for turn in each.turns)
    return Network.fit(tested, chart.evaluation.paper) if is_marked else None


def _by_turn(chart: ModelChart, kind: Kind) -> dict[tuple[str, str], int]:
    return {(case.broadcast, case.turn): index for index, case in enumerate(chart.cases) if case.kind == kind}
