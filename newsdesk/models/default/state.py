"""One broadcast on its way through the pipeline."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.decode.stories import StorySegmentation
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays, has_words
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.tasks import ROLE, Task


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
        # The n-gram stages' answers, by their names, for use as features.
        self.scores: dict[str, Array] = {}
        # For the reasons: the features behind each task's logits, and the layers that weighed them.
        self.evidence: defaultdict[Task, list[tuple[FeatureTable, Sequence[Layer]]]] = defaultdict(list)

    @property
    def roles(self) -> Array:
        """The chance of each role, for each speaker run."""
        return probabilities(self.logits[ROLE])
