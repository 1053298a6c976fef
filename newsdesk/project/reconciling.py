"""Making one of two versions of an annotator's file."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from newsdesk.project.entries import Entries, Entry, Key, Mend, Note, Updates, key_of


def reconciled(ours: Entries, theirs: Entries) -> Updates:
    """What our file needs in order to hold both. Of two entries for one thing the later holds, and notes are joined.

    Mends to one stretch only make sense together, so each stretch is taken whole from the side that mended it last.
    Words that only the other side has are kept in a flag.
    """
    updates: Updates = {}

    def take(entry: Entry) -> None:
        key = key_of(entry)
        old = updates.get(key) or ours.get(key)
        if isinstance(old, Note) and isinstance(entry, Note) and old.text not in entry.text:
            if entry.text not in old.text:
                updates[key] = replace(old, text=f"{old.text} / {entry.text}", when=max(old.when, entry.when))
        elif old is None or entry.when > old.when:
            updates[key] = entry

    for key, entry in theirs.items():
        if key[0] != "mend":
            take(entry)
    differing = [key for key in ours | theirs if key[0] == "mend" and ours.get(key) != theirs.get(key)]
    for keys in _stretches(differing, ours, theirs):
        here, there = ([side[key] for key in keys if key in side] for side in (ours, theirs))
        winners, losers = sorted((here, there), key=_latest, reverse=True)
        if winners is there:
            updates |= {key: theirs.get(key) for key in keys}
        for note in _words_only_in(losers, winners):
            take(note)
    return updates


def _latest(entries: list[Entry]) -> tuple[bool, datetime | None]:
    return bool(entries), max((entry.when for entry in entries), default=None)


def _stretches(keys: Iterable[Key], *sides: Entries) -> list[list[Key]]:
    """The keys, grouped where their mends share time. Two people's turns that merely overlap stay apart."""
    groups: list[list[tuple[Key, Mend | None]]] = []
    for key in keys:
        group: list[tuple[Key, Mend | None]] = [(key, None)]
        group += [(key, mend) for side in sides if isinstance(mend := side.get(key), Mend)]
        linked = [other for other in groups if any(a and b and _meet(a, b) for _, a in group for _, b in other)]
        groups = [other for other in groups if other not in linked] + [sum(linked, group)]
    return [list(dict.fromkeys(key for key, _ in group)) for group in groups]


def _meet(one: Mend, other: Mend) -> bool:
    spans = [[span for span in (mend.turn, mend.original) if span] for mend in (one, other)]
    if not any(a.overlap(b) for a in spans[0] for b in spans[1]):
        return False
    # A turn that has grown over another, or is gone, matters to whoever spoke there.
    return not (one.turn and other.turn) or one.turn.speaker == other.turn.speaker or _grew(one) or _grew(other)


def _grew(mend: Mend) -> bool:
    return bool(mend.turn and mend.original and mend.turn.overlap(mend.original) < mend.turn.duration)


def _words_only_in(losers: list[Entry], winners: list[Entry]) -> Iterator[Note]:
    kept = sorted((each.turn for each in winners if isinstance(each, Mend) and each.turn), key=lambda turn: turn.start)
    words = "".join("".join(turn.text for turn in kept).split())
    for loser in losers:
        if kept and isinstance(loser, Mend) and loser.turn and "".join(loser.turn.text.split()) not in words:
            turn = max(kept, key=loser.turn.overlap)
            text = f"Another copy had: {loser.turn.text}"
            yield Note(turn.start, turn.end, turn.id, text, max(each.when for each in winners))
