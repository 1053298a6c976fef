"""What a person decided about a disagreement between a label and a model."""

from enum import StrEnum

from msgspec import Struct

from newsdesk.core.broadcast import Label


class Judgement(StrEnum):
    MODEL_WRONG = "model_wrong"
    LABEL_WRONG = "label_wrong"
    EQUALLY_GOOD = "equally_good"


class Heard(StrEnum):
    """What can be judged of a summary as it is heard. These stand for a variable's name, which never has a comma."""

    STORY = "summary,story"
    DROPPED = "summary,dropped"
    ADDED = "summary,added"


HEARD_KINDS = frozenset(kind.value for kind in Heard)


class Verdict(Struct, frozen=True, omit_defaults=True):
    """Kept per annotator under `(turn_id, kind)`. It names no training run, so it outlasts retraining."""

    turn_id: str
    kind: str
    judgement: Judgement
    note: str = ""
    # The two sides as they stood. For a topic, whether a story starts at the turn.
    label: Label | None = None
    predicted: Label | None = None
