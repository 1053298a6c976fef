"""The edits, broadcast by broadcast, that name people across a project or decline to."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.variables import folded
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.editing.overlay import renaming
from newsdesk.project.editing.project_edits import Edits, edit_broadcasts
from newsdesk.project.project import Project
from newsdesk.project.store.entries import Declined, keyed, now
from newsdesk.text.speakers import is_placeholder
from newsdesk.workflows.people.appearances import Appearance, AppearanceIndex, by_person


def naming(appearances: Iterable[Appearance], name: str) -> Edits:
    if is_placeholder(name):
        raise NewsdeskError(f"“{name}” only tells the voices of one broadcast apart; give a person's name")
    return _edits((each for each in appearances if each.speaker != name), partial(_name, name))


def declining(appearances: Iterable[Appearance], *, naming: bool = False) -> Edits:
    return _edits(appearances, partial(_decline, naming))


def rename_person(project: Project | str | Path, old: str, new: str, *, annotator: str | None = None) -> list[str]:
    """In every broadcast, as that annotator's edit. Another person's name merges the two. Returns the ids changed."""
    project = Project.open(project)
    annotator = project.annotator(annotator)
    faults: list[str] = []
    found = by_person(AppearanceIndex(project, annotator).appearances(notify=faults.append))
    if faults:
        raise NewsdeskError(f"nobody was renamed. {faults[0]}")
    people = {folded(name): own for name, own in found.items()}
    if folded(old) not in people:
        raise NewsdeskError(f"nobody in {project.folder.name} is called “{old}”")
    appearances = [*people[folded(old)], *people.get(folded(new), ())]
    return list(edit_broadcasts(project, annotator, naming(appearances, " ".join(new.split()))))


def _edits(appearances: Iterable[Appearance], edit: Callable[[set[str], AnnotationEditor], Change]) -> Edits:
    speakers = defaultdict(set)
    for appearance in appearances:
        speakers[appearance.broadcast].add(appearance.speaker)
    return {broadcast: partial(edit, own) for broadcast, own in speakers.items()}


def _name(name: str, speakers: set[str], editor: AnnotationEditor) -> Change:
    """A speaker who has been given another name meanwhile is no longer among them, and keeps it."""
    updates = renaming(editor.base.turns, editor.entries, dict.fromkeys(speakers, name))
    return editor.apply(Edit("renaming a person", updates))


def _decline(naming: bool, speakers: set[str], editor: AnnotationEditor) -> Change:
    return editor.apply(Edit("declining a name", keyed(*(Declined(speaker, now(), naming) for speaker in speakers))))
