"""The part of an evaluation that the window shows at a glance."""

from msgspec import Struct

from newsdesk.core.verdict import Verdict
from newsdesk.evaluation.cases import Key
from newsdesk.evaluation.intervals import Estimate
from newsdesk.evaluation.plan import Split
from newsdesk.evaluation.tables import Table


class Overview(Struct, frozen=True):
    model: str
    split: Split
    from_scratch: bool
    notes: list[str]
    # Whether labels have changed since the models were tested.
    outdated: bool
    # For each measure, the score of each model and baseline.
    headlines: dict[str, dict[str, Estimate]]
    tables: list[Table]
    has_experiments: bool
    has_learning_curve: bool
    own_verdicts: dict[Key, Verdict]
    others_verdicts: dict[Key, Verdict]
