"""What the title network learns from: each story's words, their kinds and heads, and the chain that is its title."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.title_chains import MOST_WORDS, REACH
from newsdesk.models.default.decode.title_words import Candidate, StoryWords, has_case, story_words, title_words
from newsdesk.models.default.decode.titles import WordKinds
from newsdesk.models.training.corpus import CORPUS, LabelledStory, Programme, covered
from newsdesk.models.training.titles_parses import parse_of
from newsdesk.text.scripts import is_unspaced
from newsdesk.text.tokens import words_of, written_words
from newsdesk.transcripts.words import timed_sentences

UNKNOWN = -1
# The share of stories that begin a sentence early, as found stories may, and of those in which patter is shortlisted.
_EARLY, _WITH_PATTER = 0.12, 0.4


class Example(NamedTuple):
    read: StoryWords
    # A column for each of `WordKinds`.
    kinds: Array
    # The place of each word's head. The root is its own.
    heads: Array
    # The places of the title's words, if it can be made of them.
    chain: list[int]


def examples(programme: Programme) -> Iterator[Example]:
    random, sentences = Random(programme.id), numbered_sentences(programme)
    told = [_sentences_of(story, programme, sentences, random) for story in programme.stories]
    chosen = _chosen_words().get(programme.id, {})
    for number, read in enumerate(story_words([[candidate for _, candidate in story] for story in told])):
        if read:
            title = programme.stories[number].title
            if str(number) in chosen:
                sentence, *places = chosen[str(number)]
                written = written_words(programme.sentences[sentence][3])
                chain = find_chain(" ".join(written[place] for place in places), read)
            else:
                chain = find_chain(title, read)
            patter = np.isin([told[number][place][0] for place in read.sentence], programme.patter)
            heads, needed, subject = _parsed(read, [candidate for _, candidate in told[number]])
            kinds = WordKinds(*_kinds(read, title, patter, programme), needed, subject)
            yield Example(read, np.stack(kinds, 1).astype(np.float32), heads, chain)


def numbered_sentences(programme: Programme) -> list[tuple[int, str]]:
    """The sentences as the pipeline cuts them, each with the number of the labelled one that holds its middle."""
    starts = [start for start, *_ in programme.sentences]
    sentences = (sentence for turn in programme.broadcast().turns for sentence in timed_sentences(turn))
    return [(bisect_right(starts, (sentence.start + sentence.end) / 2) - 1, sentence.text) for sentence in sentences]


def find_chain(title: str, read: StoryWords) -> list[int]:
    """The closest-set words of one sentence that spell the title, whatever their English endings; or none."""
    wanted, found = _spelling(title), []
    spellings = [_spelling(word.text) for word in read.words]
    for start in range(len(spellings)):
        chain, done = list[int](), 0
        for place in range(start, len(spellings)):
            spelling = spellings[place]
            if read.sentence[place] != read.sentence[start] or (place > start and not chain):
                break
            if spelling and wanted[done : done + len(spelling)] == spelling:
                chain.append(place)
                done += len(spelling)
        if 0 < done == len(wanted) and len(chain) <= MOST_WORDS and all(b - a <= REACH for a, b in pairwise(chain)):
            found.append(chain)
    return min(found, key=lambda chain: chain[-1] - chain[0], default=[])


def _spelling(text: str) -> list[str]:
    return [re.sub("(?<=...)(?:ed|es|s|e)$", "", word) for word in words_of(text)]


def _sentences_of(
    story: LabelledStory, programme: Programme, sentences: Sequence[tuple[int, str]], random: Random
) -> list[tuple[int, Candidate]]:
    """`tells` only shortlists them, so the labels can stand in for it. The network never sees it."""
    inside, cores = set(covered(story.spans)), {first for first, _ in story.core}
    start = story.spans[0][0]
    if random.random() < _EARLY:
        inside.add(start - 1)
    tells = {number: random.random() / 2 for number in sorted(inside)} | {start: 0.6, start + 1: 0.55}
    if (patter := sorted(inside.intersection(programme.patter))) and random.random() < _WITH_PATTER:
        tells[random.choice(patter)] = 0.7
    tells |= dict.fromkeys(cores, 1.0)
    return [
        (number, Candidate(text, tells[number], number not in inside))
        for number, text in sentences
        if number in inside or number in cores
    ]


def _parsed(read: StoryWords, story: Sequence[Candidate]) -> Array:
    """Rows as in a `Parse`, but with the heads' places."""
    rows = np.full((3, len(read.words)), UNKNOWN)
    for sentence in np.unique(read.sentence):
        if parse := parse_of(story[sentence].text):
            places = np.flatnonzero(read.sentence == sentence)
            rows[:, places] = np.array(parse)[:, : len(places)]
            heads = places + rows[0, places]
            rows[0, places] = np.where(heads <= places[-1], heads, UNKNOWN)
    return rows


def _kinds(
    read: StoryWords, title: str, in_patter: Array, programme: Programme
) -> tuple[Array, Array, Array, Array, Array]:
    texts = [word.text for word in read.words]
    in_title = title_words(title)
    stems = {word.stem for word in in_title}
    titled = np.array([word.text in title if is_unspaced(word.text) else word.stem in stems for word in read.words])
    staff = " ".join(name for name, role in programme.speakers.values() if name and role != "soundbite").lower().split()
    patter = (in_patter | np.array([text.lower() in staff for text in texts])) & ~titled
    pattern = _qualifiers().get(programme.language)
    qualifier = [bool(re.fullmatch(pattern, text.lower().replace("’", "'"))) if pattern else UNKNOWN for text in texts]
    # A sentence's first capital tells nothing. Where the transcript has none, the title shows some.
    if has_case(read.words):
        cased = [word.text if word.place else "" for word in read.words]
    else:
        shown = {word.text.lower(): word.text for word in in_title[1:]}
        cased = [shown.get(text.lower(), "") for text in texts]
    capital = [text[0].isupper() if text else UNKNOWN for text in cased]
    acronym = [text.isupper() if text else UNKNOWN for text in cased]
    return titled, np.array(qualifier), patter, np.array(capital), np.array(acronym)


@cache
def _chosen_words() -> dict[str, dict[str, list[int]]]:
    """By programme and story: a sentence's number, then the places of the `written_words` that make a title."""
    return msgspec.json.decode((CORPUS / "titles.json").read_bytes(), type=dict[str, dict[str, list[int]]])


@cache
def _qualifiers() -> dict[str, str]:
    """By language, a pattern for the words from which the network learns what a qualifier is."""
    lines = (CORPUS / "titles-qualifiers.txt").read_text(encoding="utf-8").splitlines()
    return {language: "|".join(words) for language, *words in map(str.split, lines)}
