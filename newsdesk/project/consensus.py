"""One set of labels from several annotators', for training, scoring and export."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.mark import Mark, MarksByTurn, Origin, with_marks
from newsdesk.core.text import split_turn
from newsdesk.project.entries import Boundary, Entries
from newsdesk.project.overlay import attached_marks, mended_turns

# The annotator under whose name adjudicated labels are kept.
AGREED = "agreed"
# A story start nearer than this to a turn's edge is at that edge.
SAME_BOUNDARY_SECONDS = 2.0
_WEIGHT = {Origin.BLIND: 2, Origin.HAND: 2, Origin.IMPORTED: 1, Origin.ACCEPTED: 0}


def common_turns(base: Broadcast, sheets: Mapping[str, Entries]) -> tuple[Turn, ...]:
    """The turns as mended by whoever has done most on the broadcast."""
    return mended_turns(base.turns, max((s for name, s in sheets.items() if name != AGREED), key=len, default={}))


def consensus(base: Broadcast, sheets: Mapping[str, Entries], *, reviewed_only: bool = False) -> Broadcast:
    """Adjudicated labels, else the majority's. A tie goes to a label made by hand, and then to the latest.

    Topics are all one person's, because two people's names for a story would split it.
    """
    boundaries = [entry for entry in sheets.get(AGREED, {}).values() if isinstance(entry, Boundary)]
    turns = cut_at(common_turns(base, sheets), [boundary.start for boundary in boundaries if boundary.starts])
    given = {name: labels_on(entries, turns, reviewed_only) for name, entries in sheets.items()}
    agreed = given.pop(AGREED, {})
    if len(given) == 1:
        [chosen] = given.values()
    else:
        topics = max(given.values(), key=lambda marks: _topics_reviewed(marks, turns), default={})
        chosen = {key: mark for key, mark in topics.items() if key[1] is Kind.TOPIC}
        for key in {key for marks in given.values() for key in marks if key[1] is not Kind.TOPIC}:
            chosen[key] = _winner([marks[key] for marks in given.values() if key in marks])
    chosen |= agreed
    labelled = [with_marks(turn, chosen) for turn in turns]
    return base.with_turns(_with_boundaries(labelled, boundaries) if boundaries else labelled)


def cut_at(turns: Sequence[Turn], times: Iterable[float]) -> tuple[Turn, ...]:
    """The turns, split at each of those times that is not at a turn's start already."""
    times = sorted(set(times) - {turn.start for turn in turns})
    if not times:
        return tuple(turns)
    result = []
    for turn in turns:
        for time in times:
            if turn.start + SAME_BOUNDARY_SECONDS < time < turn.end - SAME_BOUNDARY_SECONDS:
                head, turn = split_turn(turn, time)
                result.append(head)
        result.append(turn)
    return with_ids(sorted(result, key=lambda turn: turn.start))


def boundaries_by_row(turns: Sequence[Turn], boundaries: Iterable[Boundary]) -> dict[int, Boundary]:
    found = {}
    for boundary in sorted(boundaries, key=lambda each: each.when):
        near = [row for row, turn in enumerate(turns) if abs(turn.start - boundary.start) <= SAME_BOUNDARY_SECONDS]
        if near:
            found[
                min(near, key=lambda row: (turns[row].id != boundary.turn, abs(turns[row].start - boundary.start)))
            ] = boundary
    return found


def _with_boundaries(turns: Sequence[Turn], boundaries: Iterable[Boundary]) -> list[Turn]:
    rulings, result = boundaries_by_row(turns, boundaries), list(turns[:1])
    for row, (before, turn) in enumerate(pairwise(turns), 1):
        changes, ruling, topic = turn.topic != before.topic, rulings.get(row), result[-1].topic
        if ruling.starts if ruling else changes:
            name = ruling.topic if ruling and (not changes or turn.topic is None) else turn.topic
            topic = f"{name} (2)" if name and name == topic else name
        result.append(replace(turn, topic=topic))
    return result


def _topics_reviewed(marks: MarksByTurn, turns: Sequence[Turn]) -> int:
    return sum(kind is Kind.TOPIC for _, kind in reviewed(marks, turns))


def reviewed(marks: MarksByTurn, turns: Sequence[Turn]) -> MarksByTurn:
    """Without topics that merely ran on past the last turn that the annotator reached."""
    if not any(mark.spread for mark in marks.values()):
        return marks
    rows = {turn.id: row for row, turn in enumerate(turns)}
    reached = max((rows[turn_id] for (turn_id, _), mark in marks.items() if not mark.spread), default=-1)
    return {k: m for k, m in marks.items() if not (m.spread and m.kind is Kind.TOPIC and rows[k[0]] > reached)}


def labels_on(entries: Entries, turns: Sequence[Turn], reviewed_only: bool = True) -> MarksByTurn:
    marks = {key: mark for key, mark in attached_marks(entries, turns).marks.items() if mark.value is not None}
    return reviewed(marks, turns) if reviewed_only else marks


def _winner(marks: Sequence[Mark]) -> Mark:
    votes = Counter(mark.value for mark in marks)
    return max(marks, key=lambda mark: (votes[mark.value], _WEIGHT[mark.how], mark.when))
