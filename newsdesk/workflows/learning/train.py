"""Train a project's models on its labels."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, overload

from msgspec.structs import asdict

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.variables import VARIABLES
from newsdesk.evaluation.scoring.scores import HEADLINES
from newsdesk.evaluation.scoring.splits import is_labelled
from newsdesk.models.codes.units import CODES_BASIS, learnable
from newsdesk.models.interface import Model
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import DEFAULT_MODEL, ModelSettings, model_spec
from newsdesk.project.project import Project
from newsdesk.project.store.runs import OUTDATED, Run, Unscored, new_run_name
from newsdesk.storage.files import naming_errors
from newsdesk.workflows.learning.cross_validation import saying
from newsdesk.workflows.learning.loading import suggesting_model
from newsdesk.workflows.learning.own.objects import Fittable, refuse_unused, train_object
from newsdesk.workflows.learning.snapshots import Snapshot, codes_digest, labels_digest, write_snapshots
from newsdesk.workflows.learning.validation import validate
from newsdesk.workflows.learning.working_set import coded_set, working_set

if TYPE_CHECKING:
    from newsdesk.models.codes.coder import Coder
    from newsdesk.models.own.features import FeatureFunctions

# A smaller fall in the mean score is no reason to set new labels aside.
TOLERANCE = 0.01
# Of the time, roughly, where there are codes to learn.
_CODES_SHARE = 0.2


@overload
def train(
    project: Project | str | Path,
    *,
    model: str | None = ...,
    from_scratch: bool | None = ...,
    paper: PaperSettings | None = ...,
    name: str = ...,
    automatic: bool = ...,
    progress: Progress = ...,
    notify: Notify = ...,
) -> Run: ...
@overload
def train(
    project: Project | str | Path,
    *,
    model: Fittable,
    features: "FeatureFunctions" = ...,
    progress: Progress = ...,
    notify: Notify = ...,
) -> Model: ...
def train(
    project: Project | str | Path,
    *,
    model: str | Fittable | None = None,
    features: "FeatureFunctions" = (),
    from_scratch: bool | None = None,
    paper: PaperSettings | None = None,
    name: str = "",
    automatic: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Run | Model:
    """Train one model on the project's reviewed labels, keep the run, and put it to use unless it validates worse.

    The name of the `model`, `from_scratch` (without the starter models) and `paper` default to the project's
    settings. A run with other settings than the one in use always replaces it. An `automatic` run takes that one's
    settings and stays on this computer; it is skipped, and the last run returned, if no label has changed. Of a
    large project, it adapts the default models to the `working_set` alone. Every run also learns the study's
    closed variables, and those are put to use however the rest validates. `name` becomes the run's `title`.
    Raises `TooFewLabelsError` when there is nothing to learn from.

    `model` may also be a scikit-learn estimator, with `features` of your own, an `Estimator` or any other `Model`.
    A project cannot hold those, so no run is kept: a fitted copy is returned, with its held-out `scores`, for
    `suggest`, `summarize` and `analyze`.
    """
    from newsdesk.workflows.learning.codes import fitted_coder  # It needs SciPy, and every command imports this module.

    project = Project.open(project)
    refuse_unused(features, [model])
    if not (model is None or isinstance(model, str)):
        if name or paper or automatic:
            raise NewsdeskError("an estimator is kept as no run, so `name`, `paper` and `automatic` do not apply")
        return train_object(project, model, features, progress, notify)
    usual, title = project.settings, project.runs.free_title(name)
    automatic = automatic and not title
    from_scratch = usual.from_scratch if from_scratch is None else from_scratch
    settings = ModelSettings.choose(model or suggesting_model(project), from_scratch, paper, usual.paper)
    in_use = project.runs.in_use(settings.model)
    progress("Reading the labels", 0)
    if automatic and in_use:
        # Retraining by itself must not undo a choice made with `newsdesk train`.
        settings = in_use.settings
    # The papers' models are there to be compared with the papers, so they always see every label.
    recent = working_set(project) if settings.spec.has_starter else None
    broadcasts = recent if automatic and recent is not None else project.training_broadcasts()
    variables = learnable(project.variables.values())
    coded = coded_set(project, variables)
    digests = {"digest": labels_digest(recent or broadcasts), "codes_digest": codes_digest(coded, variables)}
    # The run whose model can be kept, with only the codes learned anew.
    kept = in_use if in_use and in_use.settings == settings and not in_use.is_outdated else None
    has_new_codes = digests["codes_digest"] != (kept.codes_digest if kept else "")
    is_current = False
    if automatic and kept:
        last = [run for run in project.runs if run.model == settings.model][-1]
        is_current = (last.digest, last.settings) == (digests["digest"], settings) and not last.is_outdated
        if is_current and last.codes_digest == digests["codes_digest"]:
            return last

    share = _CODES_SHARE if coded else 0
    coder = fitted_coder(variables, coded, portion(progress, 0, share))
    progress = portion(progress, share, 1)
    own: dict[str, Any] = {"automatic": automatic, "codes": coder.accuracy, "codes_basis": CODES_BASIS, **digests}
    labelled = list(filter(is_labelled, broadcasts))
    own |= {"title": title, "counts": _counts(labelled, coded)}
    if is_current:
        return _recoded(project, kept, settings, coder, own)
    try:
        fitted = settings.build().fit(broadcasts, portion(progress, 0.05, 0.85))
    except TooFewLabelsError:
        if not (coder.accuracy and settings.spec.has_starter):
            raise
        return _recoded(project, None, settings, coder, own)
    run = _validated(project, fitted, settings, labelled, coder, own, progress, notify)
    if not run.accepted:
        notify("This run validated worse than the model in use, which stays.")
        if has_new_codes:
            notify("What it learned of the codes is put to use all the same, as a run of its own.")
            run = _recoded(project, kept, settings, coder, own | {"title": ""})
    progress("Trained", 1)
    return run


def train_if_needed(
    project: Project | str | Path | None,
    name: str = DEFAULT_MODEL,
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> None:
    """The step before `load_model`: train that model if its run is outdated, or if it has no starter and no run.

    A model without a starter is also trained again once another model has been trained on other labels.
    """
    spec = model_spec(name)
    if project is None:
        return
    project = Project.open(project)
    run = project.runs.in_use(name)
    if run and run.is_outdated:
        notify(f"Run {run.name} {OUTDATED}. Training again on the project's labels.")
    elif spec.has_starter or (run and not _is_behind(project, name)):
        return
    else:
        notify(f"Training {spec.title.lower()} on the project's labels.")
    try:
        train(project, model=name, automatic=True, progress=progress, notify=notify)
    except TooFewLabelsError as lack:
        if not (spec.has_starter or (run and not run.is_outdated)):
            raise
        notify(f"Not trained: {lack}.")


def _validated(
    project: Project,
    fitted: Model,
    settings: ModelSettings,
    labelled: Sequence[Broadcast],
    coder: "Coder",
    own: dict[str, Any],
    progress: Progress,
    notify: Notify,
) -> Run:
    """Add a run with that model, accepted unless it scores worse than the one in use. `own` holds its other fields."""
    for lack in fitted.missing:
        notify(f"Not trained: {lack}.")
    held_out, found = validate(project, fitted, settings, labelled, saying("Validating", progress, 0.85, 1), notify)
    changes = [found["scores"][key] - old for key, old in found["scores_before"].items() if key in found["scores"]]
    found |= {"accepted": not changes or fmean(changes) >= -TOLERANCE, "missing": tuple(fitted.missing)}
    run = Run(**asdict(settings), name=new_run_name(), basis=fitted.basis, **own, **found)

    def write_files(folder: Path) -> None:
        fitted.save(folder)
        coder.save(folder)
        write_snapshots(folder, [Snapshot.of(each, held_out.get(each.id)) for each in labelled])

    project.runs.add(run, write_files)
    return run


def _recoded(project: Project, kept: Run | None, settings: ModelSettings, coder: "Coder", own: dict[str, Any]) -> Run:
    """Add a run with that coder, and the model of the run `kept` or else the untrained one."""

    def write_files(folder: Path) -> None:
        if kept:
            with naming_errors(folder):
                shutil.copytree(project.runs.folder(kept.name), folder, symlinks=True, dirs_exist_ok=True)
        else:
            settings.build().save(folder)
            write_snapshots(folder, [])
        coder.save(folder)

    unscored = dict.fromkeys(HEADLINES, Unscored.TOO_FEW_LABELS)
    untrained: dict[str, Any] = {"basis": settings.build().basis, "scores": {}, "unscored": unscored}
    new: dict[str, Any] = {"name": new_run_name(), "scores_before": {}, "differences": {}, "accepted": True}
    run = Run(**untrained | asdict(kept or settings) | own | new)
    project.runs.add(run, write_files)
    return run


def _is_behind(project: Project, model: str) -> bool:
    runs = list(project.runs)
    own = [run for run in runs if run.model == model][-1]
    return (own.digest, own.codes_digest) != (runs[-1].digest, runs[-1].codes_digest)


def _counts(broadcasts: Sequence[Broadcast], coded: Sequence[Broadcast]) -> dict[str, int]:
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns]
    reviewed = {str(kind): sum(turn.label(kind) is not None for turn in turns) for kind in VARIABLES}
    return {"broadcasts": len({each.id for each in (*broadcasts, *coded)}), **reviewed}
