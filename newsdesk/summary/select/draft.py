"""A summary in the making: which sentences of which turns are in, and how long that is."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.cuts import CutEdit
from newsdesk.core.span import Span
from newsdesk.summary.cut.sentences import Sentence
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.summary import GAP_SECONDS
from newsdesk.text.handoffs import is_courtesy, news_in
from newsdesk.transcripts.words import middle

# Less than this says too little to stand alone, as "Take a listen" does.
_SHORTEST_OPENING, _SHORTEST_INTRODUCTION = 3.0, 2.0
# How many seconds beyond its turn a person's trim may reach.
_TRIM_REACH = 2.0
# Less of a sentence than this, inside a trim, is only the room around it.
_SLIVER = 0.15
_SHORTEST_PART = 0.5
# How many times its allowance a turn may take, and how many to be heard out.
_OVER_ALLOWANCE, _OVER_TO_FINISH = 1.1, 1.3
# Sentences are played without the dead air between them, so they may span this many times the room and yet fit.
_MOST_SPREAD = 2
_UNEDITED = CutEdit("", Span(0.0, 0.0))


class Draft:
    """No step takes it over `room` seconds."""

    def __init__(
        self, candidates: CandidateTurns, edits: Mapping[int, CutEdit], room: float, introductions: bool
    ) -> None:
        self.candidates, self._edits, self.room = candidates, edits, room
        self._introductions = introductions and not candidates.whole_turns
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

    def edit(self, row: int) -> CutEdit:
        return self._edits.get(row, _UNEDITED)

    def sentences(self, row: int) -> tuple[Sentence, ...]:
        if row not in self._sentences:
            sentences, trim = self.candidates.sentences_of(row).sentences, self.edit(row).trim
            self._sentences[row] = _within(sentences, trim) if trim else sentences
        return self._sentences[row]

    def runs(self, row: int, taken: Iterable[int]) -> list[tuple[Sentence, ...]]:
        """Those sentences of a turn, grouped into the cuts that play them."""
        sentences, numbers = self.sentences(row), sorted(taken)
        starts = [at for at, n in enumerate(numbers) if not at or numbers[at - 1] != n - 1 or sentences[n].apart]
        return [sentences[numbers[first] : numbers[stop - 1] + 1] for first, stop in pairwise((*starts, len(numbers)))]

    def seconds_taken(self, row: int) -> float:
        return sum(self.sentences(row)[number].duration for number in self.taken[row])

    def body(self, row: int) -> range:
        """The sentences that tell news: all but greetings at the start, and hand-offs and sign-offs at the end."""
        if row not in self._bodies:
            texts = [sentence.text for sentence in self.sentences(row)]
            if trim := self.edit(row).trim:
                body = range(sum(sentence.start < trim.end for sentence in self.sentences(row)) or len(texts))
            elif self.candidates.whole_turns:
                body = range(len(texts))
            else:
                journalist = self.candidates.turns[row].role is not Role.SOUNDBITE
                body = news_in(texts, *self.candidates.neighbours(row), journalist=journalist)
            self._bodies[row] = body
        return self._bodies[row]

    def add(self, row: int, allowance: float = math.inf, *, insist: bool = False) -> bool:
        """Take a turn's opening sentences, as many as suit `allowance` seconds and fit.

        With `insist`, the turn is wanted even if it is very short or tells no news.
        """
        sentences = self.sentences(row)
        body = self.body(row) or range(len(sentences) if insist else 0)
        if not body or row in self.chosen:
            return False
        lengths = [sentences[number].end - sentences[body.start].start for number in body]
        fewest = 1 + sum(length < _SHORTEST_OPENING for length in lengths[:-1])
        if lengths[-1] < _SHORTEST_OPENING / 2 and not insist:
            return False
        heard_out = lengths[-1] <= _OVER_TO_FINISH * allowance
        most = len(body) if heard_out else sum(length <= _OVER_ALLOWANCE * allowance for length in lengths)
        if self.edit(row).trim:
            fewest = most = len(body)
        introduction = self._introduction(row)
        for extra in (introduction, {}) if insist else (introduction,):
            for count in range(max(most, fewest), fewest - 1, -1):
                if lengths[count - 1] <= _MOST_SPREAD * self.room and self._take({**extra, row: body[:count]}):
                    self.chosen.append(row)
                    return True
        return False

    def add_part(self, row: int) -> bool:
        """Take the start of a first sentence that is longer than all the room, up to a pause or a word."""
        if not self.body(row) or self.candidates.whole_turns:
            return False
        first, pauses = self.sentences(row)[self.body(row).start], self.candidates.sentences_of(row).pauses
        ends = [middle(pause) for pause in pauses] or [word.end for word in first.words]
        end = max((end for end in ends if first.start + _SHORTEST_PART < end <= first.start + self.room), default=None)
        if end is None:
            return False
        self._sentences[row], self._bodies[row] = (first.within(first.start, min(end, first.end)),), range(1)
        return self.add(row, insist=True)

    def extend(self, row: int) -> bool:
        """Take the next sentence of a turn that is in."""
        following = next((number for number in self.body(row) if number not in self.taken[row]), None)
        return following is not None and self._take({row: [following]})

    def restore_hand_off(self, row: int) -> None:
        """Keep the hand-off or question that ends a turn, now that it leads somewhere."""
        sentences, body = self.sentences(row), self.body(row)
        ending = [number for number in range(body.stop, len(sentences)) if not is_courtesy(sentences[number].text)]
        if ending and not self.edit(row).trim and body.stop - 1 in self.taken[row]:
            self._take({row: range(body.stop, ending[-1] + 1)})

    def is_introduction(self, row: int, run: tuple[Sentence, ...]) -> bool:
        """Whether that cut is in only for the sake of a soundbite."""
        sentences = self.sentences(row)
        skipped = (n for n in range(self.body(row).start, len(sentences)) if n not in self.taken[row])
        return row not in self.chosen or sentences[next(skipped, -1)].end <= run[0].start

    def _introduction(self, row: int) -> dict[int, range]:
        earlier = self.candidates.introducer(row) if self._introductions else None
        if earlier is None or self.edit(row).bare or self.edit(earlier).state == "dropped":
            return {}
        sentences = self.sentences(earlier)
        first = len(sentences) - 1
        while first > 0 and sentences[-1].end - sentences[first].start < _SHORTEST_INTRODUCTION:
            first -= 1
        return {earlier: range(first, len(sentences))} if sentences else {}

    def _take(self, additions: Mapping[int, Iterable[int]]) -> bool:
        changed = {row: self.taken.get(row, frozenset()).union(more) for row, more in additions.items()}
        cost = self._cost + sum(
            self._cost_of(row, numbers) - self._cost_of(row, self.taken.get(row, ()))
            for row, numbers in changed.items()
        )
        if cost - GAP_SECONDS > self.room:
            return False
        self.taken.update(changed)
        self._cost = cost
        return True

    def _cost_of(self, row: int, numbers: Iterable[int]) -> float:
        return sum(run[-1].end - run[0].start + GAP_SECONDS for run in self.runs(row, numbers))


def _within(sentences: tuple[Sentence, ...], trim: Span) -> tuple[Sentence, ...]:
    """The sentences cut to a person's trim, and then those after it, which may yet introduce a soundbite."""
    kept = [sentence for sentence in sentences if sentence.overlap(trim) > _SLIVER]
    if not kept:
        return sentences
    after = [replace(sentence, apart=True) for sentence in sentences if sentence.start >= trim.end]
    kept[0] = kept[0].within(max(trim.start, kept[0].start - _TRIM_REACH), kept[0].end)
    kept[-1] = kept[-1].within(kept[-1].start, min(trim.end, kept[-1].end + _TRIM_REACH))
    return (*kept, *after[:1], *sentences[len(sentences) - len(after) + 1 :])
