"""The side panel: what to count, and how much of it is coded."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QScrollArea

from newsdesk.evaluation.statistics.turns import Level, Selection, names_of, wording
from newsdesk.gui.kit.widgets import STRETCH, Choice, column, frame, label, named, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.statistics.coverage import CoverageSummary
from newsdesk.text.english import capitalised
from newsdesk.workflows.statistics.counting import Question
from newsdesk.workflows.statistics.overview import Overview

_WIDTH = 264


class Panel(QScrollArea):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session = session
        names = "Count by", "And by", "Select turns by", "Value to select", "Whose labels"
        self.first, self.second, self.filter, self.value, self.whose = choices = [Choice(name, {}) for name in names]
        # Qt would turn some of them into other types.
        self._levels: list[Level] = []
        self.use_model = named(QCheckBox("Let the model fill the gaps"), "Let the model fill the gaps")
        self.use_model.setToolTip(tooltip(session.actions.tip("statistics.model")))
        self.coverage = CoverageSummary()
        self.filter.currentIndexChanged.connect(lambda: self._offer_levels([]))
        self.first.currentIndexChanged.connect(self.offer_names)
        for choice in choices:
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setMaxVisibleItems(20)
            choice.currentIndexChanged.connect(self.changed)
        self.use_model.toggled.connect(self.changed)
        parts = (
            *(label("Count by", "section"), self.first, self.second, 6),
            *(label("Of", "section"), self.filter, self.value, 6),
            *(label("Labels", "section"), self.whose, 2, self.use_model, 14),
        )
        self.setWidget(frame(column(*parts, self.coverage, STRETCH, spacing=5, margins=(12, 10, 12, 10)), "card"))
        self.setFixedWidth(_WIDTH)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.offer_names()
        self._offer_levels([])

    @property
    def question(self) -> Question:
        by = tuple(filter(None, (self.first.currentData(), self.second.currentData())))
        at = self.value.currentIndex()
        where = {self.filter.currentData(): [self._levels[at - 1]]} if at > 0 else {}
        return Question(by, Selection(where), self.whose.currentData() or None, self.use_model.isChecked())

    def offer_names(self) -> None:
        """Keeping what is chosen, as far as it is still there."""
        names, filtering = names_of(self._session.variables), self.filter.currentData()
        self.first.offer({name: capitalised(name) for name in names}, self.first.currentData())
        others = {name: f"and {name}" for name in names if name != self.first.currentData()}
        self.second.offer({"": "and nothing else", **others}, self.second.currentData())
        self.filter.offer({"": "Every turn", **{name: f"Turns whose {name} is" for name in names}}, filtering)
        if filtering and filtering not in names:
            self._offer_levels([])
        people = {name: f"{name}'s" for name in self._session.project.annotators()}
        self.whose.offer({"": "The team's", **people}, self.whose.currentData())

    def show_overview(self, overview: Overview) -> None:
        chosen = self._levels[at - 1 : at] if (at := self.value.currentIndex()) > 0 else []
        if (levels := overview.choices + [each for each in chosen if each not in overview.choices]) != self._levels:
            self._offer_levels(levels, levels.index(chosen[0]) if chosen else None)
        self.coverage.show_overview(overview)

    def _offer_levels(self, levels: list[Level], chosen: int | None = None) -> None:
        name, self._levels = self.filter.currentData(), levels
        wordings = (" ".join(wording(name, level, self._session.variables).split())[:80] for level in levels)
        self.value.offer({-1: "anything", **dict(enumerate(wordings))}, chosen)
        self.value.setVisible(bool(name))
