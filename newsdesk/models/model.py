"""What every model offers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol, Self

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion

ModelName = Literal["default", "paper"]
MODEL_NAMES: tuple[ModelName, ...] = ("default", "paper")


def check_model_name(name: str) -> ModelName:
    for known in MODEL_NAMES:
        if name == known:
            return known
    raise NewsdeskError(f"there is no model called {name!r}: choose {' or '.join(MODEL_NAMES)}")


class Model(Protocol):
    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        """Learn from the labels that people gave. A label of None is not reviewed, and never counts as negative."""

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        """One suggestion per turn, made without reading the broadcast's labels."""

    def save(self, folder: Path) -> None:
        """Write plain data into `folder`, never a pickle."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The model that `save` wrote."""
