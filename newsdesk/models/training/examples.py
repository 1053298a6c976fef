"""The tagger's training examples: a programme as a user might bring it, and the right tags for its sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tagger import TAGS, TaggerInputs, tagger_inputs
from newsdesk.models.default.tasks import ROLES, UNKNOWN
from newsdesk.models.encoder.stored import sentence_vectors
from newsdesk.models.training import augmenting
from newsdesk.models.training.corpus import SYNTHETIC, Programme, covered

# Each programme gives so many whole copies, and one part for so many of its sentences.
_WHOLE_COPIES, _SENTENCES_PER_PART, _FEWEST_PARTS = 3, 22, 3
_PARTS = {augmenting.single_report: 4, augmenting.excerpt: 2, augmenting.short_bulletin: 2, augmenting.one_voice: 1}
# The chances that a copy gets an advert, a recogniser's errors, new pauses, a diarizer's errors, and no speakers.
_ADVERT, _MISHEARD, _PAUSES, _DIARIZED, _CAPTIONS = 0.12, 0.4, 0.5, 0.5, 0.1
# The share of programmes that also come as a poor recogniser's bare words, and of those words that are wrong.
_RECOGNISED, _WRONG_WORDS = 0.15, 0.07
_ADVERT_SENTENCES = 12


class Copy(NamedTuple):
    programme: Programme
    broadcast: Broadcast
    # Whether it has all its stories. In a part of a programme, nobody can tell which of them led.
    whole: bool


@dataclass(frozen=True)
class Example:
    programme_id: str
    source: str
    # Copies share their sentences' vectors, so these are stacked only when they are needed.
    vectors: list[Array]
    features: Array
    speakers: Array
    runs: Array
    tags: dict[str, Array]

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def inputs(self) -> TaggerInputs:
        return TaggerInputs(np.array(self.vectors), self.features, self.speakers, self.runs)


def examples_of(programmes: Sequence[Programme]) -> Iterator[Example]:
    # Real adverts stay in their own programmes, so that holding those out holds them out.
    adverts = [advert for each in programmes if each.source == SYNTHETIC for advert in adverts_in(each)]
    for programme in programmes:
        altered = list(copies(programme, adverts, Random(programme.id)))
        states = [PipelineState(copy.broadcast, programme.language, True, None) for copy in altered]
        for state in states:
            state.arrays = BroadcastArrays(state.arrays.broadcast, worded=True)
        texts = list(dict.fromkeys(text for state in states for text in state.arrays.texts))
        known = dict(zip(texts, sentence_vectors(f"{programme.id} and its copies", texts), strict=True))
        for copy, state in zip(altered, states, strict=True):
            vectors = [known[text] for text in state.arrays.texts]
            state.arrays.vectors = np.array(vectors)
            _, features, speakers, runs = tagger_inputs(state)
            tags = right_tags(copy, state.arrays)
            yield Example(programme.id, programme.source, vectors, features.astype(np.float16), speakers, runs, tags)


def copies(programme: Programme, adverts: Sequence[Programme], random: Random) -> Iterator[Copy]:
    """The programme as it is, and then altered."""
    yield Copy(programme, programme.broadcast(), True)
    count = max(_FEWEST_PARTS, len(programme.sentences) // _SENTENCES_PER_PART)
    parts = [cut(programme, random) for cut in random.choices(list(_PARTS), list(_PARTS.values()), k=count)]
    for number, copy in enumerate([programme] * _WHOLE_COPIES + parts):
        if adverts and random.random() < _ADVERT:
            copy = augmenting.with_advert(copy, random.choice(adverts), random)
        if random.random() < _MISHEARD:
            copy = augmenting.with_recognition_errors(copy, random)
        if copy.estimated and random.random() < _PAUSES:
            copy = augmenting.with_pauses(copy, random)
        heard: Callable[[Programme, Random], Broadcast] | None = random.choices(
            [augmenting.as_diarized, augmenting.as_captions, None], [_DIARIZED, _CAPTIONS, 1 - _DIARIZED - _CAPTIONS]
        )[0]
        yield Copy(copy, heard(copy, random) if heard else copy.broadcast(), number < _WHOLE_COPIES)
    if Random(programme.id).random() < _RECOGNISED:
        for copy in (programme, programme, *(augmenting.short_bulletin(programme, random) for _ in range(count // 2))):
            yield Copy(copy, augmenting.as_bare_words(copy.broadcast(), _WRONG_WORDS), copy is programme)


def adverts_in(programme: Programme) -> Iterator[Programme]:
    for is_advert, rows in groupby(range(len(programme.sentences)), _advertised(programme).__getitem__):
        if is_advert and len(kept := list(rows)[:_ADVERT_SENTENCES]) > 1:
            yield augmenting.only(programme, kept)


def _advertised(programme: Programme) -> list[bool]:
    news = {index for story in programme.stories for index in covered(story.spans + story.core)}
    # Where no role is labelled, a voice without one is not an advert's.
    has_roles = any(role for _, role in programme.speakers.values())
    voiced = (bool(text) and not programme.speakers[speaker][1] for *_, speaker, text in programme.sentences)
    return [has_roles and is_voiced and index not in news for index, is_voiced in enumerate(voiced)]


def right_tags(copy: Copy, arrays: BroadcastArrays) -> dict[str, Array]:
    """For each tag, the class of each sentence as the models divide them, which is not quite as the labels do."""
    programme, ours = copy.programme, arrays.sentences
    starts, ends = np.array([sentence[:2] for sentence in programme.sentences]).T
    middles = (ours.start + ours.end) / 2
    labelled = np.maximum(np.searchsorted(starts, middles, "right") - 1, 0)
    # Of each labelled sentence: our sentences that hold its beginning and its end.
    margin = np.minimum((ends - starts) / 2, 1)
    first, last = (
        np.maximum(np.searchsorted(ours.start, at, "right") - 1, 0) for at in (starts + margin, ends - margin)
    )

    tags = {name: np.zeros(len(ours), np.int8) for name in TAGS}
    tags["continues"][:] = tags["weight"][:] = UNKNOWN
    story_of, in_core = np.zeros(len(starts), int), np.zeros(len(starts), bool)
    for number, story in enumerate(programme.stories, 1):
        story_of[list(covered(story.spans))] = number
        in_core[list(covered(story.core))] = True
        if copy.whole:
            tags["weight"][np.isin(labelled, list(covered(story.spans + story.core)))] = story.weight - 1
        if not story.core:
            # Its telling was cut off, and nobody has said which of the rest comes nearest.
            tags["tells"][np.isin(labelled, list(covered(story.spans)))] = UNKNOWN
        for name, runs in (("tells", story.core), ("adds", story.more)):
            for start, stop in runs:
                tags[name][first[start]] = 1
                tags["continues"][first[start] + 1 : last[stop] + 1] = 1
                following = tags["continues"][last[stop] + 1 : last[stop] + 2]
                following[following == UNKNOWN] = 0
    tags["opening"][first[np.flatnonzero(np.diff(story_of)) + 1]] = 1
    tags["opening"][0] = UNKNOWN
    roles = [ROLES.index(role) if (role := programme.role(index)) else UNKNOWN for index in range(len(starts))]
    patter = (story_of == 0) & ~in_core
    patter[programme.patter] = True
    of_labelled = {"role": roles, "filler": story_of == 0, "advert": _advertised(programme), "patter": patter}
    tags |= {name: np.array(classes, np.int8)[labelled] for name, classes in of_labelled.items()}
    for name in ("tells", "adds", "patter") if programme.has_only_spans else ():
        tags[name][:] = UNKNOWN
    return tags
