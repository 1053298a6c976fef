"""One sitting's edits in the order they were made, whichever broadcast and whoever's file they went to."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit

# Whatever the caller needs in order to show an edit again.
View = TypeVar("View")


class UndoStep(NamedTuple, Generic[View]):
    broadcast: str
    annotator: str
    view: View
    change: Change


class Reversal(NamedTuple, Generic[View]):
    step: UndoStep[View]
    editor: AnnotationEditor
    # Empty if all that the step did has been changed elsewhere since.
    change: Change

    @property
    def is_whole(self) -> bool:
        wanted, made = self.step.change.inverse, self.change.edit
        return bool(wanted and made and made.updates.keys() >= wanted.updates.keys())


class History(Generic[View]):
    """`editor_for` gives the editor of a broadcast and an annotator. A step whose editor cannot be read is dropped."""

    def __init__(self, editor_for: Callable[[str, str], AnnotationEditor]) -> None:
        self._editor_for = editor_for
        self._done: list[UndoStep[View]] = []
        self._undone: list[UndoStep[View]] = []

    def apply(self, editor: AnnotationEditor, edit: Edit, view: View) -> Change:
        change = editor.apply(edit)
        if change.edit:
            self._done.append(UndoStep(editor.id, editor.annotator, view, change))
            self._undone.clear()
        return change

    def undo(self) -> Reversal[View] | None:
        return self._revert(self._done, self._undone)

    def redo(self) -> Reversal[View] | None:
        return self._revert(self._undone, self._done)

    def forget(self, broadcast_id: str) -> None:
        for steps in (self._done, self._undone):
            steps[:] = [step for step in steps if step.broadcast != broadcast_id]

    def _revert(self, source: list[UndoStep[View]], target: list[UndoStep[View]]) -> Reversal[View] | None:
        if not source:
            return None
        step = source.pop()
        editor = self._editor_for(step.broadcast, step.annotator)
        change = editor.revert(step.change)
        if change.edit:
            target.append(step._replace(change=change))
        return Reversal(step, editor, change)
