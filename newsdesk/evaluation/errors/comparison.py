"""Two sets of held-out predictions on the same labels: what the second fixed, and what it broke."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from newsdesk.core.estimates import Difference
from newsdesk.core.span import clock
from newsdesk.evaluation.errors.cases import Case, cases_of
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.intervals import estimate
from newsdesk.evaluation.scoring.paired import PAIRED_TEST, differences, paired_test
from newsdesk.evaluation.scoring.scores import HEADLINES
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.evaluation.tables import ResultTable, Row

_COLUMNS = "Measure", "Before", "After", "Change", "Paired test"


class Comparison(Struct, frozen=True):
    before: str
    after: str
    table: ResultTable
    # By the keys of a run's scores, and under "errors" for the errors per broadcast.
    differences: dict[str, Difference]
    # The first run's errors that the second does not make, and the other way round.
    fixed: list[Case]
    broke: list[Case]

    def as_text(self) -> str:
        tables = self.table, _listed("Fixed", self.fixed), _listed("Broke", self.broke)
        return "\n\n".join(table.as_text() for table in tables)


def compare(splits: Splits, before: str, after: str, old: Predictions, new: Predictions) -> Comparison:
    scorer, rows = splits.scorer, list[Row]()
    found, ratios = differences(scorer, old, new), (scorer.ratios(old), scorer.ratios(new))
    for key, (_, title) in HEADLINES.items():
        if each := found.get(key):
            rows.append((title, each.before, each.after, each.change, str(each)))
        elif any(key in side for side in ratios):
            scores = (estimate(side[key], scorer.seed) if key in side else None for side in ratios)
            rows.append((title, *scores, "", "not compared"))
    sides = cases_of(scorer, old), cases_of(scorer, new)
    # Making no prediction of a kind is not avoiding its errors.
    attempted = set.intersection(*({(case.broadcast, case.kind) for case in cases} for cases in sides))
    earlier, later = ([c for c in cases if c.error and (c.broadcast, c.kind) in attempted] for cases in sides)
    if attempted:
        counts = [Counter(case.broadcast for case in errors) for errors in (earlier, later)]
        first, second = ({name: (each[name], 1) for name, _ in attempted} for each in counts)
        found["errors"] = paired_test(first, second, scorer.seed)
        rows.append(("Errors", len(earlier), len(later), len(later) - len(earlier), str(found["errors"])))
    note = "Each run was trained again, fold by fold, with its own settings and labels, and scored on today's labels."
    if splits.seen_by_starter:
        note += " Both start from scratch, because the starter models have seen these broadcasts."
    table = ResultTable("comparison", f"From run {before} to run {after}", _COLUMNS, rows, f"{note} {PAIRED_TEST}")
    return Comparison(before, after, table, found, _only_in(earlier, later), _only_in(later, earlier))


def _only_in(errors: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    keys = {case.key for case in others}
    return [case for case in errors if case.key not in keys]


def _listed(name: str, cases: Sequence[Case]) -> ResultTable:
    rows: list[Row] = [(case.broadcast, clock(case.time), str(case.error), case.text[:60]) for case in cases]
    return ResultTable(name.lower(), f"{name}: {len(cases):,}", ("Broadcast", "Time", "Error", "Words"), rows)
