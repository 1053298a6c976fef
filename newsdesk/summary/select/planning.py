"""Plans a summary: takes the best runs of sentences or turns, around a person's edits, and puts the cuts in order."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from newsdesk.core.broadcast import Role
from newsdesk.core.cuts import Selection, SummaryEdits
from newsdesk.core.length import Length
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.draft import Draft
from newsdesk.summary.select.sentence_filling import fill_with_runs
from newsdesk.summary.select.turn_filling import SHORTEST_ALLOWANCE_SECONDS, fill_with_turns
from newsdesk.summary.select.word_edits import with_word_edits
from newsdesk.summary.summary import ENCODER_PADDING_SECONDS, Cut, Summary

NO_EDITS = SummaryEdits()


def default_length(running_time: float) -> Length:
    """A tenth of the time. A tenth of a short clip would not hold a sentence, so that gets a few seconds."""
    is_clip = 0 < Length().seconds(running_time) < SHORTEST_ALLOWANCE_SECONDS
    return Length(SHORTEST_ALLOWANCE_SECONDS, "seconds") if is_clip else Length()


def plan(
    candidates: CandidateTurns,
    length: Length | None = None,
    selection: Selection = "model",
    edits: SummaryEdits = NO_EDITS,
) -> Summary:
    """The summary of that length. With no length, the model gets `default_length` and other selections all."""
    if length is None and selection == "model":
        length = default_length(candidates.running_time)
    by_count = length is not None and length.unit == "turn_share"
    asked = None if length is None or by_count else length.seconds(candidates.running_time)
    candidates = drawn_from(candidates, selection, asked)
    decided, tells_stories = candidates.edits_by_row(edits), selection != "soundbites"
    offered = set(_selected(candidates, selection)) - {row for row, edit in decided.items() if edit.state == "dropped"}
    pinned = sorted(row for row, edit in decided.items() if edit.state == "pinned" and row in offered)
    others = offered.difference(pinned, candidates.retold(offered, set(pinned)) if tells_stories else ())
    room = math.inf if asked is None else asked - ENCODER_PADDING_SECONDS
    draft = Draft(candidates, decided, room, introductions=tells_stories and not by_count)
    if candidates.by_story:
        fill_with_runs(draft, pinned, others)
    elif asked is not None:
        fill_with_turns(draft, pinned, others, by_model=selection == "model")
    else:
        most = length.turn_count(len(candidates.turns)) if length else math.inf
        for row in chain(pinned, candidates.in_order(pinned, others)):
            if len(draft.chosen) >= most and row not in pinned:
                break
            draft.add(row, insist=True)
    order = _playing_order(candidates, sorted(draft.taken), edits.order)
    for row, following in pairwise(order):
        if following == row + 1 and candidates.follows(following) and tells_stories and not candidates.by_story:
            draft.restore_hand_off(row)
    left_out = sum(row not in draft.chosen and bool(draft.sentences(row)) for row in pinned)
    used = {candidates.source_of[row] for row in order}
    unused = [each.id for number, each in enumerate(candidates.broadcasts) if each.turns and number not in used]
    named = tuple(unused) if used and selection == "model" else ()
    represented = frozenset(candidates.carrying(draft.taken))
    summary = Summary(_title(candidates, selection), tuple(cuts_of(draft, order)), asked, left_out, named, represented)
    return with_word_edits(summary, candidates, edits, lambda rows: _playing_order(candidates, rows, edits.order))


def drawn_from(candidates: CandidateTurns, selection: Selection, asked: float | None) -> CandidateTurns:
    """The rows that such a summary's cuts and edits refer to."""
    return candidates.for_time if selection == "model" and asked is not None else candidates


def _selected(candidates: CandidateTurns, selection: Selection) -> Iterable[int]:
    if selection == "marked":
        return candidates.marked()
    return (row for row, turn in enumerate(candidates.turns) if selection == "model" or turn.role is Role.SOUNDBITE)


def _playing_order(candidates: CandidateTurns, rows: Sequence[int], order: Sequence[str]) -> list[int]:
    """The usual order, but for the turns that a person has placed. Any other goes with the nearest of its story."""
    numbers = {key: number for number, key in enumerate(order)}
    # Passages are listed story by story. Among turns, a story that returns is in two places.
    stories = [
        (source, each.turn.story if candidates.by_story and each.turn.topic else each.story)
        for source, each in zip(candidates.source_of, candidates.passages, strict=True)
    ]
    places = {row: numbers[candidates.keys[row]] for row in rows if candidates.keys[row] in numbers}
    usual = candidates.places

    def position(row: int) -> tuple[int, int]:
        def remoteness(other: int) -> tuple[bool, bool, int]:
            elsewhere = stories[other] != stories[row]
            return elsewhere, elsewhere and usual[other] > usual[row], abs(usual[other] - usual[row])

        nearest = min(places, key=remoteness)
        if stories[nearest] == stories[row]:
            return places[nearest], usual[row]
        story_end = max(place for other, place in places.items() if stories[other] == stories[nearest])
        return story_end if usual[nearest] < usual[row] else -1, usual[row]

    return sorted(rows, key=position if places else usual.__getitem__)


def cuts_of(draft: Draft, order: Sequence[int]) -> Iterator[Cut]:
    candidates = draft.candidates
    broadcasts = [broadcast.with_turns(()) for broadcast in candidates.broadcasts]
    last: Cut | None = None
    for row in order:
        edit = draft.edit(row)
        broadcast = broadcasts[candidates.source_of[row]]
        for run in draft.runs(row, draft.taken[row]):
            start = run[0].start
            # Neighbours that overlap must not play the same words twice.
            if last and last.broadcast is broadcast and last.start < start < last.end < run[0].end:
                start = start if candidates.whole_turns else last.end
            last = Cut(
                start,
                run[-1].end,
                broadcast,
                candidates.turns[row],
                candidates.keys[row],
                run,
                candidates.sentences_of(row),
                candidates.passages[row].story,
                pinned=edit.state == "pinned",
                trimmed=edit.trim is not None,
                introduction=draft.is_introduction(row, run),
                introduced=candidates.introducer(row) in draft.taken,
            )
            yield last


def _title(candidates: CandidateTurns, selection: Selection) -> str:
    names = [broadcast.id for broadcast in candidates.broadcasts]
    if not candidates.is_digest:
        return f"{names[0]}: {'soundbites' if selection == 'soundbites' else 'summary'}"
    kind = "Soundbites" if selection == "soundbites" else "Digest"
    return f"{kind} of {len(names)} broadcasts, {names[0]} to {names[-1]}"
