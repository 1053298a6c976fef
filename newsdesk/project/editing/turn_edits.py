"""Edits that change the turns themselves. Marks and notes follow them."""

import secrets
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, prevailing
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit
from newsdesk.project.editing.corrections import with_text
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.overlay import renaming, replacing
from newsdesk.project.editing.regrouping import regrouped
from newsdesk.project.store.entries import Note, Original, TurnEdit, Updates, key_of, keyed, now, of_type
from newsdesk.text.english import plural
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.words import split_turn

SHORTEST_TURN_SECONDS = 0.1
TOUCHING_SECONDS = 0.05


def split(editor: AnnotationEditor, row: int, time: float) -> Edit:
    """Both halves keep the marks."""
    turn, time = editor.turns[row], round(time, 3)
    if not turn.start + SHORTEST_TURN_SECONDS <= time <= turn.end - SHORTEST_TURN_SECONDS:
        raise NewsdeskError("To split a turn, put the playhead inside it")
    parts, updates = in_parts(editor, turn, [time])
    return Edit("split", updates, parts[-1].id)


def split_at_stories(editor: AnnotationEditor, suggestions: Sequence[Suggestion]) -> Edit:
    """Wherever a story is suggested to start inside a turn."""
    updates: Updates = {}
    count = 0
    for turn, suggestion in zip(editor.turns, suggestions, strict=False):
        if cuts := story_cuts(turn, suggestion):
            updates |= in_parts(editor, turn, cuts)[1]
            count += len(cuts)
    remark = f"Split at {plural(count, 'story start')}" if count else "No story is suggested to start inside a turn"
    return Edit("splitting at stories", updates, remark=remark)


def story_cuts(turn: Turn, suggestion: Suggestion) -> list[float]:
    """The suggested ones that are clear of the turn's edges, which may have moved since."""
    return sorted({round(time, 3) for time in suggestion.story_cuts if turn.start + 1 < time < turn.end - 1})


def merge_with_next(editor: AnnotationEditor, row: int) -> Edit:
    """Keeps the summary mark of either, and the speaker and other labels of the longer."""
    if row + 1 >= len(editor.turns):
        raise NewsdeskError("This is the last turn, so there is none to merge it with")
    first, second = pair = editor.turns[row : row + 2]
    longer, shorter = sorted(pair, key=lambda turn: -turn.duration)
    heard = [turn.recognised for turn in pair if turn.recognised is not None]
    merged = replace(
        longer,
        start=first.start,
        end=max(first.end, second.end),
        text=join_text(turn.text for turn in pair),
        words=_cues(first) + _cues(second) if first.words or second.words else (),
        recognised=sum(heard, ()) if heard else None,
        estimated=first.estimated or second.estimated,
        provisional=first.provisional or second.provisional,
        extras=shorter.extras | longer.extras,
    )
    updates = _marks_moved(editor, shorter, shorter)
    taken = tuple(mark.when for mark in of_type(updates, Mark))
    updates |= _edits(editor, [merged]) | keyed(
        replace(replacing(editor.entries, shorter, None), merged=True, marks_taken=taken)
    )
    kept = []
    # What is said of one speaker or story says nothing of another.
    apart = {
        Unit.SPEAKER: longer.speaker != shorter.speaker,
        Unit.STORY: longer.story is not None and shorter.story not in (None, longer.story),
    }
    for kind, variable in editor.variables.items():
        given = {turn.label(kind) for turn in pair} - {None}
        sources = [longer] if apart.get(variable.unit) else pair
        marks = [mark.moved_to(turn) for turn in sources if (mark := editor.marks.get((turn.id, kind)))]
        winner = prevailing(marks, merged) if marks else None
        updates |= keyed(winner.moved_to(merged)) if winner else {}
        if given - {winner and winner.value}:
            value = variable.wording(winner.value if winner else None) or "none"
            kept.append(f"the {variable.noun}" if variable.is_flag else f"the longer turn's {variable.noun} ({value})")
    notes = [note for note in (editor.notes.get(row), editor.notes.get(row + 1)) if note]
    updates |= {key_of(note): None for note in notes}
    if notes:
        updates |= keyed(Note(merged.start, merged.end, merged.id, " / ".join(n.text for n in notes if n.text), now()))
    return Edit("merge", updates, merged.id, "Merged" + (f", keeping {' and '.join(kept)}" if kept else ""))


def move_edge(editor: AnnotationEditor, row: int, time: float, *, is_start: bool) -> Edit:
    """Move a turn's start or end. A neighbour that touches it there, or would be overlapped, gives way."""
    turn = editor.turns[row]
    before, after = (row - 1, row) if is_start else (row, row + 1)
    if before >= 0 and after < len(editor.turns):
        first, second = editor.turns[before], editor.turns[after]
        gap = second.start - first.end
        intrudes = time < first.end if is_start else time > second.start
        if abs(gap) <= TOUCHING_SECONDS or (gap > 0 and intrudes):
            return _move_boundary(editor, first, second, round(time, 3))
    return _retime(editor, turn, Span(time, turn.end) if is_start else Span(turn.start, time))


def _retime(editor: AnnotationEditor, turn: Turn, span: Span) -> Edit:
    _check(span)
    moved = replace(turn, start=round(span.start, 3), end=round(span.end, 3))
    return Edit("moving a boundary", _edits(editor, [moved]) | _marks_moved(editor, turn, moved), turn.id)


