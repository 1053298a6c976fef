"""The Pictures page."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from newsdesk.evaluation.picture import Picture
from newsdesk.gui.review.findings import Findings
from newsdesk.gui.review.picture_card import PictureCard
from newsdesk.gui.widgets import STRETCH, Button, column, frame, label, row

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
    opened = Signal(str, object)

    def __init__(self, findings: Findings) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Pictures")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._findings = findings
        self.cards: dict[str, PictureCard] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        for side in (0, 1):
            self._grid.setColumnStretch(side, 1)
        self._status = label(look="muted")
        self.measure = Button("Measure the learning curve", findings.session.actions["review.curve"].trigger)
        about = label("Trains on ever more of the labels, to see whether the scores still rise.", "muted", wrap=True)
        parts = (
            label("Will more labelling pay?", "heading"),
            about,
            STRETCH,
            row(STRETCH, self.measure, STRETCH),
            STRETCH,
        )
        self._offer = frame(column(*parts, spacing=2, margins=(12, 9, 12, 9)), "card")
        self._grid.addWidget(self._offer, *PLACES["learning"][:2])
        page = QWidget()
        page.setLayout(column(self._status, self._grid, STRETCH, spacing=6, margins=(0, 0, 4, 0)))
        self.setWidget(page)
        findings.drawn.connect(self._add)
        findings.arrived.connect(self._update)
        findings.state_changed.connect(self._update)

    def _add(self, picture: Picture) -> None:
        if picture.key not in PLACES:
            return
        if picture.key not in self.cards:
            card = self.cards[picture.key] = PictureCard()
            card.opened.connect(self.opened)
            line, side, width = PLACES[picture.key]
            self._grid.addWidget(card, line, side, 1, width)
        self.cards[picture.key].show_picture(picture, self._findings.cases)
        self.cards[picture.key].show()

    def _update(self) -> None:
        findings = self._findings
        has_curve = bool(findings.overview and findings.overview.has_learning_curve)
        self._status.setText("Drawing…" if findings.loading else "Click any part of a picture to open its turns.")
        self._offer.setVisible(not has_curve)
        self.measure.setEnabled(not findings.evaluating)
        for key, card in self.cards.items():
            # An old picture stays until it is drawn again, so that the page does not jump.
            if (not findings.loading and key not in findings.pictures) or (key == "learning" and not has_curve):
                card.hide()
