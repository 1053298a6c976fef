"""The models of one evaluation side by side, always on the labels that both cover."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from newsdesk.core.broadcast import Kind
from newsdesk.core.estimates import Difference
from newsdesk.evaluation.errors.cases import Case, ErrorType
from newsdesk.evaluation.scoring.codes import code_scores
from newsdesk.evaluation.scoring.paired import PAIRED_TEST, differences, paired_test
from newsdesk.evaluation.scoring.scores import BASELINES, HEADLINES, MEASURES, Scores, title_of
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.models.registry import DEFAULT_MODEL

if TYPE_CHECKING:
    from newsdesk.evaluation.results import Evaluation


def beside(evaluation: "Evaluation", model: str) -> dict[Kind, dict[str, Scores]]:
    """Its scores, with those of the baselines and of each model that covers as much."""
    covers, cover = evaluation.covers, evaluation.covers.get(model)
    whole = {
        kind: {name: each for name, each in scores.items() if not (name in covers and covers[name].is_part(kind))}
        for kind, scores in evaluation.scores.items()
    }
    if not (cover and cover.has_parts):
        return whole
    found = {name: cover.scores(each) for name, each in evaluation.predictions.items()} | cover.baselines()
    return whole | {
        kind: {
            name: each[kind]
            for name, each in found.items()
            if kind in each and (name not in covers or covers[name].includes(cover, kind))
        }
        for kind in filter(cover.is_part, MEASURES)
    }


def from_default(evaluation: "Evaluation", model: str) -> dict[str, Difference]:
    """By the key of a headline, or by the name of a study's variable."""
    splits, own, usual = evaluation.splits, evaluation.predictions[model], evaluation.predictions[DEFAULT_MODEL]
    if not (cover := evaluation.covers.get(model)):
        return differences(splits.scorer, usual, own)
    usual = cover.narrowed(usual)
    by_scorer = {scorer: differences(scorer, usual, own) for scorer in set(cover.scorers.values())}
    found = {
        key: by_scorer[cover.scorers[kind]][key]
        for key, (kind, _) in HEADLINES.items()
        if kind in cover.scorers and key in by_scorer[cover.scorers[kind]]
    }
    if model in evaluation.folders and splits.variables:
        sides = cover.narrowed(evaluation.coded), own
        for variable in splits.variables:
            coder, theirs = (code_scores(splits.tested, variable, side) for side in sides)
            if coder and theirs:
                found[variable.name] = paired_test(coder.ratio, theirs.ratio, splits.method.seed)
    return found


def avoided(evaluation: "Evaluation", model: str, other: str) -> list[Case]:
    """The errors of `model` where `other` is right. To say nothing is not to be right."""
    theirs, cover = {case.key: case for case in evaluation.cases[other]}, evaluation.covers.get(other)

    def is_avoided(case: Case) -> bool:
        if case.key in theirs:
            return theirs[case.key].error is None
        # Rightly starting no story makes no case.
        held_out = evaluation.predictions[other].get(case.broadcast)
        tried = bool(held_out and held_out.openings is not None and (not cover or held_out.suggestions[case.row].story))
        return case.error == ErrorType.FALSE_BOUNDARY and tried

    return list(filter(is_avoided, evaluation.errors(model)))


def tables(evaluation: "Evaluation") -> Iterator[ResultTable]:
    parts = [name for name, cover in evaluation.covers.items() if cover.has_parts]
    for number, model in enumerate(parts, 1):
        found = {kind: each for kind, each in beside(evaluation, model).items() if model in each}
        rows: list[Row] = [
            (title_of(name), *(each[name].headline if name in each else "" for each in found.values()))
            for name in (*evaluation.predictions, *BASELINES)
            if any(name in each for each in found.values())
        ]
        columns = "Model", *(MEASURES[kind].title for kind in found)
        yield ResultTable(f"part-{number}", f"On the labels that {model} covers", columns, rows)
    rows = [
        (f"{title_of(model)}: {_title(key)}", each.before.value, each.after.value, each.change, str(each))
        for model, own in evaluation.differences.items()
        for key, each in own.items()
    ]
    columns = "Measure", "Default", "This", "Change", "Paired test"
    yield ResultTable("differences", "Against the default models: on the same labels", columns, rows, PAIRED_TEST)


def _title(key: str) -> str:
    return HEADLINES[key][1] if key in HEADLINES else f"Accuracy of {key}"
