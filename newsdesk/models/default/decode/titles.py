"""A story's title: a few words of one of its sentences, in order, as in "Rail strike suspended".

A network scores each word as a title's first and last, and each step from one word to a later one. It also parses the
sentence. Of the best chains of steps, the title is the one that is most like an editor's and keeps to that parse.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from newsdesk.core.softmax import softmax
from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.title_chains import IMPOSSIBLE, MOST_WORDS, REACH, best_chains, step_origins
from newsdesk.models.default.decode.title_words import Candidate, StoryWords, TitleWord, has_case, story_words
from newsdesk.models.default.features.columns import group_means
from newsdesk.models.starter import weights
from newsdesk.runtime.networks import Network
from newsdesk.text.scripts import display_width, is_unspaced

__all__ = ["Candidate", "find_titles"]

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
# A whole chain gains by its expected likeness to an editor's title, which has about so many letters.
_LIKENESS, _USUAL_LETTERS = 100.0, 36
# It gains by having its sentence's main verb, and loses by each break in its parse tree.
_MAIN_CLAUSE, _BROKEN = 6.0, 5.0
# It loses by repeating a word that is longer than this.
_REPEAT, _LONGEST_PARTICLE = 20.0, 3
# So many of a story's best titles are tried for one that no other story has.
_ALTERNATIVES = 6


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
    # one that its head cannot do without, such as an object, a preposition or part of a name; and its head's subject.
    needed: Array
    subject: Array


def find_titles(
    stories: Sequence[Sequence[Candidate]], network: Network | None = None, skipped: Collection[int] = ()
) -> list[str]:
    """A title for each story. They differ, as most files know a story by nothing else. The `skipped` are numbered."""
    titles: dict[str, str] = {}
    for number, (story, words) in enumerate(zip(stories, story_words(stories, skipped), strict=True), 1):
        found = _titles(story, words, network or weights.network("titles")) if words else iter(())
        best = next(found, f"Story {number}")
        options = chain([best], found, (f"{best} ({copy})" for copy in count(2)))
        title = next(option for option in options if option.casefold() not in titles)
        titles[title.casefold()] = title
    return list(titles.values())


def _titles(story: Sequence[Candidate], read: StoryWords, network: Network) -> Iterator[str]:
    first, steps, last, chances, arcs = network.run(None, {"states": read.states, "features": read.features})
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
    kept, scores = best_chains(first, steps, last, origins)
    likeness = 2 * kept @ (letters * kinds.titled) / (kept @ letters + _USUAL_LETTERS)
    heads = softmax(np.where(read.sentence[:, None] == read.sentence, arcs, IMPOSSIBLE))
    scores += _LIKENESS * likeness + _grammar(kept, heads, kinds) - _REPEAT * _repeats(kept, read.words)
    for row in np.argsort(-scores)[:_ALTERNATIVES]:
        yield _written(read.words, np.flatnonzero(kept[row]).tolist(), kinds)


def _grammar(kept: Array, heads: Array, kinds: WordKinds) -> Array:
    """Favours one whole piece of the sentence's parse tree, as words of two clauses may make a claim that neither does.

    `heads` has the chance of each word's being each word's head, where the root is its own.
    """
    root = heads.diagonal()
    head_kept = kept @ (heads - np.diag(root)).T
    pieces = np.maximum((kept * (1 - head_kept)).sum(1), 1)
    dropped = ~kept * head_kept
    # A title need not begin with its first word's preposition.
    lacking = dropped * (kept.cumsum(1) > 0) @ (kinds.needed * (1 - kinds.subject)) + dropped @ kinds.subject
    return np.asarray(_MAIN_CLAUSE * kept @ root - _BROKEN * (pieces + lacking))


def _repeats(kept: Array, words: Sequence[TitleWord]) -> Array:
    stems = np.array([word.stem for word in words])
    same = np.triu(stems[:, None] == stems, 1) & [display_width(word.stem) > _LONGEST_PARTICLE for word in words]
    return np.asarray((kept @ same & kept).sum(1))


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
