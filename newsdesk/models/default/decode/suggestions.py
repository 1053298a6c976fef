"""The pipeline's answers, as one suggestion per turn."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from newsdesk.core.suggestion import Suggestion
from newsdesk.models.arrays import probabilities
from newsdesk.models.default.decode.names import find_names
from newsdesk.models.default.decode.reasons import find_reasons
from newsdesk.models.default.decode.sentences import sentence_scores
from newsdesk.models.default.decode.stories import NO_TOPIC
from newsdesk.models.default.decode.titles import Candidate, find_titles
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import RANK, ROLES

# Neither part of a split turn is shorter.
_SHORTEST_PART_SECONDS = 1.0
# A turn this short and this worthless is banter.
_BANTER_SECONDS, _BANTER_SCORE = 5.0, 0.02
_LIKELY_FILLER = 0.75


def bare_suggestions(state: PipelineState) -> tuple[Suggestion, ...]:
    """Enough for scoring: no names or reasons, and numbers for titles."""
    arrays, stories = state.arrays, state.stories
    roles, cuts = state.roles[arrays.run_of_turn], _story_cuts(state)
    scores = probabilities(state.logits[RANK])[:, 0]
    banter = (scores < _BANTER_SCORE) & (arrays.turns.seconds < _BANTER_SECONDS)
    filler = np.maximum(
        arrays.turn_means(stories.filler), _LIKELY_FILLER * ((stories.topic_of_turn == NO_TOPIC) | banter)
    )
    numbers = ["" if topic == NO_TOPIC else str(topic) for topic in stories.topic_of_turn.tolist()]
    return tuple(
        Suggestion(
            score=round(float(scores[turn]), 6),
            role=ROLES[roles[turn].argmax()],
            role_confidence=round(float(roles[turn].max()), 4),
            topic=numbers[turn],
            story_id=numbers[turn],
            story_start=round(float(stories.opening[sentence]), 4),
            story_cuts=tuple(cuts[turn]),
            filler=round(float(filler[turn]), 4),
        )
        for turn, sentence in enumerate(arrays.opening_sentence)
    )


def explained_suggestions(state: PipelineState, titled: Collection[float] | None = None) -> tuple[Suggestion, ...]:
    """With `titled`, only the stories of the turns that start at those times get titles, and nobody a name."""
    arrays, stories = state.arrays, state.stories
    topics, speakers = stories.topic_of_turn, arrays.speaker_of_turn
    names = find_names(arrays, state.roles) if titled is None else {}
    titles = story_titles(state, titled)
    rows = zip(bare_suggestions(state), topics, speakers, find_reasons(state), sentence_scores(state), strict=True)
    return tuple(
        replace(bare, topic=titles[topic], name=names.get(speaker), reasons=reasons, sentences=sentences)
        for bare, topic, speaker, reasons, sentences in rows
    )


def story_titles(state: PipelineState, titled: Collection[float] | None = None) -> dict[int, str]:
    """With `titled`, stories are numbered, except those of the turns that start at those times."""
    wanted = None if titled is None else state.stories.topic_of_turn[np.isin(state.arrays.turns.start, list(titled))]
    stories: dict[int, list[Candidate]] = {}
    topics, told = state.stories.topic.tolist(), state.stories.told.tolist()
    for text, tells, topic, story in zip(state.arrays.texts, state.chance("tells").tolist(), topics, told, strict=True):
        if story != NO_TOPIC:
            stories.setdefault(story, []).append(Candidate(text, tells, topic == NO_TOPIC))
    skipped = {place for place, story in enumerate(stories) if wanted is not None and story not in wanted}
    return {NO_TOPIC: "", **dict(zip(stories, find_titles(list(stories.values()), skipped=skipped), strict=True))}


def _story_cuts(state: PipelineState) -> list[list[float]]:
    """For each turn, the times inside it at which the topic changes."""
    arrays = state.arrays
    cuts: list[list[float]] = [[] for _ in range(len(arrays.turns))]
    for sentence in np.flatnonzero(state.stories.changes):
        turn, time = arrays.turn_of_sentence[sentence], round(float(arrays.sentences.start[sentence]), 3)
        earliest = max([arrays.turns.start[turn], *cuts[turn]]) + _SHORTEST_PART_SECONDS
        if earliest <= time <= arrays.turns.end[turn] - _SHORTEST_PART_SECONDS:
            cuts[turn].append(time)
    return cuts
