"""Everything that one evaluation found."""

from collections import Counter
from functools import cached_property
from typing import Any, cast

import msgspec

from newsdesk.core.broadcast import Kind
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey, ErrorType, cases_of, code_cases, wording
from newsdesk.evaluation.scoring.codes import CodeScores, code_scores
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
from newsdesk.models.registry import DEFAULT_MODEL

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
        tested, seed = self.splits.tested, self.splits.method.seed
        found = {each.name: code_scores(tested, each, self.coded, seed) for each in self.splits.variables}
        return {name: scores for name, scores in found.items() if scores}

    @property
    def notes(self) -> list[str]:
        return [*self.splits.describe(), *self.remarks]

    @cached_property
    def cases(self) -> dict[str, list[Case]]:
        """For each model, every label beside its prediction: the errors first, the most confident at the top."""
        codes = list(code_cases(self.splits.scorer, self.splits.variables, self.coded))
        return {
            model: cases_of(self.splits.scorer, predictions, codes) for model, predictions in self.predictions.items()
        }

    def errors(self, model: str = DEFAULT_MODEL) -> list[Case]:
        return [case for case in self.cases[model] if case.error]

    def scored_by(self, scorer: Scorer) -> dict[Kind, dict[str, Scores]]:
        found = {model: scorer.scores(each) for model, each in self.predictions.items()} | scorer.baselines()
        return {kind: {name: each[kind] for name, each in found.items() if kind in each} for kind in MEASURES}

    @property
    def tables(self) -> list[ResultTable]:
        main = *map(self._score_table, MEASURES), self._code_table(), self._error_table()
        curve = [self.learning_curve.table()] if self.learning_curve else []
        return [*(table for table in main if table.rows), *curve, *self.experiments]

    def as_text(self) -> str:
        return "\n\n".join(["\n".join([*self.notes, INTERVALS]), *(table.as_text() for table in self.tables)])

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `newsdesk evaluate --json` prints them."""
        result = {
            **{measure.key: self.scores[kind] for kind, measure in MEASURES.items()},
            "codes": self.codes,
            "from_scratch": self.splits.from_scratch,
            "seed": self.splits.method.seed,
            "top": self.splits.scorer.share.amount,
            "folds": [[each.id for each in fold] for fold in self.splits.tests],
            "paper_settings": self.paper,
            "notes": self.notes,
            "tables": {table.key: table for table in self.tables},
        }
        return dict(msgspec.to_builtins(result))

    def _score_table(self, kind: Kind) -> ResultTable:
        headline, *details = _COLUMNS[kind]
        fields = [column.lower().replace(" ", "_") for column in details]
        rows: list[Row] = [
            (title_of(name), each.headline, *(getattr(each, field) for field in fields), len(each.broadcasts))
            for name, each in self.scores[kind].items()
        ]
        title = _TITLES[kind].format(100 * self.splits.scorer.share.amount)
        return ResultTable(MEASURES[kind].key, title, ("Model", headline, *details, "Broadcasts"), rows)

    def _code_table(self) -> ResultTable:
        rows: list[Row] = [
            (name, each.headline, each.majority_accuracy, each.units) for name, each in self.codes.items()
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
                title = error.capitalize() if error == ErrorType.WRONG_CODE else f"{title_of(model)}: {error}"
                rows[title] = title, counts[error], *(judged[error, each] for each in Judgement)
        columns = ("Error", "Count", *(wording(each).capitalize() for each in Judgement))
        fixed = sum(verdict.judgement == Judgement.LABEL_WRONG for verdict in self.verdicts.values())
        note = f"Labels corrected in review: {fixed:,}. A corrected label is no longer an error." if fixed else ""
        return ResultTable("errors", "Errors, and the verdicts on them", columns, list(rows.values()), note)
