"""What a person sees of each turn, when their labels and the model's suggestions meet."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Kind, Label, Story, Turn, story_runs
from newsdesk.core.suggestion import Guess, Suggestion, filled_stories, filled_turn
from newsdesk.core.variables import Unit, unit_rows
from newsdesk.project.editing.editor import AnnotationEditor


class ShownLabels:
    """Of the turns as they stand when it is made. There is a suggestion for each, or none at all."""

    def __init__(self, editor: AnnotationEditor, suggestions: Sequence[Suggestion]) -> None:
        self._turns, self._variables, self._suggestions = editor.turns, editor.variables, suggestions
        self._codes = [name for name, variable in self._variables.items() if not variable.is_built_in]
        self._units: dict[Unit, dict[int, list[int]]] = {}
        # By variable and by the first row of the unit.
        self._guesses: dict[tuple[str, int], Guess | None] = {}

    @cached_property
    def stories(self) -> Sequence[Story | None]:
        """The story shown for each turn."""
        if self._suggestions:
            return filled_stories(self._turns, self._suggestions)
        return [turn.story for turn in self._turns]

    @cached_property
    def runs(self) -> list[tuple[Story | None, range]]:
        return story_runs(self.stories)

    def shown(self, row: int) -> Turn:
        """The turn, with suggestions for the labels that it lacks."""
        turn = self._turns[row]
        if not self._suggestions:
            return turn
        codes = {name: guess for name in self._codes if name not in turn.codes and (guess := self.guess(row, name))}
        return filled_turn(turn, replace(self._suggestions[row], codes=codes), self.stories[row])

    def story(self, row: int) -> range:
        """The unbroken stretch of turns shown as one story with this one."""
        return self.runs[bisect_right(self.runs, row, key=lambda run: run[1].start) - 1][1]

    def unit(self, row: int, unit: Unit) -> list[int]:
        """The rows of the turn's speaker, story or broadcast."""
        return self._rows_by_row(unit)[row]

    def missing(self) -> dict[str, int]:
        """For each closed variable of the study, how many units lack a code. What is no story needs none."""
        counts = {}
        for name in (name for name in self._codes if self._variables[name].values):
            unit = self._variables[name].unit
            rows = [row for row, turn in enumerate(self._turns) if name not in turn.codes]
            rows = [row for row in rows if self.stories[row] != NO_STORY] if unit is Unit.STORY else rows
            units = self._rows_by_row(unit)
            counts[name] = len({units[row][0] for row in rows})
        return counts

    def guess(self, row: int, name: str) -> Guess | None:
        """One code for all the turn's unit: the one that a part of it has, or else the model's vote by duration."""
        if not self._suggestions:
            return None
        variable = self._variables[name]
        is_alone = variable.unit is Unit.STORY and self.stories[row] is None
        rows = [row] if is_alone else self.unit(row, variable.unit)
        if (name, rows[0]) not in self._guesses:
            self._guesses[name, rows[0]] = self._pooled(rows, name)
        return self._guesses[name, rows[0]]

    def confidence(self, row: int, name: str) -> float | None:
        """The chance that what is suggested is right. None if nothing is."""
        if name in self._codes:
            return guess.confidence if (guess := self.guess(row, name)) else None
        if not self._suggestions or (suggestion := self._suggestions[row]).label(name) is None:
            return None
        if name != Kind.TOPIC:
            return suggestion.confidence(name)
        if not row:
            return 1.0
        return suggestion.story_start if self.stories[row] != self.stories[row - 1] else 1 - suggestion.story_start

    def _rows_by_row(self, unit: Unit) -> dict[int, list[int]]:
        if unit not in self._units:
            groups = unit_rows(self._turns, unit, self.stories if unit is Unit.STORY else None)
            self._units[unit] = {each: rows for rows in groups for each in rows}
        return self._units[unit]

    def _pooled(self, rows: Sequence[int], name: str) -> Guess | None:
        votes: defaultdict[Label, float] = defaultdict(float)
        seconds = 0.0
        for row in rows:
            turn = self._turns[row]
            if name in turn.codes:
                return Guess(turn.codes[name], 1.0)
            # The codebook may have changed since the model was asked.
            if (guess := self._suggestions[row].codes.get(name)) and self._variables[name].allows(guess.value):
                votes[guess.value] += guess.confidence * (weight := max(turn.duration, 0.01))
                seconds += weight
        best = max(votes, key=votes.__getitem__, default=None)
        return None if best is None else Guess(best, round(votes[best] / seconds, 9))
