"""A summary in the making: which sentences of which turns are in, and how long that is."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.cuts import CutEdit
from newsdesk.core.span import Span
from newsdesk.summary.handoffs import is_courtesy, news_in
from newsdesk.summary.material import Material
from newsdesk.summary.sentences import Sentence
from newsdesk.summary.summary import GAP_SECONDS

# Less than this says too little to stand alone, as "Take a listen" does.
_SHORTEST_OPENING, _SHORTEST_INTRODUCTION = 3.0, 2.0
# How many seconds beyond its turn a person's trim may reach.
TRIM_REACH = 2.0
_SLIVER = 0.15


class Draft:
    """No step takes it over `room` seconds."""

    def __init__(self, material: Material, edits: Mapping[int, CutEdit], room: float, introductions: bool) -> None:
        self.material, self.edits, self.room = material, edits, room
        self._introductions = introductions and not material.whole_turns
        # The sentences taken from each turn, in the order that the turns were taken.
        self.taken: dict[int, frozenset[int]] = {}
        # The turns that are in for their own sake.
        self.chosen: list[int] = []
        self._cost = 0.0
        self._sentences: dict[int, tuple[Sentence, ...]] = {}
        self._bodies: dict[int, range] = {}

    @property
    def duration(self) -> float:
        return max(0.0, self._cost - GAP_SECONDS)

    def clear(self) -> None:
        self.taken, self.chosen, self._cost = {}, [], 0.0

    def sentences(self, index: int) -> tuple[Sentence, ...]:
        if index not in self._sentences:
            sentences, trim = self.material.division(index).sentences, self._trim(index)
            self._sentences[index] = _within(sentences, trim) if trim else sentences
        return self._sentences[index]

    def runs(self, index: int, taken: Iterable[int]) -> list[tuple[Sentence, ...]]:
        """Those sentences of a turn, grouped into the cuts that play them."""
        sentences, numbers = self.sentences(index), sorted(taken)
        starts = [at for at, n in enumerate(numbers) if not at or numbers[at - 1] != n - 1 or sentences[n].apart]
        return [sentences[numbers[first] : numbers[stop - 1] + 1] for first, stop in pairwise((*starts, len(numbers)))]

    def body(self, index: int) -> range:
        """The sentences that tell news: all but greetings at the start, and hand-offs and sign-offs at the end."""
        if index not in self._bodies:
            texts = [sentence.text for sentence in self.sentences(index)]
            if trim := self._trim(index):
                body = range(sum(sentence.start < trim.end for sentence in self.sentences(index)) or len(texts))
            elif self.material.whole_turns:
                body = range(len(texts))
            else:
                journalist = self.material.turns[index].role is not Role.SOUNDBITE
                body = news_in(texts, *self.material.neighbours(index), journalist=journalist)
            self._bodies[index] = body
        return self._bodies[index]

    def add(self, index: int, allowance: float = math.inf, *, insist: bool = False) -> bool:
        """Take a turn's opening sentences, as many as suit `allowance` seconds and fit.

        With `insist`, the turn is wanted even if it is very short or tells no news.
        """
        sentences = self.sentences(index)
        body = self.body(index) or range(len(sentences) if insist else 0)
        if not body or index in self.chosen:
            return False
        lengths = [sentences[number].end - sentences[body.start].start for number in body]
        fewest = 1 + sum(length < _SHORTEST_OPENING for length in lengths[:-1])
        if lengths[-1] < _SHORTEST_OPENING / 2 and not insist:
            return False
        # A turn that is only a little over is better heard out.
        most = len(body) if lengths[-1] <= 1.3 * allowance else sum(length <= 1.1 * allowance for length in lengths)
        if self._trim(index):
            fewest = most = len(body)
        introduction = self._introduction(index)
        for extra in (introduction, {}) if insist else (introduction,):
            for count in range(max(most, fewest), fewest - 1, -1):
                if lengths[count - 1] <= 2 * self.room and self._take({**extra, index: body[:count]}):
                    self.chosen.append(index)
                    return True
        return False

    def add_part(self, index: int) -> bool:
        """Take the start of a first sentence that is longer than all the room, up to a pause or a word."""
        if not self.body(index) or self.material.whole_turns:
            return False
        first, pauses = self.sentences(index)[self.body(index).start], self.material.division(index).pauses
        ends = [(pause.start + pause.end) / 2 for pause in pauses] or [word.end for word in first.words]
        end = max((end for end in ends if first.start + 0.5 < end <= first.start + self.room), default=None)
        if end is None:
            return False
        self._sentences[index], self._bodies[index] = (first.within(first.start, min(end, first.end)),), range(1)
        return self.add(index, insist=True)

    def extend(self, index: int) -> bool:
        """Take the next sentence of a turn that is in."""
        following = next((number for number in self.body(index) if number not in self.taken[index]), None)
        return following is not None and self._take({index: [following]})

    def restore_hand_off(self, index: int) -> None:
        """Keep the hand-off or question that ends a turn, now that it leads somewhere."""
        sentences, body = self.sentences(index), self.body(index)
        ending = [number for number in range(body.stop, len(sentences)) if not is_courtesy(sentences[number].text)]
        if ending and not self._trim(index) and body.stop - 1 in self.taken[index]:
            self._take({index: range(body.stop, ending[-1] + 1)})

    def is_introduction(self, index: int, run: tuple[Sentence, ...]) -> bool:
        """Whether that cut is in only for the sake of a soundbite."""
        sentences = self.sentences(index)
        skipped = (n for n in range(self.body(index).start, len(sentences)) if n not in self.taken[index])
        return index not in self.chosen or sentences[next(skipped, -1)].end <= run[0].start

    def _trim(self, index: int) -> Span | None:
        return self.edits[index].trim if index in self.edits else None

    def _introduction(self, index: int) -> dict[int, range]:
        earlier = self.material.introducer(index) if self._introductions else None
        own, theirs = self.edits.get(index), self.edits.get(-1 if earlier is None else earlier)
        if earlier is None or (own and own.bare) or (theirs and theirs.state == "dropped"):
            return {}
        sentences = self.sentences(earlier)
        first = len(sentences) - 1
        while first > 0 and sentences[-1].end - sentences[first].start < _SHORTEST_INTRODUCTION:
            first -= 1
        return {earlier: range(first, len(sentences))} if sentences else {}

    def _take(self, additions: Mapping[int, Iterable[int]]) -> bool:
        changed = {index: self.taken.get(index, frozenset()).union(more) for index, more in additions.items()}
        cost = self._cost + sum(
            self._cost_of(index, numbers) - self._cost_of(index, self.taken.get(index, ()))
            for index, numbers in changed.items()
        )
        if cost - GAP_SECONDS > self.room:
            return False
        self.taken.update(changed)
        self._cost = cost
        return True

    def _cost_of(self, index: int, numbers: Iterable[int]) -> float:
        return sum(run[-1].end - run[0].start + GAP_SECONDS for run in self.runs(index, numbers))


def _within(sentences: tuple[Sentence, ...], trim: Span) -> tuple[Sentence, ...]:
    """The sentences cut to a person's trim, and then those after it, which may yet introduce a soundbite."""
    kept = [sentence for sentence in sentences if sentence.overlap(trim) > _SLIVER]
    if not kept:
        return sentences
    after = [replace(sentence, apart=True) for sentence in sentences if sentence.start >= trim.end]
    kept[0] = kept[0].within(max(trim.start, kept[0].start - TRIM_REACH), kept[0].end)
    kept[-1] = kept[-1].within(kept[-1].start, min(trim.end, kept[-1].end + TRIM_REACH))
    return (*kept, *after[:1], *sentences[len(sentences) - len(after) + 1 :])
