"""Which turns make the summary. Light enough to run in the window, on every move of a slider."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.length import Length
from newsdesk.core.suggestion import Suggestion

# What a turn keeps of its worth for each turn already taken from its story.
_TOLD_BY_COUNT = 0.85
# A summary of a set time is short, and should get to every story before it dwells on one.
_TOLD_BY_TIME = 0.4
# A turn repeats the summary when this share of its word pairs is already in it.
_REPEAT_SHARE = 0.6
# Turns likelier than this to be teasers, links, adverts or banter never pad out a time.
_FILLER = 0.7
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def choose(
    broadcast: Broadcast,
    suggestions: Sequence[Suggestion],
    length: Length,
    *,
    durations: Sequence[float] | None = None,
    pinned: Collection[int] = (),
    dropped: Collection[int] = (),
    gap: float = 0.0,
) -> list[int]:
    """The indexes of the summary's turns, in broadcast order.

    `durations` says how long each turn would play once trimmed, and `gap` is the pause between two cuts.
    Pinned turns are always in and count towards the length; dropped turns are never in. Apart from pinned turns,
    the result is never longer than asked, so it is empty when no turn fits.
    """
    turns = broadcast.turns
    chosen = list(dict.fromkeys(pinned))
    if length.unit == "turn_share":
        order = ranked(broadcast, suggestions, pinned=pinned, dropped=dropped, by_time=False)
        return sorted([*chosen, *islice(order, max(0, length.turn_count(len(turns)) - len(chosen)))])
    costs = [seconds + gap for seconds in ([turn.duration for turn in turns] if durations is None else durations)]
    room = length.seconds(broadcast.duration) + gap - sum(costs[index] for index in chosen)
    queue = _Queue(broadcast, suggestions, chosen, dropped, by_time=True)
    for index in queue:
        if gap < costs[index] <= room and not queue.is_padding(index):
            queue.take(index)
            chosen.append(index)
            room -= costs[index]
    return sorted(chosen)


def ranked(
    broadcast: Broadcast,
    suggestions: Sequence[Suggestion],
    *,
    pinned: Collection[int] = (),
    dropped: Collection[int] = (),
    by_time: bool = True,
) -> Iterator[int]:
    """The turns that are neither pinned nor dropped, each the best to add to those before it. Lazy.

    With `by_time`, every story comes before a second turn of any, unless that turn is far better, and repeats and
    filler are left out. Without it they come last.
    """
    queue = _Queue(broadcast, suggestions, pinned, dropped, by_time)
    padding = []
    for index in queue:
        if queue.is_padding(index):
            padding.append(index)
        else:
            queue.take(index)
            yield index
    if not by_time:
        yield from padding


class _Queue:
    """Turns, best first, where taking one lowers the worth of the rest of its story.

    Suggestions that name no stories, such as the papers', come strictly in order of score.
    """

    def __init__(
        self,
        broadcast: Broadcast,
        suggestions: Sequence[Suggestion],
        taken: Collection[int],
        dropped: Collection[int],
        by_time: bool,
    ) -> None:
        self._turns, self._suggestions = broadcast.turns, suggestions
        self._plain = all(suggestion.topic is None for suggestion in suggestions)
        # Where everything looks like filler, the model is out of its depth, and its ranking is all there is.
        self._has_news = any(suggestion.filler <= _FILLER for suggestion in suggestions)
        self._decay = _TOLD_BY_TIME if by_time else _TOLD_BY_COUNT
        self._told: Counter[str] = Counter()
        self._said: set[int] = set()
        self._excluded = {*taken, *dropped}
        for index in taken:
            self.take(index)

    def __iter__(self) -> Iterator[int]:
        # Each story waits with its best turn alone, so taking a turn changes one entry of the heap.
        stories: dict[str | None, list[int]] = {}
        for index in sorted(range(len(self._turns)), key=lambda index: (self._suggestions[index].score, -index)):
            if index not in self._excluded:
                stories.setdefault(self._suggestions[index].topic, []).append(index)
        heap = [self._entry(waiting.pop()) for waiting in stories.values()]
        heapq.heapify(heap)
        while heap:
            _, index = heapq.heappop(heap)
            yield index
            if waiting := stories[self._suggestions[index].topic]:
                heapq.heappush(heap, self._entry(waiting.pop()))

    def take(self, index: int) -> None:
        if not self._plain:
            self._said |= _word_pairs(self._turns[index].text)
        if topic := self._suggestions[index].topic:
            self._told[topic] += 1

    def is_padding(self, index: int) -> bool:
        if self._plain:
            return False
        if self._has_news and self._suggestions[index].filler > _FILLER:
            return True
        pairs = _word_pairs(self._turns[index].text)
        return len(pairs) >= 4 and len(pairs & self._said) >= _REPEAT_SHARE * len(pairs)

    def _entry(self, index: int) -> tuple[float, int]:
        suggestion = self._suggestions[index]
        return -suggestion.score * self._decay ** self._told[suggestion.topic or ""], index


@lru_cache(maxsize=4096)
def _word_pairs(text: str) -> frozenset[int]:
    # The opening is enough to tell a repeat, and keeps long turns cheap.
    return frozenset(map(hash, pairwise(_WORD.findall(text[:600].casefold()))))
