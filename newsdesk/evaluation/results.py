"""Everything that one evaluation found."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

import msgspec

from newsdesk.core.broadcast import Kind
from newsdesk.core.estimates import Difference
from newsdesk.core.verdict import Heard, Judgement, Verdict
from newsdesk.evaluation import between_models
from newsdesk.evaluation.errors.cases import Case, CaseKey, ErrorType, cases_of, code_cases, wording
from newsdesk.evaluation.errors.heard import HeardSummary, left_out_cases
from newsdesk.evaluation.errors.index import CaseIndex
from newsdesk.evaluation.errors.slices import Slice, findings, grouped, slice_table
from newsdesk.evaluation.scoring.codes import CodeScores, code_scores
from newsdesk.evaluation.scoring.cover import Cover
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.learning_curve import LearningCurve
from newsdesk.evaluation.scoring.metrics import BOUNDARY_TOLERANCE
from newsdesk.evaluation.scoring.scores import (
    MEASURES,
    RoleScores,
    Scorer,
    Scores,
    StoryScores,
    SummaryScores,
    title_of,
)
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.evaluation.tables import INTERVALS, ResultTable, Row
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import DEFAULT_MODEL, MODELS

_TITLES = {
    Kind.SUMMARY: "Summary: the top {:g}% of the turns against the marked ones",
    Kind.ROLE: "Roles: soundbite or not",
    Kind.TOPIC: f"Stories: boundaries within {BOUNDARY_TOLERANCE:g} s, found on rejoined turns",
}
# All but the first name a field of the scores.
_COLUMNS = {
    Kind.SUMMARY: ("Score", "Segment overlap", "Topic overlap"),
    Kind.ROLE: ("Soundbite F1", "Precision", "Recall", "Accuracy"),
    Kind.TOPIC: ("Boundary F1", "Precision", "Recall"),
}


class Evaluation(msgspec.Struct, dict=True):
    """`summary`, `roles` and `stories` hold the scores of each model and baseline, by name."""

    splits: Splits
    paper: PaperSettings
    # By the name of the model.
    predictions: dict[str, Predictions]
    # What could not be done, and why.
    remarks: list[str] = []
    experiments: list[ResultTable] = []
    learning_curve: LearningCurve | None = None
    # The team's.
    verdicts: dict[CaseKey, Verdict] = {}
    # The held-out codes, which are the same whichever the model.
    coded: Predictions = {}
    # Where the predictions that came as files were read, by their name in `predictions`.
    folders: dict[str, str] = {}
    # The names of the models that were given as objects, which only their program can test again.
    objects: list[str] = []
    # By model and broadcast, the summary that it would play.
    heard: dict[str, dict[str, HeardSummary]] = {}
    # The cuts that listeners dropped or added, which are the same whichever the model.
    listened: list[Case] = []
    # What `tables` also groups the first model's errors by.
    groupings: list[str] = []

    @cached_property
    def covers(self) -> dict[str, Cover]:
        """Of each model that is not built in."""
        return self._covers(self.splits.scorer)

    @cached_property
    def scores(self) -> dict[Kind, dict[str, Scores]]:
        return self.scored_by(self.splits.scorer)

    @property
    def summary(self) -> dict[str, SummaryScores]:
        return cast(dict[str, SummaryScores], self.scores[Kind.SUMMARY])

    @property
    def roles(self) -> dict[str, RoleScores]:
        return cast(dict[str, RoleScores], self.scores[Kind.ROLE])

    @property
    def stories(self) -> dict[str, StoryScores]:
        return cast(dict[str, StoryScores], self.scores[Kind.TOPIC])

    @cached_property
    def codes(self) -> dict[str, CodeScores]:
        """By the name of each of the study's variables that was tested."""
        return self._code_scores(self.coded)

    def codes_of(self, model: str) -> dict[str, CodeScores]:
        """Files of predictions bring their own codes, and every other model shares the coder's."""
        return self._code_scores(self.predictions[model]) if model in self.folders else self.codes

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """From the default models to each other one, on what it covers: by the key of a headline, or by variable."""
        if DEFAULT_MODEL not in self.predictions:
            return {}
        return {name: between_models.from_default(self, name) for name in self.predictions if name != DEFAULT_MODEL}

    @property
    def notes(self) -> list[str]:
        gaps = (line for name, cover in self.covers.items() for line in cover.describe(name))
        return [*self.splits.describe(), *gaps, *self.remarks]

    @cached_property
    def cases(self) -> dict[str, list[Case]]:
        """For each model, every label beside its prediction: the errors first, the most confident at the top."""
        codes = list(code_cases(self.splits.scorer, self.splits.variables, self.coded))
        return {model: self._cases(model, codes) for model in self.predictions}

    def errors(self, model: str = DEFAULT_MODEL) -> list[Case]:
        return [case for case in self.cases[model] if case.error]

    def index(self, model: str = DEFAULT_MODEL) -> CaseIndex:
        """Of its `cases`."""
        if model not in self._indexes:
            self._indexes[model] = CaseIndex(self.cases[model])
        return self._indexes[model]

    def slices(self, by: str | None = None, model: str = DEFAULT_MODEL) -> list[Slice]:
        """Where its errors gather, or else all of them by speaker, broadcast, story, length, outlet or a variable."""
        return grouped(self.index(model), by) if by else findings(self.index(model))

    def scored_by(self, scorer: Scorer) -> dict[Kind, dict[str, Scores]]:
        covers = self._covers(scorer)
        found = {model: covers.get(model, scorer).scores(each) for model, each in self.predictions.items()}
        found |= scorer.baselines()
        return {kind: {name: each[kind] for name, each in found.items() if kind in each} for kind in MEASURES}

    @property
    def tables(self) -> list[ResultTable]:
        main = *map(self._score_table, MEASURES), self._code_table(), *between_models.tables(self)
        main += self._error_table(), *self._slice_tables()
        curve = [self.learning_curve.table()] if self.learning_curve else []
        return [*(table for table in main if table.rows), *curve, *self.experiments]

    def as_text(self) -> str:
        return "\n\n".join(["\n".join([*self.notes, INTERVALS]), *(table.as_text() for table in self.tables)])

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `newsdesk evaluate --json` prints them."""
        result = {
            **{measure.key: self.scores[kind] for kind, measure in MEASURES.items()},
            "codes": self.codes,
            "own_codes": {name: self.codes_of(name) for name in self.folders},
            "coverage": {name: cover.coverage for name, cover in self.covers.items()},
            "differences": self.differences,
            "slices": {name: [each.as_dict() for each in self.slices(model=name)] for name in self.predictions},
            "from_scratch": self.splits.from_scratch,
            "seed": self.splits.method.seed,
            "top": self.splits.scorer.share.amount,
            "folds": [[each.id for each in fold] for fold in self.splits.tests],
            "paper_settings": self.paper,
            "notes": self.notes,
            "tables": {table.key: table for table in self.tables},
        }
        return dict(msgspec.to_builtins(result))

    @cached_property
    def _indexes(self) -> dict[str, CaseIndex]:
        return {}

    def _slice_tables(self) -> Iterator[ResultTable]:
        for model in list(self.predictions)[:1]:
            yield slice_table("slices", f"Where the errors gather: {title_of(model)}", self.slices(model=model))
            for by in filter(self.index(model).columns.__contains__, self.groupings):
                yield slice_table(f"by-{by}", f"Errors by {by}: {title_of(model)}", self.slices(by, model), marked=True)

    def _covers(self, scorer: Scorer) -> dict[str, Cover]:
        return {
            name: Cover(scorer, each, self.splits.variables if name in self.folders else ())
            for name, each in self.predictions.items()
            if name not in MODELS
        }

    def _code_scores(self, predictions: Predictions) -> dict[str, CodeScores]:
        tested, seed = self.splits.tested, self.splits.method.seed
        found = {each.name: code_scores(tested, each, predictions, seed) for each in self.splits.variables}
        return {name: scores for name, scores in found.items() if scores}

    def _cases(self, model: str, codes: list[Case]) -> list[Case]:
        """A label that it has no prediction for is no error."""
        scorer, predictions, cover = self.splits.scorer, self.predictions[model], self.covers.get(model)
        if model in self.folders:
            codes = list(code_cases(scorer, self.splits.variables, predictions))
        more = [*codes, *self.listened, *left_out_cases(scorer.broadcasts, predictions, self.heard.get(model, {}))]
        if not (cover and cover.has_parts):
            return cases_of(scorer, predictions, more)
        own = (
            case for kind, part in cover.scorers.items() for case in cases_of(part, predictions) if case.kind == kind
        )
        return cases_of(scorer, {}, [*more, *own])

    def _score_table(self, kind: Kind) -> ResultTable:
        headline, *details = _COLUMNS[kind]
        fields = [column.lower().replace(" ", "_") for column in details]
        rows: list[Row] = [
            (self._title(name, kind), each.headline, *(getattr(each, field) for field in fields), len(each.broadcasts))
            for name, each in self.scores[kind].items()
        ]
        title = _TITLES[kind].format(100 * self.splits.scorer.share.amount)
        return ResultTable(MEASURES[kind].key, title, ("Model", headline, *details, "Broadcasts"), rows)

    def _title(self, name: str, variable: str) -> str:
        """A score on a part cannot be read against the others of its table."""
        return title_of(name) + " (in part)" * (name in self.covers and self.covers[name].is_part(variable))

    def _code_table(self) -> ResultTable:
        own = {
            f"{name}: {self._title(model, name)}": each
            for model in self.folders
            for name, each in self.codes_of(model).items()
        }
        rows: list[Row] = [
            (name, each.headline, each.majority_accuracy, each.units) for name, each in (self.codes | own).items()
        ]
        return ResultTable("codes", "Codes", ("Variable", "Accuracy", title_of("majority"), "Coded units"), rows)

    def _error_table(self) -> ResultTable:
        rows: dict[str, Row] = {}
        for model in self.predictions:
            errors = self.errors(model)
            counts = Counter(case.error for case in errors)
            judged = Counter((case.error, v.judgement) for case in errors if (v := case.verdict_in(self.verdicts)))
            for error in filter(counts.get, ErrorType):
                # The models share their codes.
                is_shared = error == ErrorType.WRONG_CODE and model not in self.folders
                is_shared |= error in (ErrorType.DROPPED_CUT, ErrorType.ADDED_CUT)
                title = error.capitalize() if is_shared else f"{title_of(model)}: {error}"
                rows[title] = title, counts[error], *(judged[error, each] for each in Judgement)
        columns = ("Error", "Count", *(wording(each).capitalize() for each in Judgement))
        on_labels = (each for each in self.verdicts.values() if each.kind not in (Heard.DROPPED, Heard.ADDED))
        fixed = sum(verdict.judgement == Judgement.LABEL_WRONG for verdict in on_labels)
        note = f"Labels corrected in review: {fixed:,}. A corrected label is no longer an error." if fixed else ""
        return ResultTable("errors", "Errors, and the verdicts on them", columns, list(rows.values()), note)
