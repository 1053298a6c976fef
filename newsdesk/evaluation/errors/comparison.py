"""Two sets of held-out predictions on the same labels: what the second fixed, and what it broke."""

from collections.abc import Sequence

from msgspec import Struct

from newsdesk.core.span import clock
from newsdesk.evaluation.errors.cases import Case, cases_of
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.intervals import difference
from newsdesk.evaluation.scoring.scores import MEASURES
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.evaluation.tables import ResultTable, Row


class Comparison(Struct, frozen=True):
    before: str
    after: str
    table: ResultTable
    # The first run's errors that the second does not make, and the other way round.
    fixed: list[Case]
    broke: list[Case]

    def as_text(self) -> str:
        tables = self.table, _listed("Fixed", self.fixed), _listed("Broke", self.broke)
        return "\n\n".join(table.as_text() for table in tables)


def compare(splits: Splits, before: str, after: str, old: Predictions, new: Predictions) -> Comparison:
    scorer, rows = splits.scorer, list[Row]()
    old_scores, new_scores = scorer.scores(old), scorer.scores(new)
    for kind, measure in MEASURES.items():
        first, second = old_scores.get(kind), new_scores.get(kind)
        if first or second:
            change = difference(second.ratio, first.ratio, scorer.seed) if first and second else None
            rows.append((measure.title, *(each.headline if each else None for each in (first, second)), change))
    note = "Each run was trained again, fold by fold, with its own settings and labels, and scored on today's labels."
    if splits.seen_by_starter:
        note += " Both start from scratch, because the starter models have seen these broadcasts."
    title, columns = f"From run {before} to run {after}", ("Measure", "Before", "After", "Change")
    table = ResultTable("comparison", title, columns, rows, note)
    earlier, later = cases_of(scorer, old), cases_of(scorer, new)
    return Comparison(before, after, table, _only_in(earlier, later), _only_in(later, earlier))


def _only_in(cases: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    """The errors that the other side avoids. Making no prediction of that kind is not avoiding them."""
    attempted = {(case.broadcast, case.kind) for case in others}
    wrong = {case.key for case in others if case.error}
    return [case for case in cases if case.error and (case.broadcast, case.kind) in attempted and case.key not in wrong]


def _listed(name: str, cases: Sequence[Case]) -> ResultTable:
    rows: list[Row] = [(case.broadcast, clock(case.time), str(case.error), case.text[:60]) for case in cases]
    return ResultTable(name.lower(), f"{name}: {len(cases):,}", ("Broadcast", "Time", "Error", "Words"), rows)
