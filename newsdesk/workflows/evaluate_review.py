"""The Review tab's jobs. The last evaluation is kept in the cache, so that the tab opens at once."""

from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.evaluation.cases import Case
from newsdesk.evaluation.overview import Overview
from newsdesk.evaluation.picture import Palette, Picture
from newsdesk.evaluation.plan import Split, is_labelled
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.scores import MEASURES, Scores
from newsdesk.models.model import MODEL_NAMES
from newsdesk.project.project import Project
from newsdesk.project.runs import Snapshot
from newsdesk.speech.settings import SpeechSettings
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import write_atomically
from newsdesk.workflows.evaluate import check_report_paths, evaluate, team_rulings, write_report

# The window is held up while it unpickles a message, so cases go to it this many at a time.
_CASES_AT_ONCE = 1500
_EARLIER = " Measured before the labels last changed."


def refresh(
    project: Project,
    model: str,
    split: Split,
    from_scratch: bool | None,
    speech: SpeechSettings,
    *,
    experiments: bool = False,
    learning_curve: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> None:
    """Evaluate and keep the result. The slow extras of the last one stay, unless the method has changed."""
    new = evaluate(
        project,
        models=[model, *MODEL_NAMES],
        from_scratch=from_scratch,
        folds=split.folds,
        test=split.test,
        seed=split.seed,
        top=split.top,
        experiments=experiments,
        learning_curve=learning_curve,
        speech=speech,
        progress=progress,
        notify=notify,
    )
    old = _kept(project)
    if old and (old.plan.split, old.plan.from_scratch, old.paper) == (split, new.plan.from_scratch, new.paper):
        same = list(map(Snapshot.of, old.plan.tested)) == list(map(Snapshot.of, new.plan.tested))
        marked = [replace(table, note=table.note.removesuffix(_EARLIER) + _EARLIER) for table in old.experiments]
        new.experiments = new.experiments or (old.experiments if same else marked)
        new.learning_curve = new.learning_curve or (old.learning_curve if same else None)
    write_atomically(_path(project), msgspec.msgpack.encode(new, enc_hook=str))


def load(
    project: Project,
    annotator: str,
    model: str,
    palette: Palette,
    *,
    partial: Callable[[list[Case] | Overview | Picture], None],
) -> bool:
    """Send the kept evaluation's cases, then its overview, then its pictures. False if none is kept."""
    if not (kept := _kept(project)):
        return False
    evaluation, outdated = _on_todays_labels(project, kept)
    cases = evaluation.cases[model]
    for start in range(0, len(cases), _CASES_AT_ONCE):
        partial(cases[start : start + _CASES_AT_ONCE])
    scores: tuple[Mapping[str, Scores], ...] = evaluation.summary, evaluation.roles, evaluation.stories
    own, others = (
        replace(evaluation, rulings=team_rulings(project, evaluation.plan, whose)).verdicts
        for whose in (annotator.__eq__, annotator.__ne__)
    )
    curve = evaluation.learning_curve
    partial(
        Overview(
            model=model,
            split=evaluation.plan.split,
            from_scratch=evaluation.plan.from_scratch,
            notes=evaluation.notes,
            outdated=outdated,
            headlines={
                measure: {name: each.headline for name, each in scored.items()}
                for measure, scored in zip(MEASURES, scores, strict=True)
            },
            tables=evaluation.tables,
            has_experiments=bool(evaluation.experiments),
            has_learning_curve=curve is not None and curve.model == model,
            own_verdicts=own,
            others_verdicts=others,
        )
    )
    from newsdesk.evaluation.charts import pictures

    for picture in pictures(evaluation, model, palette, "png"):
        partial(picture)
    return True


def export(project: Project, model: str, path: Path, errors_only: bool) -> None:
    check_report_paths(project, [path])
    if not (kept := _kept(project)):
        raise NewsdeskError("there is no evaluation to export: evaluate first")
    evaluation, _ = _on_todays_labels(project, kept)
    evaluation.predictions = {model: evaluation.predictions[model]} | evaluation.predictions
    write_report(evaluation, path, errors_only=errors_only)


def _on_todays_labels(project: Project, kept: Evaluation) -> tuple[Evaluation, bool]:
    """The same held-out predictions against the labels as they are now, and whether any differ.

    A broadcast whose turns have been mended keeps its old labels, as the predictions were for the old turns.
    """

    def spans(broadcast: Broadcast) -> list[tuple[str, float, float]]:
        return [(turn.id, turn.start, turn.end) for turn in broadcast.turns]

    now = {each.id: each for each in project.training_broadcasts()}
    broadcasts = [
        now[old.id] if old.id in now and spans(now[old.id]) == spans(old) else old for old in kept.plan.broadcasts
    ]
    then, today = (
        [Snapshot.of(each) for each in side if is_labelled(each)] for side in (kept.plan.broadcasts, now.values())
    )
    plan = replace(kept.plan, broadcasts=broadcasts)
    share = plan.share
    predictions = {
        model: {name: replace(guesses, share=share) for name, guesses in each.items()}
        for model, each in kept.predictions.items()
    }
    remarks = kept.remarks + ["Labels have changed since the models were tested."] * (then != today)
    return replace(
        kept, plan=plan, predictions=predictions, remarks=remarks, rulings=team_rulings(project, plan)
    ), then != today


def _path(project: Project) -> Path:
    return cache_path("evaluation", "last", str(project.folder.resolve()), suffix=".msgpack")


def _kept(project: Project) -> Evaluation | None:
    try:
        content = _path(project).read_bytes()
        kept = msgspec.msgpack.decode(content, type=Evaluation, dec_hook=lambda kind, value: kind(value))
    except (OSError, msgspec.DecodeError):
        return None
    # Another project may have been made in the same folder since.
    return kept if {each.id for each in kept.plan.tested} <= set(project.broadcast_ids()) else None
