"""The Pictures page."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea

from newsdesk.evaluation.report.picture import CODE_PICTURES
from newsdesk.gui.kit.widgets import STRETCH, column, frame, label, row, timer
from newsdesk.gui.tabs.review.picture_card import PictureCard
from newsdesk.gui.tabs.review.state import ReviewState

# Each picture's row, column and width in columns.
PLACES = {
    "confusion": (0, 0, 1),
    "precision-recall": (0, 1, 1),
    "breakdown": (1, 0, 2),
    "compression": (2, 0, 1),
    "learning": (2, 1, 1),
    "broadcasts": (3, 0, 2),
    "cue-words": (4, 0, 2),
    "network": (5, 0, 2),
    "network-tables": (6, 0, 2),
}


class Gallery(QScrollArea):
    def __init__(self, state: ReviewState) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Pictures")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._state = state
        self.cards: dict[str, PictureCard] = {}
        self._codes = column(spacing=8)
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        for side in (0, 1):
            self._grid.setColumnStretch(side, 1)
        self._status = label(look="muted")
        self.measure = state.session.actions.button("review.curve", "Measure the learning curve")
        about = label("Trains on ever more of the labels, to see whether the scores still rise.", "muted", wrap=True)
        heading = label("Will more labelling pay?", "heading")
        parts = heading, about, STRETCH, row(STRETCH, self.measure, STRETCH), STRETCH
        self._offer = frame(column(*parts, spacing=2, margins=(12, 9, 12, 9)), "card")
        self._grid.addWidget(self._offer, *PLACES["learning"][:2])
        self.setWidget(frame(column(self._status, self._codes, self._grid, STRETCH, spacing=6, margins=(0, 0, 4, 0))))
        self._timer = timer(self, 20, self._add_next, repeats=True)
        self._timer.start()
        state.drawn.connect(lambda: self._timer.start())
        state.arrived.connect(self._update)
        state.busy_changed.connect(self._update)
        self._update()

    def _add_next(self) -> None:
        """One picture at a time, so that the window never waits for them all."""
        wanted = (each for key, each in self._state.pictures.items() if key in PLACES or key.startswith(CODE_PICTURES))
        shown = {key: card.plot.picture for key, card in self.cards.items()}
        picture = next((each for each in wanted if shown.get(each.key) is not each), None)
        if picture is None:
            self._timer.stop()
            return
        if picture.key not in self.cards:
            card = self.cards[picture.key] = PictureCard(self._state)
            if picture.key in PLACES:
                line, side, width = PLACES[picture.key]
                self._grid.addWidget(card, line, side, 1, width)
            else:
                self._codes.addWidget(card)
        self.cards[picture.key].show_picture(picture)
        self.cards[picture.key].show()

    def _update(self) -> None:
        state = self._state
        has_curve = bool(state.overview and state.overview.has_learning_curve)
        self._status.setText("Drawing…" if state.loading.busy else "Click any part of a picture to open its turns.")
        self._offer.setVisible(not has_curve)
        self.measure.setEnabled(not state.evaluating.busy)
        for key, card in self.cards.items():
            # An old picture stays until it is drawn again, so that the page does not jump.
            if (not state.loading.busy and key not in state.pictures) or (key == "learning" and not has_curve):
                card.hide()
