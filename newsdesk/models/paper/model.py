"""Both papers behind the interface of every model."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.folds import folds_by_date
from newsdesk.models.interface import Model
from newsdesk.models.paper.network import Network
from newsdesk.models.paper.roles import RoleClassifier
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.weights_file import read_weights, write_weights

_VALIDATION_FOLDS = 3
_FILE_NAME = "paper.npz"


class _PaperWeights(Struct):
    settings: PaperSettings
    network: Network | None
    roles: RoleClassifier | None

    def is_sound(self) -> bool:
        return all(half.is_sound() for half in (self.network, self.roles) if half)


class PaperModel(Model):
    """Maskey and Hirschberg's network ranks the turns, and Liu and Liu's classifier gives their roles.

    Each half is trained if it has labels; `missing` says what the other lacks. Neither paper finds stories.
    """

    # Raise it whenever a feature changes its meaning, as with another tokenizer.
    basis = "paper features 3"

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
        scores = _scores(self.network, turns) if self.network else [0.0] * len(turns)
        reasons = self.network.reasons(turns) if self.network else [[]] * len(turns)
        roles = self.roles.suggest(broadcast) if self.roles else [Suggestion()] * len(turns)
        return tuple(
            replace(role, score=score, reasons=(*why, *role.reasons))
            for score, why, role in zip(scores, reasons, roles, strict=True)
        )

    def save(self, folder: Path) -> None:
        write_weights(folder / _FILE_NAME, self.basis, _PaperWeights(self.settings, self.network, self.roles))

    @classmethod
    def load(cls, folder: Path) -> Self:
        weights = read_weights(folder / _FILE_NAME, cls.basis, _PaperWeights, _PaperWeights.is_sound)
        model = cls(weights.settings)
        model.network, model.roles = weights.network, weights.roles
        return model

    def _cross_fit(self, broadcasts: Sequence[Broadcast]) -> dict[str, list[Suggestion]]:
        """The network's scores alone: each fold of the classifier would repeat its slow search for parameters."""
        found = {each.id: [Suggestion()] * len(each.turns) for each in broadcasts}
        marked = [each for each in broadcasts if any(turn.label(Kind.SUMMARY) for turn in each.turns)]
        for fold in folds_by_date(marked, _VALIDATION_FOLDS, self.settings.seed):
            if rest := [each for index, each in enumerate(marked) if index not in fold]:
                network = Network.fit(rest, self.settings)
                for each in (marked[index] for index in fold):
                    found[each.id] = [Suggestion(score) for score in _scores(network, each.turns)]
        return found


def _scores(network: Network, turns: Sequence[Turn]) -> list[float]:
    """As shares of the highest. The geometric mean of the terms ranks as their product does, and is easier to see."""
    scores = network.probabilities(turns) ** (1 / len(network.tables))
    return list(map(float, scores / (scores.max() or 1.0)))
