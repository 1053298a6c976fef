"""A new run's own quick scores, beside those of the model in use, and why any is missing."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress
from newsdesk.evaluation.scoring.held_out import HeldOut, Predictions, openings_of
from newsdesk.evaluation.scoring.paired import differences
from newsdesk.evaluation.scoring.scores import HEADLINES, Scorer
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.models.interface import Model
from newsdesk.models.registry import ModelSettings
from newsdesk.project.project import Project
from newsdesk.project.store.runs import Run, Unscored
from newsdesk.workflows.learning.cross_validation import carried, cross_validate, predict, with_ranking
from newsdesk.workflows.learning.loading import run_model
from newsdesk.workflows.learning.snapshots import read_snapshots

_METHOD = Method(folds=3)


def validate(
    project: Project,
    fitted: Model,
    settings: ModelSettings,
    labelled: Sequence[Broadcast],
    progress: Progress,
    notify: Notify,
) -> tuple[Predictions, dict[str, Any]]:
    """The held-out predictions, and the fields of the run's record that follow from them."""
    in_use = project.runs.in_use(settings.model)
    testable = [each for each in labelled if not fitted.has_seen(each)]
    if testable:
        held_out = _held_out(fitted, settings, labelled, progress)
        if seen := len(labelled) - len(testable):
            notify(
                f"The starter models were trained on {seen} of these broadcasts, so validation leaves those out. "
                "Train from scratch to score them."
            )
    else:
        notify("The starter models were trained on all these broadcasts, so the scores are of training from scratch.")
        alone = replace(settings, from_scratch=True)
        held_out = _held_out(alone.build().fit(labelled, progress), alone, labelled, progress)
    scorer = Scorer([each for each in testable or labelled if each.id in held_out])
    is_comparable = testable or (in_use and in_use.scores_from_scratch)
    earlier = held_out_by(project, in_use, settings, scorer.broadcasts) if is_comparable else {}
    found = scorer.headlines(held_out)
    scores, before = (found, scorer.headlines(earlier)) if testable else ({}, {})
    return held_out, {
        "scores": scores,
        "scores_before": before,
        "scores_from_scratch": {} if testable else found,
        "differences": differences(scorer, earlier, held_out),
        "unscored": {
            key: _why_unscored(kind, fitted, labelled, testable, held_out)
            for key, (kind, _) in HEADLINES.items()
            if key not in scores
        },
        "roles": scorer.role_accuracy(held_out) if testable else None,
    }


def held_out_by(
    project: Project, run: Run | None, settings: ModelSettings, broadcasts: Sequence[Broadcast]
) -> Predictions:
    """Of that run's model, or the untrained one: for a broadcast that it trained on, what it found when held out.

    Nothing if it has other settings, or cannot be used.
    """
    if run.settings != settings if run else settings.from_scratch or not settings.spec.has_starter:
        return {}
    try:
        model = run_model(project, run) if run else settings.build()
        seen = {each.id: each for each in read_snapshots(project, run)} if run else {}
    except FileError:
        return {}
    predictions = {}
    for each in broadcasts:
        if (then := seen.get(each.id)) and len(then.held_out) == len(then.turns) > 0:
            predictions[each.id] = with_ranking(each, carried(then.held_out, then.turns, each.turns), then.story_starts)
        elif not (then or model.has_seen(each)):
            predictions[each.id] = predict(model, each, splitting=False)
    return predictions


def _held_out(fitted: Model, settings: ModelSettings, labelled: Sequence[Broadcast], progress: Progress) -> Predictions:
    """A model that cross-validates as it fits has these already, and so is not trained again."""
    progress("", 0)
    if not fitted.out_of_fold:
        splits = Splits.make(labelled, _METHOD, from_scratch=False, is_seen=lambda _: False)
        return cross_validate(splits, settings, progress).predictions
    return {
        each.id: with_ranking(each, found, openings_of(each.turns, found))
        for each in labelled
        if (found := fitted.out_of_fold.get(each.id))
    }


def _why_unscored(
    kind: Kind, fitted: Model, labelled: Sequence[Broadcast], testable: Sequence[Broadcast], held_out: Predictions
) -> Unscored:
    def has_labels(broadcasts: Sequence[Broadcast]) -> bool:
        return any(turn.label(kind) is not None for each in broadcasts for turn in each.turns)

    def answers(found: HeldOut) -> object:
        return {Kind.SUMMARY: found.order, Kind.ROLE: found.has_roles, Kind.TOPIC: found.openings}[kind]

    if not has_labels(testable):
        return Unscored.SEEN_BY_STARTER if has_labels(labelled) else Unscored.NO_LABELS
    if kind not in fitted.predicts:
        return Unscored.NOT_PREDICTED
    return Unscored.TOO_FEW_LABELS if any(map(answers, held_out.values())) else Unscored.NOT_VALIDATED
