"""Every chart of an evaluation, in the order shown."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from newsdesk.core.colours import Colours
from newsdesk.evaluation.report import error_charts, label_charts, score_charts
from newsdesk.evaluation.report.model_chart import ModelChart
from newsdesk.evaluation.report.picture import CODE_PICTURES, Picture
from newsdesk.evaluation.results import Evaluation

# A picture that goes with a table has that table's key.
_PLOTS: dict[str, Callable[[ModelChart], None]] = {
    "confusion": error_charts.confusion,
    "precision-recall": error_charts.precision_and_recall,
    "breakdown": error_charts.breakdown,
    "compression": score_charts.compression,
    "learning": score_charts.learning,
    "broadcasts": score_charts.by_broadcast,
    "cue-words": label_charts.cue_words,
    "network": label_charts.network_graph,
    "network-tables": label_charts.network_tables,
    "maskey-figure-2": partial(score_charts.overlap_figure, number=2, part="segment"),
    "maskey-figure-3": partial(score_charts.overlap_figure, number=3, part="topic"),
}


def pictures(evaluation: Evaluation, model: str, colours: Colours, suffix: Literal["png", "svg"]) -> Iterator[Picture]:
    """Drawn one at a time, leaving out those with no data."""
    codes = {
        f"{CODE_PICTURES}{number}": partial(error_charts.code_confusion, variable=variable)
        for number, variable in enumerate(evaluation.splits.variables)
    }
    plots = (codes | _PLOTS).items()
    return filter(None, (ModelChart(evaluation, model, colours).draw(*each, suffix) for each in plots))
