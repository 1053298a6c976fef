"""A view of a broadcast: the turns beneath, under one file's edits and marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.mark import Attachment, Mark, attach, with_marks
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.project.store.entries import (
    Entries,
    Note,
    Original,
    Rename,
    TurnEdit,
    Updates,
    keyed,
    now,
    of_type,
    updated,
)
from newsdesk.transcripts.join import is_as_heard, with_recognised
from newsdesk.transcripts.words import middle, split_turn, words_within

# Shorter remains of a turn that an edit covers are the edges of that same turn.
SHORTEST_REMNANT_SECONDS = 1.0
_TANGLED_SECONDS = 0.5


def edited_turns(base: Sequence[Turn], entries: Entries) -> tuple[Turn, ...]:
    names, edits = new_names(entries), of_type(entries, TurnEdit)
    if not names and not edits:
        return tuple(base)
    spans = {turn.id: (turn.start, turn.end) for turn in base}
    replaced = {edit.id for edit in edits if edit.original and spans.get(edit.id) == edit.original.edges}
    # Where the base has changed under an edit, the edit still holds, and the new turns make room.
    claims = [
        (edit.id, span)
        for edit in edits
        if edit.id not in replaced and (span := edit.original or (edit.id in spans and edit.turn))
    ]
    index = TurnIndex(base)
    kept = [
        part
        for turn in base
        if turn.id not in replaced
        for part in _outside(turn, [span for name, span in claims if _displaces(name, span, turn, index)])
    ]
    edited = [_with_late_words(edit.turn, index) for edit in edits if edit.turn]
    return tuple(sorted(with_ids([*edited, *renamed(kept, names)]), key=lambda turn: turn.start))


def attached_marks(entries: Entries, turns: Sequence[Turn]) -> Attachment:
    """The marks of a deleted turn are strays: a turn that overlapped it must not take them."""
    present = {turn.id for turn in turns}
    gone = {e.id: e for e in of_type(entries, TurnEdit) if not (e.turn or e.recut or e.id in present)}
    marks = of_type(entries, Mark)
    attached, strays = attach((mark for mark in marks if mark.turn not in gone), turns)
    orphans = [m for m in marks if m.turn in gone and not gone[m.turn].took_over(m) and m.value is not None]
    return Attachment(attached, strays + orphans)


def annotated(base: Broadcast, entries: Entries) -> Broadcast:
    turns = edited_turns(base.turns, entries)
    marks = attached_marks(entries, turns).marks
    return base.with_turns(with_notes(with_marks(turns, marks), attached_notes(of_type(entries, Note), turns)))


def attached_notes(notes: Sequence[Note], turns: Sequence[Turn]) -> dict[int, Note]:
    """By row. A note outlives its turn, on the nearest one, and those that meet there are joined."""
    index, attached = TurnIndex(turns if notes else ()), dict[int, Note]()
    for note in notes if turns else ():
        row = index.counterpart(note.turn, note)
        row = min(range(len(turns)), key=lambda row: abs(turns[row].start - note.start)) if row is None else row
        other = attached.setdefault(row, note)
        if note.text not in other.text:
            attached[row] = replace(other, text=f"{other.text} / {note.text}".strip(" /"))
    return attached


def with_notes(turns: Iterable[Turn], notes: Mapping[int, Note]) -> list[Turn]:
    return [replace(turn, note=notes[row].text) if row in notes else turn for row, turn in enumerate(turns)]


def new_names(entries: Entries) -> dict[str, str]:
    return {entry.speaker: entry.name for entry in of_type(entries, Rename)}


def renamed(turns: Iterable[Turn], names: Mapping[str, str]) -> list[Turn]:
    return [replace(turn, speaker=names[turn.speaker]) if turn.speaker in names else turn for turn in turns]


def renaming(base: Sequence[Turn], entries: Entries, names: Mapping[str, str]) -> Updates:
    """What gives new names to speakers as the entries show them."""
    shown = {turn.speaker: turn.speaker for turn in base} | new_names(entries)
    updates = keyed(*(Rename(speaker, names[name], now()) for speaker, name in shown.items() if name in names))
    edits = ((edit, edit.renamed(names)) for edit in of_type(entries, TurnEdit))
    return updates | keyed(*(replace(new, when=now(), imported=False) for old, new in edits if new != old))


def replacing(entries: Entries, shown: Turn | None, turn: Turn | None) -> TurnEdit:
    """The edit that puts `turn` in place of one on show. Either may be None, to add or to delete."""
    subject = turn or shown
    assert subject
    earlier = entries.get(("mend", subject.id))
    if isinstance(earlier, TurnEdit) and (earlier.turn or earlier.original):
        original = earlier.original
    else:
        original = Original(shown.start, shown.end, shown.speaker, shown.text) if shown else None
    return TurnEdit(subject.id, now(), turn and turn.unlabelled(), original)


def edits_towards(base: Sequence[Turn], entries: Entries, wanted: Sequence[Turn]) -> Updates:
    """What the entries need in order to show the `wanted` turns."""
    updates = renaming(base, entries, names_changed(edited_turns(base, entries), wanted))
    entries = updated(entries, updates)
    before, after = ({turn.id: turn.unlabelled() for turn in side} for side in (edited_turns(base, entries), wanted))
    index = TurnIndex(wanted)
    for name, turn in (before | after).items():
        if before.get(name) != after.get(name):
            recut = name not in after and bool(index.heirs(turn))
            updates |= keyed(replace(replacing(entries, before.get(name), after.get(name)), recut=recut))
    return updates


def names_changed(before: Sequence[Turn], after: Sequence[Turn]) -> dict[str, str]:
    """For each speaker whose name has gone, the one that most of their turns now have."""
    speakers = {turn.id: turn.speaker for turn in after}
    present = {"", *speakers.values()}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for turn in before:
        if turn.speaker not in present and turn.id in speakers:
            counts[turn.speaker][speakers[turn.id]] += 1
    return {old: new.most_common(1)[0][0] for old, new in counts.items()}


def _displaces(edit_id: str, claim: Span, turn: Turn, base: TurnIndex) -> bool:
    """A remark made over someone else's longer turn is not part of what an edit to that turn stands for."""
    if not claim.overlap(turn):
        return False
    hosts = (other for other in base.touching(turn) if other.speaker != turn.speaker and other.duration > turn.duration)
    is_aside = any(host.overlap(turn) > turn.duration / 2 for host in hosts)
    return edit_id == turn.id or not is_aside or turn.duration > claim.duration / 2


