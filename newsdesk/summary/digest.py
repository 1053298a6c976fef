"""Finds the stories that several broadcasts share, so that a digest tells each once."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from newsdesk.models.terms import stem
from newsdesk.models.tokens import tokenize

# The cosine of two tellings' keywords above which they are one story.
_SAME_STORY = 0.4
# A follow-up shares fewer words. This is enough if each of the two is the other's best match in its broadcast.
_FOLLOW_UP = 0.16
_KEYWORDS = 60
# The lead says what a story is about; the rest differs from report to report.
_LEAD_TERMS, _LEAD_WEIGHT = 25, 2.0
# The latest telling is the most up to date, unless it is a passing mention beside a full report.
_GOOD_ENOUGH = 0.6


class Telling(Struct, frozen=True):
    """One story in one broadcast."""

    # The broadcast's place in time.
    source: int
    turns: list[int]
    text: str
    # The topic, if a person typed it. A model's title proves nothing: "Story 1" is in every broadcast.
    label: str
    # The score of its best turn.
    score: float


def same_stories(tellings: Sequence[Telling]) -> list[list[Telling]]:
    """The tellings in groups, by average linkage.

    A wrong join leaves a story out, which is worse than a repeat. So no group holds two tellings of one broadcast:
    however alike their words are, that broadcast told them as two stories.
    """
    likeness = _likeness(tellings)
    groups = {index: [index] for index in range(len(tellings))}
    group_of = list(range(len(tellings)))
    matched: set[tuple[int, int]] = set()
    for (one, other), alike in sorted(likeness.items(), key=lambda entry: -entry[1]):
        if alike < _FOLLOW_UP:
            break
        offers = {(one, tellings[other].source), (other, tellings[one].source)}
        each_others_best = matched.isdisjoint(offers)
        matched |= offers
        first, second = group_of[one], group_of[other]
        # A person who gave them two topics had a reason.
        follows_up = each_others_best and not (tellings[one].label and tellings[other].label)
        if first == second or (alike < _SAME_STORY and not follows_up):
            continue
        pairs = [(min(a, b), max(a, b)) for a in groups[first] for b in groups[second]]
        if any(tellings[a].source == tellings[b].source for a, b in pairs):
            continue
        if alike >= 1 or sum(likeness.get(pair, 0.0) for pair in pairs) >= _FOLLOW_UP * len(pairs):
            for index in groups[second]:
                group_of[index] = first
            groups[first] += groups.pop(second)
    return [[tellings[index] for index in sorted(members)] for members in groups.values()]


def best_telling(group: Sequence[Telling]) -> Telling:
    best = max(telling.score for telling in group)
    good = (telling for telling in group if telling.score >= _GOOD_ENOUGH * best)
    return max(good, key=lambda telling: (telling.source, telling.score))


def _likeness(tellings: Sequence[Telling]) -> dict[tuple[int, int], float]:
    """For pairs from different broadcasts: 1 for the same label, or else the cosine of their tf·idf keywords."""
    texts = [_terms(telling.text) for telling in tellings]
    counts = [Counter(terms) for terms in texts]
    spread = Counter(term for terms in counts for term in terms)
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for index, terms in enumerate(counts):
        weights = {term: (1 + math.log(n)) * math.log((len(tellings) + 1) / spread[term]) for term, n in terms.items()}
        for term in set(texts[index][:_LEAD_TERMS]):
            weights[term] *= _LEAD_WEIGHT
        keywords = sorted(weights, key=weights.__getitem__, reverse=True)[:_KEYWORDS]
        norm = math.hypot(*(weights[term] for term in keywords))
        for term in keywords:
            holders[term].append((index, weights[term] / norm))
    for index, telling in enumerate(tellings):
        if telling.label:
            holders[f"topic: {telling.label.casefold()}"].append((index, 1.0))
    likeness: dict[tuple[int, int], float] = defaultdict(float)
    for entries in holders.values():
        for place, (one, weight) in enumerate(entries):
            for other, other_weight in entries[place + 1 :]:
                if tellings[one].source != tellings[other].source:
                    likeness[one, other] += weight * other_weight
    return likeness


def _terms(text: str) -> list[str]:
    # Two characters make a word of Chinese, but are too few for `stem`.
    terms = (stem(token) if token.isascii() else token[:5] for token in tokenize(text) if len(token) > 1)
    return list(filter(None, terms))
