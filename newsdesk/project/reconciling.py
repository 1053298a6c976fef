"""Making one history of two versions of an annotator's file."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.mark import Mark
from newsdesk.core.span import Span
from newsdesk.core.variables import VARIABLES
from newsdesk.project.entries import Entries, Entry, Key, Mend, Note, Removal, Rename, key_of, of_type, superseding
from newsdesk.project.overlay import new_names
from newsdesk.project.three_way import Conflict, combine, content, extent, stretches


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
        variable = VARIABLES[later.kind]
        was, now = (variable.wording(mark.value) or "none" for mark in (earlier, later))
        result.conflicts.append(Conflict(later.start, later.end, f"the {variable.noun} is “{now}”, and was “{was}”"))
    elif isinstance(earlier, Rename) and isinstance(later, Rename) and earlier.name != later.name:
        result.conflicts.append(Conflict(0, 0, f"{later.speaker} is named “{later.name}”, and was “{earlier.name}”"))


def _edited_stretches(*sides: Entries) -> Iterator[list[Key]]:
    """The keys of the edits to turns, grouped where they share time, since those make sense only together."""
    places = []
    for key in (key for key in sides[0] | sides[1] if key[0] == "mend"):
        edits = (edit for side in sides if isinstance(edit := side.get(key), Mend))
        if spans := [span for edit in edits for span in (edit.turn, edit.original) if span]:
            places.append(_Place(extent(spans).start, extent(spans).end, key))
        else:
            yield [key]
    for (stretch,) in stretches(places):
        yield [place.key for place in stretch]


def _replaces(new: Entry | None, old: Entry) -> bool:
    """Whether whoever made `new` had seen `old`. In format 1, which does not say, the later is taken to have."""
    if not isinstance(new, Mend | Removal):
        return False
    if new.earlier or (isinstance(new, Mend) and (new.original is None or new.original.text is not None)):
        return new.when == old.when or old.when in new.earlier
    return new.when >= old.when and (isinstance(new, Removal) or isinstance(old, Removal) or new == old)


def _combine(result: Reconciled, ours: Entries, here: Entries, there: Entries) -> None:
    loser, winner = sorted((here, there), key=lambda side: (_latest(side), repr(side)))
    edits = {edit.id: edit for side in (loser, winner) for edit in of_type(side, Mend)}
    originals = {
        name: Turn(old.start, old.end, old.speaker or "", old.text or "", id=name)
        for name, edit in edits.items()
        if (old := edit.original)
    }
    # What one side has since replaced is no part of the other's case.
    kept_side, other_side = [
        _turns(side | {key: new for key, new in other.items() if key in side and _replaces(new, side[key])}, originals)
        for side, other in ((winner, loser), (loser, winner))
    ]
    turns, conflicts = combine(_turns({}, originals), kept_side, other_side, "another copy's")
    by_id, when = {turn.id: turn for turn in turns}, _latest(winner)
    for key in dict.fromkeys([*loser, *winner, *(("mend", name) for name in by_id)]):
        turn, edit = by_id.get(key[1]), edits.get(key[1], Mend(key[1], when))
        untouched = turn and key[1] in originals and content(turn) == content(originals[key[1]])
        entry: Entry = Removal(key, when) if untouched or (edit.turn and not (turn or edit.original)) else edit
        if isinstance(entry, Mend):
            entry = replace(entry, turn=turn, recut=entry.recut or bool(entry.turn and not turn))
        elif not (key[1] in edits or untouched):
            entry = (loser | winner)[key]
        if key[1] in edits or turn:
            result.taken[key] = superseding(winner.get(key), superseding(loser.get(key), entry))
    result.conflicts.extend(conflicts)
    kept = "".join(turn.text.replace(" ", "") for turn in turns)
    for lost in other_side if conflicts and turns else ():
        if lost.text.replace(" ", "") not in kept and lost not in originals.values():
            turn = max(turns, key=lost.overlap)
            _take(result, ours, Note(turn.start, turn.end, turn.id, f"Another copy had: {lost.text}", when))


def _turns(side: Entries, originals: dict[str, Turn]) -> list[Turn]:
    turns = originals | {edit.id: edit.turn for edit in of_type(side, Mend)}
    return sorted(filter(None, turns.values()), key=lambda turn: turn.start)


def _latest(side: Entries) -> datetime:
    return max(entry.when for entry in side.values())


def _share_names(taken: Entries, ours: Entries, theirs: Entries) -> None:
    """An edited turn holds its speaker's name, so it must follow a renaming that the other side made."""
    merged = ours | taken
    names = new_names(merged)
    for side in (ours, theirs):
        known = new_names(side)
        unseen = {known.get(old, old): new for old, new in names.items() if known.get(old, old) != new}
        for edit in of_type(merged, Mend) if unseen else ():
            if (own := side.get(key_of(edit))) and _replaces(edit, own) and edit.renamed(unseen) != edit:
                taken[key_of(edit)] = superseding(edit, edit.renamed(unseen))
