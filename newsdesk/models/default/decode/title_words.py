"""The words from which a story's title may be made, and what the title network knows of each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.encoding import EncodedSentence, encoder
from newsdesk.text.scripts import HAN, KANA, count_unspaced, is_unspaced
from newsdesk.text.tokens import written_words

# A title comes from one of so many sentences, and from its first so many words. Words are counted in so many.
_SHORTLIST, _WORDS_READ, _SENTENCES_COUNTED = 4, 60, 24
# Words that begin with the same so many letters count as one.
_STEM_LETTERS = 5
# The first features are those of case and of punctuation, which a transcript may lack.
CASE, PUNCTUATION = slice(0, 3), slice(3, 5)

_SIGNS = "%&#"
_PAUSES = frozenset(",;:.?!—–…，。；：？！、،؛؟।")
_INITIALS = re.compile(r"(?:^|-)(?:[^\W\d]\.)+[^\W\d]$")
_KANA = re.compile(f"[{KANA}]")
# Without a dictionary: a particle, or a run of one script with its ending, in which a verb has its negation.
_PARTICLE = "から|まで|より|など|では|には|[はがをにのでともへや]"
_JAPANESE_WORD = re.compile(
    f"(?:{_PARTICLE})(?![ぁ-ゖ])|[はがをにのでへ]|(?:[{HAN}\\d]+|[ァ-ヿ]+)(?:(?!{_PARTICLE})[ぁ-ゖ]+)?|[ぁ-ゖ]+|."
)


class Candidate(NamedTuple):
    """One of a story's sentences."""

    text: str
    # The chance that it begins a run that tells the story.
    tells: float = 0.0
    is_headline: bool = False


class TitleWord(NamedTuple):
    # Without the punctuation around it, and the mark that follows it, if that is a pause.
    text: str
    pause: str
    stem: str
    # Its place among the sentence's `written_words`.
    place: int


class StoryWords(NamedTuple):
    """The words of a story's shortlisted sentences, end to end."""

    words: list[TitleWord]
    # For each: its sentence's place in the story, the encoder's state, and what the encoder cannot see.
    sentence: Array
    states: Array
    features: Array


def story_words(stories: Sequence[Sequence[Candidate]], skipped: Collection[int] = ()) -> list[StoryWords | None]:
    """For all of a broadcast's stories, as a word that many of them use says little. None if skipped or wordless."""
    uses = [_uses(story) for story in stories]
    spread = Counter(stem for used in uses for stem in used)
    shortlists = [[] if place in skipped else _shortlist(story) for place, story in enumerate(stories)]
    texts = [story[place].text for story, places in zip(stories, shortlists, strict=True) for place in places]
    encoded = iter(list(encoder().encode(texts)) if texts else ())
    return [
        _story_words(story, {place: next(encoded) for place in places}, used, spread) if places else None
        for story, places, used in zip(stories, shortlists, uses, strict=True)
    ]


def title_words(text: str) -> list[TitleWord]:
    """As `written_words`, but Chinese and Japanese words are whole, and a number keeps its unit."""
    words: list[TitleWord] = []
    for place, written in _unspaced_words(text) if count_unspaced(text) else enumerate(text.split()):
        bare, pause, stem = _parts(written)
        if bare:
            words.append(TitleWord(bare, pause, stem, place))
        elif words and (pause or written.startswith("-")):
            words[-1] = words[-1]._replace(pause=pause or "–")
    return words


@lru_cache(maxsize=20_000)
def _parts(written: str) -> tuple[str, str, str]:
    kept = [at for at, letter in enumerate(written) if letter in _SIGNS or unicodedata.category(letter)[0] in "LMNS"]
    first, end = (kept[0], kept[-1] + 1) if kept else (0, 0)
    if first and written[first - 1] in "-." and written[first].isdigit():
        first -= 1
    if written[end : end + 1] == "." and _INITIALS.search(written[first:end]):
        end += 1
    bare = written[first:end]
    stem = "".join(filter(str.isalnum, bare.casefold()))[:_STEM_LETTERS]
    return bare, next((mark for mark in written[end:] if mark in _PAUSES), ""), stem


def _unspaced_words(text: str) -> Iterator[tuple[int, str]]:
    import rjieba

    written = written_words(text)
    cut = _JAPANESE_WORD.findall if _KANA.search(text) else rjieba.cut
    ends = set(accumulate(map(len, cut("".join(written)))))
    starts = [0]
    for place, ((before, word), end) in enumerate(zip(pairwise(written), accumulate(map(len, written)), strict=False)):
        is_unit = before[-1].isdigit() and is_unspaced(word)
        if not is_unit and (end in ends or not is_unspaced(word)):
            starts.append(place + 1)
    return ((start, "".join(written[start:end])) for start, end in pairwise([*starts, len(written)]))


