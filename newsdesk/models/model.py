"""What every model offers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Self

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion

MODEL_NAMES = ("default", "paper")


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
