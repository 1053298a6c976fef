"""Examples for the network that finds names. Their labels come from finding each speaker's name in the text."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import rjieba

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.names import BEGINS, CONTINUES, OUTSIDE, alike
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.names import Passages, key_of, passages
from newsdesk.models.default.tasks import ROLES
from newsdesk.models.encoder.encoding import encoder
from newsdesk.models.training import augmenting
from newsdesk.models.training.corpus import Programme
from newsdesk.models.training.names_scripts import SCRIPTED, scripted
from newsdesk.text.scripts import is_unspaced
from newsdesk.text.tokens import written_words

# The share of speakers who are given a role at random.
_RANDOM_ROLES = 0.07
# Scripted bulletins repeat themselves, and have many times more names than real ones.
_SCRIPTED_WEIGHT = 0.6
# A name is looked for wherever its first or last word has so many letters right.
_STEM = 3
# jieba's parts of speech for a person's name.
_PERSON = ("nr", "nrfg")

Name = tuple[str, ...]


class Examples(NamedTuple):
    """All but `states` has a row for each word. Copies of a sentence share their states."""

    states: Array
    state_of_word: Array
    features: Array
    tags: Array
    # Whether it names the voice of each neighbouring speaker run.
    owners: Array
    weights: Array


def examples(programmes: Sequence[Programme], random: Random) -> Examples:
    first_names = {name[0] for programme in programmes for name in _names(programme).values() if len(name) > 1}
    first_state: dict[str, int] = {}
    parts, sources, count = [], [], 0
    for programme in (*programmes, *scripted(programmes, random)):
        for copy, broadcast in _copies(programme, random):
            read, tags, owners = _labelled(copy, broadcast, first_names, random)
            rows: list[int] = []
            for text in read.sentences:
                size = len(written_words(text))
                if text not in first_state:
                    first_state[text], count = count, count + size
                rows += range(first_state[text], first_state[text] + size)
            parts.append((np.array(rows, int), read.features, tags, owners))
            sources.append(programme.source)
    state_of_word, features, tags, owners = map(np.concatenate, zip(*parts, strict=True))
    kinds, source = np.unique(sources, return_inverse=True)
    source = np.repeat(source, [len(rows) for rows, *_ in parts])
    # A small source counts for more than its size.
    weights = (np.where(kinds == SCRIPTED, _SCRIPTED_WEIGHT, 1) / np.sqrt(np.bincount(source)))[source]
    states = np.concatenate([sentence.words for sentence in encoder().encode(list(first_state))])
    return Examples(states, state_of_word, features, tags, owners, weights)


def rough_roles(programme: Programme, arrays: BroadcastArrays, random: Random) -> Array:
    """Each speaker run's labelled role, with about as many mistakes as the tagger makes."""
    roles = (programme.speakers[voice][1] for voice in _voices(programme, arrays))
    given = [ROLES.index(role if role and random.random() > _RANDOM_ROLES else random.choice(ROLES)) for role in roles]
    return np.eye(len(ROLES))[given].take(arrays.speaker_of_run, 0)


def _copies(programme: Programme, random: Random) -> Iterator[tuple[Programme, Broadcast]]:
    yield programme, programme.broadcast()
    if programme.source != SCRIPTED:
        yield programme, augmenting.as_diarized(programme, random)
        for cut in (augmenting.single_report, augmenting.excerpt):
            part = cut(programme, random)
            yield part, part.broadcast()


def _labelled(
    programme: Programme, broadcast: Broadcast, first_names: Collection[str], random: Random
) -> tuple[Passages, Array, Array]:
    arrays, names = BroadcastArrays(broadcast, worded=True), _names(programme)
    read, voices = passages(arrays, rough_roles(programme, arrays, random)), _voices(programme, arrays)

    tags, owners = np.full(len(read.words), OUTSIDE), np.zeros(read.speakers.shape, bool)
    for first, stop in _anybody(read, first_names):
        tags[first], tags[first + 1 : stop] = BEGINS, CONTINUES
    others = _chinese_names(read.sentences) if programme.language == "zh" else set()
    for name, first, stop in _said(read, {*names.values(), *others}):
        if stop == first + 1 and tags[first] != OUTSIDE:
            continue  # Somebody else has this surname.
        tags[first], tags[first + 1 : stop] = BEGINS, CONTINUES
        bearers = [speaker for speaker, voice in enumerate(voices) if names.get(voice) == name]
        owners[first:stop] |= np.isin(read.speakers[first], bearers)
    return read, tags, owners


def _names(programme: Programme) -> dict[str, Name]:
    return {key: tuple(map(key_of, written_words(name))) for key, (name, _) in programme.speakers.items() if name}


def _voices(programme: Programme, arrays: BroadcastArrays) -> list[str]:
    """For each speaker of the broadcast, the labelled voice that it mostly is."""
    heard: defaultdict[int, Counter[str]] = defaultdict(Counter)
    starts, ours = [start for start, *_ in programme.sentences], arrays.sentences
    labelled = np.searchsorted(starts, (ours.start + ours.end) / 2, "right") - 1
    for speaker, row, words in zip(arrays.speaker_of_run[arrays.run_of_sentence], labelled, ours.words, strict=True):
        heard[speaker][programme.sentences[row][2]] += words
    return [heard[speaker].most_common(1)[0][0] for speaker in range(len(heard))]


def _anybody(read: Passages, first_names: Collection[str]) -> Iterator[tuple[int, int]]:
    """Ranges of words that are probably names, though the labels give only speakers'."""
    words, stop = read.words, 0
    for first, key in enumerate(read.keys):
        if key in first_names and first >= stop and words[first].istitle():
            stop = first + 1
            while stop < len(words) and _runs_on(words[stop - 1], words[stop]):
                stop += 1
            if stop > first + 1:
                yield first, stop


def _chinese_names(sentences: Sequence[str]) -> set[Name]:
    """By jieba's dictionary, whose two-character names are too often common words."""
    tagged = (pair for text in sentences for pair in rjieba.tag(text))
    return {tuple(word) for word, kind in tagged if kind in _PERSON and len(word) > 2}


def _runs_on(word: str, following: str) -> bool:
    """Whether the following word seems to be more of the same name."""
    return word[-1].isalpha() and following[0].isupper() and not following.isupper()


def _said(read: Passages, names: Collection[Name]) -> Iterator[tuple[Name, int, int]]:
    """Each range of words that is one of the names: whole, in any spelling that is near, or a first name or surname."""
    keys, cased = read.keys, any(word.istitle() for word in read.words)
    small = [cased and word.islower() for word in read.words]
    places = defaultdict(list)
    for row, key in enumerate(keys):
        places[key[:_STEM]].append(row)
    taken: set[int] = set()
    for name in sorted(names):
        for first in sorted({*places[name[0][:_STEM]], *(row - len(name) + 1 for row in places[name[-1][:_STEM]])}):
            rows = range(first, first + len(name))
            if first < 0 or rows.stop > len(keys) or first in taken or small[first] or small[rows[-1]]:
                continue
            said = tuple(keys[first : rows.stop])
            if said == name or (not is_unspaced(name[0]) and alike(said, name)):
                taken.update(rows)
                yield name, first, rows.stop
    for name in sorted(names):
        for key in () if is_unspaced(name[0]) else {name[0], name[-1]}:
            for row in places[key[:_STEM]]:
                word = read.words[row]
                namesake = row + 1 < len(keys) and _runs_on(word, read.words[row + 1])
                if keys[row] == key and row not in taken and not small[row] and not namesake:
                    yield name, row, row + 1
