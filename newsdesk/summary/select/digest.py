"""Finds the stories that several broadcasts share, so that a digest tells each once, in its latest state."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct

from newsdesk.models.matching.pairs import StoryContent, same_story_chances

# Two groups of occurrences are one story if a pair of theirs has the first chance, and their pairs' mean is the second.
# That is lower, because a story moves on through the day.
_SAME_STORY, _SAME_GROUP = 0.5, 0.4
_NEGLIGIBLE = 0.02
# An occurrence only mentions its story if it has under this share of the best one's score.
_MERE_MENTION = 0.3


class StoryOccurrence(Struct, frozen=True):
    """One story in one broadcast."""

    # The broadcast's place in time.
    source: int
    turns: list[int]
    content: StoryContent
    # The topic, if a person typed it. A model's title proves nothing: "Story 1" is in every broadcast.
    label: str = ""
    # The chance that it tells the news on its own or, where sentences have no scores, the score of its best turn.
    score: float = 1.0


def same_stories(occurrences: Sequence[StoryOccurrence]) -> list[list[StoryOccurrence]]:
    """The occurrences, which are in order of their broadcasts, in groups by average linkage.

    A wrong join leaves a story out, which is worse than a repeat. So no group holds two occurrences of one broadcast:
    however alike their words are, that broadcast told them as two stories.
    """
    chances, first_compared = _chances(occurrences)
    # For each occurrence, its group: the index of the one in each broadcast.
    groups = [{each.source: index} for index, each in enumerate(occurrences)]

    # Groups only grow, so a member and a size name one as it is now.
    weighed: set[tuple[int, ...]] = set()

    def join(one: int, other: int, least: float) -> None:
        small, large = sorted((groups[one], groups[other]), key=len)
        state = (next(iter(small.values())), len(small), next(iter(large.values())), len(large))
        if state in weighed or not large.keys().isdisjoint(small):
            return
        weighed.add(state)
        pairs = ((min(a, b), max(a, b)) for a in small.values() for b in large.values())
        if not least or np.mean([chances.get((a, b), 0.0) for a, b in pairs if a >= first_compared[b]]) >= least:
            large |= small
            for index in small.values():
                groups[index] = large

    namesakes: dict[str, int] = {}
    for index, each in enumerate(occurrences):
        if each.label:
            join(namesakes.setdefault(each.label.casefold(), index), index, 0.0)
    for pair in sorted((pair for pair in chances if chances[pair] >= _SAME_STORY), key=chances.__getitem__)[::-1]:
        join(*pair, _SAME_GROUP)
    distinct = {id(group): group for group in groups}.values()
    return [[occurrences[index] for index in sorted(group.values())] for group in distinct]


def best_occurrence(group: Sequence[StoryOccurrence]) -> StoryOccurrence:
    """The latest that does more than mention the story."""
    best = max(occurrence.score for occurrence in group)
    return max((each for each in group if each.score >= _MERE_MENTION * best), key=lambda each: each.source)


def _chances(occurrences: Sequence[StoryOccurrence]) -> tuple[dict[tuple[int, int], float], dict[int, int]]:
    """Of being one story, by the earlier and the later index; and the first that each index was compared with."""
    broadcasts = [[each.content for each in own] for _, own in groupby(occurrences, lambda each: each.source)]
    chances, first_compared = {}, dict[int, int]()
    for rows, columns, block in same_story_chances(broadcasts):
        first_compared |= dict.fromkeys(rows, columns.start)
        for row, column in np.argwhere(block > _NEGLIGIBLE).tolist():
            earlier, later = columns[column], rows[row]
            # A person who gave them two topics had a reason, so those must be surer.
            power = 2 if occurrences[earlier].label and occurrences[later].label else 1
            chances[earlier, later] = float(block[row, column]) ** power
    return chances, first_compared
