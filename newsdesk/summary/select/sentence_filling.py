"""Fills a time with the runs of sentences that give the most news: at most one version of each story."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from newsdesk.summary.select.draft import Draft, Picks
from newsdesk.summary.select.knapsack import best_choice
from newsdesk.summary.select.passages import LIKELY
from newsdesk.summary.select.runs import Line, Offer, StoryVersions, Version

# A summary should take this share of its room. Each second short of that costs so much worth.
_FULL, _SHORTFALL_COST = 0.94, 0.06
# One of up to so many seconds that falls short is tried again with other versions.
_WORTH_RETRYING, _RETRIES = 120, 4
# The start of the best telling is better than whole sentences that take less than this share of the room.
_TOO_LITTLE = 0.5
# The sound may make cuts longer than the model's times do. Each new try then leaves at least this share more room.
_LEAST_YIELD = 0.01


def fill_with_runs(draft: Draft, pinned: Sequence[int], others: set[int]) -> None:
    """`draft` is of passages. Pinning what would be played anyway changes nothing."""
    # A soundbite whose introduction was dropped is wanted too.
    wanted = [*pinned, *(row for row in sorted(others) if draft.edit(row).bare)]
    untrimmed = {row for row in (*pinned, *others) if not draft.edit(row).trim}
    _fill(draft, untrimmed)
    if draft.duration < _TOO_LITTLE * draft.room:
        _cut_short_best_telling(draft, untrimmed)
    if not set(wanted) <= set(draft.chosen):
        usual = draft.taken
        draft.clear()
        # Every pin gets a sentence before any gets more.
        for row in wanted:
            draft.add(row, 0.0, insist=True, first=min(usual.get(row) or [best_start(draft, row)]))
        for row in sorted(usual.keys() & draft.chosen):
            draft.take({row: usual[row]})
        if not draft.chosen:
            any(draft.add_part(row, best_start(draft, row)) for row in wanted)
        _fill(draft, untrimmed)


def _fill(draft: Draft, rows: set[int]) -> None:
    room, offers = draft.spare_seconds, list(_offers(draft, rows))
    enough = room - (1 - _FULL) * draft.room
    # A story that fits whole has the same versions in any room, and they need not be made again.
    limits = [math.inf if sum(line.seconds for line in offer.story.lines) < room else room for offer in offers]
    versions: list[list[Version]] = [[] for _ in offers]
    for passed_over in range(1 + _RETRIES * (room <= _WORTH_RETRYING)):
        for found, offer, limit in zip(versions, offers, limits, strict=True):
            found += _versions(offer, limit, passed_over)
        chosen = best_choice(versions, room, enough, _SHORTFALL_COST)
        if _seconds(chosen) >= enough:
            break
    while chosen and not draft.take(*(picks := _picks(draft, chosen))):
        room = _seconds(chosen) - max(draft.excess(*picks), _LEAST_YIELD * room)
        chosen = best_choice(versions, room, enough, _SHORTFALL_COST)


@lru_cache(maxsize=512)
def _versions(offer: Offer, room: float, passed_over: int) -> list[Version]:
    return StoryVersions(offer).within(room, passed_over)


def _seconds(versions: list[Version]) -> float:
    return sum(version.seconds for version in versions)


def _offers(draft: Draft, rows: set[int]) -> Iterator[Offer]:
    for story in draft.candidates.scored_stories:
        usable, heard = set(), set()
        for index, line in enumerate(story.lines):
            if line.row in draft.taken and draft.taken[line.row].intersection(draft.numbers_of(line.row, line.number)):
                heard.add(index)
            elif line.row in rows and line.scores.advert < LIKELY and not draft.is_skipped(line.row, line.scores):
                usable.add(index)
        for index, (line, following) in enumerate(pairwise(story.lines)):
            if _introduces(line, following) and draft.edit(following.row).bare:
                usable.discard(index)
        yield Offer(story, frozenset(usable), frozenset(heard))


def _picks(draft: Draft, versions: list[Version]) -> tuple[Picks, Picks]:
    """The sentences to play for their own sake, and those that introduce a soundbite."""
    own, introductions = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for version in versions:
        lines = version.lines
        for place, line in enumerate(lines):
            introduces = 0 < place < len(lines) - 1 and _introduces(line, lines[place + 1])
            if numbers := draft.numbers_of(line.row, line.number):
                (introductions if introduces else own)[line.row] += numbers
    return own, introductions


def _introduces(line: Line, following: Line) -> bool:
    return following.row == line.row + 1 and following.leans_back and not line.leans_back


def _cut_short_best_telling(draft: Draft, rows: set[int]) -> None:
    """If it is longer than all the room, play as much of it as fits."""
    whole = draft.chosen, draft.taken
    draft.clear()
    tellings = filter(None, (StoryVersions(offer).best_telling() for offer in _offers(draft, rows)))
    _, line = max(tellings, key=lambda telling: telling[0], default=(0.0, None))
    too_long = draft.numbers_of(line.row, line.number) if line and line.row not in whole[1] else []
    if not (line and too_long and draft.add_part(line.row, too_long[0])):
        draft.take(*whole)


def best_start(draft: Draft, row: int) -> int:
    """Where a passage that must be played is best begun."""
    sentences = draft.candidates.passages[row].sentences
    best = max(sentences, key=lambda each: each.scores.tells + each.scores.adds, default=None)
    stands_alone = best and best.scores.tells + best.scores.adds >= LIKELY
    return min(draft.numbers_of(row, best.number), default=0) if best and stands_alone else 0
