"""What a file adds to an annotator's work on a broadcast that the project has."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.mark import Mark, MarksByTurn, Origin
from newsdesk.core.recut import TurnIndex
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.project.editing.corrections import reworded, words_in
from newsdesk.project.editing.overlay import annotated, attached_marks, edited_turns, edits_towards, renamed
from newsdesk.project.editing.three_way import Conflict, combine, stretches
from newsdesk.project.store.entries import (
    Entries,
    Entry,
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
from newsdesk.transcripts.join import join_words

# Times that another program has rounded still name the same turn.
SAME_TIME_SECONDS = 0.006
# A file that lacks more than this share of the turns is an excerpt, and deletes none.
_MOST_DELETED = 0.1


class Reimport(NamedTuple):
    updates: Updates
    # Labels that are new, or take the place of an earlier import's.
    labels: int
    # What else changed, as "words in 2 turns".
    changes: list[str]
    conflicts: list[Conflict]


def reimport(
    found: Broadcast, base: Broadcast, entries: Entries, arrived: Sequence[Turn], holds_turns: bool
) -> Reimport:
    """The file's labels and corrections, wherever they contradict nothing that was done in the window.

    `holds_turns` is False for captions and the like, whose turns are only a guess from their cues.
    """
    shown = edited_turns(base.turns, entries)
    # What the file said last time, as far as is known.
    ancestor = edited_turns(found.turns, {key: entry for key, entry in entries.items() if _was_imported(entry)})
    arrived = _as_known(arrived, (*shown, *ancestor))
    result = Reimport({}, 0, [], [])
    if arrived and [turn.unlabelled() for turn in arrived] != list(shown):
        theirs, left_out = _completed(arrived, ancestor, holds_turns)
        own = annotated(base, {key: e for key, e in entries.items() if not (isinstance(e, Mark) and _was_imported(e))})
        turns, conflicts = combine(ancestor, shown, theirs, "the file's", [own.turns])
        updates = edits_towards(base.turns, entries, turns)
        for key, edit in updates.items():
            if isinstance(edit, TurnEdit | Rename) and (key not in entries or _was_imported(entries[key])):
                updates[key] = replace(edit, imported=True)
        result = Reimport(updates, 0, _changes(shown, turns), [*conflicts, *left_out])
        entries = updated(entries, updates)
    marks, conflicts = _labels(entries, edited_turns(base.turns, entries), arrived)
    return Reimport(result.updates | marks, len(of_type(marks, Mark)), result.changes, result.conflicts + conflicts)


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
            if written_words(turn.text) not in ([], written_words(twin.text)):
                [twin] = reworded([twin], words_in([turn])) if twin.words else [replace(twin, words=turn.words)]
                twin = replace(twin, text=turn.text)
            labels = {kind.value: turn.label(kind) for kind in VARIABLES}
            turn = replace(twin, speaker=turn.speaker or twin.speaker, story_id=turn.story_id, **labels)
            used.add(turn.id)
        result.append((turn, bool(twins)))
    return with_ids([replace(turn, id="") if turn.id in used and not twinned else turn for turn, twinned in result])


def _completed(arrived: Sequence[Turn], known: Sequence[Turn], holds_turns: bool) -> tuple[list[Turn], list[Conflict]]:
    """The file's turns, with what it is silent on taken from the known ones. Also a note of any that it lacks."""
    turns: list[Turn] = []
    lacking: list[Turn] = []
    for old, new in stretches(known, [turn.unlabelled() for turn in arrived]):
        if not new:
            lacking += [turn for turn in old if turn.text or holds_turns]
            turns += [turn for turn in old if not (turn.text or holds_turns)]
        elif old and len(old) != len(new) and not holds_turns and _same_voices(old, new):
            turns += reworded(old, words_in(new))
        elif old and not any(turn.text for turn in new):
            turns += join_words(_with_speakers(new, old), old)
        else:
            turns += _with_speakers(new, old)
    if len(lacking) <= _MOST_DELETED * len(known):
        return turns, []
    text = f"the file lacks {plural(len(lacking), 'turn')}, which the project keeps"
    return turns + lacking, [Conflict(lacking[0].start, lacking[0].end, text)]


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


def _labels(entries: Entries, turns: Sequence[Turn], arrived: Sequence[Turn]) -> tuple[Updates, list[Conflict]]:
    """Marks for the arrived labels, which replace only those of an earlier import."""
    when = now()
    marks = [
        Mark.of(turn, kind, turn.story if variable.unit is Unit.STORY else value, Origin.IMPORTED, when)
        for turn in arrived
        for kind, variable in VARIABLES.items()
        if (value := turn.label(kind)) is not None
    ]
    by_id, kinds = {turn.id: turn for turn in turns}, {mark.kind for mark in marks}
    held = attached_marks(entries, turns).marks
    edits: Entries = {key_of(edit): edit for edit in of_type(entries, TurnEdit)}
    offered, strays = attached_marks(edits | {key_of(mark): mark for mark in marks}, turns)
    updates: Updates = {key_of(mark): mark for mark in strays if key_of(mark) not in entries}
    conflicts = []
    for key, mark in _with_held_story_ids(offered, held).items():
        old, turn = held.get(key), by_id[key[0]]
        is_about_it = mark.fits(turn) or mark.covers(turn)
        if old is None or (_was_imported(old) and is_about_it):
            if not (old and old.fits(turn) and (old.value, old.story_id) == (mark.value, mark.story_id)):
                updates |= keyed(mark.moved_to(turn))
        elif old.value != mark.value:
            variable = VARIABLES[mark.kind]
            text = f"the file's {variable.noun}, “{variable.wording(mark.value)}”, was not taken over your edit"
            conflicts.append(Conflict(turn.start, turn.end, text))
    # An earlier import's marks on turns that the file has cut afresh have done their work.
    recut = {edit.id for edit in of_type(entries, TurnEdit) if edit.recut}
    spent = (
        mark for mark in of_type(entries, Mark) if mark.turn in recut and mark.kind in kinds and _was_imported(mark)
    )
    inherited = keyed(*(mark.moved_to(by_id[key[0]]) for key, mark in held.items() if mark.turn in recut))
    return dict.fromkeys(map(key_of, spent)) | inherited | updates, conflicts


def _with_held_story_ids(offered: MarksByTurn, held: MarksByTurn) -> MarksByTurn:
    """A story keeps the id that it has here, whether the file gives it another or none."""
    titled = {key: mark for key, mark in offered.items() if VARIABLES[mark.kind].unit is Unit.STORY}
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
