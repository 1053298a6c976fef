"""A summary or digest that is kept under a name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.cuts import CutEdit, Selection, Stretch, SummaryEdits
from newsdesk.core.retiming import Retiming
from newsdesk.core.span import Span

MOST_BROADCASTS, LONGEST_NAME = 50, 120


class LockedCut(Span, frozen=True, omit_defaults=True):
    """A cut as it played when it was locked, with all that a model had said of it."""

    # The key of its turn, as in `CutEdit`, and the turn's span.
    turn: str
    span: Span
    story: Span
    speaker: str = ""
    role: Role | None = None
    topic: str | None = None
    story_id: str = ""
    introduction: bool = False
    introduced: bool = False
    # How many seconds of its first sentence the cut before it plays, where their turns overlap.
    begun: float = 0.0


class Lock(Struct, frozen=True, omit_defaults=True):
    # In playing order.
    cuts: tuple[LockedCut, ...]
    # The edits that those cuts already show.
    edits: SummaryEdits = SummaryEdits()


# What is about one broadcast of a summary.
_Part = CutEdit | LockedCut | Stretch


class SavedSummary(Struct, frozen=True, omit_defaults=True):
    """Of several broadcasts it is a digest, and the keys of its turns read BROADCAST/TURN."""

    id: str
    name: str
    broadcasts: Annotated[tuple[str, ...], Meta(min_length=1)]
    selection: Selection = "model"
    # Whose marks it plays, where `selection` is "marked".
    marker: str | None = None
    edits: SummaryEdits = SummaryEdits()
    lock: Lock | None = None

    @property
    def is_digest(self) -> bool:
        return len(self.broadcasts) > 1

    def source_of(self, key: str) -> tuple[str, str]:
        """The broadcast that a key is about, and the turn's id in it."""
        if not self.is_digest:
            return self.broadcasts[0], key
        name = max((name for name in self.broadcasts if key.startswith(f"{name}/")), key=len, default="")
        return name, key.removeprefix(f"{name}/")

    def of_broadcasts(self, broadcast_ids: Sequence[str], renamed: Mapping[str, str] | None = None) -> "SavedSummary":
        """Made from those in place of its own. What was decided about any that stay, or are only `renamed`, is kept."""
        ids, new_names = tuple(dict.fromkeys(broadcast_ids)), renamed or {}

        def key(old: str) -> str | None:
            name, turn = self.source_of(old)
            name = new_names.get(name, name)
            return None if name not in ids else f"{name}/{turn}" if len(ids) > 1 else turn

        def rekeyed(part: _Part) -> _Part | None:
            if isinstance(part, Stretch):
                name = new_names.get(part.broadcast, part.broadcast)
                return replace(part, broadcast=name) if name in ids else None
            return replace(part, turn=new) if (new := key(part.turn)) else None

        changed = self._with_each_part(rekeyed)
        order = tuple(filter(None, map(key, self.edits.order)))
        return replace(changed, broadcasts=ids, edits=replace(changed.edits, order=order))

    def retimed(self, retiming_of: Callable[[str], Retiming]) -> "SavedSummary":
        def moved(part: _Part) -> _Part:
            name = part.broadcast if isinstance(part, Stretch) else self.source_of(part.turn)[0]
            return retiming_of(name).applied(part)

        return self._with_each_part(moved)

    def _with_each_part(self, change: Callable[[Any], Any]) -> "SavedSummary":
        """`change` gives None to leave one out."""

        def changed(parts: Sequence[_Part]) -> tuple[Any, ...]:
            return tuple(filter(None, map(change, parts)))

        def of_edits(edits: SummaryEdits) -> SummaryEdits:
            return replace(edits, cuts=changed(edits.cuts), kept=changed(edits.kept), struck=changed(edits.struck))

        lock = self.lock and Lock(changed(self.lock.cuts), of_edits(self.lock.edits))
        return replace(self, edits=of_edits(self.edits), lock=lock)


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken in any case."""
    folded = {each.casefold() for each in taken}
    names = chain([name], (f"{name[: LONGEST_NAME - len(str(number)) - 3]} ({number})" for number in count(2)))
    return next(each for each in names if each.casefold() not in folded)
