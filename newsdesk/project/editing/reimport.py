"""What a file adds to an annotator's work on a broadcast that the project has."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.mark import Mark, MarksByTurn, Origin
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Variables, variable_called
from newsdesk.project.editing.corrections import reworded, words_in
from newsdesk.project.editing.overlay import (
    annotated,
    attached_marks,
    attached_notes,
    edited_turns,
    edits_towards,
    names_changed,
    renamed,
)
from newsdesk.project.editing.regrouping import spread_through_units
from newsdesk.project.editing.three_way import Conflict, combine, content, stretches
from newsdesk.project.store.entries import (
    Entries,
    Entry,
    Note,
    Rename,
    TurnEdit,
    Updates,
    key_of,
    keyed,
    now,
    of_type,
    updated,
)
from newsdesk.text.english import plural
from newsdesk.text.tokens import written_words
from newsdesk.transcripts.join import is_as_heard, join_words

# Times that another program has rounded still name the same turn.
SAME_TIME_SECONDS = 0.006
# A file that lacks more than this share of the turns is an excerpt, and deletes none.
_MOST_DELETED = 0.1
# More than this share of its turns, lying away from their words here, show that it has another clock.
_MOST_ASTRAY = 0.1
_PLACEHOLDER = re.compile(r"(?:s|spk|speaker)?[ _#-]?\d*", re.I)


class Reimport(NamedTuple):
    updates: Updates
    # Labels that are new, or take the place of an earlier import's.
    labels: int
    # What else changed, as "words in 2 turns".
    changes: list[str]
    conflicts: list[Conflict]


def reimport(
    found: Broadcast,
    base: Broadcast,
    work: Mapping[str, Entries],
    annotator: str,
    file: Broadcast,
    holds_turns: bool,
    variables: Variables,
) -> Reimport:
    """The file's labels and corrections, wherever they contradict nothing that was done in the window.

    `holds_turns` is False for captions and the like, whose turns are only a guess from their cues.
    """
    entries = work.get(annotator, {})
    shown = edited_turns(base.turns, entries)
    # What the file said last time, as far as is known.
    ancestor = edited_turns(found.turns, {key: entry for key, entry in entries.items() if _was_imported(entry)})
    arrived: Sequence[Turn] = file.turns
    result = Reimport({}, 0, [], [])
    # With nobody's work to mislay, a whole file's new times are a correction like any other.
    if work or len(arrived) < len(shown):
        arrived = _on_our_clock(arrived, shown, result.conflicts)
    arrived = _as_known(arrived, (*shown, *ancestor))
    if arrived and [turn.unlabelled() for turn in arrived] != list(shown):
        colleagues = _imported_as_found(each for name, each in work.items() if name != annotator)
        theirs = _completed(arrived, ancestor, holds_turns, colleagues, result.conflicts)
        own = annotated(base, {key: e for key, e in entries.items() if not (isinstance(e, Mark) and _was_imported(e))})
        turns, conflicts = combine(ancestor, shown, theirs, "the file's", [own.turns])
        updates = edits_towards(base.turns, entries, turns)
        for key, edit in updates.items():
            if isinstance(edit, TurnEdit | Rename) and (key not in entries or _was_imported(entries[key])):
                updates[key] = replace(edit, imported=True)
        result = Reimport(updates, 0, _changes(shown, turns), result.conflicts + conflicts)
        entries = updated(entries, updates)
    shown = edited_turns(base.turns, entries)
    marks, conflicts = _labels(entries, shown, arrived, variables)
    updates = result.updates | marks | _notes(entries, shown, arrived)
    return Reimport(updates, len(of_type(marks, Mark)), result.changes, result.conflicts + conflicts)


def _on_our_clock(arrived: Sequence[Turn], known: Sequence[Turn], conflicts: list[Conflict]) -> Sequence[Turn]:
    """A file whose turns lie elsewhere than their words do here is moved, or labels would land on other turns."""
    counts = Counter(turn.text for side in (arrived, known) for turn in side)
    rows = {turn.text: row for row, turn in enumerate(known) if turn.text and counts[turn.text] == 2}
    twins = [(turn, rows[turn.text]) for turn in arrived if turn.text in rows]
    astray = [(turn, known[row]) for turn, row in twins if known[row].overlap(turn) < turn.duration / 2]
    if len(astray) <= max(1, _MOST_ASTRAY * len(twins)):
        return arrived
    moved, offset = [], known[twins[0][1]].start - twins[0][0].start
    for turn in arrived:
        twin = known[rows[turn.text]] if turn.text in rows else None
        offset = twin.start - turn.start if twin else offset
        end = twin.end if twin else max(0, turn.end + offset)
        moved.append(replace(turn, start=round(max(0, turn.start + offset), 3), end=round(end, 3), words=(), id=""))
    turn, twin = astray[0]
    text = f"the file has these words at {clock(turn.start)}; its times were not taken, and its words and labels were"
    conflicts.append(Conflict(twin.start, twin.end, text))
    return with_ids(moved)


def _was_imported(entry: Entry) -> bool:
    if isinstance(entry, Mark):
        return entry.how is Origin.IMPORTED
    return isinstance(entry, TurnEdit | Rename) and entry.imported


def _as_known(arrived: Sequence[Turn], known: Sequence[Turn]) -> tuple[Turn, ...]:
    """Turns that went through another format get back what it could not hold, such as ids and word times."""
    known = sorted(known, key=lambda turn: turn.start)
    starts = [turn.start for turn in known]
    # RTTM writes an underscore for a space.
    names = {"_".join(turn.speaker.split()): turn.speaker for turn in known} | {t.speaker: t.speaker for t in known}
    result = []
    used: set[str] = set()
    for turn in renamed(arrived, names):
        first, last = (bisect_left(starts, turn.start + side * SAME_TIME_SECONDS) for side in (-1, 1))
        twins = [t for t in known[first:last] if abs(t.end - turn.end) <= SAME_TIME_SECONDS and t.id not in used]
        if twins:
            twin = max(twins, key=lambda t: (t.id == turn.id, t.speaker == turn.speaker, t.text == turn.text))
            # The careful pass may have bettered the quick words since the file was written.
            is_quick = turn.provisional and is_as_heard(turn) and twin.recognised is not None
            if not is_quick and written_words(turn.text) not in ([], written_words(twin.text)):
                [twin] = reworded([twin], words_in([turn])) if twin.words else [replace(twin, words=turn.words)]
                twin = replace(twin, text=turn.text)
            labels = {kind: turn.label(kind) for kind in (*VARIABLES, *turn.codes)}
            # A file from before the speaker was named does not take the name away.
            unnamed = _PLACEHOLDER.fullmatch(turn.speaker) and not _PLACEHOLDER.fullmatch(twin.speaker)
            speaker = twin.speaker if not turn.speaker or (unnamed and turn.speaker not in names) else turn.speaker
            turn = replace(twin, speaker=speaker, story_id=turn.story_id, note=turn.note).with_labels(labels)
            used.add(turn.id)
        result.append((turn, bool(twins)))
    return with_ids([replace(turn, id="") if turn.id in used and not twinned else turn for turn, twinned in result])


def _imported_as_found(work: Iterable[Entries]) -> set[str]:
    """The turns labelled in the files of colleagues who imported no edit, and whose corrections may be in the turns."""
    unedited = (each for each in work if not any(e.imported for e in of_type(each, TurnEdit)))
    return {mark.turn for entries in unedited for mark in of_type(entries, Mark) if _was_imported(mark)}


def _completed(
    arrived: Sequence[Turn], known: Sequence[Turn], holds_turns: bool, colleagues: set[str], conflicts: list[Conflict]
) -> list[Turn]:
    """The file's turns, with what it is silent on taken from the known ones."""
    labelled = [turn for turn in arrived if turn != turn.unlabelled()]
    known = renamed(known, names_changed(known, arrived)) if labelled and colleagues else known
    turns: list[Turn] = []
    lacking: list[Turn] = []
    for old, new, worked_on in stretches(known, [turn.unlabelled() for turn in arrived], labelled):
        if not new:
            lacking += [turn for turn in old if turn.text or holds_turns]
            turns += [turn for turn in old if not (turn.text or holds_turns)]
        elif labelled and not worked_on and old and colleagues.issuperset(turn.id for turn in old):
            # Where only a colleague has worked, a difference is likelier to be their correction than this file's.
            turns += old
            if list(map(content, old)) != list(map(content, new)) and any(turn.text for turn in new):
                text = "the file differs from a colleague's where only they have labelled, so theirs holds"
                conflicts.append(Conflict(old[0].start, old[-1].end, text))
        elif old and len(old) != len(new) and not holds_turns and _same_voices(old, new):
            turns += reworded(old, words_in(new))
        elif old and not any(turn.text for turn in new):
            turns += join_words(_with_speakers(new, old), old)
        else:
            turns += _with_speakers(new, old)
    if len(lacking) <= _MOST_DELETED * len(known):
        return turns
    text = f"the file lacks {plural(len(lacking), 'turn')}, which the project keeps"
    conflicts.append(Conflict(lacking[0].start, lacking[0].end, text))
    return turns + lacking


