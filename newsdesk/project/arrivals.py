"""Fitting an imported or newly analyzed broadcast to what the project already has."""

import filecmp
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.recut import TurnIndex
from newsdesk.project.entries import Entries, Entry, Mend, Rename, Updates, key_of, keyed, now, update
from newsdesk.project.overlay import attached_marks, mended_turns, mends_between

# Times that another program has rounded still name the same turn.
SAME_TIME_SECONDS = 0.006


def is_same_broadcast(known: Broadcast, arrived: Broadcast) -> bool:
    """For two with one id: whether they are one programme, or two files that happen to share a name."""
    recordings = [path for path in (known.audio, arrived.audio) if path and path.is_file()]
    if len(recordings) == 2 and (recordings[0].samefile(recordings[1]) or filecmp.cmp(*recordings)):  # type: ignore[arg-type]
        return True
    if known.date and arrived.date and known.date != arrived.date:
        return False
    if not known.turns or not arrived.turns:
        return len(recordings) < 2
    ours, theirs = (set(re.findall(r"\w\w\w\w", " ".join(t.text for t in b.turns).lower())) for b in (known, arrived))
    if ours and theirs:
        return len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))
    edges = sorted(edge for turn in known.turns for edge in (turn.start, turn.end))
    shared = sum(bisect_left(edges, t.start - 0.25) < bisect_left(edges, t.start + 0.25) for t in arrived.turns)
    return shared >= len(arrived.turns) / 2


def imported_updates(base: Sequence[Turn], entries: Entries, arrived: Sequence[Turn]) -> tuple[Updates, int]:
    """Marks for the arrived labels wherever the annotator has made no edit, and how many labels that leaves out.

    Labelled turns that differ from the base become the annotator's mends, unless they have worked on these turns.
    """
    turns = mended_turns(base, entries)
    arrived = _as_known(arrived, turns)
    marks = [
        Mark.of(turn, kind, value, Origin.IMPORTED, now())
        for turn in arrived
        for kind in Kind
        if (value := turn.label(kind)) is not None
    ]
    updates: Updates = {}
    entries = dict(entries)
    if marks and not any(map(_is_edit, entries.values())) and tuple(turn.unlabelled() for turn in arrived) != turns:
        updates = {key: None for key, entry in entries.items() if isinstance(entry, Mend)}
        updates |= mends_between(base, arrived, imported=True)
        # Earlier imports' marks on turns that the file has cut afresh give way to the file's.
        ids, kinds = {turn.id for turn in arrived}, {mark.kind for mark in marks}
        updates |= {
            k: None for k, e in entries.items() if isinstance(e, Mark) and e.turn not in ids and e.kind in kinds
        }
        update(entries, updates)
        turns = mended_turns(base, entries)
    held = attached_marks(entries, turns).marks
    mends: Entries = {key: entry for key, entry in entries.items() if isinstance(entry, Mend)}
    offered, strays = attached_marks(mends | {key_of(mark): mark for mark in marks}, turns)
    by_id, left_out = {turn.id: turn for turn in turns}, 0
    for key, mark in offered.items():
        old, turn = held.get(key), by_id[key[0]]
        if old is None or (old.how is Origin.IMPORTED and old.value != mark.value and mark.fits(turn)):
            updates |= keyed(mark.moved_to(turn))
        else:
            left_out += old.value != mark.value
    return updates | {key_of(mark): mark for mark in strays if key_of(mark) not in entries}, left_out


def with_known_speakers(turns: Sequence[Turn], known: Sequence[Turn]) -> list[Turn]:
    """The turns, with each speaker named as the one whom they overlap most in `known`, one to one."""
    index = TurnIndex(known)
    shared: Counter[tuple[str, str]] = Counter()
    for turn in turns:
        for other in index.touching(turn):
            shared[turn.speaker, other.speaker] += round(100 * turn.overlap(other))
    names: dict[str, str] = {}
    for (speaker, name), _ in shared.most_common():
        if speaker not in names and name not in names.values():
            names[speaker] = name
    taken = {turn.speaker for turn in known}
    for speaker in dict.fromkeys(turn.speaker for turn in turns if turn.speaker not in names):
        spare = (f"S{number}" for number in range(1, len(taken) + 2))
        names[speaker] = next(name for name in (speaker, *spare) if name not in taken)
        taken.add(names[speaker])
    return [replace(turn, speaker=names[turn.speaker]) for turn in turns]


def _is_edit(entry: Entry) -> bool:
    if isinstance(entry, Mark):
        return entry.how is not Origin.IMPORTED
    return isinstance(entry, Rename) or (isinstance(entry, Mend) and not entry.imported)


def _as_known(arrived: Sequence[Turn], known: Sequence[Turn]) -> list[Turn]:
    """Turns that went through another format get back what it could not hold, such as ids and word times."""
    starts = [turn.start for turn in known]
    result = []
    used: set[str] = set()
    for turn in arrived:
        first, last = (bisect_left(starts, turn.start + side * SAME_TIME_SECONDS) for side in (-1, 1))
        twins = [t for t in known[first:last] if abs(t.end - turn.end) <= SAME_TIME_SECONDS and t.id not in used]
        if twins:
            twin = max(twins, key=lambda other: (other.id == turn.id, other.speaker == turn.speaker))
            if turn.text.split() not in ([], twin.text.split()):
                twin = replace(twin, text=turn.text, words=turn.words)
            labels = {kind.value: turn.label(kind) for kind in Kind}
            turn = replace(twin, speaker=turn.speaker or twin.speaker, **labels)
        if turn.id in used:
            turn = replace(turn, id=f"{turn.id}~{len(used)}")
        used.add(turn.id)
        result.append(turn)
    return result
