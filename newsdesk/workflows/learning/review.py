"""The Review tab's jobs. The last evaluation is kept in the cache, so that the tab opens at once.

The window imports this module, so whatever only a worker needs is imported inside the functions.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.colours import Colours
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.estimates import Estimate, Finding
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import Variable
from newsdesk.core.verdict import Verdict
from newsdesk.evaluation import between_models
from newsdesk.evaluation.errors.cases import Case, CaseKey
from newsdesk.evaluation.errors.index import CaseIndex
from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.scoring.scores import MEASURES
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.evaluation.tables import ResultTable
from newsdesk.models.codes.units import coded_variables
from newsdesk.models.registry import MODELS, available_models
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import write_atomically
from newsdesk.workflows.learning.snapshots import codes_digest, labels_digest
from newsdesk.workflows.learning.verdicts import team_verdicts

# The window is held up while it unpickles a message, so cases go to it this many at a time.
_CASES_AT_ONCE = 1500
_EARLIER = " Measured before the labels last changed."
CHANGED = "Labels have changed since the models were tested."


class ReviewOverview(msgspec.Struct, frozen=True):
    """The part of an evaluation that the window shows at a glance."""

    model: str
    # The names of all that were tested.
    models: list[str]
    method: Method
    from_scratch: bool
    notes: list[str]
    # Whether labels have changed since.
    outdated: bool
    # For each variable, the score of each model and baseline.
    headlines: dict[Kind, dict[str, Estimate]]
    # Whether the model's differ from the default models' beyond chance.
    findings: dict[Kind, str]
    # For each of the study's variables, its accuracy and that of its commonest value.
    codes: dict[str, tuple[Estimate, float]]
    tables: list[ResultTable]
    has_experiments: bool
    has_learning_curve: bool
    own_verdicts: dict[CaseKey, Verdict]
    others_verdicts: dict[CaseKey, Verdict]
    # Of the cases that were sent before it.
    index: CaseIndex


def refresh(
    project: Project,
    model: str,
    method: Method,
    from_scratch: bool | None,
    speech: SpeechSettings,
    *,
    experiments: bool = False,
    learning_curve: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> None:
    """Evaluate and keep the result. The last one's plug-ins are tested again.

    Its slow extras, and the models that a program sent, stay unless the method has changed.
    """
    from newsdesk.workflows.learning.evaluate import evaluate

    how: dict[str, Any] = {"from_scratch": from_scratch, "speech": speech, "progress": progress, "notify": notify}
    old = _kept(project)
    registered = available_models().keys() - ({*old.folders, *old.objects} if old else set())
    models = [name for name in (model, *MODELS, *(old.predictions if old else ())) if name in registered]
    how |= {"models": models, "experiments": experiments, "learning_curve": learning_curve}
    new = evaluate(project, **how, **asdict(method))
    if old and replace(old.splits.method, predictions=method.predictions) != method:
        old = None
    if old and old.objects:
        _carry_objects(old, new)
    if old and (old.splits.from_scratch, old.paper) == (new.splits.from_scratch, new.paper):
        same = labels_digest(old.splits.tested) == labels_digest(new.splits.tested)
        marked = [replace(table, note=table.note.removesuffix(_EARLIER) + _EARLIER) for table in old.experiments]
        new.experiments = new.experiments or (old.experiments if same else marked)
        new.learning_curve = new.learning_curve or (old.learning_curve if same else None)
    send_to_review(project, new)


def send_to_review(project: Project | str | Path, evaluation: Evaluation) -> None:
    """Make it the one that the Review tab shows, where the errors of each of its models can be heard and compared.

    It is kept in this computer's cache, and nothing is added to the project.
    """
    project = Project.open(project)
    if not {each.id for each in evaluation.splits.tested} <= set(project.broadcast_ids()):
        raise NewsdeskError(f"this evaluation is not of the project {project.folder.name}")
    write_atomically(_path(project), msgspec.msgpack.encode(evaluation, enc_hook=str))


def load(
    project: Project,
    annotator: str,
    model: str,
    colours: Colours,
    *,
    partial: Callable[[list[Case] | ReviewOverview | Picture], None],
) -> bool:
    """Send the kept evaluation's cases, then its overview, then its pictures. False if none is kept.

    `model` is a name, or the path of a folder of predictions. If that was not tested, the first model stands in.
    """
    if not (evaluation := _on_todays_labels(project)):
        return False
    model = next((name for name, folder in evaluation.folders.items() if folder == model), model)
    model = model if model in evaluation.predictions else next(iter(evaluation.predictions))
    models, scores = list(evaluation.predictions), between_models.beside(evaluation, model)
    evaluation.predictions = {model: evaluation.predictions[model]} | evaluation.predictions
    tests = {
        key: each for key, each in evaluation.differences.get(model, {}).items() if each.finding != Finding.TOO_FEW
    }
    # Only the first few fit on their line.
    notes = sorted(evaluation.notes, key=lambda note: model in MODELS or model not in note)
    cases, splits, curve = evaluation.cases[model], evaluation.splits, evaluation.learning_curve
    for start in range(0, len(cases), _CASES_AT_ONCE):
        partial(cases[start : start + _CASES_AT_ONCE])
    judged = {broadcast for broadcast, _, _ in evaluation.verdicts}
    overview = ReviewOverview(
        model=model,
        models=models,
        method=splits.method,
        from_scratch=splits.from_scratch,
        notes=[note for note in notes if note != CHANGED],
        outdated=CHANGED in evaluation.notes,
        headlines={kind: {name: each[name].headline for name in each} for kind, each in scores.items()},
        findings={kind: str(tests[each.run_key]) for kind, each in MEASURES.items() if each.run_key in tests},
        codes={name: (each.headline, each.majority_accuracy) for name, each in evaluation.codes_of(model).items()},
        tables=evaluation.tables,
        has_experiments=bool(evaluation.experiments),
        has_learning_curve=curve is not None and curve.model == model,
        own_verdicts=team_verdicts(project, judged, lambda name: name == annotator),
        others_verdicts=team_verdicts(project, judged, lambda name: name != annotator),
        index=evaluation.index(model),
    )
    partial(overview)
    from newsdesk.evaluation.report.charts import pictures

    for picture in pictures(evaluation, model, colours, "png"):
        partial(picture)
    return True


def avoided_errors(project: Project, model: str, other: str) -> list[Case]:
    """Those of one model of the kept evaluation, where the other is right."""
    if not ((evaluation := _on_todays_labels(project)) and {model, other} <= evaluation.predictions.keys()):
        raise NewsdeskError("these two have not been tested together: evaluate again")
    return between_models.avoided(evaluation, model, other)


def export(project: Project, model: str, path: Path, errors_only: bool) -> None:
    """The user has been asked about replacing the file."""
    from newsdesk.workflows.learning.evaluate import check_report_paths, write_report

    check_report_paths(project, [path], overwrite=True)
    if not (evaluation := _on_todays_labels(project)):
        raise NewsdeskError("there is no evaluation to export: evaluate first")
    evaluation.predictions = {model: evaluation.predictions[model]} | evaluation.predictions
    write_report(evaluation, path, errors_only=errors_only, overwrite=True)


def is_outdated(project: Project) -> bool:
    """Whether labels have changed since the kept evaluation."""
    evaluation = _on_todays_labels(project)
    return evaluation is not None and CHANGED in evaluation.remarks


def kept_cases(project: Project, broadcast: Broadcast, model: str) -> list[Case] | None:
    """The kept evaluation's, for one broadcast as it is now. None if it has not tested that model on it."""
    kept = _kept(project)
    if not (kept and broadcast.id in kept.predictions.get(model, ())):
        return None
    method = replace(kept.splits.method, top=kept.splits.scorer.share.amount)
    _follow_turns(kept, {broadcast.id: broadcast})
    variables = _unchanged(kept.splits.variables, project.variables.values())
    splits = replace(kept.splits, broadcasts=[broadcast], folds=[[0]], method=method, variables=variables)
    return replace(kept, splits=splits, heard={}, listened=[]).cases[model]


