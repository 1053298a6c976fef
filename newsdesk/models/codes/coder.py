"""Suggests a value of each closed variable for each of its units."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import Progress, portion, silent
from newsdesk.core.softmax import softmax
from newsdesk.core.suggestion import Guess, Suggestion, filled
from newsdesk.core.variables import Unit, Value, Variable, named, unit_rows
from newsdesk.models.arrays import Array
from newsdesk.models.codes.features import Features, features_of
from newsdesk.models.codes.prior import prior_scores
from newsdesk.models.codes.regression import USUAL_SCALE, Regression, fit_regression
from newsdesk.models.codes.units import CODES_BASIS, MOST_EXAMPLES, Accuracy, coded_units
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.weights_file import read_weights, write_weights

_FILE = "codes.npz"
# Names alone may mean something else to the study, so such a suggestion is never taken as confident.
_SUREST_UNTAUGHT = 0.75


class Learned(Struct, frozen=True):
    unit: Unit
    # As they were worded then, since the regression corrects the prior of that wording.
    values: list[Value]
    regression: Regression

    def chances(self, features: Features, today: Sequence[Value]) -> Array:
        """Merged values share theirs, and a value that is new has none."""
        fitted, prior = self.regression, prior_scores(self.unit, self.values, features)
        renaming = np.array([[new is named(today, old.name) for new in today] for old in self.values])
        return np.asarray(softmax(fitted.scale * (fitted.trust * prior + fitted.correction(features))) @ renaming)

    def suits(self, variable: Variable) -> bool:
        return variable.unit is self.unit and any(named(variable.values.values(), old.name) for old in self.values)

    def is_sound(self) -> bool:
        examples = self.regression.examples
        return examples.is_sound() and self.regression.weights.shape == (len(examples), len(self.values))


class Coder:
    """Until it has learned a variable, it goes by the names and descriptions of its values."""

    def __init__(self, variables: Sequence[Variable], learned: Mapping[str, Learned] | None = None) -> None:
        self.variables, self._learned = variables, dict(learned or {})
        # After `fit`, by variable: with each date held out in turn.
        self.accuracy: dict[str, Accuracy] = {}

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        # More threads would take the core that the window needs.
        with threadpool_limits(1):
            for done, variable in enumerate(self.variables):
                self._fit(variable, broadcasts, portion(progress, *(n / len(self.variables) for n in (done, done + 1))))
        return self

    def suggest(self, broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> tuple[Suggestion, ...]:
        """The suggestions, with codes. A person's stories and roles count before the suggested ones."""
        if not suggestions:
            return ()
        shown = broadcast.with_turns(filled(broadcast.turns, suggestions))
        units = [
            [
                rows
                for rows in unit_rows(shown.turns, each.unit)
                if each.unit is not Unit.STORY or shown.turns[rows[0]].topic
            ]
            for each in self.variables
        ]
        return tuple(replace(each, codes=own) for each, own in zip(suggestions, self.codes(shown, units), strict=True))

    def codes(self, broadcast: Broadcast, units: Sequence[Sequence[list[int]]]) -> list[dict[str, Guess]]:
        """For each turn. `units` holds, for each variable, the rows of each unit that is to be coded."""
        arrays, codes = BroadcastArrays(broadcast, worded=True), [dict[str, Guess]() for _ in broadcast.turns]
        for variable, own in zip(self.variables, units, strict=True):
            for row, guess in self._guesses(arrays, variable, own).items():
                codes[row][variable.name] = guess
        return codes

    def _guesses(self, arrays: BroadcastArrays, variable: Variable, units: Sequence[list[int]]) -> dict[int, Guess]:
        """By row, for each turn of those units. Names alone say nothing of a unit that has no words."""
        learned = self._learned.get(variable.name)
        if not (units := [rows for rows in units if learned or arrays.turns.words[rows].any()]):
            return {}
        features = features_of(arrays, variable.unit, units)
        labels, values = list(variable.values), list(variable.values.values())
        if learned:
            chances = learned.chances(features, values)
        else:
            chances = softmax(USUAL_SCALE * prior_scores(variable.unit, values, features))
        sure = chances.max(axis=1).clip(max=1 if learned else _SUREST_UNTAUGHT)
        found = (
            Guess(labels[best], round(float(own), 4)) for best, own in zip(chances.argmax(axis=1), sure, strict=True)
        )
        return {row: guess for rows, guess in zip(units, found, strict=True) for row in rows}

    def save(self, folder: Path) -> None:
        if self._learned:
            write_weights(folder / _FILE, CODES_BASIS, self._learned)

    @classmethod
    def load(cls, folder: Path, variables: Sequence[Variable]) -> Self:
        """What was learned follows variables and values that have been renamed or merged since."""
        stored = read_weights(
            folder / _FILE, CODES_BASIS, dict[str, Learned], lambda found: all(map(Learned.is_sound, found.values()))
        )
        kept = {
            variable.name: learned
            for name, learned in stored.items()
            if (variable := named(variables, name)) and learned.suits(variable)
        }
        return cls(variables, kept)

    def _fit(self, variable: Variable, broadcasts: Sequence[Broadcast], progress: Progress) -> None:
        parts, labels, groups = list[Features](), list[int](), list[str]()
        columns = {label: column for column, label in enumerate(variable.values)}
        coded = [(each, units) for each in broadcasts if (units := coded_units(each.turns, variable))]
        share = min(1, MOST_EXAMPLES / max(1, sum(len(units) for _, units in coded)))
        for done, (broadcast, units) in enumerate(coded):
            progress(f"Learning {variable.name}", done / len(coded))
            units = [
                units[index] for index in np.linspace(0, len(units) - 1, max(1, int(share * len(units))), dtype=int)
            ]
            parts.append(features_of(BroadcastArrays(broadcast, worded=True), variable.unit, [u.rows for u in units]))
            labels += [columns[unit.label] for unit in units]
            groups += [broadcast.day or broadcast.id] * len(units)
        if parts:
            examples, values = Features.joined(parts), list(variable.values.values())
            prior = prior_scores(variable.unit, values, examples)
            regression, held_out = fit_regression(examples, prior, np.array(labels), groups)
            self._learned[variable.name] = Learned(variable.unit, values, regression)
            if accuracy := Accuracy.of(list(zip(labels, held_out.argmax(axis=1).tolist(), strict=True))):
                self.accuracy[variable.name] = accuracy
