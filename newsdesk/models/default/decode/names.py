"""Speakers' names. A network marks the names that are said and tells whose each is; its evidence is pooled by speaker.

A wrong name is worse than none, so a name needs strong evidence and no close rival.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.names import NOBODY, Passages, passages, without_suffix
from newsdesk.models.encoder.encoding import encoder
from newsdesk.models.starter.weights import network
from newsdesk.text.scripts import display_width, join_text
from newsdesk.text.speakers import share_letters
from newsdesk.text.tokens import combining_marks

# The network's classes of word.
OUTSIDE, BEGINS, CONTINUES = range(3)
# The chance that a word is part of a name, from which it is taken for one.
_NAME_WORD = 0.4
# The chance that a name needs, and by how much it must lead the speaker's next name.
_NEEDED, _MARGIN = 0.5, 0.1
# A name goes to a second speaker, as when a diarizer has split a voice, only if that claim is nearly as good.
_SHARED = 0.05
# A name's mentions are far from independent, so all but the best count for this much.
_REPEATED = 0.5
# A smaller chance is no evidence, and two spellings that share this much are one name.
_SLIGHTEST, _ALIKE = 0.05, 0.8
_KOREAN_SYLLABLES = (3, 4)
# Punctuation after anything but an initial.
_ENDS_NAME = re.compile(r"[,;:?!，。、：？！]$|\w\w\.$")


class Mention(NamedTuple):
    name: str
    keys: tuple[str, ...]
    # The number of its first word.
    place: int
    # For each speaker nearby, the chance that this is their name.
    claims: dict[int, float]

    @property
    def is_whole(self) -> bool:
        """Whether it is more than a first name or a surname. A Korean name is written as one word."""
        return len(self.keys) > 1 or (len(self.name) in _KOREAN_SYLLABLES and display_width(self.name) > len(self.name))


def find_names(arrays: BroadcastArrays, roles: Array) -> dict[int, str]:
    """The name of each speaker that has one, by the speaker's number. `roles` has each speaker run's chances."""
    read = passages(arrays, roles)
    if not read.words:
        return {}
    states = np.concatenate([sentence.words for sentence in encoder().encode(read.sentences)])
    tags, owners = network("names").run(None, {"states": states, "features": read.features})
    return pooled(list(_mentions(read, tags, owners)))


def _mentions(read: Passages, tags: Array, owners: Array) -> Iterator[Mention]:
    """`tags` has each word's chances of the classes, and `owners` its chances of naming each neighbouring voice."""
    named = 1 - tags[:, OUTSIDE]
    rows = np.flatnonzero(named > _NAME_WORD)
    begins = (np.diff(rows, prepend=-2) > 1) | (tags[rows, BEGINS] > tags[rows, CONTINUES])
    begins |= (read.speakers[rows] != read.speakers[rows - 1]).any(1)
    begins |= np.array([_ENDS_NAME.search(read.words[row - 1]) is not None for row in rows], bool)
    for span in np.split(rows, np.flatnonzero(begins))[1:]:
        # Where some of its words have capitals, it begins and ends with them.
        capitals = [row for row in span.tolist() if not read.words[row].islower()] or span.tolist()
        first, stop = capitals[0], capitals[-1] + 1
        chances = owners[span].mean(0) * named[span].max()
        # Of a speaker's several runs, the likeliest comes last and stays.
        claims = {s: chance for chance, s in sorted(zip(chances.tolist(), read.speakers[first].tolist(), strict=True))}
        claims.pop(NOBODY, None)
        yield Mention(_spelled(read.words[first:stop]), tuple(read.keys[first:stop]), first, claims)


def pooled(found: Sequence[Mention]) -> dict[int, str]:
    """Each speaker's clear favourite, unless another speaker has a much better claim to it."""
    whole = [mention for mention in found if mention.is_whole]
    evidence: defaultdict[int, list[tuple[float, Mention]]] = defaultdict(list)
    for mention in found:
        claims = {speaker: chance for speaker, chance in mention.claims.items() if chance > _SLIGHTEST}
        if claims and (person := mention if mention.is_whole else _in_full(mention, whole)):
            for speaker, chance in claims.items():
                evidence[speaker].append((chance, person))
    best = {}
    for speaker, signs in evidence.items():
        (chance, name), (rival, _) = [*_candidates(signs), (0, "")][:2]
        if chance >= _NEEDED and chance - rival >= _MARGIN:
            best[speaker] = chance, name
    strongest = {name: chance for chance, name in sorted(best.values())}
    return {speaker: name for speaker, (chance, name) in best.items() if chance > strongest[name] - _SHARED}


def alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two names' keys differ no more than a recogniser's spellings do, or a name's grammatical cases."""
    return share_letters(" ".join(one), " ".join(other), _ALIKE)


def _in_full(part: Mention, whole: Sequence[Mention]) -> Mention | None:
    """The nearest whole name that has this first name or surname."""
    fitting = (mention for mention in whole if part.keys[0] in (mention.keys[0], mention.keys[-1]))
    return min(fitting, key=lambda mention: abs(mention.place - part.place), default=None)


def _candidates(signs: list[tuple[float, Mention]]) -> list[tuple[float, str]]:
    """The chance of each person, best first, under the spelling that has the best evidence."""
    doubts: dict[tuple[str, tuple[str, ...]], float] = {}
    for chance, mention in sorted(signs, key=lambda sign: -sign[0]):
        if known := next((person for person in doubts if alike(person[1], mention.keys)), None):
            doubts[known] *= 1 - _REPEATED * chance
        else:
            doubts[mention.name, mention.keys] = 1 - chance
    return sorted(((1 - doubt, name) for (name, _), doubt in doubts.items()), reverse=True)


def _spelled(words: Sequence[str]) -> str:
    """Without the punctuation around it, and with capitals where the text gives no lead."""
    name = re.sub(rf"^\W+|[^\w{combining_marks()}]+$", "", without_suffix(join_text(words))).replace("' ", "'")
    return name.title() if name.islower() or name.isupper() else name
