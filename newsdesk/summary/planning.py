"""Plans a summary: fills the time with the best turns, around a person's edits, and puts the cuts in order."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, tee

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.cuts import Selection, SummaryEdits
from newsdesk.core.length import Length
from newsdesk.summary.choosing import ranked
from newsdesk.summary.draft import Draft
from newsdesk.summary.material import Material
from newsdesk.summary.summary import Cut, Summary

_NO_EDITS = SummaryEdits()
# MP3 and AAC pad their last frame, and the file too must be no longer than asked.
_ENCODER_PADDING = 0.1
_CLOSE_ENOUGH = 0.91
_SHORTEST_ALLOWANCE = 7.0
# Assumed where a broadcast's stories are unknown.
_SECONDS_PER_STORY = 120
# More of a good turn is better than a turn with under this share of the best score, unless its story is untold.
_WEAK = 0.3
# A story that only the model sees, and whose best turn has under this share of the best score, waits its turn.
_NO_NEWS = 0.1
# Trying a turn means reading its sound, so give up after this many in a row do not fit.
_PATIENCE = 8
_RETRIES = 16


def plan(
    material: Material, length: Length | None = None, selection: Selection = "model", edits: SummaryEdits = _NO_EDITS
) -> Summary:
    """The summary of that length. With no length, the model gets a tenth of the time and other selections all.

    A tenth of a short clip would not hold a sentence, so that gets a few seconds.
    """
    if length is None and selection == "model":
        length = Length(max(_SHORTEST_ALLOWANCE, Length().seconds(material.running_time)), "seconds")
    decided = material.edits_by_turn(edits)
    dropped = {index for index, edit in decided.items() if edit.state == "dropped"}
    candidates = set(_selected(material, selection)) - dropped
    pinned = sorted(index for index, edit in decided.items() if edit.state == "pinned" and index in candidates)
    if selection != "soundbites":
        candidates -= material.retold(candidates, set(pinned))
    by_count = length is not None and length.unit == "turn_share"
    asked = None if length is None or by_count else length.seconds(material.running_time)
    room = math.inf if asked is None else asked - _ENCODER_PADDING
    draft = Draft(material, decided, room, introductions=selection != "soundbites" and not by_count)
    others = candidates.difference(pinned)
    if asked is not None:
        _fill_time(draft, pinned, others, selection == "model")
    else:
        most = length.turn_count(len(material.turns)) if length else math.inf
        for index in chain(pinned, _in_order(material, pinned, others, by_time=False)):
            if len(draft.chosen) >= most and index not in pinned:
                break
            draft.add(index, insist=True)
    order = _playing_order(material, sorted(draft.taken), edits.order)
    for index, following in pairwise(order):
        if following == index + 1 and material.follows(following) and selection != "soundbites":
            draft.restore_hand_off(index)
    left_out = sum(index not in draft.chosen and bool(draft.sentences(index)) for index in pinned)
    return Summary(_title(material, selection), tuple(_cuts(draft, order)), asked, left_out)


def _selected(material: Material, selection: Selection) -> Iterable[int]:
    if selection == "marked":
        return material.marked()
    if selection == "soundbites":
        return (index for index, turn in enumerate(material.turns) if turn.role is Role.SOUNDBITE)
    return range(len(material.turns))


def _in_order(material: Material, pinned: Sequence[int], others: set[int], by_time: bool) -> Iterator[int]:
    excluded = set(range(len(material.turns))).difference(others, pinned)
    ranking = material.ranking
    return ranked(ranking.broadcast, ranking.suggestions, pinned=pinned, dropped=excluded, by_time=by_time)


def _leads_first(material: Material, order: Iterator[int], pinned: Sequence[int]) -> Iterator[int]:
    """The same turns, but every story gets one before any gets a second."""
    suggestions = material.suggestions
    least = _NO_NEWS * max((suggestion.score for suggestion in suggestions), default=0.0)
    told, later = {suggestions[index].topic for index in pinned}, []
    for index in order:
        topic = suggestions[index].topic
        is_news = suggestions[index].score >= least or material.turns[index].label(Kind.TOPIC)
        if topic is None or (topic and topic not in told and is_news):
            told.add(topic)
            yield index
        else:
            later.append(index)
    yield from later


def _fill_time(draft: Draft, pinned: Sequence[int], others: set[int], by_model: bool) -> None:
    """Fill the draft. Sentences are long, so if that falls short, try again with other openings or without a turn."""
    material = draft.material
    stories = len({material.suggestions[index].topic for index in others} - {None, ""})
    shares = max(3, stories or material.running_time / _SECONDS_PER_STORY) if by_model else max(1, len(others))
    usual = max(_SHORTEST_ALLOWANCE, draft.room / shares)
    order = _in_order(material, pinned, others, by_time=by_model)
    orders = iter(tee(_leads_first(material, order, pinned) if by_model else order, _RETRIES + 3))

    def attempt(allowance: float, without: frozenset[int]) -> float:
        draft.clear()
        # Every pin gets its first sentence before any gets more.
        for index in pinned:
            draft.add(index, 0.0, insist=True)
        for index in draft.chosen:
            while _length_taken(draft, index) < 0.7 * allowance and draft.extend(index):
                pass
        _fill(draft, (index for index in next(orders) if index not in without), allowance, by_model)
        return draft.duration

    def retries() -> Iterator[tuple[float, frozenset[int]]]:
        first_choice = [index for index in reversed(draft.chosen) if index not in pinned]
        yield from ((allowance, frozenset()) for allowance in (0.0, 2 * usual))
        yield from ((allowance, frozenset({index})) for index in first_choice[:3] for allowance in (usual, 0.0))
        without: frozenset[int] = frozenset()
        while draft.chosen[len(pinned) :]:
            yield usual, (without := without | {draft.chosen[-1]})

    results = {(usual, frozenset[int]()): attempt(usual, frozenset())}
    has_more = sum(material.turns[index].duration for index in chain(pinned, others)) > 1.2 * draft.room
    for retry in islice(retries(), _RETRIES if has_more else 0):
        if draft.duration >= _CLOSE_ENOUGH * draft.room:
            break
        results[retry] = attempt(*retry)
    if draft.duration < max(results.values()):
        attempt(*max(results, key=results.__getitem__))
    if not draft.chosen:
        any(draft.add_part(index) for index in chain(pinned, next(orders)))


def _fill(draft: Draft, order: Iterator[int], allowance: float, by_model: bool) -> None:
    suggestions = draft.material.suggestions
    best = max((suggestion.score for suggestion in suggestions), default=0.0)
    has_stories = any(suggestion.topic for suggestion in suggestions)
    told = {suggestions[index].topic for index in draft.chosen} | {None, ""}
    weak, misses = [], 0
    for index in order:
        lesser = suggestions[index].score < _WEAK * best and suggestions[index].topic in told
        if by_model and (lesser or (suggestions[index].topic == "" and has_stories)):
            weak.append(index)
        elif draft.add(index, allowance, insist=not by_model):
            told.add(suggestions[index].topic)
            misses = 0
        elif draft.body(index):
            misses += 1
        if misses >= _PATIENCE or draft.room - draft.duration < 1:
            break
    _extend(draft)
    misses = 0
    for index in chain(weak, order):
        if draft.duration >= _CLOSE_ENOUGH * draft.room or misses >= 2 * _PATIENCE:
            break
        misses = 0 if draft.add(index, allowance) else misses + bool(draft.body(index))
    _extend(draft)


def _extend(draft: Draft) -> None:
    """Give each turn a sentence more, round after round, while any fits."""
    growing = list(draft.chosen)
    while growing:
        growing = [index for index in growing if draft.extend(index)]


def _length_taken(draft: Draft, index: int) -> float:
    return sum(draft.sentences(index)[number].duration for number in draft.taken[index])


def _playing_order(material: Material, indexes: Sequence[int], order: Sequence[str]) -> list[int]:
    """Broadcast order, but for the turns that a person has placed. Any other goes with the nearest of its story."""
    place = {key: number for number, key in enumerate(order)}
    placed = [index for index in indexes if material.keys[index] in place]

    def position(index: int) -> tuple[int, int]:
        def remoteness(other: int) -> tuple[bool, bool, int]:
            elsewhere = material.stories[other] is not material.stories[index]
            return elsewhere, elsewhere and other > index, abs(other - index)

        if material.keys[index] in place:
            return place[material.keys[index]], index
        nearest = min(placed, key=remoteness)
        story = [
            place[material.keys[other]] for other in placed if material.stories[other] is material.stories[nearest]
        ]
        if material.stories[nearest] is material.stories[index]:
            return place[material.keys[nearest]], index
        return (max(story), index) if nearest < index else (-1, index)

    return sorted(indexes, key=position) if placed else list(indexes)


def _cuts(draft: Draft, order: Sequence[int]) -> Iterator[Cut]:
    material = draft.material
    broadcasts = [source.broadcast.with_turns(()) for source in material.sources]
    last: Cut | None = None
    for index in order:
        edit = draft.edits.get(index)
        broadcast = broadcasts[material.source_of[index]]
        for run in draft.runs(index, draft.taken[index]):
            start = run[0].start
            # Neighbours that overlap must not play the same words twice.
            if last and last.broadcast is broadcast and last.start < start < last.end < run[0].end:
                start = start if material.whole_turns else last.end
            last = Cut(
                start,
                run[-1].end,
                broadcast,
                material.turns[index],
                material.keys[index],
                run,
                material.division(index),
                material.stories[index],
                pinned=bool(edit and edit.state == "pinned"),
                trimmed=bool(edit and edit.trim),
                introduction=draft.is_introduction(index, run),
                introduced=material.introducer(index) in draft.taken,
            )
            yield last


def _title(material: Material, selection: Selection) -> str:
    names = [source.broadcast.id for source in material.sources]
    if len(names) == 1:
        return f"{names[0]}: {'soundbites' if selection == 'soundbites' else 'summary'}"
    kind = "Soundbites" if selection == "soundbites" else "Digest"
    return f"{kind} of {len(names)} broadcasts, {names[0]} to {names[-1]}"
