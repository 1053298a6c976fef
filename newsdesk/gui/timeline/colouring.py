"""The colours of the turns' bars, by any one variable."""

from collections.abc import Collection

import numpy as np
from PySide6.QtGui import QColor

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import Variable
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.state.session import Session

_NUMBER_STEPS = 6


class Colouring:
    def __init__(self, session: Session, variable: Variable) -> None:
        self._session, self.variable = session, variable
        # Each value met so far, with its shade.
        self._numbers: dict[Label | None, int] = {None: 0}
        # By row, of the label or else the suggestion.
        self.shades, self.solid = np.zeros(len(session.turns), int), np.zeros(len(session.turns), bool)

    @property
    def values(self) -> list[Label | None]:
        """By shade."""
        return list(self._numbers)

    def relabel(self, rows: Collection[int]) -> None:
        turns, name = self._session.turns, self.variable.name
        # What is suggested for a unit depends on the labels of its other turns.
        rows = list(rows if self.variable.is_built_in and not self.variable.is_title else range(len(turns)))
        labels = [turns[row].value(name) for row in rows]
        shown = (self._suggested(row) if label is None else label for row, label in zip(rows, labels, strict=True))
        self.shades[rows] = [self._numbers.setdefault(value, len(self._numbers)) for value in shown]
        self.solid[rows] = [label is not None for label in labels]

    def colours(self) -> list[str]:
        """By shade. Texts take the hues in turn, and numbers go from grey for the lowest to blue for the highest."""
        c, variable, values = theme.colours, self.variable, self.values
        if variable.values:
            return [c.muted if value is False else c.of(variable, value) for value in values]
        if variable.is_text:
            return [c.hue(shade - 1) if value else c.muted for shade, value in enumerate(values)]
        numbers = np.array(values[1:], float)
        shown = np.array([values[shade] for shade in np.unique(self.shades) if shade] or [0], float)
        shares = np.rint(np.clip((numbers - shown.min()) / (np.ptp(shown) or 1), 0, 1) * _NUMBER_STEPS) / _NUMBER_STEPS
        low, high = (np.array(QColor(colour).getRgb()) for colour in (c.muted, c.accent))
        return [
            c.muted,
            *(QColor(*np.rint(low + share * (high - low)).astype(int).tolist()).name() for share in shares),
        ]

    def _suggested(self, row: int) -> Label | None:
        session, variable = self._session, self.variable
        if not session.suggestions:
            return None
        if variable.is_title:
            return story.title if (story := session.labeller.stories[row]) else None
        if variable.is_built_in:
            return session.suggestions[row].label(variable.name)
        return guess.value if (guess := session.labeller.guess(row, variable.name)) else None
