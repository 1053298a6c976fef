"""The versions of a story that a summary could hold: a run of sentences that tells it, and runs that add to it.

worth = weight · (P(told) · (1 + Σ P(adds) / 4) - repeats) - rough edges + seconds of news - seconds wasted
"""

import heapq
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from newsdesk.core.suggestion import SentenceScores
from newsdesk.summary.select.passages import LIKELY

_LONGEST_RUN = 4
# Against the telling of a middling story: what a run that adds to it earns, and what telling it again costs.
_ADDED, _REPEAT = 0.25, 0.1
# What it costs to stop where the run is not whole, and to start where a run does not stand alone.
_BROKEN_END, _COLD_START = 0.05, 0.05
# For each second: what news earns, so that spare time is filled, and what anything else costs.
_NEWS, _WASTE = 0.01, 0.02
# A story's weight, from 1 to 3, is raised to this power, so that leads come first.
_LEADS_FIRST = 2.0
_MIDDLING_WEIGHT = 2.0
# So many of the tellings with most news for their time are tried, beside the surest.
_TELLINGS = 4
# A telling needs this share of the chance that the story's surest has, and some chance at all.
_FAIR_TELLING, SLIGHTEST_TELLING = 0.5, 0.03
# A sentence is a repeat when this share of its terms has been heard, if it has a few.
_REPEAT_SHARE, _FEWEST_TERMS = 0.65, 3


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
    # How many runs are expected to tell the story, and to add to it.
    tellings: float = 0.0
    additions: float = 0.0
    roughness: float = 0.0

    @property
    def told(self) -> float:
        return min(self.tellings, 1)

    def worth(self, weight: float) -> float:
        told = self.told
        news = told * (1 + _ADDED * self.additions) - _REPEAT * max(0, self.tellings - 1)
        useful = told * self.news
        return weight * news - self.roughness + _NEWS * self.news - _WASTE * (self.seconds - useful)


