"""A broadcast as named columns: the default model's own features, and the user's.

Every column is worked out from the broadcast without its labels, and by no model that has learned from any.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from newsdesk.core.broadcast import Broadcast, Kind, Label, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.default.features import ranking, role_structure, sentences, stories
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import FeatureTable, spread_over
from newsdesk.models.default.pipeline import PIPELINE
from newsdesk.models.default.stage import RuleStage
from newsdesk.models.default.state import PipelineState
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.models.own.guard import blaming
from newsdesk.text.languages import language_of
from newsdesk.transcripts.join import rejoined

# Takes a turn and, if it asks for them, its broadcast and its row there.
FeatureFunction = Callable[..., Any]
FeatureFunctions = Mapping[str, FeatureFunction] | Iterable[FeatureFunction] | FeatureFunction
# What only the trained stages could fill.
_LEARNED = ("lead_words", "lead_meaning")
# More would only swell a run that stores them.
_DECIMALS = 4


@dataclass(frozen=True)
class Examples:
    """The labelled rows of one broadcast."""

    turns: list[Turn]
    columns: FeatureTable
    labels: list[Label]


class Extractor:
    """A row is a turn or, for stories, a sentence, since a story often starts in the middle of a turn."""

    def __init__(self, functions: FeatureFunctions = (), *, built_in: bool = True, meaning: bool = False) -> None:
        self.functions, self.built_in, self.meaning = _named(functions), built_in, meaning
        if not (self.functions or built_in or meaning):
            raise NewsdeskError("without the built-in features, give some of your own")
        self._remembered: dict[str, list[Rows]] | None = None

    def copy(self, *, remember: bool) -> "Extractor":
        """With `remember`, a broadcast that comes again, as in another fold, is not worked out again."""
        twin = Extractor(self.functions, built_in=self.built_in, meaning=self.meaning)
        twin._remembered = {} if remember else None
        return twin

    def rows(self, broadcast: Broadcast) -> "Rows":
        blind = broadcast.unlabelled()
        known = [] if self._remembered is None else self._remembered.setdefault(blind.id, [])
        if not (found := next((each for each in known if each.broadcast == blind), None)):
            known.append(found := Rows(blind, self))
        return found

    def examples(self, broadcast: Broadcast, variable: str) -> Examples | None:
        """None where that variable has no label."""
        labels = [turn.label(variable) for turn in broadcast.turns]
        if all(label is None for label in labels):
            return None
        if variable == Kind.TOPIC:
            # Turns that were cut where a story starts would give the answer away.
            rows = self.rows(rejoined(broadcast))
            turns, columns, labels = rows.sentences, rows.by_sentence, _story_starts(broadcast, rows.state.arrays)
        else:
            rows = self.rows(broadcast)
            turns, columns = rows.broadcast.turns, rows.by_turn
        kept = {row: label for row, label in enumerate(labels) if label is not None}
        chosen = {name: column[list(kept)] for name, column in columns.items()}
        return Examples([turns[row] for row in kept], chosen, list(kept.values())) if kept else None


@dataclass
class Rows:
    """Of a broadcast that has turns, and no labels."""

    broadcast: Broadcast
    extractor: Extractor

    @cached_property
    def state(self) -> PipelineState:
        """With the roles and stories that the untrained baseline guesses."""
        state = PipelineState(self.broadcast, language_of(self.broadcast), True, None)
        for stage in PIPELINE:
            if isinstance(stage, RuleStage) and state.offers[stage.modality]:
                stage.predict(state)
        state.scores |= dict.fromkeys(_LEARNED, np.zeros((len(self.broadcast.turns), 1)))
        return state

    @cached_property
    def sentences(self) -> tuple[Turn, ...]:
        """Each as a turn, with the id of the turn that it is in."""
        arrays = self.state.arrays
        owners = (self.broadcast.turns[row] for row in arrays.turn_of_sentence)
        parts = zip(arrays.sentences.start.tolist(), arrays.sentences.end.tolist(), arrays.texts, owners, strict=True)
        return tuple(Turn(start, end, turn.speaker, text, id=turn.id) for start, end, text, turn in parts)

    @cached_property
    def by_turn(self) -> FeatureTable:
        table = self._table(self.broadcast, _of_turns)
        if self.extractor.meaning:
            turn, speaker = self.state.arrays.turn_of_sentence, self.state.arrays.speaker_of_turn
            table |= self._meaning("meaning", turn) | spread_over(
                self._meaning("speaker_meaning", speaker[turn]), speaker
            )
        return table

    @cached_property
    def by_sentence(self) -> FeatureTable:
        table = self._table(self.broadcast.with_turns(self.sentences), _of_sentences)
        return table | self._meaning("meaning", np.arange(len(self.sentences))) if self.extractor.meaning else table

    def _meaning(self, name: str, groups: Array) -> FeatureTable:
        """The encoder's mean vector over each group of sentences."""
        arrays = self.state.arrays
        vectors = arrays.embeddings if arrays.worded else np.zeros((len(groups), WIDTH))
        sums = np.zeros((groups.max() + 1, WIDTH))
        np.add.at(sums, groups, vectors.astype(float))
        means = (sums / np.bincount(groups)[:, None]).round(_DECIMALS)
        return {f"{name}.{place}": column for place, column in enumerate(means.T)}

    def _table(self, rows: Broadcast, built_in: Callable[[PipelineState], FeatureTable]) -> FeatureTable:
        """The user's columns come first, and take the place of any of the same name."""
        functions = self.extractor.functions
        own = {name: column for each in functions.items() for name, column in _columns(*each, rows).items()}
        ours = built_in(self.state) if self.extractor.built_in else {}
        # These roles are a rule's guesses, and must not be mistaken for labels.
        ours = {name.replace("is_", "seems_", name.startswith("is_")): column for name, column in ours.items()}
        return own | {name: column.astype(float) for name, column in ours.items() if name not in own}


