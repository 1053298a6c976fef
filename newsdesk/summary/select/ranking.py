"""The order in which turns are offered to a summary."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Story, Turn
from newsdesk.core.suggestion import Suggestion
from newsdesk.text.tokens import words_of

# What a turn keeps of its worth for each turn already taken from its story.
_TOLD_BY_COUNT = 0.85
# A summary of a set time is short, and should get to every story before it dwells on one.
_TOLD_BY_TIME = 0.4
# A turn repeats the summary when this share of its word pairs is already in it.
_REPEAT_SHARE, _FEWEST_PAIRS = 0.6, 4
# The opening is enough to tell a repeat, and keeps long turns cheap.
_OPENING_CHARACTERS = 600
# Turns likelier than this to be teasers, links, adverts or banter never pad out a time.
_FILLER = 0.7
_BLIP_SECONDS = 3.0


def ranked(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> Iterator[int]:
    """The rows of the turns, in the order in which `--top` takes them."""
    return best_first(broadcast.turns, blips_last(broadcast, suggestions))


def blips_last(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """The suggestions, with a transcript's wordless turns as filler, but for those whose words may be yet to come."""
    has_words = any(turn.text for turn in broadcast.turns)

    def is_blip(turn: Turn) -> bool:
        unheard = broadcast.audio and turn.recognised is None and turn.duration >= _BLIP_SECONDS
        return has_words and not turn.text.strip() and not unheard

    pairs = zip(broadcast.turns, suggestions, strict=True)
    return [replace(each, score=0.0, filler=1.0) if is_blip(turn) else each for turn, each in pairs]


def best_first(
    turns: Sequence[Turn],
    suggestions: Sequence[Suggestion],
    *,
    pinned: Collection[int] = (),
    dropped: Collection[int] = (),
    by_time: bool = False,
) -> Iterator[int]:
    """The turns that are neither pinned nor dropped, each the best to add to those before it. Lazy.

    Taking a turn lowers the worth of the rest of its story. Repeats and filler come last or, `by_time`, not at all.
    Suggestions that name no stories, such as the papers', come strictly in order of score.
    """
    has_stories = any(suggestion.story for suggestion in suggestions)
    # Where everything looks like filler, the model is out of its depth, and its scores are all there is.
    has_news = any(suggestion.filler <= _FILLER for suggestion in suggestions)
    decay = _TOLD_BY_TIME if by_time else _TOLD_BY_COUNT
    told: Counter[Story | None] = Counter()
    said: set[int] = set()

    def take(row: int) -> None:
        if has_stories:
            said.update(_word_pairs(turns[row].text))
        if suggestions[row].topic:
            told[suggestions[row].story] += 1

    def is_padding(row: int) -> bool:
        if suggestions[row].filler > _FILLER and (has_news or not suggestions[row].score):
            return True
        pairs = _word_pairs(turns[row].text)
        return len(pairs) >= _FEWEST_PAIRS and len(pairs & said) >= _REPEAT_SHARE * len(pairs)

    def entry(row: int) -> tuple[float, int]:
        return -suggestions[row].score * decay ** told[suggestions[row].story], row

    for row in pinned:
        take(row)
    # Each story waits with its best turn alone, so taking a turn changes one entry of the heap.
    stories: dict[Story | None, list[int]] = {}
    for row in sorted(set(range(len(turns))).difference(pinned, dropped), key=lambda n: (suggestions[n].score, -n)):
        stories.setdefault(suggestions[row].story, []).append(row)
    heap = sorted(entry(waiting.pop()) for waiting in stories.values())
    padding = []
    while heap:
        _, row = heapq.heappop(heap)
        if is_padding(row):
            padding.append(row)
        else:
            take(row)
            yield row
        if waiting := stories[suggestions[row].story]:
            heapq.heappush(heap, entry(waiting.pop()))
    if not by_time:
        yield from padding


@lru_cache(maxsize=4096)
def _word_pairs(text: str) -> frozenset[int]:
    return frozenset(map(hash, pairwise(words_of(text[:_OPENING_CHARACTERS]))))
