"""Two sets of held-out predictions on the same labels: what the second fixed, and what it broke."""

from collections.abc import Sequence

from msgspec import Struct

from newsdesk.core.span import clock
from newsdesk.evaluation.cases import Case, cases_of
from newsdesk.evaluation.guesses import Predictions
from newsdesk.evaluation.intervals import difference
from newsdesk.evaluation.plan import Plan
from newsdesk.evaluation.scores import MEASURES, all_scores
from newsdesk.evaluation.tables import Cell, Table


class Comparison(Struct, frozen=True):
    before: str
    after: str
    table: Table
    # The first run's errors that the second does not make, and the other way round.
    fixed: list[Case]
    broke: list[Case]

    def as_text(self) -> str:
        lists = (_listed(name, cases) for name, cases in (("Fixed", self.fixed), ("Broke", self.broke)))
        return "\n\n".join(table.as_text() for table in (self.table, *lists))


def compare(plan: Plan, before: str, after: str, old: Predictions, new: Predictions) -> Comparison:
    tested, seed = plan.tested, plan.split.seed
    rows: list[tuple[Cell, ...]] = []
    old_scores, new_scores = all_scores(tested, old, seed), all_scores(tested, new, seed)
    for measure in MEASURES:
        first, second = old_scores.get(measure), new_scores.get(measure)
        if first or second:
            change = difference(second.ratio, first.ratio, seed) if first and second else None
            rows.append((measure, first.headline if first else None, second.headline if second else None, change))
    note = "Each run was trained again, fold by fold, with its own settings and labels, and scored on today's labels."
    if plan.seen_by_starter:
        note += " Both start from scratch, because the starter models have seen these broadcasts."
    table = Table(
        "comparison", f"From run {before} to run {after}", ("Measure", "Before", "After", "Change"), rows, note
    )
    earlier, later = cases_of(tested, old), cases_of(tested, new)
    return Comparison(before, after, table, _only_in(earlier, later), _only_in(later, earlier))


def _only_in(cases: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    """The errors that the other side avoids. Making no prediction of that kind is not avoiding them."""
    attempted = {(case.broadcast, case.kind) for case in others}
    wrong = {case.key for case in others if case.fault}
    return [case for case in cases if case.fault and (case.broadcast, case.kind) in attempted and case.key not in wrong]


def _listed(name: str, cases: Sequence[Case]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (case.broadcast, clock(case.time), str(case.fault), case.text[:60]) for case in cases
    ]
    return Table(name.lower(), f"{name}: {len(cases):,}", ("Broadcast", "Time", "Error", "Words"), rows)
