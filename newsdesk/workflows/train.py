"""Train a project's models on its labels."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import FileError, TooFewLabelsError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.folds import folds_by_date
from newsdesk.evaluation.metrics import boundary_times
from newsdesk.models.default import DefaultModel
from newsdesk.models.model import Model, ModelName, check_model_name
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.starter import has_seen
from newsdesk.models.targets import FEWEST_EXAMPLES
from newsdesk.project.project import Project
from newsdesk.workflows.runs import Run, Seen, list_runs, read_run, read_seen, run_model, seen_as, write_run
from newsdesk.workflows.validation import is_worse, unseen_suggestions, validation_scores

AUTOMATIC_RUNS_KEPT = 10
_PAPER_FOLDS = 3
# So that training time follows the labels, not the size of the archive.
_CO_TRAINING_BROADCASTS = 30

# A fitted model, held-out suggestions by broadcast id, and what lacked labels.
_Fitted = tuple[Model, dict[str, Sequence[Suggestion]], list[str]]


def train(
    project: Project | str | Path,
    *,
    model: str | None = None,
    from_scratch: bool | None = None,
    paper: PaperSettings | None = None,
    automatic: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Run:
    """Train one model on the project's reviewed labels, keep the run, and put it to use unless it validates worse.

    `model` ("default" or "paper"), `from_scratch` (without the starter models) and `paper` default to the project's
    settings. A run with other settings than the one in use always replaces it. An `automatic` run takes that one's
    settings; it is skipped, and the last run returned, if no label has changed.
    Raises `TooFewLabelsError` when there is nothing to learn from.
    """
    project = Project.open(project)
    settings = project.settings
    kind = check_model_name(model or settings.model)
    # Only an automatic run depends on the earlier ones.
    runs = {run.name: run for run in list_runs(project) if run.model == kind} if automatic else {}
    if runs and (in_use := runs.get(project.runs.in_use(kind) or "")):
        # Retraining by itself must not undo a choice made with `newsdesk train`.
        settings = msgspec.structs.replace(
            settings, from_scratch=in_use.from_scratch, paper=in_use.paper or settings.paper
        )
    scratch = kind == "paper" or (settings.from_scratch if from_scratch is None else from_scratch)
    variant = (paper or settings.paper) if kind == "paper" else None
    progress("Reading the labels", 0)
    broadcasts = project.training_broadcasts()
    labelled = [each for each in broadcasts if _has_labels(each)]
    digest = hashlib.blake2b(msgspec.json.encode([seen_as(each) for each in labelled]), digest_size=16).hexdigest()
    last = next(reversed(runs.values()), None)
    if last and (last.digest, last.from_scratch, last.paper) == (digest, scratch, variant):
        return last

    fitting = portion(progress, 0.05, 0.85)
    fitted, held_out, missing = (
        _fit_paper(labelled, variant, fitting) if variant else _fit(broadcasts, scratch, fitting)
    )
    for lack in missing:
        notify(f"Not trained: {lack}.")
    progress("Validating", 0.85)
    testable = [each for each in labelled if each.id in held_out and (scratch or not has_seen(each))]
    if not scratch and len(testable) < len(labelled):
        notify(
            f"The starter models were trained on {len(labelled) - len(testable)} of these broadcasts, so validation "
            "leaves those out. Train from scratch to score them."
        )
    scores = validation_scores([(each, held_out[each.id]) for each in testable])
    before = _scores_in_use(project, kind, scratch, variant, testable)

    with project.runs.new() as (name, folder):
        run = Run(
            name=name,
            model=kind,
            from_scratch=scratch,
            paper=variant,
            automatic=automatic,
            counts=_counts(labelled),
            digest=digest,
            scores=scores,
            scores_before=before,
            accepted=not is_worse(scores, before),
            co_trained=fitted.co_trained if isinstance(fitted, DefaultModel) else None,
            missing=tuple(missing),
        )
        fitted.save(folder)
        write_run(folder, run, [seen_as(each, held_out.get(each.id, ())) for each in labelled])
    if run.accepted:
        project.runs.use(name, kind)
    else:
        notify("This run validated worse than the model in use, which stays.")
    _remove_old_runs(project)
    progress("Trained", 1)
    return run


def missing_labels(broadcasts: Sequence[Broadcast]) -> dict[Kind, str]:
    """What the default models still need before they can learn each kind of label."""
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns]
    marks = Counter(turn.label(Kind.SUMMARY) for turn in turns)
    roles = Counter(role for turn in turns if (role := turn.label(Kind.ROLE)))
    changes = sum(len(boundary_times(broadcast.turns)) for broadcast in broadcasts)
    few, missing = FEWEST_EXAMPLES, {}
    if min(marks[True], marks[False]) < few:
        missing[Kind.SUMMARY] = (
            f"the ranking needs {few} turns marked for the summary and {few} reviewed but left out "
            f"(there are {marks[True]} and {marks[False]})"
        )
    if sum(count >= few for count in roles.values()) < 2:
        found = ", ".join(f"{count} {role}" for role, count in roles.items()) or "none"
        missing[Kind.ROLE] = f"roles need {few} turns each of two roles (there are {found})"
    if changes < few:
        missing[Kind.TOPIC] = f"stories need {few} changes of topic (there are {changes})"
    return missing


def _has_labels(broadcast: Broadcast) -> bool:
    return any(turn.label(kind) is not None for turn in broadcast.turns for kind in Kind)


def _fit(broadcasts: Sequence[Broadcast], from_scratch: bool, progress: Progress) -> _Fitted:
    missing = list(missing_labels(broadcasts).values())
    if len(missing) == len(Kind):
        raise TooFewLabelsError(f"too few labels to train on: {'; '.join(missing)}")
    unlabelled = [each.id for each in broadcasts if not _has_labels(each)]
    left_out = set(unlabelled[:-_CO_TRAINING_BROADCASTS])
    broadcasts = [each for each in broadcasts if each.id not in left_out]
    model = DefaultModel(from_scratch).fit(broadcasts, progress)
    return model, {each.id: found for each, found in zip(broadcasts, model.held_out, strict=True) if found}, missing


def _fit_paper(broadcasts: Sequence[Broadcast], settings: PaperSettings, progress: Progress) -> _Fitted:
    """Validates the network alone: each fold of the classifier would repeat its slow search for parameters."""
    from newsdesk.models.paper.model import PaperModel

    model = PaperModel(settings).fit(broadcasts, progress)
    marks = [each.with_turns(msgspec.structs.replace(turn, role=None) for turn in each.turns) for each in broadcasts]
    held_out: dict[str, Sequence[Suggestion]] = {}
    for fold in folds_by_date(marks, _PAPER_FOLDS, settings.seed):
        try:
            network = PaperModel(settings).fit([each for index, each in enumerate(marks) if index not in fold])
        except TooFewLabelsError:
            continue
        held_out |= {marks[index].id: network.suggest(marks[index].unlabelled()) for index in fold}
    return model, held_out, model.missing


def _scores_in_use(
    project: Project,
    kind: ModelName,
    from_scratch: bool,
    paper: PaperSettings | None,
    broadcasts: Sequence[Broadcast],
) -> dict[str, float]:
    """How the model in use does on today's labels. Nothing if it has other settings, or cannot be read."""
    seen: dict[str, Seen] = {}
    model: Model
    try:
        if name := project.runs.in_use(kind):
            run = read_run(project, name)
            if (run.from_scratch, run.paper) != (from_scratch, paper):
                return {}
            model, seen = run_model(project, name), {each.id: each for each in read_seen(project, name)}
        elif from_scratch:
            return {}
        else:
            model = DefaultModel()
        return validation_scores([(each, unseen_suggestions(model, seen.get(each.id), each)) for each in broadcasts])
    except FileError:
        return {}


def _counts(broadcasts: Sequence[Broadcast]) -> dict[str, int]:
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns]
    reviewed = {kind.value: sum(turn.label(kind) is not None for turn in turns) for kind in Kind}
    return {"broadcasts": len(broadcasts), **reviewed}


def _remove_old_runs(project: Project) -> None:
    automatic = [run for run in list_runs(project) if run.automatic and run.name != project.runs.in_use(run.model)]
    for run in automatic[:-AUTOMATIC_RUNS_KEPT]:
        project.runs.remove(run.name)
