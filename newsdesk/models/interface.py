"""What every model offers. Code outside this package knows a model by nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, Self

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.probe import Probe, Question

if TYPE_CHECKING:
    from newsdesk.models.codes.coder import Coder


class StaleModelError(FileError):
    """A saved model that was made for other features or other starter weights. Training again replaces it."""


class Model(ABC):
    """A new model writes the abstract members, and a package names it by an entry point in `newsdesk.models`."""

    # After `fit`: what it lacked the labels to learn, each in plain words.
    missing: Sequence[str] = ()
    # After `fit`, where cross-validating is part of fitting: by broadcast id, suggestions made without its labels.
    # Their stories are found as if the turns were not cut at them, since such cuts give the answer away.
    out_of_fold: Mapping[str, Sequence[Suggestion]] = {}
    # Of a model that `train` was given as an object, and returned: its held-out scores, as a run has them.
    scores: Mapping[str, float] = {}
    # Names whatever its weights depend on: the version of its features, and the starter weights that it corrects.
    basis: str = ""
    # Suggests a study's own variables. It is the same for every model, and is set when a project's model is loaded.
    coder: "Coder | None" = None

    @property
    @abstractmethod
    def predicts(self) -> Set[Kind]:
        """The variables for which its suggestions mean something, as it is now trained."""

    @abstractmethod
    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        """Learn from the labels that people gave. A label of None is not reviewed, and never counts as negative.

        Raises `TooFewLabelsError`, and stays as it was, if there is nothing to learn.
        """

    @abstractmethod
    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        """One suggestion per turn, made without reading the broadcast's labels."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write plain data into `folder`, never a pickle."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self:
        """The model that `save` wrote. Never trains. Raises `StaleModelError` if its `basis` has changed since."""

    def probe(self, question: Question) -> Probe:
        """What Review asks, to find the words that swayed one answer."""
        return Probe(self.suggest, question)

    def for_scoring(self, titled: Collection[float] = ()) -> "Model":
        """The same model, spared the wording that no score reads: it may number its stories, and name no speaker.

        The stories of the turns that start at the times `titled` keep their titles.
        """
        return self

    def has_seen(self, broadcast: Broadcast) -> bool:
        """Whether the weights that it starts from were trained on this broadcast, which then cannot test it."""
        return False

    def notices(self, broadcast: Broadcast) -> list[str]:
        """What a person should know before trusting its suggestions for this broadcast."""
        return []
