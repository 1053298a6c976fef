"""How far the model's labels can be trusted."""

from collections.abc import Iterable

from newsdesk.core.broadcast import Kind
from newsdesk.evaluation.scoring.scores import MEASURES
from newsdesk.evaluation.statistics.turns import column_of
from newsdesk.project.project import Project
from newsdesk.text.english import plural
from newsdesk.workflows.learning.runs import held_out_accuracy


def accuracy_notes(project: Project, names: Iterable[str]) -> list[str]:
    """A sentence for each name. Stories and summaries are not right or wrong one by one, and have Review's scores."""
    run, accuracies = project.runs.in_use(project.settings.model), held_out_accuracy(project)
    scores, notes = run.scores if run and not run.is_outdated else {}, []
    for name in names:
        measure = next((each for kind, each in MEASURES.items() if kind == column_of(name) != Kind.ROLE), None)
        if found := accuracies.get(name):
            tested = f"{found.accuracy:.0%} of {plural(found.labels, 'held-out label')}"
            notes.append(f"On {name}, the model matched {tested}; the commonest value gets {found.baseline:.0%}.")
        elif measure and measure.run_key in scores:
            notes.append(f"On {name}, the model's held-out {measure.title} is {scores[measure.run_key]:.2f}.")
        else:
            notes.append(f"The model is untested on {name}: code some broadcasts, and train.")
    return notes