def _shortlist(story: Sequence[Candidate]) -> list[int]:
    """The first sentence after the headlines, and those likeliest to tell the story, or else the earliest."""
    worded = [place for place, candidate in enumerate(story) if any(map(str.isalnum, candidate.text))]
    lead = next((place for place in worded if not story[place].is_headline), None)
    return sorted(sorted(worded, key=lambda place: (place != lead, -story[place].tells))[:_SHORTLIST])


def _uses(story: Sequence[Candidate]) -> Counter[str]:
    """In how many sentences each stem occurs, and each pair of them."""
    uses = Counter[str]()
    for candidate in story[:_SENTENCES_COUNTED]:
        text = candidate.text
        written = (word for _, word in _unspaced_words(text)) if count_unspaced(text) else text.split()
        stems = [_parts(word)[2] for word in written]
        uses.update({*stems, *map(" ".join, pairwise(stems))})
    return uses


def _story_words(
    story: Sequence[Candidate], encoded: Mapping[int, EncodedSentence], uses: Counter[str], spread: Counter[str]
) -> StoryWords:
    sentences = {place: title_words(story[place].text)[:_WORDS_READ] for place in encoded}
    words = [word for sentence in sentences.values() for word in sentence]
    sizes = [len(sentence) for sentence in sentences.values()]
    parts = zip(encoded.values(), sentences.values(), strict=True)
    states = np.concatenate([each.words[[word.place for word in sentence]] for each, sentence in parts], dtype="f")
    means = np.array([each.mean for each in encoded.values()], "f")

    headlines = np.array([candidate.is_headline for candidate in story])
    sentence = np.repeat(list(sentences), sizes)
    # Headlines count as 0, and the story's own sentences from 1.
    order = (np.cumsum(~headlines) * ~headlines)[sentence]
    place = np.concatenate([np.arange(size) for size in sizes])
    texts, stems = [word.text for word in words], [word.stem for word in words]
    capital, upper = np.array([[text[0].isupper() for text in texts], [text.isupper() for text in texts]])
    cased = has_case(words)
    pause = np.array([bool(word.pause) for word in words])
    shortlisted = Counter(stem for each in sentences.values() for stem in {word.stem for word in each})
    pairs = np.log([uses[pair] or 1 for pair in map(" ".join, pairwise(["", *stems, ""]))])
    used = np.array([uses[stem] or 1 for stem in stems])
    # Less its sentence's mean, a state tells more of the word and less of the subject.
    own = states - np.repeat(means, sizes, 0)
    columns = [
        # Case and punctuation.
        np.full(len(words), cased),
        cased & capital & (place > 0),
        cased & upper,
        pause,
        np.roll(pause, 1),
        # The word's shape and place.
        [text[0].isdigit() for text in texts],
        np.log([len(text) * (3 if is_unspaced(text) else 1) for text in texts]) - 1.5,
        place == 0,
        np.roll(place == 0, -1),
        np.log1p(place) - 2,
        np.repeat(np.log1p(sizes), sizes) - 3,
        *(order == number for number in range(4)),
        np.full(len(words), np.log(min(len(story), _SENTENCES_COUNTED)) - 2),
        # How much the story, and the others, dwell on it.
        np.log(used),
        used / min(len(story), _SENTENCES_COUNTED),
        np.log([shortlisted[stem] for stem in stems]),
        np.log([spread[stem] or 1 for stem in stems]) / 2,
        pairs[:-1],
        pairs[1:],
        *_likenesses(states, own, means, np.repeat(np.arange(len(sizes)), sizes)),
    ]
    return StoryWords(words, sentence, own.astype(np.float16), np.array(columns, np.float32).T)


def _likenesses(states: Array, own: Array, means: Array, sentence: Array) -> Iterator[Array]:
    """How much each word and its sentence bear on the story, and how nearly another sentence says the word again."""
    last = slice(states.shape[1] // 2, None)
    words, sentences = directions(states[:, last]), directions(means[:, last])
    story = sentences.sum(0, keepdims=True)
    to_story = sentences @ directions(story)[0]
    yield 4 * (to_story - to_story.mean())[sentence]
    others = directions(story - sentences) if len(sentences) > 1 else sentences
    bearings = ((words * meanings[sentence]).sum(1) for meanings in (sentences, others))
    for column in *bearings, np.linalg.norm(own[:, last], axis=1):
        yield (column - column.mean()) / (column.std() + 1e-3)
    elsewhere = sentence[:, None] != sentence
    for layer in map(directions, np.split(own, 2, axis=1)):
        yield 3 * (layer @ layer.T * elsewhere).max(1) - 1


def has_case(words: Sequence[TitleWord]) -> bool:
    """Whether capitals tell anything: they do not in lower-case text, nor in text that has nothing else."""
    text = "".join(word.text for word in words)
    return not (text.islower() or text.isupper())
