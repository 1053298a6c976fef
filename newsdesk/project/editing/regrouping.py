"""How the codes of a story, speaker or broadcast follow the turns that leave or join it."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.mark import Mark
from newsdesk.core.variables import Unit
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


def _given(editor: AnnotationEditor, name: str, turns: Sequence[Turn]) -> list[Mark]:
    return [mark.moved_to(t) for t in turns if (mark := editor.marks.get((t.id, name))) and mark.value is not None]


def _only_spread(marks: Sequence[Mark], others: Sequence[Mark]) -> bool:
    """Whether they merely spread from one of the others."""
    values = {mark.value for mark in others if not mark.spread}
    return bool(marks) and all(mark.spread and mark.value in values for mark in marks)
