"""The default models: roles, stories, names and a ranking, from structure, words and sound."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Self

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.experts import Panel
from newsdesk.models.interface import Model
from newsdesk.models.language import language_of
from newsdesk.models.pipeline import Findings, examine
from newsdesk.models.reading import has_words
from newsdesk.models.reasons import Consultation, find_reasons
from newsdesk.models.starter import has_seen, starter_panel
from newsdesk.models.suggestions import story_cuts, suggestions_from
from newsdesk.models.targets import missing_labels

# The file's name says whether its weights stand alone or correct the starter's.
_FROM_SCRATCH, _ADAPTED = "from-scratch.npz", "adapted.npz"


class DefaultModel(Model):
    """Until it is fitted, this is the starter models or, `from_scratch`, the plain structural rule.

    Fitting learns whichever of roles, stories and ranking have labels, and leaves the rest as it was.
    """

    def __init__(self, from_scratch: bool = False) -> None:
        self.from_scratch = from_scratch
        self.basis = "features 1"
        self.panel = Panel(base=None if from_scratch else starter_panel())
        # After `fit`: for each broadcast in order, suggestions from experts that had not seen its fold.
        self.held_out: list[tuple[Suggestion, ...]] = []
        # After `fit`: whether co-training helped, or None where there was no unmarked broadcast to try it on.
        self.co_trained: bool | None = None

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        from newsdesk.models.training import train_panel  # Predicting must not wait for scikit-learn.

        missing = list(missing_labels(broadcasts).values())
        if len(missing) == len(Kind):
            raise TooFewLabelsError(f"too few labels to train on: {'; '.join(missing)}")
        self.missing = missing
        training = train_panel(broadcasts, self.panel.base, progress)
        self.panel, self.co_trained = training.panel, training.co_trained
        found = training.held_out
        self.held_out = [suggestions_from(found[index]) if index in found else () for index in range(len(broadcasts))]
        self.out_of_fold = {each.id: found for each, found in zip(broadcasts, self.held_out, strict=True) if found}
        return self

    @property
    def predicts(self) -> Set[Kind]:
        return frozenset(Kind)

    def has_seen(self, broadcast: Broadcast) -> bool:
        return not self.from_scratch and has_seen(broadcast)

    def notices(self, broadcast: Broadcast) -> list[str]:
        language = f" ({broadcast.language})" if broadcast.language else ""
        notice = f"{broadcast.id}: the models have not learned this language{language}, so they go by structure alone."
        return [notice] if self.ignores_words(broadcast) else []

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        if not broadcast.turns:
            return ()
        findings, consultations = self._examine(broadcast)
        return suggestions_from(findings, find_reasons(findings, consultations))

    def story_cuts(self, broadcast: Broadcast) -> list[tuple[float, ...]]:
        """Each suggestion's `story_cuts`, sooner."""
        return story_cuts(self._examine(broadcast)[0]) if broadcast.turns else []

    def _examine(self, broadcast: Broadcast) -> tuple[Findings, list[Consultation]]:
        language = language_of(broadcast)
        listens = any(expert.scale > 0 for expert in self.panel.qualified("sound.rank", language))
        examination = examine(broadcast, self.panel.reads(language), listens)
        consultations: list[Consultation] = []
        try:
            question = next(examination)
            while True:
                consultations.append((question, self.panel.qualified(question.step, language)))
                question = examination.send(self.panel.answer(question, language))
        except StopIteration as finished:
            return finished.value, consultations

    def ignores_words(self, broadcast: Broadcast) -> bool:
        """Whether the broadcast has words, in a language that this model has not learned."""
        return has_words(broadcast) and not self.panel.reads(language_of(broadcast))

    def save(self, folder: Path) -> None:
        self.panel.save(folder / (_FROM_SCRATCH if self.from_scratch else _ADAPTED))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls(from_scratch=(folder / _FROM_SCRATCH).exists())
        model.panel = Panel.load(folder / (_FROM_SCRATCH if model.from_scratch else _ADAPTED), model.panel.base)
        return model
