"""The kinds of stage: a fixed rule, the starter's tagger, a linear model of words, and a model of features.

`predict` leaves a stage's answer in the state. `fit` returns a fitted copy, and leaves out-of-fold answers, as flawed
as later stages will meet in use. The learners are imported only to fit, so that predicting never waits for SciPy or
scikit-learn.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import INSTANT, BroadcastArrays
from newsdesk.models.default.features.columns import FeatureTable, group_means
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.state import Modality, PipelineState
from newsdesk.models.default.tagger import by_tag
from newsdesk.models.default.tasks import FILLER, OPENING, ROLE, Task


class FixedStage(ABC):
    """One that no project trains."""

    @abstractmethod
    def predict(self, state: PipelineState) -> None: ...

    def fit(self, states: Sequence[PipelineState]) -> Self:
        for state in states:
            self.predict(state)
        return self


@dataclass(frozen=True)
class RuleStage(FixedStage):
    modality: Modality
    rule: Callable[[PipelineState], None]

    def predict(self, state: PipelineState) -> None:
        self.rule(state)


@dataclass(frozen=True)
class TaggerStage(FixedStage):
    """Its roles and stories take the place of those found by structure."""

    modality: Modality
    tag: Callable[[PipelineState], Array]

    def predict(self, state: PipelineState) -> None:
        arrays, tags = state.arrays, by_tag(self.tag(state))
        seconds, run = arrays.sentences.seconds + INSTANT, arrays.run_of_sentence
        speaker = arrays.speaker_of_run
        # A speaker keeps one role, unless their runs differ so much that the diarizer must have merged two people.
        roles = [
            (group_means(column, run, seconds) + group_means(column, speaker[run], seconds)[speaker]) / 2
            for column in tags["role"].T
        ]
        state.tags, state.scores["roles_by_structure"] = tags, state.roles
        state.logits |= {ROLE: np.column_stack(roles), OPENING: tags["opening"], FILLER: tags["filler"]}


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
        """Those that have a say. What a project taught of words holds only for its languages."""
        speaks = self.own and (self.modality is not Modality.WORDS or language in self.own.languages)
        return [layer for layer in (self.starter, self.own if speaks else None) if layer]

    def _corrected(self, state: PipelineState, prior: Array, inputs: Any) -> Array:
        """`inputs` are of the kind that this stage's learner takes."""
        for layer in self.layers(state.language):
            prior = layer.prior_weight * prior + layer.own_weight * layer.learner.predict(inputs)
            if layer is self.starter:
                state.unadapted[self.task] = prior
        return prior


@dataclass(frozen=True)
class LinearStage(LearnedStage):
    """Leaves a score for each row in `state.scores`, which later stages take as a feature."""

    rows: Callable[[BroadcastArrays], SparseRows]

    def predict(self, state: PipelineState) -> None:
        if self.layers(state.language):
            inputs = self.rows(state.arrays)
            state.scores[self.name] = self._corrected(state, np.zeros((inputs.count, self.task.columns)), inputs)
        else:
            state.scores[self.name] = np.zeros((len(self.task.classes(state.arrays)), self.task.columns))

    def fit(self, states: Sequence[PipelineState]) -> Self:
        from newsdesk.models.default.learners.stacking import TrainingRows, stack_linear

        inputs = [self.rows(state.arrays) for state in states]
        rows = TrainingRows(self.task, states, [np.zeros((each.count, self.task.columns)) for each in inputs])
        own, out_of_fold = stack_linear(inputs, rows)
        for state, scores in zip(states, rows.by_broadcast(out_of_fold), strict=True):
            state.scores[self.name] = scores
        return replace(self, own=own)


@dataclass(frozen=True)
class FeatureStage(LearnedStage):
    """Improves on its task's entry in `state.logits`."""

    features: Sequence[Callable[[PipelineState], FeatureTable]]
    # How many boosted trees to learn in place of the additive model. Only the starter has examples enough.
    trees: int = 0
    # Whether its features are too weak to stand alone, so that it always starts from the earlier answer.
    only_corrects: bool = False
    # Whether pairs of its features get terms of their own.
    interacts: bool = True

    def predict(self, state: PipelineState) -> None:
        state.evidence[self.task].append((self._improve(state), self.layers(state.language)))

    def fit(self, states: Sequence[PipelineState]) -> Self:
        from newsdesk.models.default.learners.stacking import TrainingRows, stack_features

        tables = [self._improve(state) for state in states]
        rows = TrainingRows(self.task, states, [state.logits[self.task] for state in states])
        from_prior = self.only_corrects or self.starter is not None or any(state.tags for state in states)
        own, out_of_fold = stack_features(tables, rows, self.trees, from_prior, self.interacts)
        for state, logits in zip(states, rows.by_broadcast(out_of_fold), strict=True):
            state.logits[self.task] = logits
        return replace(self, own=own)

    def _improve(self, state: PipelineState) -> FeatureTable:
        table = {name: column for features in self.features for name, column in features(state).items()}
        state.logits[self.task] = self._corrected(state, state.logits[self.task], table)
        return table


PipelineStage = RuleStage | TaggerStage | LinearStage | FeatureStage
