"""Score the models on broadcasts that they did not train on, and run the papers' experiments."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.experiments import VARIANTS, Experiments
from newsdesk.evaluation.guesses import Predictions
from newsdesk.evaluation.plan import Plan, Split, is_labelled
from newsdesk.evaluation.results import Evaluation
from newsdesk.models.model import MODEL_NAMES, check_model_name
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.starter import has_seen
from newsdesk.project.entries import Ruling
from newsdesk.project.project import Project
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.files import refuse_overwriting, write_atomically
from newsdesk.workflows.evaluate_folds import Recipe, cross_validate, measure_learning, saying
from newsdesk.workflows.inputs import protected_files
from newsdesk.workflows.recognise import recognise

REPORT_SUFFIXES = (".html", ".csv", ".json")


def evaluate(
    project: Project | str | Path,
    *,
    models: Sequence[str] = MODEL_NAMES,
    from_scratch: bool | None = None,
    paper: PaperSettings | None = None,
    folds: int | None = None,
    test: Sequence[str] = (),
    seed: int = 0,
    top: float | None = None,
    experiments: bool = False,
    learning_curve: bool = False,
    speech: SpeechSettings = DEFAULT_SPEECH,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Evaluation:
    """Score the models, beside trivial baselines, against the team's reviewed labels.

    Whole broadcasts are held out, those of one date together, in at most `folds` folds; or only those whose ids or
    dates are in `test`. Where the starter models have seen a tested broadcast, the default model starts from scratch.
    A summary takes the share `top` of the turns, by default the share that people marked.
    `from_scratch` and `paper` default to the project's settings. `learning_curve` is that of the first of `models`.
    `experiments` adds the papers' tables, for which recordings with a reference transcript are recognised once
    with `speech`; those words are all that an evaluation ever adds to a project.
    """
    project = Project.open(project)
    names = [check_model_name(name) for name in dict.fromkeys([*models, *(MODEL_NAMES if experiments else ())])]
    split, variant = Split(folds, tuple(test), seed, top), replace(paper or project.settings.paper, seed=seed)
    progress("Reading the labels", 0)
    plan = plan_for(project, split, from_scratch)
    remarks = []
    if experiments and speech.transcript and (unheard := [each.id for each in plan.tested if _is_unheard(each)]):
        remarks = _recognise(project, unheard, speech, portion(progress, 0, 0.2), notify)
        plan, progress = plan_for(project, split, from_scratch), portion(progress, 0.2, 1)

    # Each step's share of the time, roughly.
    costs: dict[str, int] = {name: 2 if name == "default" else 1 for name in names}
    costs |= {"curve": 3 * learning_curve, "experiments": VARIANTS * experiments}

    def step(name: str, doing: str) -> Progress:
        before = sum(list(costs.values())[: list(costs).index(name)])
        return saying(doing, progress, before / sum(costs.values()), (before + costs[name]) / sum(costs.values()))

    recipes = {"default": Recipe(from_scratch=plan.from_scratch), "paper": Recipe(variant)}
    predictions = {}
    for name in names:
        held_out = cross_validate(plan, recipes[name], step(name, f"Testing the {name} model"))
        predictions[str(name)] = held_out.predictions
        remarks += [f"Not run in some or all folds: {lack}." for lack in held_out.missing if plan.trains]
    result = Evaluation(plan, variant, predictions, remarks, rulings=team_rulings(project, plan))
    if learning_curve:
        result.learning_curve = measure_learning(plan, names[0], recipes[names[0]], step("curve", "Learning curve"))
    if experiments:
        whole, calls = step("experiments", "Running the papers' experiments"), count()

        def predict(settings: PaperSettings, tests: Sequence[Broadcast]) -> Predictions:
            done = next(calls)
            part = portion(whole, done / VARIANTS, (done + 1) / VARIANTS)
            return cross_validate(plan, Recipe(settings), part, tests=tests).predictions

        result.experiments = Experiments(plan, variant, predict).tables(result.summary)
    return result


def write_report(evaluation: Evaluation, path: str | Path, *, errors_only: bool = False) -> None:
    """By the suffix: one HTML page with its pictures, the tables as CSV, or everything as JSON.

    With `errors_only`, a CSV of the errors and their verdicts.
    """
    from newsdesk.evaluation import reports

    path = Path(path)
    writers = {".html": reports.as_html, ".csv": reports.tables_as_csv, ".json": reports.as_json}
    _check_suffix(path, errors_only)
    write_atomically(path, (reports.errors_as_csv if errors_only else writers[path.suffix.lower()])(evaluation))


def check_report_paths(project: Project | str | Path, reports: Sequence[Path], errors: Path | None = None) -> None:
    """Refuse, before the long work, a report that has no format or would replace a file of the project."""
    project = Project.open(project)
    outputs = [*reports, *filter(None, [errors])]
    for path in outputs:
        _check_suffix(path, path is errors)
    recordings = [project.base(name).audio for name in project.broadcast_ids() if outputs]
    refuse_overwriting(outputs, protected_files(recordings))


def plan_for(project: Project, split: Split, from_scratch: bool | None = None) -> Plan:
    broadcasts = project.training_broadcasts()
    seen = {each.id for each in broadcasts if is_labelled(each) and has_seen(each)}
    return Plan.make(broadcasts, split, project.settings.from_scratch if from_scratch is None else from_scratch, seen)


def team_rulings(project: Project, plan: Plan, whose: Callable[[str], bool] = bool) -> list[tuple[str, Verdict]]:
    """The verdicts of the annotators whose names pass the test, the latest last."""
    rulings = [
        (entry.when, broadcast.id, entry.verdict)
        for broadcast in plan.tested
        for annotator, entries in project.sheets(broadcast.id).items()
        for entry in entries.values()
        if isinstance(entry, Ruling) and whose(annotator)
    ]
    return [(name, verdict) for _, name, verdict in sorted(rulings, key=lambda ruling: ruling[0])]


def _check_suffix(path: Path, errors_only: bool) -> None:
    allowed = (".csv",) if errors_only else REPORT_SUFFIXES
    if path.suffix.lower() not in allowed:
        raise FileError(path, f"the name must end in {' or '.join(allowed)}")


def _is_unheard(broadcast: Broadcast) -> bool:
    """Whether recognising it would give a second transcript for the conditions."""
    waiting = (turn for turn in broadcast.turns if turn.recognised is None and not turn.estimated)
    return any(turn.role and turn.text for turn in waiting) and bool(broadcast.audio and broadcast.audio.is_file())


def _recognise(
    project: Project, ids: Sequence[str], speech: SpeechSettings, progress: Progress, notify: Notify
) -> list[str]:
    """Keep the recognised words beside each broadcast's reference. Returns what went wrong."""
    faults = []
    for done, name in enumerate(ids):
        step = saying(f"Recognising {name}", progress, done / len(ids), (done + 1) / len(ids))
        try:
            settings = replace(speech, beside_reference=True)
            heard = recognise(project.base(name), settings, keep_turns=True, progress=step, notify=notify)
            project.update_base(name, lambda base, heard=heard: _with_recognised(base, heard))  # type: ignore[misc]
        except NewsdeskError as error:
            faults.append(f"Not recognised: {error}.")
    return list(dict.fromkeys(faults))


def _with_recognised(base: Broadcast, heard: Broadcast) -> Broadcast:
    """The base may have changed while the recogniser ran."""
    words = {(turn.id, turn.start, turn.end): turn.recognised for turn in heard.turns}
    return base.with_turns(
        replace(turn, recognised=words.get((turn.id, turn.start, turn.end), turn.recognised)) if turn.text else turn
        for turn in base.turns
    )
