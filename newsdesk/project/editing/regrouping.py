"""How the codes of a story, speaker or broadcast reach its turns, and follow those that leave or join it."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.mark import Mark, MarksByTurn, Origin, with_marks
from newsdesk.core.variables import Unit, Variables, unit_rows
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.store.entries import keyed, now


def regrouped(
    editor: AnnotationEditor,
    unit: Unit,
    moved: Sequence[Turn],
    *,
    left: Sequence[Turn] = (),
    hosts: Sequence[Turn] = (),
) -> Edit:
    """The codes once the `moved` turns have parted from those `left` behind, and joined the `hosts`.

    A code stays with the part in which it was given. The hosts' code holds for all, or else that of those who join.
    """
    marks: list[Mark] = []
    remarks, when = [], now()
    for name, variable in editor.variables.items():
        if variable.is_built_in or variable.unit is not unit:
            continue
        own, behind, theirs = (_given(editor, name, turns) for turns in (moved, left, hosts))
        cleared: list[Mark] = []
        if _only_spread(own, behind):
            cleared, own = own, []
        elif unit is Unit.STORY and _only_spread(behind, own):
            cleared = behind
        marks += [replace(mark, value=None, made_as=None, when=when) for mark in cleared]
        if hosts and (source := next(iter(theirs + own), None)):
            takers = [turn for turn in moved if turn.label(name) != source.value or (cleared and not own)]
            takers += [turn for turn in hosts if turn.label(name) is None]
            marks += [replace(source.moved_to(turn), spread=True, when=when) for turn in takers]
            if other := next((mark for mark in own if mark.value != source.value), None):
                was, is_now = (variable.wording(mark.value) for mark in (other, source))
                remarks.append(f"The {name} is now “{is_now}”, and was “{was}”")
        elif cleared:
            remarks.append(f"The {name} stays with the {unit.value} in which it was coded")
    return Edit("codes", keyed(*marks), remark=". ".join(remarks))


def spread_through_units(
    offered: MarksByTurn, held: MarksByTurn, turns: Sequence[Turn], variables: Variables
) -> MarksByTurn:
    """Marks for the turns that a file leaves blank, where it gives their story, speaker or broadcast one code.

    A unit that the annotator has coded otherwise in the window is left alone.
    """
    if not (names := {name for _, name in offered if name in variables and not variables[name].is_built_in}):
        return {}
    by_hand = {key: mark for key, mark in held.items() if mark.how is not Origin.IMPORTED}
    turns = with_marks(turns, held | offered | by_hand, names=())
    spread: MarksByTurn = {}
    for name in sorted(names):
        unit = variables[name].unit
        for rows in unit_rows(turns, unit):
            # Where no story is known, nothing says how far a code reaches.
            if len(rows) == 1 or (unit is Unit.STORY and not turns[rows[0]].topic):
                continue
            members = {(turns[row].id, name): turns[row] for row in rows}
            given = [offered[key] for key in members if key in offered]
            if given and len({mark.value for mark in (*given, *filter(None, map(by_hand.get, members)))}) == 1:
                source = replace(given[0], spread=True)
                spread |= {key: source.moved_to(turn) for key, turn in members.items() if key not in offered}
    return spread


def _given(editor: AnnotationEditor, name: str, turns: Sequence[Turn]) -> list[Mark]:
    return [mark.moved_to(t) for t in turns if (mark := editor.marks.get((t.id, name))) and mark.value is not None]


def _only_spread(marks: Sequence[Mark], others: Sequence[Mark]) -> bool:
    """Whether they merely spread from one of the others."""
    values = {mark.value for mark in others if not mark.spread}
    return bool(marks) and all(mark.spread and mark.value in values for mark in marks)
