"""A chart of one model's cases in an evaluation."""

from collections.abc import Iterable

from matplotlib.colors import LinearSegmentedColormap, to_rgba

from newsdesk.core.colours import Colours
from newsdesk.evaluation.report.linked_chart import LinkedChart
from newsdesk.evaluation.results import Evaluation


class ModelChart(LinkedChart):
    def __init__(self, evaluation: Evaluation, model: str, colours: Colours) -> None:
        super().__init__(colours)
        self.evaluation, self.model, self.cases = evaluation, model, evaluation.cases[model]
        faint, strong = to_rgba(colours.accent, 0.04), to_rgba(colours.accent, 0.7)
        self.shades = LinearSegmentedColormap.from_list("", [faint, strong])

    def where(self, among: Iterable[int] | None = None, **wanted: object) -> list[int]:
        """The indexes of the cases whose fields have those values."""
        found = list(range(len(self.cases)) if among is None else among)
        for field, value in wanted.items():
            found = [index for index in found if getattr(self.cases[index], field) == value]
        return found

    def errors(self, among: Iterable[int] | None = None, **wanted: object) -> list[int]:
        return [index for index in self.where(among, **wanted) if self.cases[index].error]
