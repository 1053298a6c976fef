"""An annotator's view of a broadcast: its base turns, under their mends and marks."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.mark import Attachment, Mark, attach, with_marks
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.core.text import join_text, split_turn
from newsdesk.project.entries import Entries, Mend, Rename, Updates, key_of, now

# Shorter remains of a turn that a mend covers are the edges of that same turn.
SHORTEST_REMNANT_SECONDS = 1.0


def mended_turns(base: Sequence[Turn], entries: Entries) -> tuple[Turn, ...]:
    names = {entry.speaker: entry.name for entry in entries.values() if isinstance(entry, Rename)}
    mends = {entry.id: entry for entry in entries.values() if isinstance(entry, Mend)}
    if not names and not mends:
        return tuple(base)
    spans = {turn.id: Span(turn.start, turn.end) for turn in base}
    # Where the base has changed under a mend, the mend still holds, and the new turns make room.
    stale = [mend for mend in mends.values() if mend.original and mend.original != spans.get(mend.id)]
    replaced = mends.keys() - {mend.id for mend in stale}
    index = TurnIndex(base)
    kept = [
        replace(part, speaker=names.get(part.speaker, part.speaker))
        for turn in base
        if turn.id not in replaced
        for part in _outside(turn, [mend.original for mend in stale if mend.original and _displaces(mend, turn, index)])
    ]
    mended = [_with_late_words(mend.turn, index) for mend in mends.values() if mend.turn]
    return tuple(sorted(with_ids([*mended, *kept]), key=lambda turn: turn.start))


def attached_marks(entries: Entries, turns: Sequence[Turn]) -> Attachment:
    """The marks of a deleted turn are strays: a turn that overlapped it must not take them."""
    present = {turn.id for turn in turns}
    gone = {e.id: e for e in entries.values() if isinstance(e, Mend) and e.turn is None and e.id not in present}
    marks = [entry for entry in entries.values() if isinstance(entry, Mark)]
    attached, strays = attach((mark for mark in marks if mark.turn not in gone), turns)
    orphans = [mark for mark in marks if mark.turn in gone and not gone[mark.turn].merged and mark.value is not None]
    return Attachment(attached, strays + orphans)


def annotated(base: Broadcast, entries: Entries) -> Broadcast:
    turns = mended_turns(base.turns, entries)
    marks = attached_marks(entries, turns).marks
    return base.with_turns(with_marks(turn, marks) for turn in turns)


def mends_between(base: Sequence[Turn], turns: Sequence[Turn], *, imported: bool = False) -> Updates:
    """The mends that make `turns` of `base`."""
    before, after = ({turn.id: turn.unlabelled() for turn in side} for side in (base, turns))
    mends = [
        Mend(
            turn_id,
            now(),
            after.get(turn_id),
            Span(old.start, old.end) if (old := before.get(turn_id)) else None,
            imported=imported,
        )
        for turn_id in before | after
        if before.get(turn_id) != after.get(turn_id)
    ]
    return {key_of(mend): mend for mend in mends}


def _displaces(mend: Mend, turn: Turn, base: TurnIndex) -> bool:
    """A remark made over someone else's longer turn is not part of what a mend to that turn stands for."""
    if not (mend.original and mend.original.overlap(turn)):
        return False
    hosts = (other for other in base.touching(turn) if other.speaker != turn.speaker and other.duration > turn.duration)
    is_aside = any(host.overlap(turn) > turn.duration / 2 for host in hosts)
    return mend.id == turn.id or not is_aside or turn.duration > mend.original.duration / 2


def _outside(turn: Turn, spans: Sequence[Span]) -> Iterator[Turn]:
    covering = next((span for span in spans if span.overlap(turn) > 0), None)
    if covering is None:
        yield turn
        return
    if covering.start - turn.start >= SHORTEST_REMNANT_SECONDS:
        yield from _outside(split_turn(turn, covering.start)[0], spans)
    if turn.end - covering.end >= SHORTEST_REMNANT_SECONDS:
        yield from _outside(split_turn(turn, covering.end)[1], spans)


def _with_late_words(turn: Turn, base: TurnIndex) -> Turn:
    """A turn that was mended before the recogniser reached it takes the words heard since."""
    if turn.recognised is not None:
        return turn
    heard = [other.recognised for other in base.touching(turn) if other.recognised is not None]
    if not heard:
        return turn
    words = tuple(word for some in heard for word in some if turn.contains((word.start + word.end) / 2))
    if turn.text:
        return replace(turn, recognised=words)
    return replace(turn, text=join_text(word.text for word in words), words=words, recognised=words)
