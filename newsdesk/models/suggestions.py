"""The pipeline's findings, as one suggestion per turn."""

from collections.abc import Sequence

import numpy as np

from newsdesk.core.broadcast import Role
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.models.booster import chances
from newsdesk.models.names import find_names
from newsdesk.models.pipeline import Findings
from newsdesk.models.role_features import ROLE_NAMES
from newsdesk.models.stories import NO_STORY
from newsdesk.models.titles import find_titles

# Neither part of a split turn is shorter.
_SHORTEST_PART_SECONDS = 1.0
# A turn this short and this worthless is banter.
_BANTER_SECONDS, _BANTER_SCORE = 5.0, 0.02
_LIKELY_FILLER = 0.75


def suggestions_from(findings: Findings, reasons: Sequence[tuple[Reason, ...]] | None = None) -> tuple[Suggestion, ...]:
    """Without reasons, the suggestions are only for scoring, and names and titles are left out too."""
    reading, stories = findings.reading, findings.stories
    names: dict[int, str] = {}
    titles = {topic: "" if topic == NO_STORY else str(topic) for topic in stories.topic.tolist()}
    if reasons is not None:
        names = find_names(reading, findings.roles)
        staff = set(reading.talk_speaker[findings.roles[:, 2] < 0.5].tolist())
        titles = find_titles(reading, stories, [name for speaker, name in names.items() if speaker in staff])

    cuts = story_cuts(findings)
    roles = findings.roles[reading.talk_of_turn]
    topics = stories.topic[stories.main_sentences(reading)]
    scores = chances(findings.worth[:, None])[:, 0]
    banter = (scores < _BANTER_SCORE) & (reading.turns.seconds < _BANTER_SECONDS)
    filler = np.maximum(reading.turn_means(stories.filler), _LIKELY_FILLER * ((topics == NO_STORY) | banter))
    return tuple(
        Suggestion(
            score=round(float(scores[turn]), 6),
            role=Role(ROLE_NAMES[roles[turn].argmax()]),
            role_confidence=round(float(roles[turn].max()), 4),
            topic=titles[topics[turn]],
            story_start=round(float(stories.opening[sentence]), 4),
            story_cuts=cuts[turn],
            filler=round(float(filler[turn]), 4),
            name=names.get(reading.talk_speaker[reading.talk_of_turn[turn]]),
            reasons=reasons[turn] if reasons else (),
        )
        for turn, sentence in enumerate(reading.opening_sentence)
    )


def story_cuts(findings: Findings) -> list[tuple[float, ...]]:
    """For each turn, the times inside it at which the topic changes."""
    reading, stories = findings.reading, findings.stories
    cuts: list[list[float]] = [[] for _ in range(len(reading.turns))]
    for sentence in np.flatnonzero(np.diff(stories.stretch)) + 1:
        turn, time = reading.turn_of_sentence[sentence], round(float(reading.sentences.start[sentence]), 3)
        earliest = max([reading.turns.start[turn], *cuts[turn]]) + _SHORTEST_PART_SECONDS
        if earliest <= time <= reading.turns.end[turn] - _SHORTEST_PART_SECONDS:
            cuts[turn].append(time)
    return [tuple(times) for times in cuts]
