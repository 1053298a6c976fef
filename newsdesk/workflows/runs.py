"""A training run's model and labels."""

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.interface import Model
from newsdesk.project.project import Project
from newsdesk.project.runs import Run
from newsdesk.workflows.learning import loading


def list_runs(project: Project) -> list[Run]:
    return list(project.runs)


def run_model(project: Project, run: Run) -> Model:
    return loading.run_model(project, run)


def run_broadcasts(project: Project, name: str) -> list[Broadcast]:
    """The labelled broadcasts that the run trained on, as they were then, with their recordings where those are now."""
    audio = {each: project.base(each).audio for each in project.broadcast_ids()}
    return [
        Broadcast(each.id, each.turns, each.language, each.date, audio.get(each.id), each.music)
        for each in project.runs.snapshots(name)
    ]
