"""One of a model's answers, asked for again and again with some of the words hidden, to find those that count."""

from collections.abc import Callable, Sequence
from math import log
from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast, Kind, Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.suggestion import Reason, Suggestion

# Keeps the logit of a certainty finite.
_LEAST_CHANCE = 1e-6
_EDGE_SECONDS = 1.0


class Question(NamedTuple):
    """Is the turn in that row in the summary? Has it that role? Does a story start in it, at that time?"""

    kind: Kind
    row: int
    time: float
    role: Role | None = None


class Probe:
    """Works for any model, through its suggestions. A model that can answer sooner or say more has a subclass."""

    def __init__(self, suggest: Callable[[Broadcast], Sequence[Suggestion]], question: Question) -> None:
        self._suggest, self.question = suggest, question

    def log_odds(self, broadcast: Broadcast) -> float:
        """Of a yes."""
        kind, row, time, role = self.question
        if kind == Kind.TOPIC and time > broadcast.turns[row].start + _EDGE_SECONDS:
            raise NewsdeskError("this model does not say how likely a story is to start inside a turn")
        guess = self._suggest(broadcast)[row]
        of_role = guess.role_confidence if guess.role == role else 1 - guess.role_confidence
        chance = {Kind.SUMMARY: guess.score, Kind.ROLE: of_role, Kind.TOPIC: guess.story_start}[kind]
        return log(max(chance, _LEAST_CHANCE) / max(1 - chance, _LEAST_CHANCE))

    def reasons(self, broadcast: Broadcast) -> tuple[Reason, ...] | None:
        """Better ones than its suggestion gives, which would take too long for every turn. None if it has none."""
        return None
