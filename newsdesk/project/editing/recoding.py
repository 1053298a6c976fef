"""Changes to a project's codebook, and what they do to its labels."""

from collections import Counter
from typing import TYPE_CHECKING

from newsdesk.core.broadcast import BUILT_IN_NAMES, Label
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark
from newsdesk.core.variables import Variable, spelled
from newsdesk.project.store.annotation_file import AnnotationFile
from newsdesk.project.store.codebook_ledger import Ledger
from newsdesk.project.store.entries import of_type
from newsdesk.text.english import plural

if TYPE_CHECKING:
    from newsdesk.project.project import Project

# Marks by their variable and value.
Tally = Counter[tuple[str, Label]]
_MOST_NAMED = 5


def set_codebook(project: "Project", codebook: Codebook, *, removing: bool) -> list[str]:
    notes = []

    def checked(_: Codebook) -> Codebook:
        codebook.check()
        old = project.codebook_log.read()
        if lost := _set_aside(old, Ledger(old.towards(codebook)), project):
            if not removing:
                raise NewsdeskError(
                    f"this codebook has no place for the labels of {lost}. To carry them along, give the old name "
                    'under "formerly" of the new one; to set them aside, add --remove'
                )
            notes.append(_set_aside_note(lost))
        return codebook

    project.codebook_log.change(checked)
    return notes


def merge_codebooks(project: "Project", copy: "Project") -> list[str]:
    """Take in the copy's changes. Says if one side has removed what the other has used."""
    ours, theirs = project.codebook_log.read(), copy.codebook_log.read()
    with project.files.locked():
        taken = project.codebook_log.take_in(copy.codebook_log)
    merged = project.codebook_log.read()
    lost = (_set_aside(ours, merged, project), _set_aside(theirs, merged, copy))
    return [f"The codebook took in {plural(taken, 'change')}"] * bool(taken) + [
        *map(_set_aside_note, filter(None, lost))
    ]


def stored_tally(project: "Project") -> Tally:
    """Everybody's codes, under the ids that they are stored with."""
    files = project.files
    histories = (
        AnnotationFile(files, annotator, name).history()
        for annotator in files.annotators()
        for name in files.broadcast_ids()
    )
    marks = (mark for entries in histories for mark in of_type(entries, Mark) if mark.kind not in BUILT_IN_NAMES)
    return Counter((mark.kind, mark.value) for mark in marks if mark.value is not None)


def shown_tally(ledger: Ledger, stored: Tally) -> Tally:
    """The same under today's names, less those that are set aside."""
    shown: Tally = Counter()
    for (kind, value), count in stored.items():
        if (variable := ledger.variable(kind)) and (label := ledger.label(kind, value)) is not None:
            shown[variable.name, label] += count
    return shown


def _set_aside(old: Ledger, new: Ledger, project: "Project") -> str:
    """Which of the project's labels the old codebook shows and the new one does not, in words."""
    if all(_is_kept(variable, new.codebook) for variable in old.codebook.variables):
        return ""
    hidden = Counter({key: count for key, count in stored_tally(project).items() if new.label(*key) is None})
    lost = shown_tally(old, hidden).most_common()
    return some_of([f"{name} “{spelled(value)}” ({plural(count, 'turn')})" for (name, value), count in lost])


def _is_kept(variable: Variable, codebook: Codebook) -> bool:
    """A quick way to tell that all its labels will stand."""
    new = codebook.all.get(variable.name)
    is_alike = new and (new.is_number, new.is_text) == (variable.is_number, variable.is_text)
    return bool(new and is_alike and new.values.keys() >= variable.values.keys())


def _set_aside_note(lost: str) -> str:
    return f"Set aside until the codebook has them again: the labels of {lost}"


def some_of(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
