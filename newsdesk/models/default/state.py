"""One broadcast on its way through the pipeline."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import wraps

import numpy as np

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.decode.stories import StorySegmentation
from newsdesk.models.default.features.broadcast_arrays import INSTANT, BroadcastArrays, has_words
from newsdesk.models.default.features.columns import FeatureTable, group_means
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.tasks import ROLE, Task

_LEAST_SAY = 0.05


class Modality(Enum):
    """What a stage reads. It is skipped for a broadcast that lacks it."""

    STRUCTURE = auto()
    WORDS = auto()
    SOUND = auto()


class PipelineState:
    """What the stages so far have found. Each reads it, and leaves its own answer here."""

    stories: StorySegmentation

    def __init__(
        self, broadcast: Broadcast, language: str, read: bool, contours: Array | None, weight: float = 1
    ) -> None:
        self.arrays = BroadcastArrays(broadcast, worded=False)
        self.language, self.contours = language, contours
        self.offers = {
            Modality.STRUCTURE: True,
            Modality.WORDS: read and has_words(broadcast),
            Modality.SOUND: contours is not None,
        }
        # How much the broadcast counts in training.
        self.weight = weight
        # The best answer to each task so far.
        self.logits: dict[Task, Array] = {}
        # The same before the project's last corrections, which shows what it wants that the starter does not.
        self.unadapted: dict[Task, Array] = {}
        # The tagger's logits for each sentence, by tag. Empty where it has not run.
        self.tags: dict[str, Array] = {}
        # The linear stages' answers, by their names, for use as features.
        self.scores: dict[str, Array] = {}
        # The feature tables that are `shared`.
        self.tables: dict[object, FeatureTable] = {}
        # For the reasons: the features behind each task's logits, and the layers that weighed them.
        self.evidence: defaultdict[Task, list[tuple[FeatureTable, Sequence[Layer]]]] = defaultdict(list)

    def chance(self, tag: str) -> Array:
        """For each sentence; 0 without the tagger."""
        return probabilities(self.tags[tag])[:, 0] if self.tags else np.zeros(len(self.arrays.sentences))

    @property
    def story_weights(self) -> Array:
        """For each sentence, how much its story matters, from 1 to 3. The sentences that tell it have most say."""
        told, say = self.stories.told, (self.arrays.sentences.seconds + INSTANT) * (self.chance("tells") + _LEAST_SAY)
        return np.asarray(group_means(probabilities(self.tags["weight"]) @ (1, 2, 3), told, say)[told])

    @property
    def roles(self) -> Array:
        """The chance of each role, for each speaker run."""
        return probabilities(self.logits[ROLE])


def shared(features: Callable[[PipelineState], FeatureTable]) -> Callable[[PipelineState], FeatureTable]:
    """For features that several stages read, and that no stage's answer changes: they are worked out once."""

    @wraps(features)
    def table(state: PipelineState) -> FeatureTable:
        if features not in state.tables:
            state.tables[features] = features(state)
        return state.tables[features]

    return table
