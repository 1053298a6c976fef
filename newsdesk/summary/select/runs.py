"""The versions of a story that a summary could hold: a run of sentences that tells it, and runs that add to it.

A version's worth, where a middling story has a weight of 1, is

    P(told) · ((weight + weight⁶) / 2 + weight · Σ P(adds) / 5) - repeats - rough edges - seconds that may be wasted

The sixth power puts leads first. The constants were tuned on labelled programmes that are not among those scored.
"""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from newsdesk.core.suggestion import SentenceScores
from newsdesk.summary.select.passages import LIKELY

MIDDLING_WEIGHT, _LEADS_FIRST, _ADDED = 2.0, 6, 0.2
# What it costs to tell the news again, to stop where a run is not whole, and to start where one does not stand alone.
_REPEAT, _BROKEN_END, _COLD_START = 0.3, 0.05, 0.15
# What a second costs that is patter, or belongs to a story left untold.
_WASTE = 0.025
# A second that is surely patter costs so much more, which is more than falling short of the length does.
_SURE_PATTER, _PADDING = 0.8, 0.06
_LONGEST_RUN = 6
# No addition starts with a sentence that has this chance of being patter, unless it introduces a soundbite.
_MOST_PATTER = 0.3
# So many of the tellings with most worth for their time are tried, beside the one with most worth.
_TELLINGS = 4
# A telling needs this share of the chance that the story's surest has, and some chance at all.
_FAIR_TELLING, _FAINTEST_TELLING = 0.5, 0.03
# A sentence is a repeat when this share of its terms has been heard, if it has a few.
_REPEAT_SHARE, _FEWEST_TERMS = 0.6, 3


class Line(NamedTuple):
    """One sentence of a story."""

    # Its passage, and its place among the sentences of that passage's turn.
    row: int
    number: int
    scores: SentenceScores
    terms: frozenset[str]
    # The chance that a run which stops here is not whole.
    goes_on: float
    # What it adds to the summary's length on its own, and after the line before. The second is None unless it is
    # broadcast straight after that line.
    seconds: float
    seconds_after: float | None
    headline: bool
    # Whether it makes no sense without the line before, as a soundbite does not without its introduction.
    leans_back: bool


@dataclass(frozen=True, eq=False)
class ScoredStory:
    lines: list[Line]
    # From 1 for a light item to 3 for a lead.
    weight: float


class Offer(NamedTuple):
    """A story, with the indexes of the lines that can come into the summary, and of those that are in it already."""

    story: ScoredStory
    usable: frozenset[int]
    heard: frozenset[int]


class Version(NamedTuple):
    worth: float
    seconds: float
    # The story's lines, in the order in which they come in. This version has the first `size`.
    order: list[Line]
    size: int

    @property
    def lines(self) -> list[Line]:
        return self.order[: self.size]


class _Tally(NamedTuple):
    """Sums over the lines that are heard."""

    seconds: float = 0.0
    # Of those seconds, the ones that are not patter.
    news: float = 0.0
    # The chance that the story is told, and how many runs are expected to add to it.
    told: float = 0.0
    additions: float = 0.0
    # The cost of repeats, padding and rough edges.
    flaws: float = 0.0


