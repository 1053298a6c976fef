"""Fills a time by turns: the opening of each story's best turn first, then more of those, then weaker turns."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, tee

from newsdesk.core.broadcast import NO_STORY, Kind
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.draft import Draft

# A draft that takes this share of its room is full.
_FULL = 0.91
# A turn's allowance is an even share of the room, among at least this many stories, and holds a sentence or two.
_FEWEST_SHARES = 3
SHORTEST_ALLOWANCE_SECONDS = 7.0
# Assumed where a broadcast's stories are unknown.
_SECONDS_PER_STORY = 120
# A pinned turn grows to this share of its allowance before any other turn comes in.
_PINNED_SHARE = 0.7
# More of a good turn is better than a turn with under this share of the best score, unless its story is untold.
_WEAK = 0.3
# A story that only the model sees, and whose best turn has under this share of the best score, waits its turn.
_NO_NEWS = 0.1
# Trying a turn means reading its sound, so give up after this many in a row do not fit.
_PATIENCE, _PATIENCE_WITH_WEAK = 8, 16
_SHORTEST_SENTENCE_SECONDS = 1.0
# Trying again is worth while if the turns on offer come to this many times the room.
_PLENTY = 1.2
_RETRIES = 16
# So many of the turns that were taken last are each left out in one retry.
_RETRIES_WITHOUT_ONE = 3


def fill_with_turns(draft: Draft, pinned: Sequence[int], others: set[int], *, by_model: bool) -> None:
    """Fill the draft. Sentences are long, so if that falls short, try again with other openings or without a turn."""
    candidates = draft.candidates
    stories = len({candidates.suggestions[row].story for row in others} - {None, NO_STORY})
    shares = max(_FEWEST_SHARES, stories or candidates.running_time / _SECONDS_PER_STORY)
    usual = max(SHORTEST_ALLOWANCE_SECONDS, draft.room / (shares if by_model else max(1, len(others))))
    order = candidates.in_order(pinned, others, by_time=by_model)
    order = _leads_first(candidates, order, pinned) if by_model else order

    def from_the_top() -> Iterator[int]:
        nonlocal order
        order, copy = tee(order)
        return copy

    def attempt(allowance: float, without: frozenset[int]) -> float:
        draft.clear()
        # Every pin gets its first sentence before any gets more.
        for row in pinned:
            draft.add(row, 0.0, insist=True)
        for row in list(draft.chosen):
            while draft.seconds_taken(row) < _PINNED_SHARE * allowance and draft.extend(row):
                pass
        _fill(draft, (row for row in from_the_top() if row not in without), allowance, by_model)
        return draft.duration

    def retries() -> Iterator[tuple[float, frozenset[int]]]:
        last_taken = [row for row in reversed(draft.chosen) if row not in pinned][:_RETRIES_WITHOUT_ONE]
        without: frozenset[int] = frozenset()
        yield 0.0, without
        yield 2 * usual, without
        yield from ((allowance, frozenset({row})) for row in last_taken for allowance in (usual, 0.0))
        while len(draft.chosen) > len(pinned):
            without |= {next(reversed(draft.chosen))}
            yield usual, without

    results = {(usual, frozenset[int]()): attempt(usual, frozenset())}
    has_more = sum(candidates.turns[row].duration for row in chain(pinned, others)) > _PLENTY * draft.room
    for retry in islice(retries(), _RETRIES if has_more else 0):
        if draft.duration >= _FULL * draft.room:
            break
        results[retry] = attempt(*retry)
    if draft.duration < max(results.values()):
        attempt(*max(results, key=results.__getitem__))
    # If no whole sentence fits, play the start of one.
    for row in chain(pinned, from_the_top()):
        if draft.chosen or draft.add_part(row):
            break


def _leads_first(candidates: CandidateTurns, order: Iterator[int], pinned: Sequence[int]) -> Iterator[int]:
    """The same turns, but every story gets one before any gets a second."""
    suggestions = candidates.suggestions
    told, later = {NO_STORY, *(suggestions[row].story for row in pinned)}, []
    for row in order:
        story = suggestions[row].story
        is_news = suggestions[row].score >= _NO_NEWS * candidates.best_score or candidates.turns[row].label(Kind.TOPIC)
        if story is None or (story not in told and is_news):
            told.add(story)
            yield row
        else:
            later.append(row)
    yield from later


def _fill(draft: Draft, order: Iterator[int], allowance: float, by_model: bool) -> None:
    suggestions = draft.candidates.suggestions
    has_stories = any(suggestion.topic for suggestion in suggestions)
    told = {suggestions[row].story for row in draft.chosen} | {None, NO_STORY}
    weak, misses = [], 0
    for row in order:
        story = suggestions[row].story
        lesser = suggestions[row].score < _WEAK * draft.candidates.best_score and story in told
        if by_model and (lesser or (story == NO_STORY and has_stories)):
            weak.append(row)
        elif draft.add(row, allowance, insist=not by_model):
            told.add(story)
            misses = 0
        elif draft.body(row):
            misses += 1
        if misses >= _PATIENCE or draft.room - draft.duration < _SHORTEST_SENTENCE_SECONDS:
            break
    _extend(draft)
    misses = 0
    for row in chain(weak, order):
        if draft.duration >= _FULL * draft.room or misses >= _PATIENCE_WITH_WEAK:
            break
        if draft.add(row, allowance):
            misses = 0
        elif draft.body(row):
            misses += 1
    _extend(draft)


def _extend(draft: Draft) -> None:
    """Give each turn a sentence more, round after round, while any fits."""
    growing = list(draft.chosen)
    while growing:
        growing = [row for row in growing if draft.extend(row)]
