"""The model that the route takes."""

from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.interface import Model
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.route import playable, suggest


def ready_model(
    project: Project | str | Path | None, name: str | Model, progress: Progress = silent, notify: Notify = silent
) -> Model:
    """That model of the project, or its starter. One that cannot be used as it stands is trained first."""
    from newsdesk.workflows.learning.loading import load_model  # The window imports this module, and never trains.
    from newsdesk.workflows.learning.train import train_if_needed

    if isinstance(name, str):
        train_if_needed(project, name, progress=portion(progress, 0, 0), notify=notify)
    return load_model(project, name, notify=notify)


def project_model(project: Project, notify: Notify = silent) -> Model:
    """The one that its settings name, as far as this computer has it."""
    from newsdesk.workflows.learning.loading import suggesting_model

    return ready_model(project, suggesting_model(project, notify), notify=notify)


def suggest_for(project: Project, broadcast: Broadcast, *, notify: Notify = silent) -> tuple[Suggestion, ...]:
    """For each turn as it stands, by the model that the project's settings name."""
    return suggest(playable(broadcast), project_model(project, notify), notify=notify)
