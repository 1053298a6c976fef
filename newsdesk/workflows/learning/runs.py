"""List a project's training runs, compare two, and go back to one. Light enough for the window to import."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import Variable
from newsdesk.evaluation.errors.comparison import Comparison, compare
from newsdesk.evaluation.scoring.scores import MEASURES
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.models.codes.units import Accuracy, learnable
from newsdesk.models.registry import ModelSettings
from newsdesk.project.project import Project
from newsdesk.project.store.runs import OUTDATED, Run
from newsdesk.workflows.learning.snapshots import read_snapshots


def runs_table(project: Project | str | Path) -> ResultTable:
    """The project's runs, the newest first. The first cell of each row is the run's name."""
    project = Project.open(project)
    runs = list(project.runs)[::-1]
    variables = learnable(project.variables.values())
    rows: list[Row] = [
        (
            run.name,
            _when(run),
            _state(project, run),
            run.counts.get("broadcasts", 0),
            sum(run.counts.values())
            - run.counts.get("broadcasts", 0)
            + sum(each.labels for each in run.codes.values()),
            *(run.scores.get(measure.run_key, "") for measure in MEASURES.values()),
            *(found.accuracy if (found := _accuracy(run, variable)) else "" for variable in variables),
            _settings(run),
        )
        for run in runs
    ]
    titles = *(each.title for each in MEASURES.values()), *(f"Accuracy of {each.name}" for each in variables)
    columns = "Run", "Trained", "State", "Broadcasts", "Labels", *titles, "Settings"
    note = "Scores are each run's own quick validation, on the labels of its time. Compare two for a fair test."
    if any(run.is_outdated for run in runs):
        note += f" An outdated run {OUTDATED}, and is trained again when needed."
    return ResultTable("runs", "Training runs", columns, rows, note if rows else "None yet.")


def held_out_accuracy(project: Project | str | Path) -> dict[str, Accuracy]:
    """Of the run in use, for the role and each closed variable on which it was tested."""
    project = Project.open(project)
    if not (run := project.runs.in_use(project.settings.model)) or run.is_outdated:
        return {}
    variables = learnable(project.variables.values())
    found = {variable.name: accuracy for variable in variables if (accuracy := _accuracy(run, variable))}
    return found | ({Kind.ROLE: run.roles} if run.roles else {})


def compare_runs(
    project: Project | str | Path, before: str, after: str, *, method: Method | None = None, progress: Progress = silent
) -> Comparison:
    """What the second run fixed and what it broke, judged by today's labels.

    A run's own model has seen the broadcasts, so each run is trained again fold by fold, with its settings and the
    labels that it saw.
    """
    from newsdesk.workflows.learning.cross_validation import cross_validate, saying
    from newsdesk.workflows.learning.evaluate import splits_for

    project = Project.open(project)
    runs = [project.runs.read(name) for name in (before, after)]
    splits = splits_for(project, method or Method(), any(run.from_scratch for run in runs))
    audio, sides = {each.id: each.audio for each in splits.broadcasts}, []
    for done, run in enumerate(runs):
        settings = ModelSettings(run.model, run.from_scratch or splits.seen_by_starter > 0, run.options)
        seen = [
            Broadcast(each.id, each.turns, each.language, each.date, audio.get(each.id), each.music)
            for each in read_snapshots(project, run)
        ]
        step = saying(f"Testing run {run.name}", progress, done / len(runs), (done + 1) / len(runs))
        sides.append(cross_validate(splits, settings, step, training=partial(splits.training, source=seen)).predictions)
    return compare(splits, before, after, *sides)


def return_to_run(project: Project | str | Path, name: str, *, notify: Notify = silent) -> None:
    """Put the run to use, and take its settings for the training that follows."""
    project = Project.open(project)
    run, settings = project.runs.read(name), project.settings
    own = {field: run.options for field, value in asdict(settings).items() if type(value) is run.spec.options_type}
    from_scratch = run.from_scratch if run.spec.has_starter else settings.from_scratch
    project.runs.use(run)
    project.store_settings(replace(settings, model=run.model, from_scratch=from_scratch, **own))
    if run.is_outdated:
        notify(f"Run {name} {OUTDATED}, so its first use trains again with its settings.")


def _accuracy(run: Run, variable: Variable) -> Accuracy | None:
    """It may have been renamed since."""
    return next((run.codes[name] for name in (variable.name, *variable.formerly) if name in run.codes), None)


def _when(run: Run) -> str:
    try:
        began = datetime.strptime(run.name[:15], "%Y%m%d-%H%M%S")
    except ValueError:
        return run.name
    return f"{began.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def _state(project: Project, run: Run) -> str:
    states = ["outdated"] if run.is_outdated else []
    if project.runs.in_use(run.model) == run:
        states.insert(0, "in use" if run.model == project.settings.model else f"for {run.model}")
    return ", ".join(states)


def _settings(run: Run) -> str:
    """Those that differ from the model's usual ones."""
    usual, parts = ModelSettings(run.model), [run.model]
    if run.from_scratch != usual.from_scratch:
        parts.append("from scratch")
    for name, value in asdict(run.options).items() if run.options else ():
        if value != getattr(usual.options, name):
            parts.append(f"{name.replace('_', ' ')} {value}")
    return ", ".join(parts)
