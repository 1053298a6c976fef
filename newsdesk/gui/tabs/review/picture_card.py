"""One of an evaluation's charts, with its title and caption."""

from PySide6.QtWidgets import QFrame

from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.report.picture import Picture, Spot
from newsdesk.gui.kit.widgets import STRETCH, ShortenedLabel, column, label
from newsdesk.gui.tabs.plot import Plot
from newsdesk.gui.tabs.review.state import ReviewState
from newsdesk.text.english import plural


class PictureCard(QFrame):
    def __init__(self, state: ReviewState) -> None:
        super().__init__()
        self._state, self.plot = state, Plot()
        # Those that the spots refer to. The state's may be newer than the picture.
        self._cases: list[Case] = []
        self._title, self._pointer = label(look="heading"), ShortenedLabel(look="muted")
        self._caption = label(look="muted", wrap=True)
        self.setProperty("look", "card")
        parts = self._title, self._caption, self.plot, STRETCH, self._pointer
        self.setLayout(column(*parts, spacing=2, margins=(12, 9, 12, 7)))
        self.plot.pointed.connect(self._describe)
        self.plot.opened.connect(self._open)

    def show_picture(self, picture: Picture) -> None:
        self._cases = self._state.cases
        self._title.setText(picture.title)
        self._caption.setText(picture.caption)
        self.plot.show_picture(picture)
        self._describe(None)

    def _describe(self, spot: Spot | None) -> None:
        line = spot.title if spot else ""
        if spot and spot.cases:
            line += f" · open {plural(len(spot.cases), 'turn')}"
        self._pointer.setText(line)
        self.plot.setAccessibleDescription(line)

    def _open(self, spot: Spot) -> None:
        if spot.cases:
            self._state.picked.emit(spot.title, [self._cases[index] for index in spot.cases])
