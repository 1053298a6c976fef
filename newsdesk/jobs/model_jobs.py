"""The jobs that every window starts. Only the child imports the models, which would slow the launch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.project.project import Project

if TYPE_CHECKING:
    from newsdesk.workflows.learning.broadcast_errors import BroadcastErrors


def suggest_labels(project: Project, broadcast: Broadcast, *, notify: Notify = silent) -> Sequence[Suggestion]:
    from newsdesk.workflows.analysis.model_choice import suggest_for

    return suggest_for(project, broadcast, notify=notify)


def train_model(project: Project, *, automatic: bool, progress: Progress = silent, notify: Notify = silent) -> bool:
    """Whether the new run is whole, and was put to use."""
    from newsdesk.workflows.learning.train import train

    run = train(project, automatic=automatic, progress=progress, notify=notify)
    return run.accepted and not run.missing


def find_errors(project: Project, broadcast_id: str, annotator: str, model: str | None) -> "BroadcastErrors":
    from newsdesk.workflows.learning.broadcast_errors import broadcast_errors

    return broadcast_errors(project, broadcast_id, annotator, model)
