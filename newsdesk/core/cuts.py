"""A person's changes to one broadcast's summary."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.length import Length
from newsdesk.core.span import Span, without

# What a summary is made from: the model's ranking, a person's summary marks, or every soundbite.
Selection = Literal["model", "marked", "soundbites"]


class CutEdit(Struct, frozen=True, omit_defaults=True):
    """What a person decided about one turn. Like a mark, it names the turn by id and by span."""

    turn: str
    span: Span
    state: Literal["pinned", "dropped"] | None = None
    # The part of the source to play, in place of the part that newsdesk would choose.
    trim: Span | None = None
    # True plays a soundbite without the sentence that introduces it.
    bare: bool = False
    # Cuts that were dropped from a turn which has others.
    skipped: tuple[Span, ...] = ()
    # What was playing of it when it was dropped.
    played: tuple[Span, ...] = ()
    # True if it was not in the summary until it was pinned.
    added: bool = False


class Stretch(Span, frozen=True, omit_defaults=True):
    """Some words, known only by their time in a recording, so that it holds however the turns and words change."""

    broadcast: str
    # True for words that were not in the summary until a person put them there.
    added: bool = False


def stretches_without(stretches: Iterable[Stretch], holes: Iterable[Stretch]) -> tuple[Stretch, ...]:
    holes = list(holes)
    return tuple(
        part for each in stretches for part in without(each, (h for h in holes if h.broadcast == each.broadcast))
    )


class SummaryEdits(Struct, frozen=True, omit_defaults=True):
    cuts: tuple[CutEdit, ...] = ()
    # Turn ids in the order to play them. Cuts not named here follow their neighbours in the broadcast.
    order: tuple[str, ...] = ()
    # The length at which the edits were made.
    length: Length | None = None
    # Words that are in the script whatever else is, and words that are never heard. Kept words may be struck too.
    kept: tuple[Stretch, ...] = ()
    struck: tuple[Stretch, ...] = ()
    # From formats 1 and 2, and read as saved summaries: edits to the digests that were made from this broadcast.
    digests: dict[str, "SummaryEdits"] = {}

    def of_broadcast(self, broadcast_id: str) -> "SummaryEdits":
        """A broadcast's own edits, which may have been made in a copy of the project where it had another id."""
        kept, struck = (
            tuple(replace(each, broadcast=broadcast_id) for each in some) for some in (self.kept, self.struck)
        )
        return replace(self, kept=kept, struck=struck)

    def with_cut(self, edit: CutEdit) -> "SummaryEdits":
        """These edits with `edit` in place of the one for the same turn. An edit that decides nothing is removed."""
        others = tuple(cut for cut in self.cuts if cut.turn != edit.turn)
        return replace(self, cuts=others if edit == CutEdit(edit.turn, edit.span) else (*others, edit))