class StoryVersions:
    """`heard` are the lines that are in the summary already. Others can come in only if they are `usable`."""

    def __init__(self, lines: Sequence[Line], weight: float, usable: Collection[int], heard: Collection[int]) -> None:
        self._lines, self._usable, self._heard = lines, set(usable).difference(heard), set(heard)
        self._weight = (weight / _MIDDLING_WEIGHT) ** _LEADS_FIRST
        self._start = _Tally()
        for index in sorted(heard):
            self._start = self._plus(self._start, range(index, index + 1), {n for n in heard if n < index})
        runs = (
            run
            for first in sorted(self._usable)
            if lines[first].scores.tells >= SLIGHTEST_TELLING / 2
            for run in self._runs(first)
        )
        self._tellings = {run: self._plus(self._start, run, self._heard) for run in runs}
        surest = max((tally.told for tally in self._tellings.values()), default=0.0)
        self._least_told = 0.0 if heard else max(SLIGHTEST_TELLING, _FAIR_TELLING * surest)

    def within(self, room: float) -> list[Version]:
        """Worth and seconds count from what is heard already."""
        return [version for telling in self._best_tellings(room) for version in self._grown(telling, room)]

    def best_telling(self) -> tuple[float, Line] | None:
        """Its worth and its first line, however long it is."""
        tellings = [(tally.worth(self._weight), run.start) for run, tally in self._tellings.items()]
        return (max(tellings)[0], self._lines[max(tellings)[1]]) if tellings else None

    def _best_tellings(self, room: float) -> list[range]:
        gains = {
            run: (tally.worth(self._weight) - self._start.worth(self._weight), tally.seconds - self._start.seconds)
            for run, tally in self._tellings.items()
            if tally.told >= self._least_told
            and tally.seconds - self._start.seconds <= room
            and self._start.told < LIKELY
        }
        best = heapq.nlargest(_TELLINGS, gains, key=lambda run: gains[run][0] / gains[run][1])
        best += heapq.nlargest(1, gains, key=gains.__getitem__)
        # With no telling first, a version grows from what is heard already, or else from the top of the story.
        top = (n for n in sorted(self._usable) if not self._lines[n].headline and self._lines[n].scores.patter < LIKELY)
        first = None if self._heard else next(top, None)
        if first is None or all(run.start != first for run in best):
            best.append(range(0) if first is None else self._whole_run(first, self._heard))
        return list(dict.fromkeys(best))

    def _grown(self, telling: range, room: float) -> Iterator[Version]:
        """The telling, and then with one run more each time, the best for its seconds first."""
        lines, weight, start = self._lines, self._weight, self._start
        tally, heard, order = start, set(self._heard), list[Line]()
        said = set[str]().union(*(lines[index].terms for index in heard))
        waiting: list[tuple[float, int]] = []

        def offer(first: int) -> None:
            if first in self._usable and first not in heard and self._may_start(first, heard):
                more = self._plus(tally, self._whole_run(first, heard), heard)
                gain = more.worth(weight) - tally.worth(weight)
                heapq.heappush(waiting, (-gain / (more.seconds - tally.seconds), first))

        def runs() -> Iterator[range]:
            yield telling
            # What comes before the telling would be heard without knowing what it is about.
            for first in range(min(heard, default=len(lines)), len(lines)):
                offer(first)
            while waiting:
                first = heapq.heappop(waiting)[1]
                if first not in heard and not _repeats(lines[first], said):
                    yield self._whole_run(first, heard)

        for run in runs():
            more = self._plus(tally, run, heard)
            if not run or more.seconds - start.seconds > room:
                continue
            tally = more
            heard.update(run)
            order += lines[run.start : run.stop]
            said.update(*(lines[index].terms for index in run))
            if tally.told >= self._least_told:
                yield Version(
                    tally.worth(weight) - start.worth(weight), tally.seconds - start.seconds, order, len(order)
                )
            if run is not telling:
                offer(run.stop)

    def _may_start(self, first: int, heard: Collection[int]) -> bool:
        """Whether a run that adds to the story can start there."""
        line = self._lines[first]
        if line.headline or (line.leans_back and not self._carries_on(first, heard)):
            return False
        return line.scores.patter < LIKELY or self._introduces(first)

    def _carries_on(self, index: int, heard: Collection[int]) -> bool:
        return index - 1 in heard and self._lines[index].seconds_after is not None

    def _introduces(self, index: int) -> bool:
        return self._joins(index + 1) and self._lines[index + 1].leans_back and not self._lines[index].leans_back

    def _joins(self, index: int) -> bool:
        return index in self._usable and self._lines[index].seconds_after is not None

    def _runs(self, first: int) -> Iterator[range]:
        for stop in range(first + 1, first + _LONGEST_RUN + 1):
            yield range(first, stop)
            if not self._joins(stop):
                break

    def _whole_run(self, first: int, heard: Collection[int]) -> range:
        """The shortest run from there that is likely to be whole."""
        for run in self._runs(first):
            last = self._lines[run[-1]]
            if run.stop in heard or (last.goes_on < LIKELY and last.scores.patter < LIKELY):
                break
        return run

    def _plus(self, tally: _Tally, run: range, heard: Collection[int]) -> _Tally:
        if not run:
            return tally
        lines = self._lines
        seconds, news, tellings, additions, roughness = tally
        broken = 0.0 if run.stop in heard and lines[run.stop].seconds_after is not None else lines[run[-1]].goes_on
        roughness += _BROKEN_END * broken
        carries_on = self._carries_on(run.start, heard)
        for index in reversed(run):
            line, scores = lines[index], lines[index].scores
            length = (line.seconds_after if carries_on or index > run.start else None) or line.seconds
            seconds += length
            news += length * (1 - scores.patter)
            tellings += scores.tells * (1 - broken)
            additions += scores.adds * (1 - broken)
            broken *= scores.continues
        if carries_on:
            roughness -= _BROKEN_END * lines[run.start - 1].goes_on
        else:
            roughness += _COLD_START * max(0.0, 1 - scores.tells - scores.adds)
        return _Tally(seconds, news, tellings, additions, roughness)


def _repeats(line: Line, said: set[str]) -> bool:
    return len(line.terms) >= _FEWEST_TERMS and len(line.terms & said) >= _REPEAT_SHARE * len(line.terms)
