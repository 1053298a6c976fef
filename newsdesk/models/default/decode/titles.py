"""A story's title: a few words of one of its sentences, in order, as in "Rail strike suspended".

A network scores each word as a title's first and last, and each step from one word to a later one. The title is the
best chain of steps, so its words are chosen together.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.title_words import Candidate, StoryWords, TitleWord, has_case, story_words
from newsdesk.models.default.features.columns import group_means
from newsdesk.models.starter import weights
from newsdesk.runtime.networks import Network
from newsdesk.text.scripts import display_width, is_unspaced

__all__ = ["Candidate", "find_titles"]

# In words: the longest title, and the longest step.
MOST_WORDS, REACH = 9, 20
IMPOSSIBLE = -1e4
# In letters. Only a language that puts no spaces between its words, such as Thai, comes near it.
_LONGEST_TITLE = 80
# What a sentence gains by telling the story, and the chance below which it makes little difference.
_TELLING, _UNLIKELY = 1.0, 0.05
# What a word gains, for each letter, by being likelier than this to be in an editor's title.
_LETTER_GAIN, _EVEN_CHANCE = 1.5, 0.15
# What a title loses by each gap, where its grammar may break, and gains by the log of its length.
_GAP, _LENGTH_GAIN = 1.5, 3.0
# A qualifier governs its clause for so many words after it, and so many before it. Among the clause's last so many
# words, as in German or Japanese, it governs all before it.
_GOVERNED_AFTER, _GOVERNED_BEFORE, _CLOSING_WORDS = 8, 2, 3
_LOST_QUALIFIER = 30.0
# What a word loses if it or its sentence may be patter, and the chance above which it is never used.
_PATTER_COST, _SURE_PATTER = 10.0, 0.6
# Acronyms are rare, so this chance is enough for a word that has a capital.
_ACRONYM = 0.2
# So many of a story's best titles are tried for one that no other story has, and that repeats no word longer than this.
_ALTERNATIVES, _LONGEST_PARTICLE = 6, 3


class WordKinds(NamedTuple):
    """For each word, the chance that it is:"""

    # in the title that an editor would write;
    titled: Array
    # a negation, or a word such as "may", "denies" or "accused", without which the claim is another;
    qualifier: Array
    # part of a journalist's name, a greeting or a hand-off;
    patter: Array
    # written with a capital, and in capitals throughout.
    capital: Array
    acronym: Array


def find_titles(stories: Sequence[Sequence[Candidate]], network: Network | None = None) -> list[str]:
    """A title for each story. They differ, as most files know a story by nothing else."""
    titles: dict[str, str] = {}
    for number, (story, words) in enumerate(zip(stories, story_words(stories), strict=True), 1):
        found = _titles(story, words, network or weights.network("titles")) if words else iter(())
        best = next(found, f"Story {number}")
        options = chain([best], found, (f"{best} ({copy})" for copy in count(2)))
        title = next(option for option in options if option.casefold() not in titles)
        titles[title.casefold()] = title
    return list(titles.values())


def step_origins(sentence: Array) -> tuple[Array, Array]:
    """For each word, those from which a step may come, nearest first, and whether each is in the same sentence."""
    origins = np.arange(len(sentence))[:, None] - np.arange(1, REACH + 1)
    return origins.clip(0), (origins >= 0) & (sentence[origins.clip(0)] == sentence[:, None])


def _titles(story: Sequence[Candidate], read: StoryWords, network: Network) -> Iterator[str]:
    first, steps, last, chances = network.run(None, {"states": read.states, "features": read.features})
    kinds = WordKinds(*chances.T)
    origins, possible = step_origins(read.sentence)
    letters = np.array([display_width(word.text) + 1 for word in read.words])
    gain = _LETTER_GAIN * letters * (kinds.titled - _EVEN_CHANCE)
    patter = np.maximum(kinds.patter, group_means(kinds.patter, read.sentence)[read.sentence])
    gain += np.where(patter > _SURE_PATTER, IMPOSSIBLE, -_PATTER_COST * patter)
    tells = np.array([candidate.tells for candidate in story])[read.sentence]
    lost_before, lost_between, lost_after = _lost_qualifiers(read, kinds.qualifier > 0.5, origins)
    first = first + gain + _TELLING * np.log(tells + _UNLIKELY) - _LOST_QUALIFIER * lost_before
    steps = steps + gain[:, None] - _GAP * (np.arange(REACH) > 0) - _LOST_QUALIFIER * lost_between
    steps[~possible] = IMPOSSIBLE
    last = last + _LENGTH_GAIN * np.log1p(np.arange(MOST_WORDS)) - _LOST_QUALIFIER * lost_after[:, None]
    for kept in sorted(_best_chains(first, steps, last, origins), key=lambda kept: _repeats(read.words, kept)):
        yield _written(read.words, kept, kinds)


def _repeats(words: Sequence[TitleWord], kept: Sequence[int]) -> bool:
    stems = [stem for place in kept if display_width(stem := words[place].stem) > _LONGEST_PARTICLE]
    return len(set(stems)) < len(stems)


def _lost_qualifiers(read: StoryWords, qualifier: Array, origins: Array) -> tuple[Array, Array, Array]:
    """Whether one is lost by beginning at each word, by each step to it, and by ending at it."""
    pauses = np.array([False, *(bool(word.pause) for word in read.words[:-1])])
    clause = np.cumsum(pauses) + read.sentence
    ahead = np.arange(len(clause)) - (places := np.flatnonzero(qualifier))[:, None]
    closes = np.append(clause, [-1] * _CLOSING_WORDS)[places + _CLOSING_WORDS] != clause[places]
    near = (ahead <= _GOVERNED_AFTER) & ((ahead >= -_GOVERNED_BEFORE) | closes[:, None])
    governed = near & (clause == clause[places, None])
    so_far = np.cumsum(qualifier)
    skipped = (so_far - qualifier)[:, None] > so_far[origins]
    return (governed & (ahead > 0)).any(0), skipped, (governed & (ahead < 0)).any(0)


def _best_chains(first: Array, steps: Array, last: Array, origins: Array) -> Iterator[list[int]]:
    """Viterbi's search finds the best chain of each length that ends at each word. These are the best of those."""
    best = [first]
    for _ in range(MOST_WORDS - 1):
        best.append((best[-1][origins] + steps).max(1))
    totals = np.stack(best, 1) + last
    for end in np.argsort(-totals, axis=None)[:_ALTERNATIVES]:
        word, earlier = divmod(int(end), MOST_WORDS)
        if totals[word, earlier] < IMPOSSIBLE / 2:
            return
        kept = [word]
        for scores in reversed(best[:earlier]):
            kept.append(word := origins[word, (scores[origins[word]] + steps[word]).argmax()])
        yield kept[::-1]


def _written(words: Sequence[TitleWord], kept: Sequence[int], kinds: WordKinds) -> str:
    title, cased = "", has_case(words)
    for place in kept:
        text = words[place].text
        if not cased:
            with_capital = str.upper if kinds.acronym[place] > _ACRONYM else str.capitalize
            text = with_capital(text) if kinds.capital[place] > 0.5 else text.lower()
        if title and not is_unspaced(text) and not is_unspaced(title[-1]):
            title += " "
        title += text + (words[place].pause if place + 1 in kept else "")
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1] + "…"
    # "iPhone" stays as it is.
    return title[0].upper() + title[1:] if title[:2].islower() else title
