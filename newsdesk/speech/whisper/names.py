"""Names: those that Whisper should be told to expect, and one spelling for each throughout a broadcast."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from rapidfuzz import fuzz, process

from newsdesk.core.broadcast import Turn, Word
from newsdesk.speech.whisper.alignment import WindowWord
from newsdesk.speech.whisper.vocabulary import Vocabulary
from newsdesk.text.scripts import join_text
from newsdesk.text.tokens import peeled, words_of
from newsdesk.transcripts.align import counterparts
from newsdesk.transcripts.join import is_as_heard, with_recognised
from newsdesk.transcripts.words import divided

# The right spelling of each name, by the way that it is or was once written. The most important come first.
Names = Mapping[str, str]

_MOST_NAMES, _MOST_WORDS, _MOST_CHARACTERS = 5000, 4, 48
# So that they fit into Whisper's prompt in any script.
_PROMPT_BYTES = 120
# Of 100: how much heard words must sound like a word, and like a name of several words. Among many names a short one
# is often like something, so each letter that it lacks of `_LONG_KEY` asks for two more.
_LIKE_A_WORD, _LIKE_A_NAME, _LONG_KEY = 80, 74, 13
# The same for a prompted name and what it replaces, and for two spellings of a name of one part and of two.
_SWAP, _ALIKE = 55, {1: 82, 2: 75}
# How much more, where Whisper is sure of a name.
_CONFIDENT = 18
_SHORTEST_KEY = 4
# What a mention counts for when it is doubtful or provisional, and what a known name does.
_UNSURE, _KNOWN = 0.3, 1e6
_SOUNDS = {
    "ph": "f",
    "sch": "s",
    "sh": "s",
    "th": "t",
    "ch": "k",
    "x": "ks",
    "ee": "i",
    "oo": "u",
    "ou": "u",
    "ow": "o",
}
_SPELLING = re.compile(rf"s?c(?=[eiy])|{'|'.join(_SOUNDS)}")
_LETTERS = str.maketrans("cqzywvd", "kksibbt", "h")


@lru_cache(maxsize=1 << 16)
def sound_key(text: str) -> str:
    """The same for most spellings of one sound in the Latin alphabet. Other scripts keep their letters."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.lower())))
    sounds = _SPELLING.sub(lambda found: _SOUNDS.get(found[0], "s"), letters).translate(_LETTERS)
    return re.sub(r"(.)\1+", r"\1", sounds)


