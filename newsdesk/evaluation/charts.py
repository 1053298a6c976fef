"""Every chart of an evaluation, in the order shown."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from newsdesk.evaluation import charts_errors, charts_models, charts_scores
from newsdesk.evaluation.canvas import Canvas, draw
from newsdesk.evaluation.picture import Palette, Picture
from newsdesk.evaluation.results import Evaluation


def pictures(
    evaluation: Evaluation, model: str, palette: Palette, image_format: Literal["png", "svg"]
) -> Iterator[Picture]:
    """Drawn one at a time, leaving out those with no data. A picture that goes with a table has that table's key."""

    def of(chart: Callable[..., None], **more: str) -> Callable[[Canvas], None]:
        return partial(chart, evaluation=evaluation, model=model, **more)

    charts = {
        "confusion": charts_errors.confusion,
        "precision-recall": charts_errors.precision_and_recall,
        "breakdown": charts_errors.breakdown,
        "compression": of(charts_scores.compression),
        "learning": of(charts_scores.learning),
        "broadcasts": of(charts_scores.by_broadcast),
        "cue-words": of(charts_models.cue_words),
        "network": of(charts_models.network_graph),
        "network-tables": of(charts_models.network_tables),
    }
    if evaluation.experiments:
        charts["maskey-figure-2"] = of(charts_scores.overlap_figure, part="segment")
        charts["maskey-figure-3"] = of(charts_scores.overlap_figure, part="topic")
    for key, chart in charts.items():
        if picture := draw(key, chart, evaluation.cases[model], palette, image_format):
            yield picture
