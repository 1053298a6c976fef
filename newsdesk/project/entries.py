"""What an annotator's file holds. Each entry has a key, and the time that it was made."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark
from newsdesk.core.span import Span
from newsdesk.core.verdict import Verdict


class Mend(Struct, frozen=True, omit_defaults=True, tag="mend"):
    """A turn changed, added or (with no `turn`) deleted, over the broadcast's base turns."""

    id: str
    when: datetime
    turn: Turn | None = None
    # The base turn that this stands in for; None for a new turn.
    original: Span | None = None
    # Of a deleted turn: it was merged into another, which has taken over its marks.
    merged: bool = False
    imported: bool = False


class Rename(Struct, frozen=True, tag="rename"):
    """Another name for a speaker of the base turns."""

    speaker: str
    name: str
    when: datetime


class Note(Span, frozen=True, tag="note"):
    turn: str
    text: str
    when: datetime


class Ruling(Struct, frozen=True, tag="verdict"):
    verdict: Verdict
    when: datetime


class Cutting(Struct, frozen=True, tag="summary"):
    edits: SummaryEdits
    when: datetime


class Boundary(Span, frozen=True, tag="boundary"):
    """An adjudicator's word on whether a story starts at a turn. It leaves the stories' names free to change."""

    turn: str
    starts: bool
    # For the story that it starts, should the team's topics have none there.
    topic: str
    when: datetime


Key = tuple[str, ...]


class Removal(Struct, frozen=True, tag="removed"):
    """Stands in the file for an entry that was taken away, so that merging an older copy does not bring it back."""

    key: Key
    when: datetime


Entry = Mark | Mend | Rename | Note | Ruling | Cutting | Boundary | Removal
Entries = dict[Key, Entry]
# New entries by key, with None to remove one.
Updates = dict[Key, Entry | None]

CUTTING_KEY: Key = ("summary",)


def key_of(entry: Entry) -> Key:
    match entry:
        case Mark():
            return "mark", entry.turn, entry.kind
        case Mend():
            return "mend", entry.id
        case Rename():
            return "rename", entry.speaker
        case Note():
            return "note", entry.turn
        case Ruling():
            return "verdict", entry.verdict.turn_id, entry.verdict.kind
        case Cutting():
            return CUTTING_KEY
        case Boundary():
            return "boundary", entry.turn
        case Removal():
            return entry.key


def is_same(one: Entry | None, other: Entry | None) -> bool:
    """Whether they say the same, whenever they were made."""
    return one == other or bool(one and other and replace(one, when=other.when) == other)


def keyed(*entries: Entry) -> Updates:
    return {key_of(entry): entry for entry in entries}


def update(entries: Entries, updates: Updates) -> None:
    for key, entry in updates.items():
        if entry is None:
            entries.pop(key, None)
        else:
            entries[key] = entry


def now() -> datetime:
    return datetime.now(UTC)
