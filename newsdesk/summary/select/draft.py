"""A summary in the making: which sentences of which turns are in, and how long that is."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, takewhile
from types import MappingProxyType

from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.cuts import CutEdit
from newsdesk.core.span import Span
from newsdesk.core.suggestion import SentenceScores
from newsdesk.summary.cut.sentences import Sentence
from newsdesk.summary.cut.shortening import shortened
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.passages import LIKELY
from newsdesk.summary.summary import GAP_SECONDS
from newsdesk.text.handoffs import is_courtesy, news_in
from newsdesk.transcripts.words import middle

# Less than this says too little to stand alone, as "Take a listen" does.
_SHORTEST_OPENING, _SHORTEST_INTRODUCTION = 3.0, 2.0
# How many seconds beyond its turn a person's trim may reach.
_TRIM_REACH = 2.0
# Less of a sentence than this, inside a trim, is only the room around it.
_SLIVER = 0.15
# How many times its allowance a turn may take, and how many to be heard out.
_OVER_ALLOWANCE, _OVER_TO_FINISH = 1.1, 1.3
# Sentences are played without the dead air between them, so they may span this many times the room and yet fit.
_MOST_SPREAD = 2
_UNEDITED = CutEdit("", Span(0.0, 0.0))

# The numbers of some sentences, by their turn's row.
Picks = Mapping[int, Iterable[int]]
_NONE: Picks = MappingProxyType({})


class Draft:
    """No step takes it over `room` seconds."""

    def __init__(
        self, candidates: CandidateTurns, edits: Mapping[int, CutEdit], room: float, introductions: bool
    ) -> None:
        self.candidates, self._edits, self.room = candidates, edits, room
        self._introductions = introductions and not candidates.whole_turns
        # The sentences taken from each turn, in the order that the turns were taken.
        self.taken: dict[int, frozenset[int]] = {}
        # Those of them that are in for their own sake, and not to introduce a soundbite.
        self.chosen: dict[int, frozenset[int]] = {}
        self._cost = 0.0
        self._sentences: dict[int, tuple[Sentence, ...]] = {}
        self._bodies: dict[int, Sequence[int]] = {}

    @property
    def duration(self) -> float:
        return max(0.0, self._cost - GAP_SECONDS)

    @property
    def spare_seconds(self) -> float:
        """What more cuts may take, each with its gap."""
        return self.room + GAP_SECONDS - self._cost

    def clear(self) -> None:
        self.taken, self.chosen, self._cost = {}, {}, 0.0

    def edit(self, row: int) -> CutEdit:
        return self._edits.get(row, _UNEDITED)

    def sentences(self, row: int) -> tuple[Sentence, ...]:
        if row not in self._sentences:
            sentences, trim = self.candidates.sentences_of(row).sentences, self.edit(row).trim
            self._sentences[row] = _within(sentences, trim) if trim else sentences
        return self._sentences[row]

    def numbers_of(self, row: int, scored: int) -> list[int]:
        """The sentences that play one which the model scored. A sting or dead air makes several of it."""
        sentences = self.sentences(row)
        first = bisect_left(sentences, scored, key=lambda sentence: max(sentence.scored, default=0))
        return list(takewhile(lambda number: scored in sentences[number].scored, range(first, len(sentences))))

    def is_skipped(self, row: int, sentence: Span) -> bool:
        return any(span.contains(middle(sentence)) for span in self.edit(row).skipped)

    def runs(self, row: int, taken: Iterable[int]) -> list[tuple[Sentence, ...]]:
        """Those sentences of a turn, grouped into the cuts that play them."""
        sentences, numbers = self.sentences(row), sorted(taken)
        starts = [at for at, n in enumerate(numbers) if not at or numbers[at - 1] != n - 1 or sentences[n].apart]
        return [sentences[numbers[first] : numbers[stop - 1] + 1] for first, stop in pairwise((*starts, len(numbers)))]

    def seconds_taken(self, row: int) -> float:
        return sum(self.sentences(row)[number].duration for number in self.taken[row])

    def body(self, row: int) -> Sequence[int]:
        """The sentences that tell news: all but adverts, greetings at the start, and hand-offs at the end."""
        if row not in self._bodies:
            sentences = self.sentences(row)
            body: Sequence[int] = range(len(sentences))
            if trim := self.edit(row).trim:
                body = range(sum(sentence.start < trim.end for sentence in sentences)) or body
            elif not self.candidates.whole_turns:
                body = self._news_in(row)
            self._bodies[row] = [number for number in body if not self.is_skipped(row, sentences[number])]
        return self._bodies[row]

    def add(self, row: int, allowance: float = math.inf, *, insist: bool = False, first: int = 0) -> bool:
        """Take a turn's opening sentences, or those from `first`, as many as suit `allowance` seconds and fit.

        With `insist`, the turn is wanted even if it is very short or tells no news.
        """
        sentences, trim = self.sentences(row), self.edit(row).trim
        body = self.body(row) or range(len(sentences) if insist else 0)
        if not body or row in self.chosen:
            return False
        body = [number for number in body if number >= first or trim] or body
        lengths = [sentences[number].end - sentences[body[0]].start for number in body]
        fewest = 1 + sum(length < _SHORTEST_OPENING for length in lengths[:-1])
        if lengths[-1] < _SHORTEST_OPENING / 2 and not insist:
            return False
        heard_out = lengths[-1] <= _OVER_TO_FINISH * allowance
        most = len(body) if heard_out else sum(length <= _OVER_ALLOWANCE * allowance for length in lengths)
        if trim:
            fewest = most = len(body)
        introduction = self._introduction(row)
        return any(
            lengths[count - 1] <= _MOST_SPREAD * self.room and self.take({row: body[:count]}, extra)
            for extra in ((introduction, _NONE) if insist else (introduction,))
            for count in range(max(most, fewest), fewest - 1, -1)
        )

    def add_part(self, row: int, first: int = 0) -> bool:
        """Take the start of a sentence that may be longer than all the room."""
        number = next((number for number in self.body(row) if number >= first), None)
        if number is None or self.candidates.whole_turns:
            return False
        sentences = self.sentences(row)
        if not (part := shortened(sentences[number], self.candidates.sentences_of(row).pauses, self.room)):
            return False
        self._sentences[row], self._bodies[row] = (*sentences[:number], part), [number]
        return self.add(row, insist=True)

    def extend(self, row: int) -> bool:
        """Take the next sentence of a turn that is in."""
        following = next((number for number in self.body(row) if number not in self.taken[row]), None)
        return following is not None and self.take({row: [following]})

    def restore_hand_off(self, row: int) -> None:
        """Keep the hand-off or question that ends a turn, now that it leads into the next."""
        sentences, body = self.sentences(row), self.body(row)
        if not body or self.edit(row).trim or self.edit(row).skipped or body[-1] not in self.taken[row]:
            return
        ending = range(body[-1] + 1, len(sentences))
        if scores := self._scores(row):
            # What leads back to the studio is a sign-off.
            hands_off = self.candidates.turns[row + 1].role is not Role.ANCHOR
            count = len(ending) * (hands_off and all(scores[number].advert < LIKELY for number in ending))
        else:
            count = max((n - body[-1] for n in ending if not is_courtesy(sentences[n].text)), default=0)
        self.take(_NONE, {row: ending[:count]})

    def is_introduction(self, row: int, run: tuple[Sentence, ...]) -> bool:
        """Whether that cut is in only for the sake of a soundbite."""
        return not any(run[0].start <= self.sentences(row)[n].start <= run[-1].start for n in self.chosen.get(row, ()))

    def take(self, own: Picks, introductions: Picks = _NONE) -> bool:
        """Take all those sentences, or none if they do not fit."""
        changed = self._with(own, introductions)
        if (cost := self._added_cost(changed)) > self.spare_seconds:
            return False
        self.taken.update(changed)
        self.chosen.update({row: self.chosen.get(row, frozenset()).union(more) for row, more in own.items()})
        self._cost += cost
        return True

    def excess(self, own: Picks, introductions: Picks) -> float:
        """By how many seconds they do not fit."""
        return self._added_cost(self._with(own, introductions)) - self.spare_seconds

    def _scores(self, row: int) -> list[SentenceScores]:
        """For each of the turn's sentences, if the model scored them."""
        scores, sentences = self.candidates.suggestions[row].sentences, self.sentences(row)
        if not all(sentence.scored and sentence.scored[-1] < len(scores) for sentence in sentences):
            return []
        return [min((scores[n] for n in each.scored), key=lambda score: score.patter) for each in sentences]

    def _news_in(self, row: int) -> Sequence[int]:
        if scores := self._scores(row):
            news = [number for number, each in enumerate(scores) if max(each.patter, each.advert) < LIKELY]
            return [number for number in range(news[0], news[-1] + 1) if scores[number].advert < LIKELY] if news else []
        texts = [sentence.text for sentence in self.sentences(row)]
        journalist = self.candidates.turns[row].role is not Role.SOUNDBITE
        return news_in(texts, *self.candidates.neighbours(row), journalist=journalist)

    def _introduction(self, row: int) -> dict[int, range]:
        earlier = self.candidates.introducer(row) if self._introductions else None
        if earlier is None or self.edit(row).bare or self.edit(earlier).state == "dropped":
            return {}
        sentences = self.sentences(earlier)
        first = len(sentences) - 1
        while first > 0 and sentences[-1].end - sentences[first].start < _SHORTEST_INTRODUCTION:
            first -= 1
        return {earlier: range(first, len(sentences))} if sentences else {}

    def _with(self, own: Picks, introductions: Picks) -> dict[int, frozenset[int]]:
        return {
            row: self.taken.get(row, frozenset()).union(own.get(row, ()), introductions.get(row, ()))
            for row in (*introductions, *own)
        }

    def _added_cost(self, changed: Mapping[int, frozenset[int]]) -> float:
        return sum(
            self._cost_of(row, numbers) - self._cost_of(row, self.taken.get(row, ()))
            for row, numbers in changed.items()
        )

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
