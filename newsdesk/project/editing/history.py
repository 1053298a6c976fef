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


class ProjectStep(NamedTuple):
    """An edit of many broadcasts, made in the background. `revert` begins to undo it, and the next time to redo it."""

    # Takes what to say of it afterwards, as "Undid".
    revert: Callable[[str], object]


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
        self._done: list[UndoStep[View] | ProjectStep] = []
        self._undone: list[UndoStep[View] | ProjectStep] = []
        # A `ProjectStep` is under way, and the steps beside it can be reverted only once it has ended.
        self.is_busy = False

    def apply(self, editor: AnnotationEditor, edit: Edit, view: View) -> Change:
        change = editor.apply(edit)
        if change.edit:
            self.record(UndoStep(editor.id, editor.annotator, view, change))
        return change

    def record(self, step: UndoStep[View] | ProjectStep) -> None:
        self._done.append(step)
        self._undone.clear()

    def undo(self) -> Reversal[View] | ProjectStep | None:
        return self._revert(self._done, self._undone)

    def redo(self) -> Reversal[View] | ProjectStep | None:
        return self._revert(self._undone, self._done)

    def forget(self, broadcast_id: str) -> None:
        for steps in (self._done, self._undone):
            steps[:] = [step for step in steps if isinstance(step, ProjectStep) or step.broadcast != broadcast_id]

    def _revert(
        self, source: list[UndoStep[View] | ProjectStep], target: list[UndoStep[View] | ProjectStep]
    ) -> Reversal[View] | ProjectStep | None:
        if not source:
            return None
        if isinstance(step := source.pop(), ProjectStep):
            target.append(step)
            return step
        editor = self._editor_for(step.broadcast, step.annotator)
        change = editor.revert(step.change)
        if change.edit:
            target.append(step._replace(change=change))
        return Reversal(step, editor, change)