def _same_voices(old: Sequence[Turn], new: Sequence[Turn]) -> bool:
    before, after = ([name for name, _ in groupby(turn.speaker for turn in side)] for side in (old, new))
    return before == after or not any(after)


def _with_speakers(new: Sequence[Turn], old: Sequence[Turn]) -> list[Turn]:
    index = TurnIndex(old)
    rows = (None if turn.speaker else index.nearest(turn) for turn in new)
    return [
        turn if row is None else replace(turn, speaker=old[row].speaker) for turn, row in zip(new, rows, strict=True)
    ]


def _changes(before: Sequence[Turn], after: Sequence[Turn]) -> list[str]:
    old = {(turn.start, turn.end, turn.id): turn for turn in before}
    pairs = [(old.pop(key), turn) for turn in after if (key := (turn.start, turn.end, turn.id)) in old]
    index = TurnIndex(after)
    deleted = sum(not index.touching(turn) for turn in old.values())
    counts = {
        "words of": sum(one.text != other.text for one, other in pairs),
        "speakers of": sum(one.speaker != other.speaker for one, other in pairs),
        "times of": max(len(old) - deleted, len(after) - len(pairs)),
        "deleted": deleted,
    }
    return [f"{what} {plural(count, 'turn')}" for what, count in counts.items() if count]