def _outside(turn: Turn, spans: Sequence[Span]) -> Iterator[Turn]:
    covering = next((span for span in spans if span.overlap(turn) > 0), None)
    if covering is None:
        yield turn
        return
    for side, time in enumerate((covering.start, covering.end)):
        part = split_turn(turn, time)[side]
        if part.duration >= SHORTEST_REMNANT_SECONDS or (part.duration > 0 and part.words):
            yield from _outside(part, spans)


def _with_late_words(turn: Turn, base: TurnIndex) -> Turn:
    """A turn that was edited before a pass of the recogniser reached it takes the words heard since.

    One whose words were corrected keeps them all.
    """
    if turn.recognised is None:
        heard = [other.recognised for other in base.touching(turn) if other.recognised is not None]
        return with_recognised(turn, words_within(chain(*heard), turn)) if heard else turn
    if not (turn.provisional and turn.words and is_as_heard(turn)):
        return turn
    # A turn that was shortened has kept its words.
    span = Span(min(turn.start, turn.words[0].start), max(turn.end, turn.words[-1].end))
    near = base.touching(span)
    sources = [other for other in near if (other.id, other.start, other.end) == (turn.id, turn.start, turn.end)] or near
    # Where two people speak at once, time does not say whose the words are.
    is_tangled = any(one.overlap(other) > _TANGLED_SECONDS for one, other in combinations(sources, 2))
    if is_tangled or all(other.provisional for other in sources) or not all(map(is_as_heard, sources)):
        return turn
    words = [word for other in sources for word in other.words if span.start <= middle(word) <= span.end]
    return replace(with_recognised(turn, words), provisional=any(other.provisional for other in sources))
