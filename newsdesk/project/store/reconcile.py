"""Making one history of two versions of an annotator's file."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.mark import Mark
from newsdesk.core.span import Span
from newsdesk.core.variables import variable_called
from newsdesk.project.editing.overlay import new_names
from newsdesk.project.editing.three_way import Conflict, combine, content, extent, stretches
from newsdesk.project.store.entries import (
    Entries,
    Entry,
    Key,
    Note,
    Removal,
    Rename,
    TurnEdit,
    key_of,
    of_type,
    superseding,
)


class Reconciled(NamedTuple):
    # What our file needs in order to hold both.
    taken: Entries
    conflicts: list[Conflict]


class _Place(Span, frozen=True):
    key: Key


def reconcile(ours: Entries, theirs: Entries) -> Reconciled:
    """Of two entries for one thing the later holds, and notes are joined.

    Edits to one stretch of turns are combined. Where they contradict each other the later side's hold, and a flag
    keeps what the other had.
    """
    result = Reconciled({}, [])
    for key, entry in theirs.items():
        if key[0] != "mend":
            _take(result, ours, entry)
    for keys in _edited_stretches(ours, theirs):
        here, there = ({key: side[key] for key in keys if key in side} for side in (ours, theirs))
        if all(_replaces(here.get(key), entry) for key, entry in there.items()):
            continue
        if all(_replaces(there.get(key), entry) for key, entry in here.items()):
            result.taken.update(there)
        else:
            _combine(result, ours, here, there)
    _share_names(result.taken, ours, theirs)
    return result


def _take(result: Reconciled, ours: Entries, entry: Entry) -> None:
    key = key_of(entry)
    old = result.taken.get(key) or ours.get(key)
    if isinstance(old, Note) and isinstance(entry, Note) and old.text not in entry.text:
        if entry.text not in old.text:
            result.taken[key] = replace(old, text=f"{old.text} / {entry.text}", when=max(old.when, entry.when))
        return
    if old is None or entry.when > old.when:
        result.taken[key] = entry
    earlier, later = sorted((old or entry, entry), key=lambda each: each.when)
    if isinstance(earlier, Mark) and isinstance(later, Mark) and earlier.value != later.value:
        variable = variable_called(later.kind)
        was, now = (variable.wording(mark.value) or "none" for mark in (earlier, later))
        result.conflicts.append(Conflict(later.start, later.end, f"the {variable.noun} is “{now}”, and was “{was}”"))
    elif isinstance(earlier, Rename) and isinstance(later, Rename) and earlier.name != later.name:
        result.conflicts.append(Conflict(0, 0, f"{later.speaker} is named “{later.name}”, and was “{earlier.name}”"))


def _edited_stretches(*sides: Entries) -> Iterator[list[Key]]:
    """The keys of the edits to turns, grouped where they share time, since those make sense only together."""
    places = []
    for key in (key for key in sides[0] | sides[1] if key[0] == "mend"):
        edits = (edit for side in sides if isinstance(edit := side.get(key), TurnEdit))
        if spans := [span for edit in edits for span in (edit.turn, edit.original) if span]:
            places.append(_Place(extent(spans).start, extent(spans).end, key))
        else:
            yield [key]
    for (stretch,) in stretches(places):
        yield [place.key for place in stretch]


def _replaces(new: Entry | None, old: Entry) -> bool:
    """Whether whoever made `new` had seen `old`. In format 1, which does not say, the later is taken to have."""
    if not isinstance(new, TurnEdit | Removal):
        return False
    if new.earlier or (isinstance(new, TurnEdit) and (new.original is None or new.original.text is not None)):
        return new.when == old.when or old.when in new.earlier
    return new.when >= old.when and (isinstance(new, Removal) or isinstance(old, Removal) or new == old)


def _combine(result: Reconciled, ours: Entries, here: Entries, there: Entries) -> None:
    loser, winner = sorted((here, there), key=lambda side: (bool(_edits(side)), _latest(side), repr(side)))
    when, kept, other = max(_latest(here), _latest(there)), _edits(winner), _edits(loser)
    # New words that one side gave a turn, having seen the other's, are no conflict.
    for side, rivals in ((kept, other), (other, kept)):
        side |= {name: new for name, new in rivals.items() if name in side and _rewords(new, side[name])}
    if _share_originals(kept, other):
        # An edit of format 1 does not say what its turn was, but its rival may.
        known = other | kept | {name: e for name, e in other.items() if e.original and e.original.text is not None}
        originals = _originals(known)
        ancestor, later, earlier = (_turns(originals, side) for side in ({}, kept, other))
        turns, conflicts = combine(ancestor, later, earlier, "the earlier")
        edits = _edits_making(turns, known, when)
    else:
        turns, edits, span = tuple(_turns({}, kept)), kept, extent(_turns(_originals(other), {}) + _turns({}, other))
        conflicts = [Conflict(span.start, span.end, "the earlier edits, made on other turns, were not taken")]
    for key in dict.fromkeys([*here, *there, *(("mend", name) for name in edits)]):
        # A record of an adopted deletion is no edit, and stays.
        records = (old for side in (winner, loser) if isinstance(old := side.get(key), TurnEdit) and not _is_edit(old))
        entry = edits.get(key[1]) or next(records, None) or Removal(key, when)
        result.taken[key] = superseding(winner.get(key), superseding(loser.get(key), entry))
    result.conflicts.extend(conflicts)
    words = "".join(turn.text.replace(" ", "") for turn in turns)
    for lost in _turns({}, other) if conflicts and turns else ():
        if lost.text.replace(" ", "") not in words:
            turn = max(turns, key=lost.overlap)
            _take(result, ours, Note(turn.start, turn.end, turn.id, f"Another copy had: {lost.text}", when))


def _is_edit(entry: TurnEdit) -> bool:
    return bool(entry.turn or entry.original)


def _edits(side: Entries) -> dict[str, TurnEdit]:
    return {edit.id: edit for edit in of_type(side, TurnEdit) if _is_edit(edit)}


def _rewords(new: TurnEdit, old: TurnEdit) -> bool:
    return bool(new.turn and old.turn and _replaces(new, old) and content(new.turn)[:2] == content(old.turn)[:2])


def _share_originals(one: Mapping[str, TurnEdit], other: Mapping[str, TurnEdit]) -> bool:
    """Whether both began from the same turns. They did not if one copy was analyzed again, or adopted edits."""
    for ours, theirs in product(one.values(), other.values()):
        first, second = ours.original, theirs.original
        if ours.id == theirs.id and (first and first.edges) != (second and second.edges):
            return False
        if first and second and first.overlap(second) and not (ours.id in other and theirs.id in one):
            return False
    return True


def _originals(edits: Mapping[str, TurnEdit]) -> dict[str, Turn]:
    olds = ((name, edit.original) for name, edit in edits.items() if edit.original)
    return {name: Turn(old.start, old.end, old.speaker or "", old.text or "", id=name) for name, old in olds}


def _turns(originals: Mapping[str, Turn], edits: Mapping[str, TurnEdit]) -> list[Turn]:
    turns = {**originals, **{name: edit.turn for name, edit in edits.items()}}
    return sorted(filter(None, turns.values()), key=lambda turn: turn.start)


def _edits_making(turns: Sequence[Turn], known: Mapping[str, TurnEdit], when: datetime) -> dict[str, TurnEdit]:
    """Of the originals of the known edits."""
    by_id, originals = {turn.id: turn for turn in turns}, _originals(known)
    edits = {}
    for name in originals | by_id:
        turn, edit = by_id.get(name), known.get(name, TurnEdit(name, when))
        if turn != originals.get(name):
            edits[name] = replace(edit, turn=turn, recut=edit.recut or bool(edit.turn and not turn))
    return edits


def _latest(side: Entries) -> datetime:
    return max(entry.when for entry in side.values())


def _share_names(taken: Entries, ours: Entries, theirs: Entries) -> None:
    """An edited turn holds its speaker's name, so it must follow a renaming that the other side made."""
    merged = ours | taken
    names = new_names(merged)
    for side in (ours, theirs):
        known = new_names(side)
        unseen = {known.get(old, old): new for old, new in names.items() if known.get(old, old) != new}
        for edit in of_type(merged, TurnEdit) if unseen else ():
            if (own := side.get(key_of(edit))) and _replaces(edit, own) and edit.renamed(unseen) != edit:
                taken[key_of(edit)] = superseding(edit, edit.renamed(unseen))
