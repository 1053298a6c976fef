"""How far the model's labels can be trusted."""

from collections.abc import Iterable

from newsdesk.core.broadcast import Kind
from newsdesk.evaluation.statistics.turns import MODEL, Turns, column_of
from newsdesk.project.project import Project


def accuracy_notes(project: Project, turns: Turns, names: Iterable[str]) -> list[str]:
    """A sentence for each of those names that has labels by the model."""
    run = project.runs.in_use(project.settings.model)
    scores = run.scores if run else {}
    notes = []
    for name in (name for name in names if turns.from_origin([name], MODEL).any()):
        if name == Kind.ROLE and "role_accuracy" in scores:
            notes.append(f"The model had {name} right for {scores['role_accuracy']:.0%} of held-out turns.")
        elif column_of(name) == Kind.TOPIC and "boundary_f1" in scores:
            notes.append(f"The model found held-out stories' starts with an F1 of {scores['boundary_f1']:.2f}.")
        else:
            notes.append(f"The model is untested on {name}: code broadcasts of two dates or more, and train.")
    return notes
