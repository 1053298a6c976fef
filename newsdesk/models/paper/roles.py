"""Liu and Liu's soundbite identification, from sentences to roles."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress
from typing import Self

import numpy as np
from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind, Role
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.models.folds import row_folds
from newsdesk.models.paper.lexical import STRUCTURAL, describe, transcript_of
from newsdesk.models.paper.machines import KernelMachine, MaximumEntropy
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.weighting import Vectorizer, examples_of

FOLDS = 5
# A class needs a turn for each fold.
FEWEST_TURNS = FOLDS


class RoleClassifier(Struct, frozen=True):
    # What each of the machine's classes means. The soundbite comes first, and None is "not a soundbite".
    classes: tuple[Role | None, ...]
    vectorizer: Vectorizer
    machine: KernelMachine | MaximumEntropy

    @classmethod
    def fit(cls, broadcasts: Sequence[Broadcast], settings: PaperSettings, progress: Progress = silent) -> Self:
        """Turns of unknown role give context to their neighbours, and are otherwise ignored."""
        roles = [[turn.label(Kind.ROLE) for turn in broadcast.turns] for broadcast in broadcasts]
        meaning = _classes(Counter(Role(role) for role in chain(*roles) if isinstance(role, str)), settings)
        classes = tuple(dict.fromkeys(meaning.values()))
        known = [np.array([role in meaning for role in each], bool) for each in roles]
        examples = [
            example
            for broadcast, rows in zip(broadcasts, known, strict=True)
            for example in compress(examples_of(transcript_of(broadcast), settings), rows)
        ]
        targets = np.array([classes.index(meaning[Role(str(role))]) for role in chain(*roles) if role in meaning])
        vectorizer = Vectorizer.fit(examples, settings)
        if not vectorizer.vocabulary:
            raise TooFewLabelsError("the paper's soundbite classifier needs words, and the labelled turns have too few")

        from newsdesk.models.paper import tuning  # Only training needs scikit-learn.

        # Turns of one day share stories and clips. Shuffled among the folds, they would reward learning by heart.
        fold_of = row_folds(broadcasts, known, FOLDS, settings.seed)[np.concatenate(known)]
        folds = tuning.search_folds(examples, targets, fold_of, settings)
        fit = tuning.fit_svm if settings.classifier == "svm" else tuning.fit_maximum_entropy
        return cls(classes, vectorizer, fit(vectorizer.transform(examples), targets, folds, progress))

    def is_sound(self) -> bool:
        classes, vectorizer = len(self.classes), self.vectorizer
        shapes = vectorizer.weights.shape, vectorizer.scaling.shape
        expected = (len(vectorizer.vocabulary),), (2, len(STRUCTURAL))
        return classes > 1 and shapes == expected and self.machine.is_sound(classes, len(vectorizer.names))

    def suggest(self, broadcast: Broadcast) -> list[Suggestion]:
        """Each turn's role, with the features that speak most for it."""
        vectors = self.vectorizer.transform(examples_of(transcript_of(broadcast), self.vectorizer.settings))
        suggestions = []
        for row, (winner, confidence) in enumerate(zip(*self.machine.predict(vectors), strict=True)):
            cells = slice(*vectors.indptr[row : row + 2])
            columns = vectors.indices[cells]
            pull = vectors.data[cells] * self.machine.evidence[winner, columns]
            strongest = [self.vectorizer.names[columns[i]] for i in np.argsort(-pull)[:3] if pull[i] > 0]
            reasons = tuple(Reason(Kind.ROLE, describe(name)) for name in strongest)
            suggestions.append(
                Suggestion(role=self.classes[winner], role_confidence=float(confidence), reasons=reasons)
            )
        return suggestions


def _classes(counts: Counter[Role], settings: PaperSettings) -> dict[Role, Role | None]:
    """The class of each role that can be learned."""
    others: dict[Role, Role | None] = {Role.ANCHOR: None, Role.REPORTER: None}
    staff = sum(counts[role] for role in others)
    if min(counts[Role.SOUNDBITE], staff) < FEWEST_TURNS:
        raise TooFewLabelsError(
            f"the paper's soundbite classifier needs {FEWEST_TURNS} soundbites and {FEWEST_TURNS} turns of anchors or "
            f"reporters, and has {counts[Role.SOUNDBITE]} and {staff}"
        )
    if settings.formulation == "three-way":
        others = {role: role for role in others if counts[role] >= FEWEST_TURNS} or others
    return {Role.SOUNDBITE: Role.SOUNDBITE, **others}
