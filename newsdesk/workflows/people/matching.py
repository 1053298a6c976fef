"""Which voiceprints are of one voice. A wrong name costs more than a missing one, so doubt gives none."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from newsdesk.core.variables import folded
from newsdesk.speech.arrays import Floats, Indexes
from newsdesk.speech.diarize.voiceprints import similarities

# Among thousands of people somebody always sounds like a stranger, but so do several others. A match must therefore
# lead the person of this rank, which leaves room for one voice that goes by two or three names.
_RIVAL_RANK, _LEAD = 4, 0.1
# Two speakers of a broadcast, or two names, are seldom one person, and need this share of the way on to a perfect
# match. A group of voices, which is named all at once, needs half of it.
_CAUTION = 1 / 3
# This much less will do for a speaker whom the broadcast's words give that name.
_LEEWAY = 0.15
_BLOCK = 512


class Gallery:
    """The voiceprints of people with names. Each person's must stand together."""

    def __init__(self, names: Sequence[str], voiceprints: Sequence[Floats], same_voice: float) -> None:
        self.names = list(dict.fromkeys(names))
        self._voiceprints, self._same_voice = np.array(voiceprints), same_voice
        self._caution = _CAUTION * (1 - same_voice)
        self._firsts = np.cumsum([0, *(len(list(own)) for _, own in groupby(names))])[:-1]

    def identify(
        self, voiceprints: Sequence[Floats], broadcasts: Sequence[str], present: set[tuple[str, str]]
    ) -> list[str]:
        """A name for each, or "" for a stranger. `present` has each broadcast with the `folded` names in it."""
        names, taken = [""] * len(voiceprints), set(present)
        matches = []
        for first, scores in self._scores(voiceprints):
            rival = np.partition(scores, -_RIVAL_RANK)[:, -_RIVAL_RANK] if len(self.names) >= _RIVAL_RANK else -1
            margins = scores.max(axis=1) - np.maximum(self._same_voice, rival + _LEAD)
            matches += [(margins[row], first + int(row), scores[row].argmax()) for row in np.flatnonzero(margins > 0)]
        for margin, row, person in sorted(matches, reverse=True):
            if (place := (broadcasts[row], folded(self.names[person]))) not in taken or margin > self._caution:
                names[row] = self.names[person]
                taken.add(place)
        return names

    def resemblances(self, voiceprints: Sequence[Floats]) -> list[str]:
        """For each, the closest person if they are close enough to need only a second sign, and else empty."""
        rows = (row for _, scores in self._scores(voiceprints) for row in scores)
        names = [self.names[row.argmax()] if row.max() > self._same_voice - _LEEWAY else "" for row in rows]
        return names or [""] * len(voiceprints)

    def doubles(self) -> dict[str, str]:
        """For each person who sounds just like another, that other."""
        found = {}
        for first, scores in self._scores(list(self._voiceprints[self._firsts])):
            np.fill_diagonal(scores[:, first:], -1)
            for row in np.flatnonzero(scores.max(axis=1) > self._same_voice + self._caution):
                found[self.names[first + row]] = self.names[scores[row].argmax()]
        return {other: name for name, other in found.items()} | found

    def _scores(self, voiceprints: Sequence[Floats]) -> Iterator[tuple[int, Floats]]:
        """Block by block, its first row and each row's greatest similarity to each person."""
        for first in range(0, len(voiceprints) if self.names else 0, _BLOCK):
            block = similarities(np.array(voiceprints[first : first + _BLOCK]), self._voiceprints)
            yield first, np.maximum.reduceat(block, self._firsts, axis=1)


def group_voices(voiceprints: Sequence[Floats], same_voice: float) -> Indexes:
    """Each one's group: that of the leader whom it is most like, or else its own. Put the best heard first.

    Every member is like the leader, so a chain of near misses cannot join two people.
    """
    every, threshold = np.array(voiceprints), same_voice + _CAUTION * (1 - same_voice) / 2
    groups, leaders = np.arange(len(every)), np.zeros(0, int)
    for first in range(0, len(every), _BLOCK):
        rows = np.arange(first, min(first + _BLOCK, len(every)))
        candidates = np.append(leaders, rows)
        leads = np.arange(len(candidates)) < len(leaders)
        for place, scores in enumerate(similarities(every[rows], every[candidates])):
            if scores[best := np.where(leads, scores, -1).argmax()] > threshold and leads[best]:
                groups[first + place] = candidates[best]
            else:
                leads[len(leaders) + place] = True
        leaders = candidates[leads]
    return groups
