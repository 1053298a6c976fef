"""Finds the stories that several broadcasts share, so that a digest tells each once."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from newsdesk.text.terms import likeness_to_earlier, term_vector, terms_of
from newsdesk.text.tokens import words_of

# The cosine of two occurrences' keywords above which they are one story.
_SAME_STORY = 0.4
# A follow-up shares fewer words. This is enough if each of the two is the other's best match in its broadcast.
_FOLLOW_UP = 0.16
_KEYWORDS = 60
# The lead says what a story is about; the rest differs from report to report.
_LEAD_TERMS, _LEAD_WEIGHT = 25, 2.0
# The latest occurrence is the most up to date, unless it is a passing mention beside a full report.
_GOOD_ENOUGH = 0.6


class StoryOccurrence(Struct, frozen=True):
    """One story in one broadcast."""

    # The broadcast's place in time.
    source: int
    turns: list[int]
    text: str
    # The topic, if a person typed it. A model's title proves nothing: "Story 1" is in every broadcast.
    label: str
    # The score of its best turn.
    score: float


def same_stories(occurrences: Sequence[StoryOccurrence]) -> list[list[StoryOccurrence]]:
    """The occurrences in groups, by average linkage.

    A wrong join leaves a story out, which is worse than a repeat. So no group holds two occurrences of one broadcast:
    however alike their words are, that broadcast told them as two stories.
    """
    likeness = _likeness(occurrences)
    groups = {index: [index] for index in range(len(occurrences))}
    group_of = list(range(len(occurrences)))
    matched: set[tuple[int, int]] = set()
    for (one, other), alike in sorted(likeness.items(), key=lambda entry: -entry[1]):
        if alike < _FOLLOW_UP:
            break
        offers = {(one, occurrences[other].source), (other, occurrences[one].source)}
        each_others_best = matched.isdisjoint(offers)
        matched |= offers
        first, second = group_of[one], group_of[other]
        # A person who gave them two topics had a reason.
        follows_up = each_others_best and not (occurrences[one].label and occurrences[other].label)
        if first == second or (alike < _SAME_STORY and not follows_up):
            continue
        pairs = [(min(a, b), max(a, b)) for a in groups[first] for b in groups[second]]
        if any(occurrences[a].source == occurrences[b].source for a, b in pairs):
            continue
        if alike >= 1 or sum(likeness.get(pair, 0.0) for pair in pairs) >= _FOLLOW_UP * len(pairs):
            for index in groups[second]:
                group_of[index] = first
            groups[first] += groups.pop(second)
    return [[occurrences[index] for index in sorted(members)] for members in groups.values()]


def best_occurrence(group: Sequence[StoryOccurrence]) -> StoryOccurrence:
    best = max(occurrence.score for occurrence in group)
    good = (occurrence for occurrence in group if occurrence.score >= _GOOD_ENOUGH * best)
    return max(good, key=lambda occurrence: (occurrence.source, occurrence.score))


def _likeness(occurrences: Sequence[StoryOccurrence]) -> dict[tuple[int, int], float]:
    """For pairs from different broadcasts: the cosine of their tf·idf keywords, and 1 more for the same label."""
    texts = [list(filter(None, terms_of(words_of(each.text)))) for each in occurrences]
    spread = Counter(term for terms in texts for term in set(terms))

    def vector(terms: list[str], label: str) -> dict[str, float]:
        lead = dict.fromkeys(terms[:_LEAD_TERMS], _LEAD_WEIGHT)
        keywords = term_vector(terms, lambda t: lead.get(t, 1) * math.log((len(texts) + 1) / spread[t]), _KEYWORDS)
        return keywords | ({f"topic: {label.casefold()}": 1.0} if label else {})

    vectors = map(vector, texts, (each.label for each in occurrences))
    return {
        (earlier, index): alike.cosine
        for index, found in enumerate(likeness_to_earlier(vectors))
        for earlier, alike in found.items()
        if occurrences[earlier].source != occurrences[index].source
    }
