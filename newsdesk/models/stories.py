"""From the chance that each sentence opens a story, to the stories themselves."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from newsdesk.models.reading import Array, Reading, group_means, shifted
from newsdesk.models.terms import Terms

NO_STORY = -1
# Doubt about which sentence opens a story spreads its chance over this many seconds either way.
_SPREAD_SECONDS = 12.0
_NEEDED_CHANCE = 0.4
_SURE_CHANCE = 0.6
_SHORTEST_SECONDS = 5.0
_SHORTEST_STORY_SECONDS = 4.5
# About one rare term more in common with what came before than with what follows.
_CLEAR_LEANING = 0.7
_FILLER_CHANCE = 0.5
# The cosine above which two stretches tell the same story, and the higher one for stretches that touch.
_SAME_STORY = 0.15
_STILL_SAME_STORY = 0.35


@dataclass(frozen=True)
class Stories:
    """For each sentence: its stretch, that stretch's topic or NO_STORY, and the two chances behind them."""

    stretch: Array
    topic: Array
    opening: Array
    filler: Array

    def main_sentences(self, reading: Reading) -> Array:
        """For each turn, a sentence from the stretch that takes most of its time."""
        turn = reading.turn_of_sentence
        part = np.cumsum((np.diff(turn, prepend=-1) != 0) | (np.diff(self.stretch, prepend=-1) != 0)) - 1
        seconds = np.bincount(part, reading.sentences.seconds)[part]
        return np.asarray(np.lexsort((-seconds, turn))[reading.opening_sentence])


def find_stories(reading: Reading, terms: Terms, opening: Array, filler: Array) -> Stories:
    starts = _settled(reading, terms, opening, _peaks(reading.sentences.start, opening))
    stretch = np.cumsum(np.bincount(starts, minlength=len(opening))) - 1
    is_filler = group_means(filler, stretch, reading.sentences.seconds + 0.1) > _FILLER_CHANCE
    edges = np.append(reading.sentences.first[starts], len(reading.words))
    # A lone remark is a link, not a story.
    is_filler |= np.bincount(stretch, reading.sentences.seconds) < _SHORTEST_STORY_SECONDS
    topic = _link(terms.vectors(edges[:-1], edges[1:]), is_filler)[stretch]
    return Stories(np.cumsum(np.diff(topic, prepend=NO_STORY - 1) != 0) - 1, topic, opening, filler)


def _peaks(times: Array, chances: Array) -> Array:
    """The first sentence, and each likeliest one whose neighbourhood probably holds an opening."""
    left = chances.copy()
    order = np.argsort(times, kind="stable")
    bounds = np.searchsorted(times[order], [times - _SPREAD_SECONDS, times + _SPREAD_SECONDS])
    taken = np.zeros(len(times), bool)
    taken[0], left[0] = True, 0
    for index in np.argsort(-left, kind="stable")[: np.count_nonzero(left > 0.1)]:
        near = order[bounds[0, index] : bounds[1, index]]
        crowded = (taken[near] & (np.abs(times[near] - times[index]) < _SHORTEST_SECONDS)).any()
        if crowded and chances[index] < _SURE_CHANCE:
            left[index] = 0
        elif left[near].sum() >= _NEEDED_CHANCE:
            taken[index] = True
            # One opening explains a total chance of 1; what is over may be another.
            owed, left[index] = 1 - left[index], 0
            left[near] *= max(0.0, 1 - owed / max(left[near].sum(), 1e-9))
    return np.flatnonzero(taken)


def _settled(reading: Reading, terms: Terms, opening: Array, starts: Array) -> Array:
    """Each doubtful start moved past a sentence that clearly closes the story before, if its turn goes on."""
    sentences, turn = reading.sentences, reading.turn_of_sentence
    looks_back, looks_ahead = terms.ties(sentences.first, sentences.last)
    leaning = terms.sums(looks_back * 1.0 - looks_ahead, sentences.first, sentences.last)
    closes = (leaning > _CLEAR_LEANING) & (shifted(leaning, -1) < leaning / 2) & (shifted(turn, -1, -1) == turn)
    return np.unique(starts + (closes & (opening < _SURE_CHANCE))[starts])


def _link(vectors: list[dict[int, float]], is_filler: Array) -> Array:
    """A topic number for each stretch: that of the earlier stretch most like it, if alike enough, else a new one."""
    topics = np.full(len(vectors), NO_STORY)
    users: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    for index in np.flatnonzero(~is_filler).tolist():
        alike: defaultdict[int, float] = defaultdict(float)
        shared: Counter[int] = Counter()
        for term, value in vectors[index].items():
            for other, other_value in users[term][-20:]:
                alike[other] += value * other_value
                shared[other] += 1
            users[term].append((index, value))
        previous = topics[index - 1] if index else NO_STORY
        matches = [
            (cosine, other)
            for other, cosine in alike.items()
            if shared[other] >= 3 and cosine >= (_STILL_SAME_STORY if topics[other] == previous else _SAME_STORY)
        ]
        topics[index] = topics[max(matches)[1]] if matches else topics.max() + 1
    return topics
