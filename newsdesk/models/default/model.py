"""The pipeline behind the interface of every model."""

from collections.abc import Collection, Sequence, Set
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Self

from threadpoolctl import threadpool_limits

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.default.decode.suggestions import bare_suggestions, explained_suggestions
from newsdesk.models.default.features.acoustics import read_contours
from newsdesk.models.default.features.broadcast_arrays import has_words
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.pipeline import FEATURES_VERSION, PIPELINE, read_layers
from newsdesk.models.default.probe import PipelineProbe
from newsdesk.models.default.rules import segment_stories
from newsdesk.models.default.stage import FeatureStage, LearnedStage, PipelineStage, TaggerStage
from newsdesk.models.default.state import Modality, PipelineState
from newsdesk.models.default.tasks import missing_labels
from newsdesk.models.encoder.weights import ENCODER_VERSION, LANGUAGES
from newsdesk.models.interface import Model
from newsdesk.models.probe import Probe, Question
from newsdesk.models.starter import weights as starter
from newsdesk.models.weights_file import write_weights
from newsdesk.text.languages import language_of

# The file's name says whether its weights stand alone or correct the starter's.
_FROM_SCRATCH, _ADAPTED = "from-scratch.npz", "adapted.npz"


@cache
def _starter_layers() -> dict[str, Layer]:
    return read_layers(starter.WEIGHTS, FEATURES_VERSION)


class DefaultModel(Model):
    """Until it is fitted, this is the starter or, `from_scratch`, the untrained baseline.

    Fitting learns whichever of roles, stories and ranking have labels, and leaves the rest as it was.
    """

    def __init__(self, from_scratch: bool = False) -> None:
        self.from_scratch = from_scratch
        # None unless it is `for_scoring`.
        self._titled: Collection[float] | None = None
        self.basis = f"{FEATURES_VERSION}, {ENCODER_VERSION}" + (
            "" if from_scratch else f", starter {starter.digest()}"
        )
        layers = {} if from_scratch else _starter_layers()
        self.stages = [
            replace(stage, starter=layers.get(stage.name)) if isinstance(stage, LearnedStage) else stage
            for stage in PIPELINE
            if not (from_scratch and isinstance(stage, TaggerStage))
        ]

    @property
    def predicts(self) -> Set[Kind]:
        return frozenset(Kind)

    def fit(
        self, broadcasts: Sequence[Broadcast], progress: Progress = silent, weights: Sequence[float] | None = None
    ) -> Self:
        """`weights` says how much each broadcast counts."""
        missing = list(missing_labels(broadcasts).values())
        if len(missing) == len(self.predicts):
            raise TooFewLabelsError(f"too few labels to train on: {'; '.join(missing)}")
        states = []
        for broadcast, weight in zip(broadcasts, weights or [1] * len(broadcasts), strict=True):
            if reviewed := {kind for turn in broadcast.turns for kind in Kind if turn.label(kind) is not None}:
                contours = read_contours(broadcast.sound) if Kind.SUMMARY in reviewed else None
                states.append(PipelineState(broadcast, language_of(broadcast), True, contours, weight))
        stages = self._with_own_layers({})
        # The matrices are small: more threads would only spin, and take the core that the window needs.
        with threadpool_limits(1):
            for done, stage in enumerate(stages):
                if isinstance(stage, LearnedStage):
                    progress(f"Learning {stage.task.noun}", done / len(stages))
                if fit_for := [state for state in states if state.offers[stage.modality]]:
                    stages[done] = stage.fit(fit_for)
        for state in states:
            segment_stories(state, trust_cuts=False)
        self.stages, self.missing = stages, missing
        self.out_of_fold = {state.arrays.broadcast.id: bare_suggestions(state) for state in states}
        return self

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        if not broadcast.turns:
            return ()
        state = self._first_state(broadcast)
        with threadpool_limits(1, "blas"):
            for stage in self.stages:
                if state.offers[stage.modality]:
                    stage.predict(state)
            return explained_suggestions(state, self._titled)

    def for_scoring(self, titled: Collection[float] = ()) -> Self:
        model = copy(self)
        model._titled = titled
        return model

    def probe(self, question: Question) -> Probe:
        return PipelineProbe(self.stages, self._first_state, question)

    def has_seen(self, broadcast: Broadcast) -> bool:
        return not self.from_scratch and starter.has_seen(broadcast)

    def notices(self, broadcast: Broadcast) -> list[str]:
        language = language_of(broadcast)
        layers = (
            stage.own for stage in self.stages if isinstance(stage, FeatureStage) and stage.modality is Modality.WORDS
        )
        taught = any(layer and language in layer.languages for layer in layers)
        if not has_words(broadcast) or taught or (not self.from_scratch and language in {*LANGUAGES, ""}):
            return []
        named = f" ({broadcast.language})" if broadcast.language else ""
        return [f"{broadcast.id}: the models have not learned this language{named}, so they go mostly by structure."]

    @property
    def own_layers(self) -> dict[str, Layer]:
        """What fitting has learned, by stage."""
        return {stage.name: stage.own for stage in self.stages if isinstance(stage, LearnedStage) and stage.own}

    def save(self, folder: Path) -> None:
        write_weights(folder / (_FROM_SCRATCH if self.from_scratch else _ADAPTED), self.basis, self.own_layers)

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls(from_scratch=(folder / _FROM_SCRATCH).exists())
        layers = read_layers(folder / (_FROM_SCRATCH if model.from_scratch else _ADAPTED), model.basis)
        model.stages = model._with_own_layers(layers)
        return model

    def _with_own_layers(self, layers: dict[str, Layer]) -> list[PipelineStage]:
        return [
            replace(stage, own=layers.get(stage.name)) if isinstance(stage, LearnedStage) else stage
            for stage in self.stages
        ]

    def _first_state(self, broadcast: Broadcast) -> PipelineState:
        language = language_of(broadcast)
        contours = read_contours(broadcast.sound) if self._has_learned(Modality.SOUND, language) else None
        return PipelineState(broadcast, language, self._has_learned(Modality.WORDS, language), contours)

    def _has_learned(self, modality: Modality, language: str) -> bool:
        stages = (stage for stage in self.stages if isinstance(stage, FeatureStage) and stage.modality is modality)
        return any(layer.own_weight > 0 for stage in stages for layer in stage.layers(language))
