"""Asks the pipeline one question: only as far as the stage that settles it, and encoding only changed sentences."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.suggestion import Reason
from newsdesk.models.arrays import Array
from newsdesk.models.default import rules
from newsdesk.models.default.decode.reasons import weighed_reasons
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.stage import FeatureStage, PipelineStage, RuleStage, TaggerStage
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tagger import shipped_tagger
from newsdesk.models.default.tasks import OPENING, RANK, ROLE, ROLES
from newsdesk.models.encoder.encoding import encoder
from newsdesk.models.probe import Probe, Question

_TASKS = {Kind.SUMMARY: RANK, Kind.ROLE: ROLE, Kind.TOPIC: OPENING}


class PipelineProbe(Probe):
    def __init__(
        self, stages: Sequence[PipelineStage], start: Callable[[Broadcast], PipelineState], question: Question
    ) -> None:
        self.question, self._task, self._start = question, _TASKS[question.kind], start
        last = max(
            at for at, stage in enumerate(stages) if isinstance(stage, FeatureStage) and stage.task is self._task
        )
        self._stages = stages[: last + 1]
        self._vectors: dict[str, Array] = {}

    def log_odds(self, broadcast: Broadcast) -> float:
        return self._answer(self._run(broadcast, self._stages))

    def reasons(self, broadcast: Broadcast) -> tuple[Reason, ...] | None:
        """The tagger cannot be traced, so each feature is weighed by giving it the broadcast's mean in its place."""
        if self._task is RANK:
            return None
        state = self._run(broadcast, self._stages)
        arrays, row = state.arrays, self._row(state.arrays)
        speakers = arrays.speaker_of_run[arrays.run_of_sentence]
        sentences = speakers == arrays.speaker_of_run[row] if self._task is ROLE else np.arange(len(speakers)) == row

        def through_tagger(names: Sequence[str]) -> float:
            tag = partial(shipped_tagger, averaged=dict.fromkeys(names, sentences))
            stages = [replace(each, tag=tag) if isinstance(each, TaggerStage) else each for each in self._stages]
            return self._answer(state) - self._answer(self._run(broadcast, stages))

        return weighed_reasons(state, self.question.kind, row, through_tagger)

    def _run(self, broadcast: Broadcast, stages: Sequence[PipelineStage]) -> PipelineState:
        state = self._start(broadcast)
        for stage in (each for each in stages if state.offers[each.modality]):
            stage.predict(state)
            if isinstance(stage, RuleStage) and stage.rule is rules.read_words:
                self._give_vectors(state.arrays)
        return state

    def _give_vectors(self, arrays: BroadcastArrays) -> None:
        """Left to itself, it would store the changed sentences in the cache, in place of the true ones."""
        self._vectors = self._vectors or dict(zip(arrays.texts, arrays.vectors, strict=True))
        new = [text for text in arrays.texts if text not in self._vectors]
        self._vectors |= zip(new, (each.mean for each in encoder().encode(new)), strict=True)
        arrays.vectors = np.array([self._vectors[text] for text in arrays.texts])

    def _row(self, arrays: BroadcastArrays) -> int:
        if self._task is OPENING:
            return int(np.abs(arrays.sentences.start - self.question.time).argmin())
        return int(arrays.run_of_turn[self.question.row]) if self._task is ROLE else self.question.row

    def _answer(self, state: PipelineState) -> float:
        logits = state.logits[self._task][self._row(state.arrays)]
        if (role := self.question.role) is None:
            return float(logits[0])
        return float(logits[ROLES.index(role)] - np.logaddexp.reduce(np.delete(logits, ROLES.index(role))))
