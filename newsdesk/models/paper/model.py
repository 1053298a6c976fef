"""Both papers behind the interface of every model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.models.paper import stored
from newsdesk.models.paper.lexical import transcript_of
from newsdesk.models.paper.network import Network
from newsdesk.models.paper.roles import Guess, RoleClassifier
from newsdesk.models.paper.settings import PaperSettings


class PaperModel:
    """Maskey and Hirschberg's network ranks the turns, and Liu and Liu's classifier gives their roles.

    Each half is trained if it has labels; `missing` says what the other lacks. Neither paper finds stories.
    """

    def __init__(self, settings: PaperSettings | None = None) -> None:
        self.settings = settings or PaperSettings()
        self.network: Network | None = None
        self.roles: RoleClassifier | None = None
        self.missing: list[str] = []

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        self.network, self.roles, self.missing = None, None, []
        try:
            self.network = Network.fit(broadcasts, self.settings)
        except TooFewLabelsError as lack:
            self.missing.append(str(lack))
        try:
            self.roles = RoleClassifier.fit(broadcasts, self.settings, progress)
        except TooFewLabelsError as lack:
            self.missing.append(str(lack))
        if not (self.network or self.roles):
            raise TooFewLabelsError("; ".join(self.missing))
        return self

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        turns = broadcast.turns
        if not turns:
            return ()
        if self.network:
            # The geometric mean of the seven terms ranks as their product does, and is easier to see.
            scores = self.network.probabilities(turns) ** (1 / len(self.network.tables))
            why = self.network.reasons(turns)
        else:
            scores = np.array([turn.duration for turn in turns])
            why = [["ranked by length, as the network has no marked turns to learn from"]] * len(turns)
        shares = (scores / (scores.max() or 1.0)).tolist()
        chosen = set(top_turns(shares, TOP_TENTH))
        guesses = self.roles.predict(transcript_of(broadcast)) if self.roles else [Guess(None, 0.0, [])] * len(turns)
        return tuple(
            Suggestion(
                score=shares[index],
                summary=index in chosen if self.network else None,
                role=guess.role,
                role_confidence=guess.confidence,
                reasons=(
                    *(Reason(Kind.SUMMARY, text) for text in why[index]),
                    *(Reason(Kind.ROLE, text) for text in guess.reasons),
                ),
            )
            for index, guess in enumerate(guesses)
        )

    def save(self, folder: Path) -> None:
        stored.write(folder, self.settings, self.network, self.roles)

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls()
        model.settings, model.network, model.roles = stored.read(folder)
        return model


def top_turns(scores: Sequence[float], share: Length) -> list[int]:
    """The highest N% of the turns, best first. Of equal scores, the earlier turn wins."""
    return sorted(range(len(scores)), key=lambda index: -scores[index])[: share.turn_count(len(scores))]