def _move_boundary(editor: AnnotationEditor, first: Turn, second: Turn, time: float) -> Edit:
    """Move the point where two turns meet. Words with known times go to the side that they now fall on."""
    _check(Span(first.start, time))
    _check(Span(time, second.end))
    halves = replace(first, end=time), replace(second, start=time)
    if first.words and second.words:
        heard = None if first.recognised is None or second.recognised is None else first.recognised + second.recognised
        whole = Turn(
            first.start,
            second.end,
            text=join_text((first.text, second.text)),
            words=first.words + second.words,
            recognised=heard,
        )
        one, other = (
            replace(
                turn, text=part.text, words=part.words, recognised=turn.recognised if heard is None else part.recognised
            )
            for turn, part in zip(halves, split_turn(whole, time), strict=True)
        )
        halves = one, other
    updates = _edits(editor, halves) | _marks_moved(editor, first, halves[0]) | _marks_moved(editor, second, halves[1])
    return Edit("moving a boundary", updates, second.id)


def add_turn(editor: AnnotationEditor, span: Span, speaker: str) -> Edit:
    _check(span)
    turn = Turn(round(span.start, 3), round(span.end, 3), speaker, id=_new_id(span.start))
    # Before there are base turns, it claims its stretch from those that will be found.
    claimed = None if editor.base.turns else Original(turn.start, turn.end, "", "")
    edit = Edit("adding a turn", keyed(TurnEdit(turn.id, now(), turn, claimed)), turn.id)
    edit = edit.plus(regrouped(editor, Unit.BROADCAST, [turn], hosts=editor.turns))
    return edit.plus(regrouped(editor, Unit.SPEAKER, [turn], hosts=_turns_of(editor, speaker)))


def delete_turn(editor: AnnotationEditor, row: int) -> Edit:
    turn = editor.turns[row]
    labelled = any(turn.label(kind) is not None for kind in editor.variables)
    remark = "Deleted the turn" + ("; its marks are kept on the timeline" if labelled else "")
    return Edit(
        "deleting a turn",
        keyed(replacing(editor.entries, turn, None)) | _marks_moved(editor, turn, turn),
        turn.id,
        remark,
    )


def set_words(editor: AnnotationEditor, row: int, text: str) -> Edit:
    turn, text = editor.turns[row], " ".join(text.split())
    return Edit("editing words", _edits(editor, [with_text(turn, text)]) if text != turn.text else {}, turn.id)


def reassign(editor: AnnotationEditor, row: int, speaker: str) -> Edit:
    """Give this turn alone to another speaker."""
    turn = editor.turns[row]
    moved = replace(turn, speaker=speaker.strip())
    edit = Edit("reassigning a turn", _edits(editor, [moved]) | _marks_moved(editor, turn, moved), turn.id)
    if moved == turn:
        return edit
    left = [other for other in _turns_of(editor, turn.speaker) if other is not turn]
    return edit.plus(regrouped(editor, Unit.SPEAKER, [moved], left=left, hosts=_turns_of(editor, moved.speaker)))


def rename_speaker(editor: AnnotationEditor, old: str, new: str) -> Edit:
    """Renaming to a speaker who exists merges the two."""
    new = new.strip()
    updates = renaming(editor.base.turns, editor.entries, {old: new}) if old != new else {}
    if not (updates and (hosts := _turns_of(editor, new))):
        return Edit("renaming a speaker", updates)
    moved = [replace(turn, speaker=new) for turn in _turns_of(editor, old)]
    codes = regrouped(editor, Unit.SPEAKER, moved, hosts=hosts)
    return Edit("renaming a speaker", updates, remark=f"Merged {old} into {new}").plus(codes)


def place_strays(editor: AnnotationEditor, marks: Sequence[Mark], row: int | None) -> Edit:
    """Give marks that found no turn to this one, or with None let them go."""
    updates: Updates = {key_of(mark): None for mark in marks}
    if row is not None:
        updates |= keyed(*(replace(mark.moved_to(editor.turns[row]), when=now()) for mark in marks))
    return Edit("discarding marks" if row is None else "placing marks", updates)


def _turns_of(editor: AnnotationEditor, speaker: str) -> list[Turn]:
    return [turn for turn in editor.turns if speaker and turn.speaker == speaker]


def in_parts(editor: AnnotationEditor, turn: Turn, times: Iterable[float]) -> tuple[list[Turn], Updates]:
    """The turn split at those times, and the updates that split it."""
    parts = [turn]
    for time in times:
        first, second = split_turn(parts.pop(), time)
        parts += first, replace(second, id=_new_id(time))
    marks = (_marks_moved(editor, turn, part) for part in parts)
    return parts, _edits(editor, parts) | {key: mark for each in marks for key, mark in each.items()}


def _edits(editor: AnnotationEditor, turns: Iterable[Turn]) -> Updates:
    shown = {turn.id: turn for turn in editor.turns}
    return keyed(*(replacing(editor.entries, shown.get(turn.id), turn) for turn in turns))


def _marks_moved(editor: AnnotationEditor, source: Turn, target: Turn) -> Updates:
    return keyed(*(mark.moved_to(target) for kind in editor.variables if (mark := editor.marks.get((source.id, kind)))))


def _cues(turn: Turn) -> tuple[Word, ...]:
    return turn.words or ((Word(turn.start, turn.end, turn.text),) if turn.text else ())


def _new_id(start: float) -> str:
    # Random, so that two copies of a project cannot give one id to different turns.
    return f"t{round(start * 1000)}-{secrets.token_hex(3)}"


def _check(span: Span) -> None:
    if span.start < 0 or span.duration < SHORTEST_TURN_SECONDS:
        raise NewsdeskError(f"A turn must last at least {SHORTEST_TURN_SECONDS} s")
