"""The default models' stages, in order: roles, stories and ranking by structure, then by words, then by sound.

To add a feature, add a column to one of the functions named here, or another function to a stage's list. To add a
stage, put it in the list. Then raise `FEATURES_VERSION` and rebuild the starter with `newsdesk.models.training.build`.
"""

from pathlib import Path

from newsdesk.models.default import rules, untrained_baseline
from newsdesk.models.default.features import (
    acoustics,
    meaning,
    ranking,
    role_structure,
    role_wording,
    sentences,
    stories,
)
from newsdesk.models.default.learners.layer import FeatureLearner, Layer
from newsdesk.models.default.stage import FeatureStage, LearnedStage, LinearStage, PipelineStage, RuleStage, TaggerStage
from newsdesk.models.default.state import Modality
from newsdesk.models.default.tagger import shipped_tagger
from newsdesk.models.default.tasks import FILLER, OPENING, RANK, ROLE, SPEAKER_ROLE
from newsdesk.models.weights_file import read_weights

# Weights saved under another version are refused, as they would read today's features wrongly.
FEATURES_VERSION = "features 3"

STRUCTURE, WORDS, SOUND = Modality.STRUCTURE, Modality.WORDS, Modality.SOUND
# Structure enters only through the roles so far: given again feature by feature, it is overfitted.
_ROLE_WORDING = [role_wording.linear_scores, role_structure.roles_so_far]
_STORY_WORDING = [stories.structure, stories.vocabulary, stories.linear_scores, meaning.likeness, sentences.place]

PIPELINE: list[PipelineStage] = [
    RuleStage(STRUCTURE, untrained_baseline.roles),
    FeatureStage(STRUCTURE, "roles_by_structure", ROLE, [role_structure.timing, role_structure.company]),
    RuleStage(STRUCTURE, untrained_baseline.stories),
    FeatureStage(STRUCTURE, "openings_by_structure", OPENING, [stories.structure]),
    FeatureStage(STRUCTURE, "filler_by_structure", FILLER, [stories.structure]),
    RuleStage(STRUCTURE, rules.keep_runs_whole),
    RuleStage(STRUCTURE, rules.segment_stories),
    RuleStage(STRUCTURE, untrained_baseline.rank),
    FeatureStage(STRUCTURE, "rank_by_structure", RANK, [ranking.structure]),
    RuleStage(WORDS, rules.read_words),
    TaggerStage(WORDS, shipped_tagger),
    LinearStage(WORDS, "own_words", ROLE, role_wording.own_words),
    LinearStage(WORDS, "own_meaning", ROLE, role_wording.own_meaning),
    LinearStage(WORDS, "words_around", ROLE, role_wording.words_around),
    LinearStage(WORDS, "framing_words", SPEAKER_ROLE, role_wording.framing_words),
    # Its features are all guesses at the role already, and pairs of them are overfitted.
    FeatureStage(WORDS, "roles_by_words", ROLE, _ROLE_WORDING, interacts=False),
    LinearStage(WORDS, "opening_words", OPENING, stories.opening_words),
    LinearStage(WORDS, "filler_words", FILLER, stories.filler_words),
    FeatureStage(WORDS, "openings_by_words", OPENING, _STORY_WORDING),
    FeatureStage(WORDS, "filler_by_words", FILLER, _STORY_WORDING),
    RuleStage(WORDS, rules.segment_stories),
    LinearStage(WORDS, "lead_words", RANK, ranking.lead_words),
    LinearStage(WORDS, "lead_meaning", RANK, ranking.lead_meaning),
    FeatureStage(WORDS, "rank_by_words", RANK, [ranking.structure, ranking.wording, ranking.tagged]),
    FeatureStage(SOUND, "rank_by_sound", RANK, [acoustics.prosody], only_corrects=True),
]


def read_layers(path: Path, basis: str) -> dict[str, Layer]:
    """Saved layers, by the names of their stages."""
    stages = {stage.name: stage for stage in PIPELINE if isinstance(stage, LearnedStage)}

    def suits(name: str, layer: Layer) -> bool:
        right_kind = isinstance(layer.learner, FeatureLearner) == isinstance(stages[name], FeatureStage)
        return right_kind and layer.learner.is_sound(stages[name].task.columns)

    return read_weights(path, basis, dict[str, Layer], lambda layers: all(suits(*each) for each in layers.items()))