def _labels(
    entries: Entries, turns: Sequence[Turn], arrived: Sequence[Turn], variables: Variables
) -> tuple[Updates, list[Conflict]]:
    """Marks for the arrived labels, which replace only those of an earlier import."""
    when = now()
    marks = [
        Mark.of(turn, kind, turn.story if kind == Kind.TOPIC else value, Origin.IMPORTED, when)
        for turn in arrived
        for kind in (*VARIABLES, *turn.codes)
        if (value := turn.label(kind)) is not None
    ]
    by_id, kinds = {turn.id: turn for turn in turns}, {mark.kind for mark in marks}
    held = attached_marks(entries, turns).marks
    edits: Entries = {key_of(edit): edit for edit in of_type(entries, TurnEdit)}
    offered, strays = attached_marks(edits | {key_of(mark): mark for mark in marks}, turns)
    updates: Updates = {key_of(mark): mark for mark in strays if key_of(mark) not in entries}
    offered, conflicts = _with_held_story_ids(offered, held), []
    for key, mark in (offered | spread_through_units(offered, held, turns, variables)).items():
        old, turn = held.get(key), by_id[key[0]]
        is_about_it = mark.fits(turn) or mark.covers(turn)
        if old is None or (old.value is None and old.made_as is not None) or (_was_imported(old) and is_about_it):
            if not (old and old.fits(turn) and (old.value, old.story_id) == (mark.value, mark.story_id)):
                updates |= keyed(mark.moved_to(turn))
        elif old.value != mark.value:
            variable = variable_called(mark.kind)
            text = f"the file's {variable.noun}, “{variable.wording(mark.value)}”, was not taken over your edit"
            conflicts.append(Conflict(turn.start, turn.end, text))
    # An earlier import's marks on turns that the file has cut afresh have done their work.
    recut = {edit.id for edit in of_type(entries, TurnEdit) if edit.recut}
    spent = (
        mark for mark in of_type(entries, Mark) if mark.turn in recut and mark.kind in kinds and _was_imported(mark)
    )
    inherited = keyed(*(mark.moved_to(by_id[key[0]]) for key, mark in held.items() if mark.turn in recut))
    return dict.fromkeys(map(key_of, spent)) | inherited | updates, conflicts


def _notes(entries: Entries, turns: Sequence[Turn], arrived: Sequence[Turn]) -> Updates:
    """A note that the file has lengthened takes the place of the one here. Any other is added to it."""
    given = [Note(turn.start, turn.end, turn.id, turn.note, now()) for turn in arrived if turn.note is not None]
    held = attached_notes(of_type(entries, Note), turns)
    updates: Updates = {}
    for row, note in attached_notes(given, turns).items():
        old, turn = held.get(row), turns[row]
        if not old or note.text not in old.text:
            text = f"{old.text} / {note.text}" if old and old.text not in note.text else note.text
            updates |= {key_of(old): None} if old else {}
            updates |= keyed(Note(turn.start, turn.end, turn.id, text, note.when))
    return updates


def _with_held_story_ids(offered: MarksByTurn, held: MarksByTurn) -> MarksByTurn:
    """A story keeps the id that it has here, whether the file gives it another or none."""
    titled = {key: mark for key, mark in offered.items() if mark.kind == Kind.TOPIC}
    twins = {key: held[key] for key, mark in titled.items() if key in held and held[key].value == mark.value}
    ours: dict[tuple[object, str], tuple[object, str]] = {}
    for key, twin in twins.items():
        if (twin.value, twin.story_id) not in ours.values():
            ours.setdefault((twin.value, titled[key].story_id), (twin.value, twin.story_id))
    for key, mark in titled.items():
        story = mark.value, mark.story_id
        story_id = twins[key].story_id if key in twins and not mark.story_id else ours.get(story, story)[1]
        titled[key] = replace(mark, story_id=story_id)
    return offered | titled
