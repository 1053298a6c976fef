"""The default models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.rule import suggest_by_rule


class DefaultModel:
    def __init__(self, from_scratch: bool = False) -> None:
        self.from_scratch = from_scratch

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        return self

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        return suggest_by_rule(broadcast)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls()
