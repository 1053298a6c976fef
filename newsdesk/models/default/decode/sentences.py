"""The tagger's answers as each sentence's worth to a listener, bent towards what a project's people mark."""

import numpy as np

from newsdesk.core.suggestion import SentenceScores
from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.decode.stories import NO_TOPIC
from newsdesk.models.default.features.columns import TINY, group_maxima, sums_before
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import RANK

# Added to both of a turn's scores before they are compared, so that two low ones count as the same.
_LOW_SCORE = 0.15


def sentence_scores(state: PipelineState) -> list[tuple[SentenceScores, ...]]:
    """For each turn. Without the tagger there are none."""
    arrays = state.arrays
    found: list[list[SentenceScores]] = [[] for _ in range(len(arrays.turns))]
    if state.tags:
        tells, adds = _adapted(state)
        chances = np.round([tells, adds, *map(state.chance, ("continues", "patter", "advert"))], 3).T.tolist()
        rows = zip(arrays.sentences.start.tolist(), arrays.sentences.end.tolist(), chances, strict=True)
        stories, weights = state.stories.told.tolist(), state.story_weights.round(2).tolist()
        for row, (start, end, (tell, add, goes_on, patter, advert)) in enumerate(rows):
            story = "" if stories[row] == NO_TOPIC else str(stories[row])
            if arrays.texts[row]:
                scores = SentenceScores(start, end, tell, add, goes_on, patter, advert, story, weights[row])
                found[arrays.turn_of_sentence[row]].append(scores)
    return list(map(tuple, found))


def _adapted(state: PipelineState) -> tuple[Array, Array]:
    """`tells` and `adds`, lowered in turns that the project ranks below the starter, and raised in the others."""
    turn = state.arrays.turn_of_sentence
    before, after = (probabilities(logits[RANK])[turn, 0] for logits in (state.unadapted, state.logits))
    kept = np.minimum(1, (after + _LOW_SCORE) / (before + _LOW_SCORE))
    raised = np.maximum(0, after - before) / (1 - before + TINY)
    tells, adds = kept * state.chance("tells"), kept * state.chance("adds")
    # A raised turn is told from its own best telling or, with none, from its first sentence of news.
    is_news = state.chance("patter") < 0.5
    fitness = tells + _LOW_SCORE * is_news * (sums_before(is_news * 1.0, turn) == 0)
    opens = fitness == group_maxima(fitness, turn)[turn]
    return tells + opens * raised * (1 - tells), adds + is_news * raised * (1 - adds)
