"""Everything that one evaluation found."""

from collections import Counter
from functools import cached_property
from typing import Any

import msgspec

from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation import scores
from newsdesk.evaluation.cases import Case, Fault, Key, cases_of
from newsdesk.evaluation.guesses import Predictions
from newsdesk.evaluation.learning import LearningCurve
from newsdesk.evaluation.plan import Plan
from newsdesk.evaluation.tables import INTERVALS, NAMES, Cell, Table, role_table, story_table, summary_table
from newsdesk.models.paper.settings import PaperSettings


class Evaluation(msgspec.Struct, dict=True):
    """`summary`, `roles` and `stories` hold the scores of each model and baseline, by name."""

    plan: Plan
    paper: PaperSettings
    # By the name of the model.
    predictions: dict[str, Predictions]
    # What could not be done, and why.
    remarks: list[str] = []
    experiments: list[Table] = []
    learning_curve: LearningCurve | None = None
    # The team's verdicts, each with the id of its broadcast.
    rulings: list[tuple[str, Verdict]] = []

    @cached_property
    def summary(self) -> dict[str, scores.SummaryScores]:
        plan = self.plan
        return self._scored(scores.summary_scores) | scores.summary_baselines(plan.tested, plan.split.seed, plan.share)

    @cached_property
    def roles(self) -> dict[str, scores.RoleScores]:
        return self._scored(scores.role_scores) | scores.role_baselines(self.plan.tested, self.plan.split.seed)

    @cached_property
    def stories(self) -> dict[str, scores.StoryScores]:
        return self._scored(scores.story_scores) | scores.story_baselines(self.plan.tested, self.plan.split.seed)

    @cached_property
    def cases(self) -> dict[str, list[Case]]:
        """For each model, every label beside its prediction: the errors first, the most confident at the top."""
        return {model: cases_of(self.plan.tested, predictions) for model, predictions in self.predictions.items()}

    @cached_property
    def verdicts(self) -> dict[Key, Verdict]:
        return {(broadcast, verdict.turn_id, verdict.kind): verdict for broadcast, verdict in self.rulings}

    @property
    def notes(self) -> list[str]:
        return [*self.plan.describe(), *self.remarks]

    def errors(self, model: str = "default") -> list[Case]:
        return [case for case in self.cases[model] if case.fault]

    @property
    def tables(self) -> list[Table]:
        main = (
            summary_table(self.summary, self.plan.share.amount),
            role_table(self.roles),
            story_table(self.stories),
            self._error_table(),
        )
        curve = [self.learning_curve.table()] if self.learning_curve else []
        return [*(table for table in main if table.rows), *curve, *self.experiments]

    def as_text(self) -> str:
        return "\n\n".join(["\n".join([*self.notes, INTERVALS]), *(table.as_text() for table in self.tables)])

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `newsdesk evaluate --json` prints them."""
        result: dict[str, Any] = msgspec.to_builtins(
            {
                "summary": self.summary,
                "roles": self.roles,
                "stories": self.stories,
                "from_scratch": self.plan.from_scratch,
                "seed": self.plan.split.seed,
                "top": self.plan.share.amount,
                "folds": [[self.plan.broadcasts[index].id for index in fold] for fold in self.plan.folds],
                "paper_settings": self.paper,
                "notes": self.notes,
                "tables": {table.key: table for table in self.tables},
            }
        )
        return result

    def _scored(self, score: Any) -> dict[str, Any]:
        found = {model: score(self.plan.tested, each, self.plan.split.seed) for model, each in self.predictions.items()}
        return {model: each for model, each in found.items() if each}

    def _error_table(self) -> Table:
        rows: list[tuple[Cell, ...]] = []
        for model in self.predictions:
            errors = self.errors(model)
            faults = Counter(case.fault for case in errors)
            judged = Counter((case.fault, v.judgement) for case in errors if (v := case.verdict_in(self.verdicts)))
            rows += [
                (f"{NAMES[model]}: {fault}", faults[fault], *(judged[fault, each] for each in Judgement))
                for fault in Fault
                if faults[fault]
            ]
        columns = ("Error", "Count", *(each.replace("_", " ").capitalize() for each in Judgement))
        mended = sum(verdict.judgement == Judgement.LABEL_WRONG for verdict in self.verdicts.values())
        note = f"Labels corrected in review: {mended:,}. A corrected label is no longer an error." if mended else ""
        return Table("errors", "Errors, and the verdicts on them", columns, rows, note)
