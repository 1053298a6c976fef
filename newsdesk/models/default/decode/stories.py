"""From the chance that each sentence opens a story, to the stories themselves."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import INSTANT, BroadcastArrays
from newsdesk.models.default.features.columns import TINY, Ranges, directions, group_maxima, group_means
from newsdesk.text.terms import likeness_to_earlier

# The topic of teasers, links and adverts. Stories' topics count from 1.
NO_TOPIC = 0
# Doubt about which sentence opens a story spreads its chance over this many seconds either way.
_SPREAD_SECONDS = 20.0
# The chances of an opening that is worth a look, that a neighbourhood needs in all, and that leaves no doubt.
_POSSIBLE_CHANCE, _NEEDED_CHANCE, _SURE_CHANCE = 0.1, 0.35, 0.6
_CROWDED_SECONDS, _SHORTEST_STORY_SECONDS = 10.0, 4.5
_FILLER_CHANCE = 0.5
# The cosine above which two stretches tell the same story, and the higher one for stretches that touch.
_SAME_STORY, _STILL_SAME_STORY = 0.15, 0.35
# The likeness from which a headline announces a story.
_ANNOUNCES = 0.35
# They must share so many terms. A term counts for only so many of the latest stretches that have it.
_SHARED_TERMS, _RECENT_STRETCHES = 3, 20


@dataclass(frozen=True)
class StorySegmentation:
    """A stretch is an unbroken run of one topic."""

    # For each sentence: the topic that it tells, which for a headline is the one that it announces.
    told: Array
    # For each sentence: its topic, and its chances of opening a story and of belonging to none.
    topic: Array
    opening: Array
    filler: Array
    # For each turn: the stretch that takes most of its time, and that stretch's topic.
    stretch_of_turn: Array
    topic_of_turn: Array

    @property
    def changes(self) -> Array:
        """Whether the topic changes at each sentence."""
        return np.asarray(np.diff(self.topic, prepend=self.topic[0]) != 0)


def find_stories(arrays: BroadcastArrays, opening: Array, filler: Array, tells: Array) -> StorySegmentation:
    sentences, turn = arrays.sentences, arrays.turn_of_sentence
    starts = _peaks(sentences.start, opening)
    part = np.cumsum(np.bincount(starts, minlength=len(opening))) - 1
    is_filler = group_means(filler, part, sentences.seconds + INSTANT) > _FILLER_CHANCE
    # A lone remark is a link, not a story.
    is_filler |= np.bincount(part, sentences.seconds) < _SHORTEST_STORY_SECONDS
    edges = np.append(sentences.first[starts], len(arrays.words))
    topic = _link(arrays.terms.vectors(Ranges(edges[:-1], edges[1:])), is_filler)[part]

    changes = np.diff(topic, prepend=-1) != 0
    piece = np.cumsum(changes | (np.diff(turn, prepend=-1) != 0))
    main = np.lexsort((-np.bincount(piece, sentences.seconds)[piece], turn))[arrays.opening_sentence]
    stretch_of_turn = np.unique(np.cumsum(changes)[main], return_inverse=True)[1]
    return StorySegmentation(
        _with_headlines(arrays, topic, tells), topic, opening, filler, stretch_of_turn, topic[main]
    )


def _peaks(times: Array, chances: Array) -> Array:
    """The first sentence, and each likeliest one whose neighbourhood probably holds an opening."""
    left = chances.copy()
    order = np.argsort(times, kind="stable")
    bounds = np.searchsorted(times[order], [times - _SPREAD_SECONDS, times + _SPREAD_SECONDS])
    taken = np.zeros(len(times), bool)
    taken[0], left[0] = True, 0
    for index in np.argsort(-left, kind="stable")[: np.count_nonzero(left > _POSSIBLE_CHANCE)]:
        near = order[bounds[0, index] : bounds[1, index]]
        crowded = (taken[near] & (np.abs(times[near] - times[index]) < _CROWDED_SECONDS)).any()
        if crowded and chances[index] < _SURE_CHANCE:
            left[index] = 0
        elif left[near].sum() >= _NEEDED_CHANCE:
            taken[index] = True
            # One opening explains a total chance of 1; what is over may be another.
            owed, left[index] = 1 - left[index], 0
            left[near] *= max(0.0, 1 - owed / max(left[near].sum(), TINY))
    return np.flatnonzero(taken)


def _with_headlines(arrays: BroadcastArrays, topic: Array, tells: Array) -> Array:
    """The topics, with each sentence that tells news outside any story given to the story closest in meaning."""
    headlines, told = np.flatnonzero((topic == NO_TOPIC) & (tells > _POSSIBLE_CHANCE)), topic.copy()
    if not (len(headlines) and topic.any()):
        return told
    stories = np.zeros((topic.max() + 1, arrays.embeddings.shape[1]), np.float32)
    np.add.at(stories, topic, arrays.embeddings)
    unit, stories = directions(arrays.embeddings), directions(stories)
    for row in headlines:
        likeness = (stories @ unit[row] + group_maxima(unit @ unit[row], topic))[1:] / 2
        told[row] = likeness.argmax() + 1 if likeness.max() >= _ANNOUNCES else NO_TOPIC
    return told


def _link(vectors: Iterable[dict[int, float]], is_filler: Array) -> Array:
    """A topic for each part: that of the earlier part most like it, if alike enough, else a new one."""
    topics = np.full(len(is_filler), NO_TOPIC)
    of_stories = ({} if filler else vector for vector, filler in zip(vectors, is_filler, strict=True))
    for index, earlier in enumerate(likeness_to_earlier(of_stories, _RECENT_STRETCHES)):
        matches = [
            (cosine, other)
            for other, (cosine, shared) in earlier.items()
            if shared >= _SHARED_TERMS
            and cosine >= (_STILL_SAME_STORY if topics[other] == topics[index - 1] else _SAME_STORY)
        ]
        if not is_filler[index]:
            topics[index] = topics[max(matches)[1]] if matches else topics.max() + 1
    return topics