def stacked(tables: Sequence[FeatureTable], names: Iterable[str] | None = None) -> FeatureTable:
    """One under the other. A column that a table lacks, as those of words where there are none, is 0 there."""
    sizes = [len(next(iter(table.values()), ())) for table in tables]
    names = dict.fromkeys(name for table in tables for name in table) if names is None else names
    return {
        name: np.concatenate(
            [table[name] if name in table else np.zeros(size) for table, size in zip(tables, sizes, strict=True)]
        )
        for name in names
    }


def matrix(columns: FeatureTable) -> Array:
    """Of floats or, if any column holds text, of objects."""
    return np.column_stack(list(columns.values()))


def _of_turns(state: PipelineState) -> FeatureTable:
    arrays = state.arrays
    speakers = spread_over(role_structure.timing(state) | role_structure.company(state), arrays.run_of_turn)
    words = ranking.wording(state) if arrays.worded else {}
    return speakers | ranking.structure(state) | {name: words[name] for name in words if name not in _LEARNED}


def _of_sentences(state: PipelineState) -> FeatureTable:
    words = stories.vocabulary(state) | sentences.form(state) if state.arrays.worded else {}
    return stories.structure(state) | sentences.place(state) | words


def _story_starts(labelled: Broadcast, whole: BroadcastArrays) -> list[Label | None]:
    """For each sentence of the rejoined turns, whether the story changes there."""
    cut = BroadcastArrays(labelled, whole.worded)
    opening = dict(zip((turn.id for turn in whole.broadcast.turns), whole.opening_sentence.tolist(), strict=True))
    # Words place a cut better than times, which inside a turn may be estimates.
    inside = np.searchsorted(whole.sentences.first, cut.turns.first, "right") - 1
    labels: list[Label | None] = [None] * len(whole.sentences)
    starts = {
        opening.get(turn.id, sentence): None if turn.label(Kind.TOPIC) is None else turn.story
        for turn, sentence in zip(labelled.turns, inside.tolist(), strict=True)
        if whole.worded or turn.id in opening
    }
    before = None
    for row in range(len(labels)):
        story = starts.get(row, before)
        labels[row], before = None if story is None or before is None else story != before, story
    return labels


def _named(functions: FeatureFunctions) -> dict[str, FeatureFunction]:
    if isinstance(functions, Mapping):
        named = {str(name): function for name, function in functions.items()}
    else:
        named = {}
        for number, function in enumerate([functions] if callable(functions) else functions, 1):
            name = getattr(function, "__name__", "")
            named[name if name.isidentifier() and name not in named else f"feature_{number}"] = function
    if wrong := [function for function in named.values() if not callable(function)]:
        raise NewsdeskError(f"a feature is a function of a turn, and {wrong[0]!r:.40} is not")
    return named


def _columns(name: str, function: FeatureFunction, broadcast: Broadcast) -> FeatureTable:
    with blaming(f"the feature {name} failed on {broadcast.id}"):
        wanted = _arguments_wanted(function)
        rows = [_cells(name, function(*(turn, broadcast, row)[:wanted])) for row, turn in enumerate(broadcast.turns)]
        return {
            key: column_of([row.get(key, 0) for row in rows]) for key in dict.fromkeys(k for row in rows for k in row)
        }


def _arguments_wanted(function: FeatureFunction) -> int:
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        return 1
    parameters = inspect.signature(function).parameters.values()
    return max(1, sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters))


def _cells(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {f"{name}.{key}": cell for key, cell in value.items()}
    return {f"{name}.{place}": cell for place, cell in enumerate(value)} if np.ndim(value) else {name: value}


def column_of(cells: list[Any]) -> Array:
    """None is a missing number."""
    if any(isinstance(cell, str) for cell in cells):
        return np.array([cell if isinstance(cell, str) else "" for cell in cells], object)
    if wrong := [cell for cell in cells if not (cell is None or isinstance(cell, Real | np.generic))]:
        raise TypeError(f"it must give numbers or text, not {type(wrong[0]).__name__}")
    return np.array(cells, float)