class StoryVersions:
    def __init__(self, offer: Offer) -> None:
        lines, heard, weight = offer.story.lines, offer.heard, offer.story.weight / MIDDLING_WEIGHT
        self._lines, self._usable, self._heard = lines, offer.usable, set[int]()
        self._telling_worth, self._addition_worth = (weight + weight**_LEADS_FIRST) / 2, weight * _ADDED
        self._start = _Tally()
        for index in sorted(heard):
            self._start = self._plus(self._start, range(index, index + 1), self._heard)
            self._heard.add(index)
        # What is heard already costs nothing more.
        self._start = self._start._replace(seconds=0.0, news=0.0)
        firsts = (first for first in sorted(self._usable) if _may_tell(lines[first].scores))
        runs = (run for first in firsts for run in self._runs(first) if self._start.told < LIKELY)
        self._tellings = {run: self._plus(self._start, run, self._heard) for run in runs}
        surest = max((tally.told for tally in self._tellings.values()), default=0.0)
        self._least_told = 0.0 if heard else max(_FAINTEST_TELLING, _FAIR_TELLING * surest)

    def within(self, room: float, passed_over: int = 0) -> list[Version]:
        """Worth and seconds count from what is heard already. So many of the best additions are `passed_over`."""
        return [version for opening in self._openings(room) for version in self._grown(opening, room, passed_over)]

    def best_telling(self) -> tuple[float, Line] | None:
        """Its worth and its first line, however long it is."""
        tellings = ((tally.told * self._telling_worth, self._lines[run.start]) for run, tally in self._tellings.items())
        return max(tellings, key=lambda telling: telling[0], default=None)

    def _worth(self, tally: _Tally) -> float:
        seconds, news, told, additions, flaws = tally
        wasted = seconds - told * news
        return told * (self._telling_worth + self._addition_worth * additions) - flaws - _WASTE * wasted

    def _openings(self, room: float) -> list[range]:
        """The runs that versions grow from: the best tellings, and what is heard already or else the story's top."""
        fitting = {run: t for run, t in self._tellings.items() if t.told >= self._least_told and t.seconds <= room}
        gains = {run: self._worth(tally) - self._worth(self._start) for run, tally in fitting.items()}
        best = heapq.nlargest(_TELLINGS, gains, key=lambda run: gains[run] / fitting[run].seconds)
        best += heapq.nlargest(1, gains, key=gains.__getitem__)
        top = min((first for first in self._usable if self._may_add(first, ())), default=None)
        if self._heard:
            best.append(range(0))
        elif top is not None and all(run.start != top for run in best):
            best.append(self._whole_run(top, ()))
        return list(dict.fromkeys(best))

    def _grown(self, opening: range, room: float, passed_over: int) -> Iterator[Version]:
        """The opening, and then with one run more each time, the best for its seconds first."""
        lines, tally, heard, order = self._lines, self._start, set(self._heard), list[Line]()
        said, before = set[str]().union(*(lines[index].terms for index in heard)), self._worth(tally)
        waiting: list[tuple[float, int]] = []

        def offer(first: int) -> None:
            if first in self._usable and first not in heard and self._may_add(first, heard):
                more = self._plus(tally, self._whole_run(first, heard), heard)
                gain = self._worth(more) - self._worth(tally)
                heapq.heappush(waiting, (-gain / (more.seconds - tally.seconds), first))

        def runs() -> Iterator[range]:
            yield opening
            # What comes before the opening would be heard without knowing what it is about.
            for first in range(min(heard, default=len(lines)), len(lines)):
                offer(first)
            for _ in waiting[:passed_over]:
                heapq.heappop(waiting)
            while waiting:
                first = heapq.heappop(waiting)[1]
                if first not in heard and (self._carries_on(first, heard) or not _repeats(lines[first], said)):
                    run = self._whole_run(first, heard)
                    yield run
                    if first in heard:
                        offer(run.stop)

        for run in runs():
            if run and (more := self._plus(tally, run, heard)).seconds <= room:
                tally = more
                heard.update(run)
                order += lines[run.start : run.stop]
                said.update(*(lines[index].terms for index in run))
                if tally.told >= self._least_told:
                    yield Version(self._worth(tally) - before, tally.seconds, order, len(order))

    def _may_add(self, first: int, heard: Collection[int]) -> bool:
        """Whether a run that adds to the story can start there."""
        line = self._lines[first]
        if line.headline or (line.leans_back and not self._carries_on(first, heard)):
            return False
        introduces = self._joins(first + 1) and self._lines[first + 1].leans_back and not line.leans_back
        return line.scores.patter < _MOST_PATTER or introduces

    def _carries_on(self, index: int, heard: Collection[int]) -> bool:
        return index - 1 in heard and self._lines[index].seconds_after is not None

    def _joins(self, index: int) -> bool:
        return index in self._usable and self._lines[index].seconds_after is not None

    def _runs(self, first: int) -> Iterator[range]:
        for stop in range(first + 1, first + _LONGEST_RUN + 1):
            # Only a sentence that cannot be finished is left unfinished.
            if not self._joins(stop) or self._lines[stop - 1].goes_on < 1 or stop == first + _LONGEST_RUN:
                yield range(first, stop)
            if not self._joins(stop):
                break

    def _whole_run(self, first: int, heard: Collection[int]) -> range:
        """The shortest run from there that is likely to be whole."""
        for run in self._runs(first):
            last = self._lines[run[-1]]
            if run.stop in heard or max(last.goes_on, last.scores.patter) < LIKELY:
                break
        return run

    def _plus(self, tally: _Tally, run: range, heard: Collection[int]) -> _Tally:
        lines, carries_on = self._lines, self._carries_on(run.start, heard)
        seconds, news, told, additions, flaws = tally
        # The chance that a run which starts at each line in turn is not whole.
        broken = 0.0 if run.stop in heard and lines[run.stop].seconds_after is not None else lines[run[-1]].goes_on
        flaws += _BROKEN_END * broken
        tellings = 0.0
        for index in reversed(run):
            line, scores = lines[index], lines[index].scores
            length = (line.seconds_after if carries_on or index > run.start else None) or line.seconds
            seconds += length
            news += length * (1 - scores.patter)
            flaws += _PADDING * length * (scores.patter >= _SURE_PATTER)
            tellings += scores.tells * (1 - broken)
            additions += scores.adds * (1 - broken)
            broken *= scores.continues
        if carries_on:
            flaws -= _BROKEN_END * lines[run.start - 1].goes_on
        else:
            flaws += _COLD_START * max(0.0, 1 - scores.tells - scores.adds) + _REPEAT * told * tellings
            tellings *= 1 - told
        return _Tally(seconds, news, min(1.0, told + tellings), additions, flaws)


def _may_tell(scores: SentenceScores) -> bool:
    return scores.tells >= _FAINTEST_TELLING and scores.patter < max(LIKELY, scores.tells)


def _repeats(line: Line, said: set[str]) -> bool:
    return len(line.terms) >= _FEWEST_TERMS and len(line.terms & said) >= _REPEAT_SHARE * len(line.terms)
