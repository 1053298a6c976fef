"""The three headline scores, each beside its best baseline."""

from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.evaluation.intervals import Estimate
from newsdesk.evaluation.overview import Overview
from newsdesk.evaluation.scores import MEASURES
from newsdesk.evaluation.tables import NAMES
from newsdesk.gui.widgets import STRETCH, ShortenedLabel, column, label, row, tooltip
from newsdesk.models.model import MODEL_NAMES


class Tile(QFrame):
    def __init__(self, measure: str) -> None:
        super().__init__()
        self.value, self._interval, self._beside = (
            label(look="heading"),
            label(look="muted"),
            ShortenedLabel(look="muted"),
        )
        self.setProperty("look", "card")
        top = row(label(measure), STRETCH, self.value, self._interval, spacing=6)
        self.setLayout(column(top, self._beside, spacing=0, margins=(12, 6, 12, 7)))

    def show_scores(self, model: str, scores: dict[str, Estimate]) -> None:
        own = scores.get(model)
        self.value.setText(f"{own.value:.2f}" if own else "–")
        self._interval.setText("({:.2f}–{:.2f})".format(*own.interval) if own and own.interval else "")
        baselines = [name for name in scores if name not in MODEL_NAMES]
        others: list[str] = [name for name in scores if name in MODEL_NAMES and name != model]
        others += sorted(baselines, key=lambda name: scores[name].value)[-1:]
        self._beside.setText(" · ".join(f"{NAMES[name]} {scores[name].value:.2f}" for name in others) or "No labels")
        self.setToolTip(tooltip("\n".join(f"{NAMES[name]}: {score}" for name, score in scores.items())))


class Scoreboard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = {measure: Tile(measure) for measure in MEASURES}
        layout = row(*self.tiles.values())
        for index in range(len(MEASURES)):
            layout.setStretch(index, 1)
        self.setLayout(layout)

    def show_overview(self, overview: Overview) -> None:
        for measure, tile in self.tiles.items():
            tile.show_scores(overview.model, overview.headlines[measure])