class NameGuide:
    """Whisper is told only the names that it seems to have misheard, since a list of all would put it off."""

    def __init__(self, names: Names, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._names = {
            written: name
            for written, name in islice(names.items(), _MOST_NAMES)
            if len(name) <= _MOST_CHARACTERS and len(sound_key(written)) >= _SHORTEST_KEY and self._is_name(name)
        }
        self._keys = [sound_key(written) for written in self._names]
        several = [_LIKE_A_NAME + 2 * max(0, _LONG_KEY - len(key)) for key in self._keys]
        self._least = np.where([" " in written for written in self._names], several, _LIKE_A_WORD)

    def misheard(self, words: Sequence[WindowWord]) -> list[str]:
        """The names that sound like some of the uncertain words, and are not among them. The likeliest come first."""
        if not self._names:
            return []
        shaky = [word.doubtful or _is_rare_name(_core(word.text), self._vocabulary) for word in words]
        keys, handicaps = [], []
        for size in range(1, _MOST_WORDS + 1):
            for run in (slice(at, at + size) for at in range(len(words) - size + 1)):
                if any(shaky[run]) or (size > 1 and all(word.text[0].isupper() for word in words[run])):
                    keys.append(sound_key("".join(word.text for word in words[run])))
                    handicaps.append(0 if any(shaky[run]) else _CONFIDENT)
        ratios = process.cdist(keys, self._keys, scorer=fuzz.ratio) - np.array(handicaps)[:, None]
        likeness = ratios.max(axis=0, initial=0) - self._least
        names, text = list(self._names.values()), join_text(word.text for word in words)
        close = [names[at] for at in np.argsort(-likeness, kind="stable") if likeness[at] >= 0]
        return [name for name in dict.fromkeys(close) if name not in text]

    def _is_name(self, name: str) -> bool:
        """A correction such as "their" for "there" says nothing of another sentence."""
        return not all(self._vocabulary.knows(word) and word.islower() for word in name.split())


def for_prompt(misheard: Sequence[Sequence[str]]) -> list[str]:
    """As many as fit, with each window's likeliest first."""
    ranked = sorted((rank, name) for names in misheard for rank, name in enumerate(names))
    names = list(dict.fromkeys(name for _, name in ranked))
    sizes = np.cumsum([len(name.encode(errors="ignore")) + 2 for name in names])
    return names[: max(1, int((sizes <= _PROMPT_BYTES).sum()))]


def with_names(plain: Sequence[WindowWord], guided: Sequence[WindowWord], names: Sequence[str]) -> list[WindowWord]:
    """The words heard with no prompt, but for those in whose place one of the `names` was heard with it."""
    said = sound_key("".join(word.text for word in guided))
    wanted = {word for name in names if sound_key(name) in said for word in words_of(name)}
    words: list[WindowWord] = []
    for old, new in counterparts(*([_core(word.text) for word in side] for side in (plain, guided))):
        before, after = plain[old.start : old.stop], guided[new.start : new.stop]
        is_named = any(wanted.intersection(words_of(_core(word.text))) for word in after)
        was, now = (" ".join(_core(word.text) for word in side) for side in (before, after))
        is_swap = is_named and was != now and fuzz.ratio(sound_key(was), sound_key(now)) >= _SWAP
        words += after if is_swap and max(len(old), len(new)) <= _MOST_WORDS else before
    return words


class _Mention(NamedTuple):
    turn: int
    first: int
    stop: int
    doubtful: bool
    # The `sound_key` of the capitalised word before it and of that after it, where it has them.
    neighbours: tuple[str, str]


def with_one_spelling(turns: Sequence[Turn], names: Names, vocabulary: Vocabulary) -> list[Turn]:
    """The turns, where each name has its known spelling or else its best attested. A person's text never changes."""
    known = dict.fromkeys(islice(names.values(), _MOST_NAMES))
    spelled = list(turns)
    # Two parts first, since a rare one vouches for its neighbour: "Bankman Freed".
    for size in (2, 1):
        weights: defaultdict[str, float] = defaultdict(float)
        mentions: defaultdict[str, list[_Mention]] = defaultdict(list)
        for row, turn in enumerate(spelled):
            for form, first, stop in _forms(turn.words if is_as_heard(turn) else (), size, vocabulary):
                doubtful = any(word.doubtful for word in turn.words[first:stop])
                mentions[form].append(_Mention(row, first, stop, doubtful, _neighbours(turn.words, first, stop)))
                weights[form] += _UNSURE ** (doubtful + turn.provisional)
        # A surname alone may be somebody else's, unless the whole name is said.
        text = " ".join(turn.text for turn in spelled)
        for name in (name for name in known if size > 1 or " " not in name or name in text):
            for form, *_ in _forms(divided(Word(0, 0, name)), size, vocabulary):
                weights[form] += _KNOWN
        changes = [
            (mention, better)
            for form, better in _better_spellings(weights, mentions, vocabulary).items()
            for mention in mentions[form]
        ]
        taken = (len(spelled), 0)
        for (row, first, stop, *_), better in sorted(changes, reverse=True):
            if (row, stop) <= taken:
                spelled[row], taken = _respelled(spelled[row], first, stop, better), (row, first)
    return spelled


def _forms(words: Sequence[Word], size: int, vocabulary: Vocabulary) -> Iterator[tuple[str, int, int]]:
    """Each run of words that may be a name of so many parts, which spaces or hyphens divide, with its place."""
    for first in range(len(words)):
        for stop in range(first + 1, min(first + size, len(words)) + 1):
            form = _core(" ".join(word.text for word in words[first:stop]))
            parts = _parts(form)
            if len(parts) == size and all(map(str.isalpha, parts)):
                is_rare = any(_is_rare_name(part.capitalize(), vocabulary) for part in parts)
                if (is_rare and (size > 1 or form[0].isupper())) or (size == 1 and form.istitle()):
                    yield form, first, stop


def _better_spellings(
    weights: Mapping[str, float], mentions: Mapping[str, Sequence[_Mention]], vocabulary: Vocabulary
) -> dict[str, str]:
    proper = [form for form in weights if all(part[0].isupper() for part in _parts(form))]
    # A word that has its capital for opening a sentence is no name, and nor is an acronym.
    proper = [form for form in proper if not (form.isupper() or vocabulary.is_common_word(form))]
    proper.sort(key=lambda form: -weights[form])
    ranks, keys = {form: rank for rank, form in enumerate(proper)}, [sound_key(form) for form in proper]
    better: dict[str, str] = {}
    for form in sorted(mentions, key=lambda form: -weights[form]):
        if weights[form] >= _KNOWN or len(sound_key(form)) < _SHORTEST_KEY or form.isupper():
            continue
        doubtful = all(mention.doubtful for mention in mentions[form])
        close = process.extract(
            sound_key(form), keys, scorer=fuzz.ratio, score_cutoff=_ALIKE[len(_parts(form))], limit=None
        )
        for rank in sorted(rank for *_, rank in close if rank < ranks.get(form, len(proper))):
            pairs = zip(_parts(form), _parts(proper[rank]), strict=True)
            both = mentions[form], mentions.get(proper[rank], ())
            # Another surname means another person. Another word before it may be only a title.
            loosely, is_another = doubtful and not _differ(*both, side=0), _differ(*both, side=1)
            if not (is_another or proper[rank] in better) and all(
                _may_be(*pair, loosely, form, vocabulary) for pair in pairs
            ):
                better[form] = proper[rank]
                break
    return better


def _neighbours(words: Sequence[Word], first: int, stop: int) -> tuple[str, str]:
    before = words[first - 1].text if first else ""
    after = _core(words[stop].text) if stop < len(words) and words[stop - 1].text[-1].isalpha() else ""
    return sound_key(before) * (before.isalpha() and before.istitle()), sound_key(after) * after.istitle()


def _differ(*mentions: Sequence[_Mention], side: int) -> bool:
    one, other = ({mention.neighbours[side] for mention in some} - {""} for some in mentions)
    return bool(one and other) and one.isdisjoint(other)


def _may_be(heard: str, right: str, loosely: bool, form: str, vocabulary: Vocabulary) -> bool:
    """Whether one part of a name may be a misspelling, and no other name, grammatical case or ordinary word."""
    if heard.lower() == right.lower():
        return heard == right or not vocabulary.knows(heard)
    is_word, (key, right_key) = vocabulary.knows(heard), map(sound_key, (heard, right))
    if is_word and heard == form:
        return False
    if key == right_key:
        return True
    # Languages put gender, number and case at the end.
    same_ending = is_word or (key[-1:] == right_key[-1:] and not key.startswith(right_key))
    return loosely and same_ending and fuzz.ratio(key, right_key) >= _ALIKE[2]


def _respelled(turn: Turn, first: int, stop: int, form: str) -> Turn:
    old = turn.words[first:stop]
    opening, _, closing = peeled(" ".join(word.text for word in old))
    new = divided(Word(old[0].start, old[-1].end, opening + form + closing, any(word.doubtful for word in old)))
    if len(new) == len(old):
        new = [replace(word, text=each.text) for word, each in zip(old, new, strict=True)]
    return with_recognised(turn, [*turn.words[:first], *new, *turn.words[stop:]])


def _is_rare_name(word: str, vocabulary: Vocabulary) -> bool:
    return word[:1].isupper() and not vocabulary.knows(word)


def _core(text: str) -> str:
    return peeled(text)[1]


def _parts(form: str) -> list[str]:
    return form.replace("-", " ").split(" ")