def _on_todays_labels(project: Project) -> Evaluation | None:
    """The kept predictions, against the turns and labels as they are now."""
    from newsdesk.workflows.learning.hearing import listeners_cuts

    if not (kept := _kept(project)):
        return None
    now = {each.id: each for each in project.training_broadcasts()}
    _follow_turns(kept, now)
    changed = labels_digest(kept.splits.broadcasts) != labels_digest(now.values())
    variables = coded_variables(project.variables.values(), list(now.values()))
    changed |= codes_digest(kept.splits.broadcasts, kept.splits.variables) != codes_digest(now.values(), variables)
    broadcasts = [now.get(old.id, old) for old in kept.splits.broadcasts]
    splits = replace(kept.splits, broadcasts=broadcasts, variables=_unchanged(kept.splits.variables, variables))
    remarks = [*kept.remarks, CHANGED] if changed else kept.remarks
    verdicts, listened = team_verdicts(project, now), listeners_cuts(project, list(now.values()))
    return replace(kept, splits=splits, remarks=remarks, verdicts=verdicts, listened=listened)


def _follow_turns(kept: Evaluation, now: Mapping[str, Broadcast]) -> None:
    """Carry the predictions over to the turns of those broadcasts that have been recut."""
    from newsdesk.workflows.learning.cross_validation import recut

    for old in kept.splits.tested:
        today = now.get(old.id, old)
        if [(t.id, t.start, t.end) for t in today.turns] != [(t.id, t.start, t.end) for t in old.turns]:
            for predictions in (*kept.predictions.values(), kept.coded):
                if held_out := predictions.get(old.id):
                    predictions[old.id] = recut(held_out, old.turns, today.turns)


def _carry_objects(old: Evaluation, new: Evaluation) -> None:
    """The window cannot train them again, but what they predicted while held out can still be scored."""
    _follow_turns(old, {each.id: each for each in new.splits.tested})
    new.objects = [name for name in old.objects if name not in new.predictions]
    new.predictions |= {name: old.predictions[name] for name in new.objects}
    new.heard |= {name: old.heard[name] for name in new.objects if name in old.heard}
    new.remarks += [f"{name} was trained in Python, on the labels of that time." for name in new.objects]


def _unchanged(tested: Sequence[Variable], variables: Iterable[Variable]) -> tuple[Variable, ...]:
    """Suggestions made for other values would be scored, and could be taken, under names that are gone."""
    return tuple(
        each
        for each in variables
        for old in tested
        if (old.name, old.unit, old.values.keys()) == (each.name, each.unit, each.values.keys())
    )


def _path(project: Project) -> Path:
    return cache_path("evaluation", "last", str(project.folder.resolve()), suffix=".msgpack")


def _kept(project: Project) -> Evaluation | None:
    try:
        content = _path(project).read_bytes()
        kept = msgspec.msgpack.decode(content, type=Evaluation, dec_hook=lambda kind, value: kind(value))
    except (OSError, msgspec.DecodeError):
        return None
    # Another project may have been made in the same folder since.
    return kept if {each.id for each in kept.splits.tested} <= set(project.broadcast_ids()) else None
