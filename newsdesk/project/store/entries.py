"""What an annotator's file holds. Each entry has a key, and the time that it was made."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark
from newsdesk.core.span import Span
from newsdesk.core.verdict import Verdict

Key = tuple[str, ...]


class Original(Span, frozen=True, omit_defaults=True):
    """A turn as it was before it was edited, which tells just what the edit changed."""

    # None in edits of format 1.
    speaker: str | None = None
    text: str | None = None

    @property
    def edges(self) -> tuple[float, float]:
        return self.start, self.end


class TurnEdit(Struct, frozen=True, omit_defaults=True, tag="mend"):
    """A turn changed, added or (with no `turn`) deleted, over the turns beneath."""

    id: str
    when: datetime
    turn: Turn | None = None
    # None for a new turn.
    original: Original | None = None
    # Of a deleted turn: it was merged into another, which has taken over its marks.
    merged: bool = False
    # When those marks were made, which tells them from any that another copy has. None in format 1.
    marks_taken: tuple[datetime, ...] | None = None
    # Of a deleted turn: others cover its time, and its marks go to those.
    recut: bool = False
    imported: bool = False
    # When each of the versions that it replaces was made, which tells a later version from a rival one.
    earlier: tuple[datetime, ...] = ()

    def took_over(self, mark: Mark) -> bool:
        return self.merged and (self.marks_taken is None or mark.when in self.marks_taken)

    def renamed(self, names: Mapping[str, str]) -> "TurnEdit":
        turn, original = self.turn, self.original
        return replace(
            self,
            turn=turn and replace(turn, speaker=names.get(turn.speaker, turn.speaker)),
            original=original and replace(original, speaker=names.get(original.speaker or "", original.speaker)),
        )


class Rename(Struct, frozen=True, omit_defaults=True, tag="rename"):
    """Another name for a speaker of the turns beneath."""

    speaker: str
    name: str
    when: datetime
    imported: bool = False


class Declined(Struct, frozen=True, omit_defaults=True, tag="declined"):
    """An unnamed speaker is not who they sound like or, with `naming`, their recurring voice is not worth a name."""

    speaker: str
    when: datetime
    naming: bool = False


class Note(Span, frozen=True, tag="note"):
    turn: str
    text: str
    when: datetime


class StoredVerdict(Struct, frozen=True, tag="verdict"):
    verdict: Verdict
    when: datetime


class StoredSummaryEdits(Struct, frozen=True, tag="summary"):
    edits: SummaryEdits
    when: datetime


class Boundary(Span, frozen=True, tag="boundary"):
    """An adjudicator's word on whether a story starts at a turn. It leaves the stories' names free to change."""

    turn: str
    starts: bool
    # For the story that it starts, should the team's topics have none there.
    topic: str
    when: datetime


class Detail(Struct, frozen=True, tag="detail"):
    """The team's correction of a broadcast's date or outlet. Empty where it has none."""

    name: Literal["date", "outlet"]
    value: str
    when: datetime


class Removal(Struct, frozen=True, omit_defaults=True, tag="removed"):
    """Stands in the file for an entry that was taken away, so that merging an older copy does not bring it back."""

    key: Key
    when: datetime
    # As in `TurnEdit`, where it took one away.
    earlier: tuple[datetime, ...] = ()


Entry = Mark | TurnEdit | Rename | Declined | Note | StoredVerdict | StoredSummaryEdits | Boundary | Detail | Removal
E = TypeVar("E", bound=Entry)
Entries = dict[Key, Entry]
# New entries by key, with None to remove one.
Updates = dict[Key, Entry | None]

SUMMARY_EDITS_KEY: Key = ("summary",)
# The annotator under whose name the team's own decisions are kept: adjudicated labels and adopted edits.
AGREED = "agreed"
_INSTANT = timedelta(microseconds=1)
_last_time = datetime.min.replace(tzinfo=UTC)


def key_of(entry: Entry) -> Key:
    match entry:
        case Mark():
            return "mark", entry.turn, entry.kind
        case TurnEdit():
            return "mend", entry.id
        case Rename():
            return "rename", entry.speaker
        case Declined():
            return "declined", entry.speaker
        case Note():
            return "note", entry.turn
        case StoredVerdict():
            return "verdict", entry.verdict.turn_id, entry.verdict.kind
        case StoredSummaryEdits():
            return SUMMARY_EDITS_KEY
        case Boundary():
            return "boundary", entry.turn
        case Detail():
            return "detail", entry.name
        case Removal():
            return entry.key


def keyed(*entries: Entry) -> Updates:
    return {key_of(entry): entry for entry in entries}


def of_type(entries: Mapping[Key, Entry | None], wanted: type[E]) -> list[E]:
    return [entry for entry in entries.values() if isinstance(entry, wanted)]


def updated(entries: Entries, updates: Mapping[Key, Entry | None]) -> Entries:
    result = dict(entries)
    for key, entry in updates.items():
        if entry is None or isinstance(entry, Removal):
            result.pop(key, None)
        else:
            result[key] = entry
    return result


def is_same(one: Entry | None, other: Entry | None) -> bool:
    """Whether they say the same, whenever they were made."""
    if isinstance(one, TurnEdit) and isinstance(other, TurnEdit):
        one = replace(one, earlier=other.earlier)
    if isinstance(one, Mark) and isinstance(other, Mark):
        one = replace(one, made_as=other.made_as)
    return one == other or bool(one and other and replace(one, when=other.when) == other)


def superseding(old: Entry | None, new: Entry) -> Entry:
    """`new`, dated so that it prevails over `old` in any merge, even if it is an undo or a slow clock made it."""
    if old and isinstance(old, TurnEdit | Removal) and isinstance(new, TurnEdit | Removal) and key_of(new)[0] == "mend":
        earlier = tuple(sorted({*old.earlier, old.when, *new.earlier}))
        return replace(new, when=max(new.when, old.when + _INSTANT), earlier=earlier)
    return replace(new, when=old.when + _INSTANT) if old and new.when < old.when else new


def now() -> datetime:
    """Never the same twice, although Windows' clock ticks slowly."""
    global _last_time
    _last_time = max(datetime.now(UTC), _last_time + _INSTANT)
    return _last_time
