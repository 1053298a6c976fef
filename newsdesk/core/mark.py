"""One person's label on one turn, and how marks find their turns."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Label, Role, Turn
from newsdesk.core.span import Span


class Origin(StrEnum):
    HAND = "hand"
    # By hand, with suggestions and colleagues' marks hidden.
    BLIND = "blind"
    ACCEPTED = "accepted"
    IMPORTED = "imported"


class Mark(Span, frozen=True, omit_defaults=True, tag="mark"):
    """Its span and speaker are its turn's, so that it can find another turn if that one goes."""

    turn: str
    kind: Kind
    # None where a label was taken away, which an import or a merge must not undo.
    value: Label | None
    how: Origin
    when: datetime
    speaker: str = ""
    estimated: bool = False
    # Set along with another turn of the speaker or story, so the annotator may not have heard this one.
    spread: bool = False

    def __post_init__(self) -> None:
        fits = {
            Kind.SUMMARY: isinstance(self.value, bool),
            Kind.ROLE: self.value in _ROLES,
            Kind.TOPIC: isinstance(self.value, str),
        }
        if self.value is not None and not fits[self.kind]:
            raise ValueError(f"{self.value!r} is not a {self.kind} label")

    @classmethod
    def of(
        cls, turn: Turn, kind: Kind, value: Label | None, how: Origin, when: datetime, spread: bool = False
    ) -> "Mark":
        return cls(turn.start, turn.end, turn.id, kind, value, how, when, turn.speaker, turn.estimated, spread)

    def moved_to(self, turn: Turn) -> "Mark":
        return Mark.of(turn, self.kind, self.value, self.how, self.when, self.spread)

    def fits(self, turn: Turn) -> bool:
        """Whether it was made on this very turn. Estimated times may have been replaced since."""
        return self.turn == turn.id and (self.estimated or (self.start == turn.start and self.end == turn.end))


_ROLES = {role.value: role for role in Role}
MarksByTurn = dict[tuple[str, Kind], Mark]


class Attachment(NamedTuple):
    marks: MarksByTurn
    # Marks that found no turn.
    strays: list[Mark]


def attach(marks: Iterable[Mark], turns: Sequence[Turn]) -> Attachment:
    """The mark of each kind that holds for each turn. Marks of turns that are gone move by overlap and speaker."""
    by_id = {turn.id: turn for turn in turns}
    attached: MarksByTurn = {}
    loose = []
    for mark in marks:
        if mark.turn in by_id and mark.fits(by_id[mark.turn]):
            attached[mark.turn, mark.kind] = mark
        else:
            loose.append(mark)
    strays = []
    candidates = defaultdict(list)
    index = TurnIndex(turns if loose else ())
    for mark in loose:
        heirs = _heirs(mark, index) or ([by_id[mark.turn]] if mark.turn in by_id else [])
        for turn in heirs:
            candidates[turn.id, mark.kind].append(mark)
        if not heirs and mark.value is not None:
            strays.append(mark)
    for key, rivals in candidates.items():
        turn, own = by_id[key[0]], attached.get(key)
        # A turn's own mark gives way only to a later one over the whole of it, as from a merged copy.
        if rivals := [m for m in rivals if not own or (m.when > own.when and m.overlap(turn) > 0.9 * turn.duration)]:
            attached[key] = prevailing(rivals, turn)
    return Attachment(attached, strays)


def prevailing(marks: Sequence[Mark], turn: Span) -> Mark:
    """Of marks of one kind that meet in one turn: the summary mark of any, else the label of the longest."""
    return max(marks, key=lambda mark: (mark.value is True, mark.value is not None, mark.overlap(turn)))


def with_marks(turn: Turn, marks: MarksByTurn) -> Turn:
    summary, role, topic = (mark and mark.value for mark in (marks.get((turn.id, kind)) for kind in _KINDS))
    return replace(turn, summary=summary, role=_ROLES.get(str(role)), topic=topic, predicted=())


_KINDS = (Kind.SUMMARY, Kind.ROLE, Kind.TOPIC)


class TurnIndex:
    """Finds the turns that touch a span, among turns in order of start."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self._starts = [turn.start for turn in turns]
        self._reach = list(accumulate((turn.end for turn in turns), max))

    def rows(self, span: Span) -> list[int]:
        first, last = bisect_left(self._reach, span.start), bisect_left(self._starts, span.end)
        return [row for row in range(first, last) if self._turns[row].end > span.start]

    def nearest(self, span: Span) -> int | None:
        """The row of the turn that overlaps the span most."""
        return max(self.rows(span), key=lambda row: self._turns[row].overlap(span), default=None)

    def touching(self, span: Span) -> list[Turn]:
        return [self._turns[row] for row in self.rows(span)]


def _heirs(mark: Mark, index: TurnIndex) -> list[Turn]:
    """The same speaker's turns that the mark lies in or over. Failing those, another's that between them fill it."""
    near = index.touching(mark)
    same = [t for t in near if t.speaker == mark.speaker and t.overlap(mark) >= min(t.duration, mark.duration) / 2]
    by_speaker = defaultdict(list)
    for turn in near:
        if turn.overlap(mark) > turn.duration / 2:
            by_speaker[turn.speaker].append(turn)

    def filled(turns: list[Turn]) -> float:
        return sum(turn.overlap(mark) for turn in turns)

    others = max(by_speaker.values(), key=filled, default=[])
    return others if filled(others) >= max(mark.duration / 2, 2 * filled(same)) else same
