"""Fills a time with the runs of sentences that give the most news: at most one version of each story."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from newsdesk.summary.select.draft import Draft
from newsdesk.summary.select.knapsack import best_choice
from newsdesk.summary.select.passages import LIKELY
from newsdesk.summary.select.runs import Line, StoryVersions, Version

# The sound may make cuts longer than the model's times do. Each new try then leaves at least this share more room.
_LEAST_YIELD = 0.01
# A summary should take this share of its room. Each second short of that costs so much worth.
_FULL, _SHORTFALL_COST = 0.94, 0.06
# A summary of up to so many seconds that falls short is tried again with other versions.
_WORTH_RETRYING, _RETRIES = 120, 4


def fill_with_runs(draft: Draft, pinned: Sequence[int], others: set[int]) -> None:
    """`draft` is of passages. Pinning what would be played anyway changes nothing."""
    # A soundbite whose introduction was dropped is wanted too.
    wanted = [*pinned, *(row for row in sorted(others) if draft.edit(row).bare)]
    untrimmed = {row for row in (*pinned, *others) if not draft.edit(row).trim}
    _fill(draft, untrimmed)
    if not set(wanted) <= set(draft.chosen):
        usual = draft.taken
        draft.clear()
        # Every pin gets a sentence before any gets more.
        for row in wanted:
            draft.add(row, 0.0, insist=True, first=min(usual.get(row) or [_best_start(draft, row)]))
        for row in usual.keys() & draft.chosen:
            draft.take({row: usual[row]})
        _fill(draft, untrimmed)
    # If no telling fits, play the start of the best.
    if not draft.chosen:
        tellings = filter(None, (story.best_telling() for story in _stories(draft, untrimmed)))
        lines = [line for _, line in sorted(tellings, key=lambda telling: -telling[0])]
        starts = [(row, _best_start(draft, row)) for row in pinned]
        starts += [(line.row, number) for line in lines[:1] for number in draft.numbers_of(line.row, line.number)[:1]]
        any(draft.add_part(row, first) for row, first in starts)


def _fill(draft: Draft, rows: set[int]) -> None:
    room, stories = draft.spare_seconds, _stories(draft, rows)
    versions, retries = [story.within(room) for story in stories], iter(range(1, _RETRIES + 1))
    enough = room - (1 - _FULL) * draft.room
    while chosen := best_choice(versions, room, enough, _SHORTFALL_COST):
        # Sentences are long, and a few stories may have no versions that add up well.
        if sum(version.seconds for version in chosen) < enough <= _WORTH_RETRYING and (retry := next(retries, 0)):
            versions = [found + story.within(room, retry) for found, story in zip(versions, stories, strict=True)]
            continue
        own, introductions = _sentences_of(draft, chosen)
        if draft.take(own, introductions):
            break
        room = sum(version.seconds for version in chosen) - max(draft.excess(own, introductions), _LEAST_YIELD * room)


def _stories(draft: Draft, rows: set[int]) -> list[StoryVersions]:
    stories = []
    for story in draft.candidates.scored_stories:
        usable, heard = [], []
        for index, line in enumerate(story.lines):
            if line.row in draft.taken and not draft.taken[line.row].isdisjoint(
                draft.numbers_of(line.row, line.number)
            ):
                heard.append(index)
            elif line.row in rows and line.scores.advert < LIKELY and not draft.is_skipped(line.row, line.scores):
                usable.append(index)
        for index, (line, following) in enumerate(pairwise(story.lines)):
            if line.row != following.row and draft.edit(following.row).bare and index in usable:
                usable.remove(index)
        stories.append(StoryVersions(story.lines, story.weight, usable, heard))
    return stories


def _sentences_of(draft: Draft, versions: list[Version]) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """By row, the sentences to play for their own sake, and those that introduce a soundbite."""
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


def _best_start(draft: Draft, row: int) -> int:
    """Where a passage that must be played is best begun."""
    sentences = draft.candidates.passages[row].sentences
    best = max(sentences, key=lambda each: each.scores.tells + each.scores.adds, default=None)
    stands_alone = best and best.scores.tells + best.scores.adds >= LIKELY
    return min(draft.numbers_of(row, best.number), default=0) if best and stands_alone else 0
