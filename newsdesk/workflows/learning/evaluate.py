"""Score the models on broadcasts that they did not train on, and run the papers' experiments."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.evaluation.papers.experiments import VARIANTS, PaperExperiments
from newsdesk.evaluation.report import files
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.models.codes.units import coded_variables
from newsdesk.models.own.guard import OwnCodeError
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import MODELS, ModelSettings
from newsdesk.project.project import Project
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.files import write_atomically
from newsdesk.storage.results import Results
from newsdesk.workflows.analysis.recognise import recognise
from newsdesk.workflows.importing.inputs import protected_files
from newsdesk.workflows.learning.codes import cross_validate_codes
from newsdesk.workflows.learning.cross_validation import cross_validate, measure_learning, saying
from newsdesk.workflows.learning.hearing import heard_summaries, listeners_cuts
from newsdesk.workflows.learning.own.objects import chosen_models, free_name
from newsdesk.workflows.learning.own.predictions import GivenPredictions, read_predictions
from newsdesk.workflows.learning.verdicts import team_verdicts

if TYPE_CHECKING:
    from newsdesk.models.own.features import FeatureFunctions

_WRITERS = {".html": files.as_html, ".csv": files.tables_as_csv, ".json": files.as_json}
_ERROR_WRITERS = {".csv": files.errors_as_csv}
# Of the time, roughly, where recordings must be recognised first.
_RECOGNITION_SHARE = 0.2


def evaluate(
    project: Project | str | Path,
    *,
    models: Iterable[Any] | Mapping[str, Any] = tuple(MODELS),
    features: "FeatureFunctions" = (),
    from_scratch: bool | None = None,
    paper: PaperSettings | None = None,
    folds: int | None = None,
    test: Sequence[str] = (),
    seed: int = 0,
    top: float | None = None,
    predictions: Sequence[str | Path] | str | Path = (),
    reading: ReadOptions = GUESS,
    experiments: bool = False,
    learning_curve: bool = False,
    speech: SpeechSettings = DEFAULT_SPEECH,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Evaluation:
    """Score the models, beside trivial baselines, against the team's reviewed labels.

    Each of `models` is a model's name, a scikit-learn estimator, an `Estimator` or any other `Model`; a dict gives
    them names. Bare estimators also get `features`, which are as for `Estimator`. Each folder of `predictions` is
    scored under its own name, on the labels that it covers; its files are read with `reading`.

    Whole broadcasts are held out, those of one date together, in at most `folds` folds; or only those whose ids or
    dates are in `test`. Where the starter models have seen a tested broadcast, the default model starts from scratch.
    A summary takes the share `top` of the turns, by default the share that people marked.
    `from_scratch` and `paper` default to the project's settings. `learning_curve` is that of the first of `models`.
    `experiments` adds the papers' tables, for which recordings with a reference transcript are recognised once
    with `speech`; those words are all that an evaluation ever adds to a project.
    """
    project = Project.open(project)
    named = chosen_models(models, features) | dict.fromkeys(MODELS if experiments else ())
    folders = [predictions] if isinstance(predictions, str | Path) else predictions
    places = tuple(dict.fromkeys(str(Path(folder).expanduser().absolute()) for folder in folders))
    if not (named or (places and not learning_curve)):
        raise NewsdeskError("name a model to evaluate")
    method, variant = Method(folds, tuple(test), seed, top, places), replace(paper or project.settings.paper, seed=seed)
    progress("Reading the labels", 0)
    splits, remarks = splits_for(project, method, from_scratch), []
    if experiments and speech.transcript and (ids := [each.id for each in splits.tested if _needs_recognising(each)]):
        remarks = _recognise(project, ids, speech, portion(progress, 0, _RECOGNITION_SHARE), notify)
        splits, progress = splits_for(project, method, from_scratch), portion(progress, _RECOGNITION_SHARE, 1)

    # Each cross-validation takes an equal share of the bar. The learning curve is worth about two.
    done, total = 0, len(named) + len(places) + bool(splits.variables) + 2 * learning_curve + VARIANTS * experiments

    def step(doing: str, size: int = 1) -> Progress:
        nonlocal done
        done += size
        return saying(doing, progress, (done - size) / total, done / total)

    def predict(settings: ModelSettings, tests: Sequence[Broadcast]) -> Predictions:
        return cross_validate(splits, settings, step("Running the papers' experiments"), tests=tests).predictions

    result = Evaluation(splits, variant, {}, remarks, verdicts=team_verdicts(project, project.broadcast_ids()))
    result.listened = listeners_cuts(project, splits.broadcasts)
    # A folder that cannot be used is refused before the long work.
    given: dict[str, GivenPredictions] = {}
    for place in map(Path, places):
        result.folders[name := free_name(place, [*named, *given])] = str(place)
        reads = step(f"Reading the predictions in {name}")
        given[name] = read_predictions(place, name, splits, project.codebook, reading, reads, notify)
    chosen = [own or ModelSettings.choose(name, splits.from_scratch, variant) for name, own in named.items()]
    result.objects = [name for name, own in named.items() if own]
    for settings in chosen:
        try:
            found = cross_validate(splits, settings, step(f"Testing the {settings.model} model"))
        except OwnCodeError as error:
            # A plug-in's failure costs only its own scores. Whoever gave an object wants the traceback.
            if settings.model in result.objects or (settings is chosen[-1] and not (result.predictions or given)):
                raise
            notify(remark := f"Not scored, since {error}.")
            result.remarks.append(remark)
            continue
        result.predictions[settings.model] = found.predictions
        if splits.trains or settings.model not in MODELS:
            which = "Not run" if settings.model in MODELS else f"{settings.model} was not run"
            result.remarks += [f"{which} in some or all folds: {lack}." for lack in found.missing]
    for name, (held_out, remarks) in given.items():
        result.predictions[name] = held_out
        result.remarks += remarks
    result.heard = {name: heard_summaries(splits.tested, result.predictions[name]) for name in _rankers(result)}
    if splits.variables:
        result.coded = cross_validate_codes(splits, step("Testing the codes"))
    if learning_curve:
        result.learning_curve = measure_learning(splits, chosen[0], step("Learning curve", 2))
    if experiments:
        result.experiments = PaperExperiments(splits, variant, predict).tables(result.summary)
    return result


def splits_for(project: Project, method: Method, from_scratch: bool | None = None) -> Splits:
    starters = [ModelSettings(spec.name).build() for spec in MODELS.values() if spec.has_starter]
    from_scratch = project.settings.from_scratch if from_scratch is None else from_scratch
    broadcasts = project.training_broadcasts()
    variables = coded_variables(project.variables.values(), broadcasts)
    return Splits.make(
        broadcasts, method, from_scratch, lambda each: any(model.has_seen(each) for model in starters), variables
    )


def write_report(
    evaluation: Evaluation, path: str | Path, *, errors_only: bool = False, overwrite: bool = False
) -> None:
    """By the suffix: one HTML page with its pictures, the tables as CSV, or everything as JSON.

    With `errors_only`, a CSV of the errors and their verdicts. A file that newsdesk did not write, or that has been
    changed since, is replaced only with `overwrite`.
    """
    path = Path(path)
    write = _writer(path, errors_only)
    with _claim([path], evaluation.splits.broadcasts, overwrite):
        write_atomically(path, write(evaluation))


def check_report_paths(
    project: Project, reports: Sequence[Path], errors: Path | None = None, *, overwrite: bool = False
) -> None:
    """Refuse, before the long work, what `write_report` would refuse after it."""
    if outputs := [*reports, *filter(None, [errors])]:
        for path in outputs:
            _writer(path, path is errors)
        _claim(outputs, map(project.base, project.broadcast_ids()), overwrite)


def _rankers(evaluation: Evaluation) -> Iterator[str]:
    """The models to plan a summary from. A part of a broadcast makes none, and bare marks are one already."""
    for name, predictions in evaluation.predictions.items():
        is_part = name in evaluation.covers and evaluation.covers[name].is_part(Kind.SUMMARY)
        if not is_part and all(each.marked is None for each in predictions.values()):
            yield name


def _claim(outputs: Sequence[Path], broadcasts: Iterable[Broadcast], overwrite: bool) -> Results:
    results = Results(protected_files(each.audio for each in broadcasts), overwrite=overwrite)
    results.claim(outputs)
    return results


def _writer(path: Path, errors_only: bool) -> Callable[[Evaluation], bytes]:
    writers = _ERROR_WRITERS if errors_only else _WRITERS
    if path.suffix.lower() not in writers:
        raise FileError(path, f"the name must end in {' or '.join(writers)}")
    return writers[path.suffix.lower()]


def _needs_recognising(broadcast: Broadcast) -> bool:
    """Whether recognising it would give a second transcript for the conditions."""
    waiting = (turn for turn in broadcast.turns if turn.recognised is None and not turn.estimated)
    return any(turn.role and turn.text for turn in waiting) and bool(broadcast.audio and broadcast.audio.is_file())


def _recognise(
    project: Project, ids: Sequence[str], speech: SpeechSettings, progress: Progress, notify: Notify
) -> list[str]:
    """Keep the recognised words beside each broadcast's reference. Returns what went wrong."""
    errors = []
    for done, name in enumerate(ids):
        step = saying(f"Recognising {name}", progress, done / len(ids), (done + 1) / len(ids))
        try:
            settings = replace(speech, beside_reference=True)
            heard = recognise(project.found(name), settings, keep_turns=True, progress=step, notify=notify)
            project.update_found(name, partial(_with_recognised, heard=heard))
        except NewsdeskError as error:
            errors.append(f"Not recognised: {error}.")
    return list(dict.fromkeys(errors))


def _with_recognised(base: Broadcast, heard: Broadcast) -> Broadcast:
    """The base may have changed while the recogniser ran."""
    words = {(turn.id, turn.start, turn.end): turn.recognised for turn in heard.turns}
    return base.with_turns(
        replace(turn, recognised=words.get((turn.id, turn.start, turn.end), turn.recognised)) if turn.text else turn
        for turn in base.turns
    )
