"""The three kinds of stage: a fixed rule, a linear model of n-grams, and boosted trees over a table of features.

`predict` leaves a stage's answer in the state. `fit` returns a fitted copy, and leaves out-of-fold answers, as flawed
as later stages will meet in use. The learners are imported only to fit, so that predicting never waits for SciPy or
scikit-learn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.features.ngrams import NgramRows
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.state import Modality, PipelineState
from newsdesk.models.default.tasks import Task


@dataclass(frozen=True)
class RuleStage:
    modality: Modality
    predict: Callable[[PipelineState], None]

    def fit(self, states: Sequence[PipelineState]) -> Self:
        for state in states:
            self.predict(state)
        return self


@dataclass(frozen=True)
class LearnedStage:
    """Its answer is its prior, corrected by the starter's layer and then by the project's own."""

    modality: Modality
    # Names its weights in files.
    name: str
    task: Task
    starter: Layer | None = field(default=None, kw_only=True)
    own: Layer | None = field(default=None, kw_only=True)

    def layers(self, language: str) -> list[Layer]:
        """Those that have a say. What was learned from words holds only for their languages."""
        layers = filter(None, (self.starter, self.own))
        return [layer for layer in layers if self.modality is not Modality.WORDS or language in layer.languages]

    def _corrected(self, state: PipelineState, prior: Array, inputs: Any) -> Array:
        """`inputs` are of the kind that this stage's learner takes."""
        for layer in self.layers(state.language):
            prior = layer.prior_weight * prior + layer.own_weight * layer.learner.predict(inputs)
        return prior


@dataclass(frozen=True)
class NgramStage(LearnedStage):
    """Leaves a score for each row in `state.scores`, which later stages take as a feature."""

    ngrams: Callable[[BroadcastArrays], NgramRows]

    def predict(self, state: PipelineState) -> None:
        self._score(state)

    def fit(self, states: Sequence[PipelineState]) -> Self:
        from newsdesk.models.default.learners.stacking import TrainingRows, stack_ngrams

        ngrams = [self._score(state) for state in states]
        rows = TrainingRows(self.task, states, [state.scores[self.name] for state in states])
        own, out_of_fold = stack_ngrams(ngrams, rows)
        for state, scores in zip(states, rows.by_broadcast(out_of_fold), strict=True):
            state.scores[self.name] = scores
        return replace(self, own=own)

    def _score(self, state: PipelineState) -> NgramRows:
        ngrams = self.ngrams(state.arrays)
        state.scores[self.name] = self._corrected(state, np.zeros((ngrams.count, self.task.columns)), ngrams)
        return ngrams


@dataclass(frozen=True)
class TreeStage(LearnedStage):
    """Improves on its task's entry in `state.logits`."""

    features: Sequence[Callable[[PipelineState], FeatureTable]]
    trees: int = 100
    # Whether its features are too weak to stand alone, so that even its first trees start from the earlier answer.
    only_corrects: bool = False

    def predict(self, state: PipelineState) -> None:
        state.evidence[self.task].append((self._improve(state), self.layers(state.language)))

    def fit(self, states: Sequence[PipelineState]) -> Self:
        from newsdesk.models.default.learners.stacking import TrainingRows, stack_trees

        tables = [self._improve(state) for state in states]
        rows = TrainingRows(self.task, states, [state.logits[self.task] for state in states])
        from_prior = self.only_corrects or any(self.layers(state.language) for state in states)
        own, out_of_fold = stack_trees(tables, rows, self.trees, from_prior)
        for state, logits in zip(states, rows.by_broadcast(out_of_fold), strict=True):
            state.logits[self.task] = logits
        return replace(self, own=own)

    def _improve(self, state: PipelineState) -> FeatureTable:
        table = {name: column for features in self.features for name, column in features(state).items()}
        state.logits[self.task] = self._corrected(state, state.logits[self.task], table)
        return table


PipelineStage = RuleStage | NgramStage | TreeStage
