"""Both papers behind the interface of every model."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Self

import numpy as np

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.models.folds import folds_by_date
from newsdesk.models.interface import Model
from newsdesk.models.paper import stored
from newsdesk.models.paper.lexical import transcript_of
from newsdesk.models.paper.network import Network
from newsdesk.models.paper.roles import RoleClassifier, RoleGuess
from newsdesk.models.paper.settings import PaperSettings

_VALIDATION_FOLDS = 3


class PaperModel(Model):
    """Maskey and Hirschberg's network ranks the turns, and Liu and Liu's classifier gives their roles.

    Each half is trained if it has labels; `missing` says what the other lacks. Neither paper finds stories.
    """

    basis = stored.BASIS

    def __init__(self, settings: PaperSettings | None = None) -> None:
        self.settings = settings or PaperSettings()
        self.network: Network | None = None
        self.roles: RoleClassifier | None = None

    @property
    def predicts(self) -> Set[Kind]:
        return {kind for kind, half in ((Kind.SUMMARY, self.network), (Kind.ROLE, self.roles)) if half}

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        network, roles, missing = None, None, []
        try:
            network = Network.fit(broadcasts, self.settings)
        except TooFewLabelsError as lack:
            missing.append(str(lack))
        try:
            roles = RoleClassifier.fit(broadcasts, self.settings, progress)
        except TooFewLabelsError as lack:
            missing.append(str(lack))
        if not (network or roles):
            raise TooFewLabelsError("; ".join(missing))
        self.network, self.roles, self.missing = network, roles, missing
        self.out_of_fold = self._cross_fit(broadcasts)
        return self

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        turns = broadcast.turns
        if not turns:
            return ()
        by_length = ["ranked by length, as the network has no marked turns to learn from"]
        scores = _scores(self.network, turns)
        why = self.network.reasons(turns) if self.network else [by_length] * len(turns)
        guesses = self.roles.predict(transcript_of(broadcast)) if self.roles else [RoleGuess(None, 0, [])] * len(turns)
        return tuple(
            Suggestion(
                score=scores[index],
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

    def _cross_fit(self, broadcasts: Sequence[Broadcast]) -> dict[str, list[Suggestion]]:
        """The network's scores alone: each fold of the classifier would repeat its slow search for parameters."""
        found = {each.id: [Suggestion()] * len(each.turns) for each in broadcasts}
        marked = [each for each in broadcasts if any(turn.label(Kind.SUMMARY) for turn in each.turns)]
        for fold in folds_by_date(marked, _VALIDATION_FOLDS, self.settings.seed):
            if rest := [each for index, each in enumerate(marked) if index not in fold]:
                network = Network.fit(rest, self.settings)
                for each in map(marked.__getitem__, fold):
                    found[each.id] = [Suggestion(score) for score in _scores(network, each.turns)]
        return found


def _scores(network: Network | None, turns: Sequence[Turn]) -> list[float]:
    """As shares of the highest. The geometric mean of the terms ranks as their product does, and is easier to see."""
    if network:
        scores = network.probabilities(turns) ** (1 / len(network.tables))
    else:
        scores = np.array([turn.duration for turn in turns])
    return list(map(float, scores / (scores.max() or 1.0)))
