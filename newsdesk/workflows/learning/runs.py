"""List a project's training runs, name one, compare two, and go back to one. Light enough for the window to import."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.estimates import Finding
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import Variable
from newsdesk.evaluation.errors.comparison import Comparison, compare
from newsdesk.evaluation.scoring.scores import HEADLINES
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.models.codes.units import Accuracy, learnable
from newsdesk.models.registry import ModelSettings
from newsdesk.project.project import Project
from newsdesk.project.store.runs import OUTDATED, Run, Unscored
from newsdesk.text.english import plural
from newsdesk.workflows.learning.snapshots import read_snapshots

_SCORED_FROM_SCRATCH = "scored from scratch"
_EXPLANATIONS = {
    Unscored.SEEN_BY_STARTER: "the starter models were trained on these broadcasts; train from scratch to score them",
    Unscored.NOT_PREDICTED: "this model cannot learn it, or lacked the labels",
    Unscored.NOT_VALIDATED: "training this model holds nothing out for it; evaluate or compare to score it",
    Unscored.NOT_RECORDED: "an earlier newsdesk trained this run; compare it to score it",
    _SCORED_FROM_SCRATCH: "the starter models have seen these broadcasts, so the scores are of training without them",
}


def runs_table(project: Project | str | Path) -> ResultTable:
    """The project's runs, the newest first. The first cell of each row is the run's `name`."""
    project = Project.open(project)
    runs = list(project.runs)[::-1]
    variables = learnable(project.variables.values())
    in_use = {model: project.runs.in_use(model) for model in {run.model for run in runs}}
    rows: list[Row] = [
        (
            run.name,
            _when(run),
            _state(project, run, run == in_use[run.model]),
            run.title,
            run.counts.get("broadcasts", 0),
            sum(run.counts.values())
            - run.counts.get("broadcasts", 0)
            + sum(each.labels for each in run.codes.values()),
            *(
                (run.scores_from_scratch | run.scores).get(key, run.why_unscored(key, kind))
                for key, (kind, _) in HEADLINES.items()
            ),
            *(found.accuracy if (found := _accuracy(run, each)) else Unscored.TOO_FEW_LABELS for each in variables),
            _change(run),
            _settings(run),
        )
        for run in runs
    ]
    titles = *(title for _, title in HEADLINES.values()), *(f"Accuracy of {each.name}" for each in variables)
    columns = "Run", "Trained", "State", "Name", "Broadcasts", "Labels", *titles, "Change", "Settings"
    note = "Scores are each run's own quick validation, on the labels of its time, and Change is from the model then in"
    note += " use, by a paired test. Compare two for a fair test."
    said = {part for row in rows for cell in row[4:] for part in str(cell).split(", ")}
    note += "".join(f" {words.capitalize()}: {meaning}." for words, meaning in _EXPLANATIONS.items() if words in said)
    if any(run.is_outdated for run in runs):
        note += f" An outdated run {OUTDATED}, and is trained again when needed."
    note = note if rows else "None yet."
    if unread := len(project.runs.names()) - len(runs):
        note += f" Not listed: {plural(unread, 'run')}, damaged or of a model that is not installed here."
    return ResultTable("runs", "Training runs", columns, rows, note)


def name_run(project: Project | str | Path, run: str, name: str) -> Run:
    """Give a run a name of your own, which then serves wherever a run is asked for. An empty one takes it away.

    A named automatic run is kept for good, among the runs that the team shares.
    """
    runs = Project.open(project).runs
    return runs.set_title(runs.find(run), name)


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
    runs = [project.runs.find(name) for name in (before, after)]
    splits = splits_for(project, method or Method(), any(run.from_scratch for run in runs))
    audio, sides = {each.id: each.audio for each in splits.broadcasts}, []
    for done, run in enumerate(runs):
        settings = ModelSettings(run.model, run.from_scratch or splits.seen_by_starter > 0, run.options)
        seen = [
            Broadcast(each.id, each.turns, each.language, each.date, audio.get(each.id), each.music)
            for each in read_snapshots(project, run)
        ]
        step = saying(f"Testing run {run.title or run.name}", progress, done / len(runs), (done + 1) / len(runs))
        sides.append(cross_validate(splits, settings, step, training=partial(splits.training, source=seen)).predictions)
    return compare(splits, before, after, *sides)


def return_to_run(project: Project | str | Path, name: str, *, notify: Notify = silent) -> None:
    """Put the run to use, and take its settings for the training that follows."""
    project = Project.open(project)
    run, settings = project.runs.find(name), project.settings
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


def _change(run: Run) -> str:
    """The differences that are beyond chance, or else what most nearly is."""
    moved = [
        f"{title} {each.change.value:+.2f}"
        for key, (_, title) in HEADLINES.items()
        if (each := run.differences.get(key)) and each.finding == Finding.BEYOND_CHANCE
    ]
    findings = {each.finding for each in run.differences.values()}
    return ", ".join(moved) or next((each for each in Finding if each in findings), "not compared")


def _state(project: Project, run: Run, is_in_use: bool) -> str:
    states = ["outdated"] if run.is_outdated else []
    if is_in_use:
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
    return ", ".join(parts + [_SCORED_FROM_SCRATCH] * bool(run.scores_from_scratch))
