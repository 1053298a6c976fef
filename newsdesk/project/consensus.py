"""One set of labels from several annotators', for training, scoring and export."""

from collections import Counter
from collections.abc import Mapping, Sequence

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.mark import Mark, MarksByTurn, Origin, with_marks
from newsdesk.project.entries import Entries, Mend
from newsdesk.project.overlay import attached_marks, mended_turns

# The annotator under whose name adjudicated labels are kept.
AGREED = "agreed"
_WEIGHT = {Origin.BLIND: 2, Origin.HAND: 2, Origin.IMPORTED: 1, Origin.ACCEPTED: 0}


def common_turns(base: Broadcast, sheets: Mapping[str, Entries]) -> tuple[Turn, ...]:
    """The turns as an adjudicator cut them, or else as mended by whoever has done most on the broadcast."""
    if any(isinstance(entry, Mend) for entry in sheets.get(AGREED, {}).values()):
        return mended_turns(base.turns, sheets[AGREED])
    return mended_turns(base.turns, max((s for name, s in sheets.items() if name != AGREED), key=len, default={}))


def consensus(
    base: Broadcast, sheets: Mapping[str, Entries], *, turns: Sequence[Turn] = (), reviewed_only: bool = False
) -> Broadcast:
    """Adjudicated labels, else the majority's. A tie goes to a label made by hand, and then to the latest.

    Topics are all one person's, because two people's names for a story would split it.
    """
    turns = turns or common_turns(base, sheets)
    given = {name: labels_on(entries, turns, reviewed_only and name != AGREED) for name, entries in sheets.items()}
    agreed = given.pop(AGREED, {})
    if len(given) == 1:
        [chosen] = given.values()
    else:
        topics = max(given.values(), key=lambda marks: sum(kind is Kind.TOPIC for _, kind in marks), default={})
        chosen = {key: mark for key, mark in topics.items() if key[1] is Kind.TOPIC}
        for key in {key for marks in given.values() for key in marks if key[1] is not Kind.TOPIC}:
            chosen[key] = _winner([marks[key] for marks in given.values() if key in marks])
    chosen |= agreed
    return base.with_turns(with_marks(turn, chosen) for turn in turns)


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
