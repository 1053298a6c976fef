"""A person's changes to one broadcast's summary."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.length import Length
from newsdesk.core.span import Span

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


class SummaryEdits(Struct, frozen=True, omit_defaults=True):
    cuts: tuple[CutEdit, ...] = ()
    # Turn ids in the order to play them. Cuts not named here follow their neighbours in the broadcast.
    order: tuple[str, ...] = ()
    # The length at which the edits were made.
    length: Length | None = None
    # Edits to digests that were made from this broadcast, by `digest_key`. Their turn ids read BROADCAST/TURN.
    digests: dict[str, "SummaryEdits"] = {}

    def with_cut(self, edit: CutEdit) -> "SummaryEdits":
        """These edits with `edit` in place of the one for the same turn. An edit that decides nothing is removed."""
        others = tuple(cut for cut in self.cuts if cut.turn != edit.turn)
        return replace(self, cuts=others if edit == CutEdit(edit.turn, edit.span) else (*others, edit))


def digest_key(broadcast_ids: Iterable[str]) -> str:
    return " + ".join(sorted(broadcast_ids))
