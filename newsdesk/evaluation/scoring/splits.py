"""Which broadcasts are tested, and what a model may learn from before each test."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Self

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.core.variables import VARIABLES, Variable
from newsdesk.evaluation.scoring.scores import Scorer
from newsdesk.models.codes.units import is_coded
from newsdesk.models.folds import folds_by_date
from newsdesk.text.english import plural

# Past this many turns, three folds are as telling as five and far quicker.
_MANY_TURNS = 1000
FEW_BROADCASTS = 8


class Method(Struct, frozen=True):
    """How the user wants broadcasts held out and scored."""

    # The most folds of cross-validation; None for five, or three in a large project.
    folds: int | None = None
    # Ids or dates to test on, in place of cross-validation.
    test: tuple[str, ...] = ()
    seed: int = 0
    # The share of the turns that a summary takes; None for the share that people marked.
    top: float | None = None
    # Folders of another model's predictions, to score beside the models.
    predictions: tuple[str, ...] = ()


class Splits(Struct, frozen=True, dict=True):
    # Unlabelled broadcasts too, which a model may have a use for.
    broadcasts: list[Broadcast]
    # The indexes of the broadcasts tested in each fold.
    folds: list[list[int]]
    method: Method
    from_scratch: bool
    # How many of the tested broadcasts the starter models were trained on.
    seen_by_starter: int = 0
    # The study's own that are learned.
    variables: tuple[Variable, ...] = ()

    @classmethod
    def make(
        cls,
        broadcasts: Sequence[Broadcast],
        method: Method,
        from_scratch: bool,
        is_seen: Callable[[Broadcast], bool],
        variables: tuple[Variable, ...] = (),
    ) -> Self:
        """`is_seen` says which broadcasts the starter models know. Testing on any of them rules the starter out."""
        labelled = [index for index, each in enumerate(broadcasts) if is_labelled(each) or is_coded(each, variables)]
        if not labelled:
            raise TooFewLabelsError(
                "there is nothing to evaluate: no turn has a summary mark, a role, a topic or a code"
            )
        if method.folds is not None and method.folds < 2:
            raise NewsdeskError("cross-validation takes at least 2 folds")
        if method.test:
            folds = [_chosen(broadcasts, labelled, method.test)]
        else:
            most = method.folds or (3 if sum(len(broadcasts[index].turns) for index in labelled) > _MANY_TURNS else 5)
            dealt = folds_by_date([broadcasts[index] for index in labelled], most, method.seed)
            folds = [[labelled[place] for place in fold] for fold in dealt]
        known = sum(is_seen(broadcasts[index]) for fold in folds for index in fold)
        splits = cls(list(broadcasts), folds, method, from_scratch or known > 0, known, variables)
        if splits.from_scratch and not splits.trains:
            why = "the starter models have seen these broadcasts, so " if known else ""
            need = "a labelled broadcast outside the test set"
            need = need if method.test else "labelled broadcasts of two dates, or a chosen test set (--test)"
            raise TooFewLabelsError(f"{why}evaluating from scratch needs {need}")
        return splits

    @property
    def tests(self) -> list[list[Broadcast]]:
        """Those of each fold."""
        return [[self.broadcasts[index] for index in fold] for fold in self.folds]

    @property
    def tested(self) -> list[Broadcast]:
        return [self.broadcasts[index] for index in sorted(index for fold in self.folds for index in fold)]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.tested, self.method.seed, self.method.top)

    @property
    def trains(self) -> bool:
        """Whether any labels are left to learn from."""
        return any(is_labelled(each) or is_coded(each, self.variables) for each in self.training(self.tests[0]))

    def training(self, tests: Sequence[Broadcast], source: Sequence[Broadcast] | None = None) -> list[Broadcast]:
        """The broadcasts, or those of `source`, outside a fold's tests and (in cross-validation) their dates."""
        ids = {each.id for each in tests}
        dates = set() if self.method.test else {each.day for each in tests} - {None}
        candidates = self.broadcasts if source is None else source
        return [each for each in candidates if each.id not in ids and each.day not in dates]

    def describe(self) -> list[str]:
        """The method, then whatever a reader must know to judge the scores."""
        tested = self.tested
        size = f"{plural(len(tested), 'broadcast')} ({sum(len(each.turns) for each in tested):,} turns)"
        if not self.trains:
            return [f"The starter models, untrained, on {size}. Label a broadcast of another date to train as well."]
        start = "from scratch" if self.from_scratch else "starting from the starter models"
        if self.method.test:
            lines = [f"Tested on {size}, trained on the rest, {start}."]
            if {each.day for each in tested if each.day} & {each.day for each in self.training(tested)}:
                lines.append("A date is on both sides of this split, so repeated clips may flatter the scores.")
        else:
            lines = [f"{len(self.folds)}-fold cross-validation by date over {size}, {start}."]
        if self.seen_by_starter:
            lines.append(f"The starter models have seen {self.seen_by_starter} of these broadcasts, so are left out.")
        if len(tested) < FEW_BROADCASTS:
            lines.append("With so few broadcasts, the intervals understate the doubt.")
        return lines


def is_labelled(broadcast: Broadcast) -> bool:
    return any(turn.label(kind) is not None for turn in broadcast.turns for kind in VARIABLES)


def _chosen(broadcasts: Sequence[Broadcast], labelled: Sequence[int], names: Sequence[str]) -> list[int]:
    chosen: set[int] = set()
    for name in names:
        matches = {index for index in labelled if name in (broadcasts[index].id, broadcasts[index].day)}
        if not matches:
            raise NewsdeskError(f"no labelled broadcast has the id or date {name!r}")
        chosen |= matches
    return sorted(chosen)
