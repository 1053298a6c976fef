"""One broadcast's errors, for the timeline. They need no evaluation, since every training holds each broadcast out."""

from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey, cases_of
from newsdesk.evaluation.scoring.scores import Scorer
from newsdesk.evaluation.scoring.splits import is_labelled
from newsdesk.models.registry import ModelSettings
from newsdesk.project.project import Project
from newsdesk.workflows.learning.review import kept_cases
from newsdesk.workflows.learning.verdicts import team_verdicts


class BroadcastErrors(NamedTuple):
    errors: list[Case]
    others_verdicts: dict[CaseKey, Verdict]


def broadcast_errors(project: Project, broadcast_id: str, annotator: str, model: str | None) -> BroadcastErrors:
    """On today's labels: those that Review lists for that model, if it has tested the broadcast, or else the run's."""
    broadcast = project.training_broadcast(broadcast_id)
    if not is_labelled(broadcast):
        return BroadcastErrors([], {})
    cases = kept_cases(project, broadcast, model or project.settings.model)
    errors = [case for case in (_cases_of_run(project, broadcast) if cases is None else cases) if case.error]
    return BroadcastErrors(errors, team_verdicts(project, [broadcast.id], lambda name: name != annotator))


def _cases_of_run(project: Project, broadcast: Broadcast) -> list[Case]:
    from newsdesk.workflows.learning.validation import held_out_by  # The window imports this module.

    usual = project.settings
    run = project.runs.in_use(usual.model)
    settings = run.settings if run else ModelSettings.choose(usual.model, usual.from_scratch, usual.paper)
    return cases_of(Scorer([broadcast]), held_out_by(project, run, settings, [broadcast]))
