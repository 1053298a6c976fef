"""One person's label on one turn, and how marks find their turns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Label, Story, Turn
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.core.variables import VARIABLES


class Origin(StrEnum):
    HAND = "hand"
    # By hand, with suggestions and colleagues' marks hidden.
    BLIND = "blind"
    ACCEPTED = "accepted"
    IMPORTED = "imported"


class Mark(Span, frozen=True, omit_defaults=True, tag="mark"):
    """Its span and speaker are its turn's, so that it can find another turn if that one goes."""

    turn: str
    # The variable's name.
    kind: str
    # None where a label was taken away, which an import or a merge must not undo.
    value: Label | None
    how: Origin
    when: datetime
    speaker: str = ""
    estimated: bool = False
    # Set along with another turn of the speaker or story, so the annotator may not have heard this one.
    spread: bool = False
    # Of a topic: which story it is the title of.
    story_id: str = ""
    # What the file holds, where the codebook has since renamed, merged or removed that value. Never stored.
    made_as: Label | None = None

    def __post_init__(self) -> None:
        if self.value is not None and self.kind in VARIABLES and not VARIABLES[self.kind].allows(self.value):
            raise ValueError(f"{self.value!r} is not a {self.kind} label")

    @classmethod
    def of(
        cls, turn: Turn, kind: str, value: Label | Story | None, how: Origin, when: datetime, spread: bool = False
    ) -> "Mark":
        story_id, value = value if isinstance(value, Story) else ("", value)
        story_id = "" if story_id == value else story_id
        return cls(
            turn.start, turn.end, turn.id, kind, value, how, when, turn.speaker, turn.estimated, spread, story_id
        )

    def moved_to(self, turn: Turn) -> "Mark":
        return replace(
            self, start=turn.start, end=turn.end, turn=turn.id, speaker=turn.speaker, estimated=turn.estimated
        )

    def covers(self, other: Span) -> bool:
        """Whether it was made on most of that span."""
        return self.overlap(other) > 0.9 * other.duration

    def fits(self, turn: Turn) -> bool:
        """Whether it was made on this very turn. Estimated times may have been replaced since."""
        return self.turn == turn.id and (self.estimated or (self.start == turn.start and self.end == turn.end))


MarksByTurn = dict[tuple[str, str], Mark]


class Attachment(NamedTuple):
    marks: MarksByTurn
    # Marks that found no turn, or only one that another label has taken.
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
    candidates = defaultdict(list)
    index = TurnIndex(turns if loose else ())
    for mark in loose:
        for turn in index.heirs(mark, mark.speaker) or ([by_id[mark.turn]] if mark.turn in by_id else []):
            candidates[turn.id, mark.kind].append(mark)
    placed: set[Mark] = set()
    for key, rivals in candidates.items():
        turn, own = by_id[key[0]], attached.get(key)
        # A turn's own mark gives way only to a later one over the whole of it, as from a merged copy.
        if able := [m for m in rivals if not own or (m.when > own.when and m.covers(turn))]:
            attached[key] = prevailing(able, turn)
        # A mark that the annotator has since replaced is not lost.
        holder = attached[key]
        placed.update(m for m in rivals if m.value == holder.value or (m.when < holder.when and holder.overlap(m)))
    return Attachment(attached, [mark for mark in loose if mark not in placed and mark.value is not None])


def prevailing(marks: Sequence[Mark], turn: Span) -> Mark:
    """Of marks of one kind that meet in one turn: the summary mark of any, else the label of the longest."""
    return max(marks, key=lambda mark: (mark.value is True, mark.value is not None, mark.overlap(turn)))


def with_marks(turns: Iterable[Turn], marks: MarksByTurn, names: Iterable[str] | None = None) -> list[Turn]:
    """The turns with their marks as labels. Given the variables' `names`, it need not look through all the marks."""
    coded = sorted(set((name for _, name in marks) if names is None else names) - VARIABLES.keys())
    return [_marked(turn, marks, coded) for turn in turns]


def _marked(turn: Turn, marks: MarksByTurn, names: Sequence[str]) -> Turn:
    labels: dict[str, Any] = dict.fromkeys(VARIABLES)
    story_id = ""
    for kind in VARIABLES:
        if mark := marks.get((turn.id, kind)):
            labels[kind] = _CANONICAL.get((kind, mark.value), mark.value)
            story_id = story_id or mark.story_id
    coded = (marks.get((turn.id, name)) for name in names)
    codes = {mark.kind: mark.value for mark in coded if mark and mark.value is not None}
    return replace(turn, predicted=(), story_id=story_id, codes=codes, **labels)


# A mark read from a file holds "anchor" where a turn holds `Role.ANCHOR`.
_CANONICAL: dict[tuple[str, Label | None], Label] = {
    (kind, value): value for kind, variable in VARIABLES.items() for value in variable.values
}
