"""How results are shown: a table of them, and a headline score."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from newsdesk.core.estimates import Estimate
from newsdesk.evaluation.scoring.scores import BASELINES, title_of
from newsdesk.evaluation.tables import ResultTable, Row, shown
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, ShortenedLabel, column, label, row, tooltip
from newsdesk.models.registry import DEFAULT_MODEL

_WIDEST_COLUMN, _COLUMN_PADDING = 340, 20


class ResultListing(Listing[Row]):
    def __init__(self, name: str) -> None:
        super().__init__(name, {}, lambda cells: list(map(shown, cells)))
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def show_table(self, table: ResultTable) -> None:
        self.show_items(table.rows, headings=table.columns)
        measure = self.fontMetrics().horizontalAdvance
        for at, title in enumerate(table.columns):
            longest = max((shown(cells[at]) for cells in table.rows), key=len, default="")
            self.setColumnWidth(at, min(_WIDEST_COLUMN, max(measure(title), measure(longest)) + _COLUMN_PADDING))


class ScoreTile(QFrame):
    """A headline score, beside the other models' and its best baseline's."""

    def __init__(self, measure: str) -> None:
        super().__init__()
        self.value, self._interval = label(look="heading"), label(look="muted")
        self._beside = ShortenedLabel(look="muted")
        self.setProperty("look", "card")
        top = row(label(measure), STRETCH, self.value, self._interval, spacing=6)
        self.setLayout(column(top, self._beside, spacing=0, margins=(12, 6, 12, 7)))

    def show_scores(self, model: str, scores: dict[str, Estimate], finding: str = "") -> None:
        """`finding` is of the difference from the default models."""
        own = scores.get(model)
        self.value.setText(f"{own.value:.2f}" if own else "–")
        self._interval.setText("({:.2f}–{:.2f})".format(*own.interval) if own and own.interval else "")
        others = [name for name in scores if name not in (model, *BASELINES)]
        others += sorted(filter(BASELINES.__contains__, scores), key=lambda name: scores[name].value)[-1:]
        texts = {name: f"{title_of(name)} {scores[name].value:.2f}" for name in others}
        if finding and DEFAULT_MODEL in texts:
            texts = {DEFAULT_MODEL: f"{texts.pop(DEFAULT_MODEL)}: {finding}"} | texts
        self._beside.setText(" · ".join(texts.values()) or "No labels")
        self.setToolTip(tooltip("\n".join(f"{title_of(name)}: {score}" for name, score in scores.items())))
