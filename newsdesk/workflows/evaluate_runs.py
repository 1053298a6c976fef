"""Compare two training runs, and go back to one."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.progress import Progress, silent
from newsdesk.evaluation.comparison import Comparison, compare
from newsdesk.evaluation.plan import Split
from newsdesk.evaluation.tables import Cell, Table
from newsdesk.project.project import Project
from newsdesk.project.runs import Run
from newsdesk.workflows.evaluate import plan_for
from newsdesk.workflows.evaluate_folds import Recipe, cross_validate, saying
from newsdesk.workflows.runs import run_broadcasts

_SCORES = {"summary_score": "Summary score", "soundbite_f1": "Soundbite F1", "boundary_f1": "Boundary F1"}


def compare_runs(
    project: Project | str | Path,
    before: str,
    after: str,
    *,
    split: Split | None = None,
    progress: Progress = silent,
) -> Comparison:
    """What the second run fixed and what it broke, judged by today's labels.

    A run's own model has seen the broadcasts, so each run is trained again fold by fold, with its settings and the
    labels that it saw.
    """
    project = Project.open(project)
    runs = [project.runs.read(name) for name in (before, after)]
    plan = plan_for(project, split or Split(), any(run.from_scratch for run in runs))
    sides = []
    for done, (name, run) in enumerate(zip((before, after), runs, strict=True)):
        recipe = Recipe(run.options, run.from_scratch or plan.seen_by_starter > 0)
        step = saying(f"Testing run {name}", progress, done / 2, (done + 1) / 2)
        training = partial(plan.training, source=run_broadcasts(project, name))
        sides.append(cross_validate(plan, recipe, step, training=training).predictions)
    return compare(plan, before, after, *sides)


def runs_table(project: Project | str | Path) -> Table:
    """The project's runs, the newest first. The first cell of each row is the run's name."""
    project = Project.open(project)
    shown = project.settings.model
    rows: list[tuple[Cell, ...]] = [
        (
            run.name,
            _when(run),
            ("in use" if run.model == shown else f"for {run.model}") if project.runs.in_use(run.model) == run else "",
            run.counts.get("broadcasts", 0),
            sum(run.counts.values()) - run.counts.get("broadcasts", 0),
            *(run.scores.get(score, "") for score in _SCORES),
            _settings(run),
        )
        for run in reversed(list(project.runs))
    ]
    columns = ("Run", "Trained", "State", "Broadcasts", "Labels", *_SCORES.values(), "Settings")
    note = (
        "Scores are each run's own quick validation, on the labels of its time. Compare two for a fair test."
        if rows
        else "None yet."
    )
    return Table("runs", "Training runs", columns, rows, note)


def return_to_run(project: Project | str | Path, name: str) -> None:
    """Put the run to use, and take its settings for the training that follows."""
    project = Project.open(project)
    run, settings = project.runs.read(name), project.settings
    project.runs.use(run)
    own = replace(settings, paper=run.options) if run.options else replace(settings, from_scratch=run.from_scratch)
    project.store_settings(replace(own, model=run.model))


def _when(run: Run) -> str:
    try:
        began = datetime.strptime(run.name[:15], "%Y%m%d-%H%M%S")
    except ValueError:
        return run.name
    return f"{began.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def _settings(run: Run) -> str:
    if run.options is None:
        return "default, from scratch" if run.from_scratch else "default"
    usual = type(run.options)()
    changed = (name for name in usual.__struct_fields__ if getattr(run.options, name) != getattr(usual, name))
    return ", ".join(["paper", *(f"{name.replace('_', ' ')} {getattr(run.options, name)}" for name in changed)])
