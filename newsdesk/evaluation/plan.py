"""Which broadcasts are tested, and what a model may learn from before each test."""

from collections.abc import Collection, Sequence
from typing import Self

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.evaluation.folds import folds_by_date
from newsdesk.text.english import plural

# Past this many turns, three folds are as telling as five and far quicker.
_MANY_TURNS = 1000
FEW_BROADCASTS = 8


class Split(Struct, frozen=True):
    """How the user wants broadcasts held out and scored."""

    # The most folds of cross-validation; None for five, or three in a large project.
    folds: int | None = None
    # Ids or dates to test on, in place of cross-validation.
    test: tuple[str, ...] = ()
    seed: int = 0
    # The share of the turns that a summary takes; None for the share that people marked.
    top: float | None = None


class Plan(Struct, frozen=True):
    # Unlabelled broadcasts too, which co-training can use.
    broadcasts: list[Broadcast]
    # The indexes of the broadcasts tested in each fold.
    folds: list[list[int]]
    split: Split
    from_scratch: bool
    # How many of the tested broadcasts the starter models were trained on.
    seen_by_starter: int = 0

    @classmethod
    def make(cls, broadcasts: Sequence[Broadcast], split: Split, from_scratch: bool, seen: Collection[str]) -> Self:
        """`seen` has the ids that the starter models know. Testing on any of them rules the starter models out."""
        labelled = [index for index, broadcast in enumerate(broadcasts) if is_labelled(broadcast)]
        if not labelled:
            raise TooFewLabelsError("there is nothing to evaluate: no turn has a summary mark, a role or a topic")
        if split.folds is not None and split.folds < 2:
            raise NewsdeskError("cross-validation takes at least 2 folds")
        if split.test:
            folds = [_chosen(broadcasts, labelled, split.test)]
        else:
            most = split.folds or (3 if sum(len(broadcasts[index].turns) for index in labelled) > _MANY_TURNS else 5)
            dealt = folds_by_date([broadcasts[index] for index in labelled], most, split.seed)
            folds = [[labelled[place] for place in fold] for fold in dealt]
        known = sum(broadcasts[index].id in seen for fold in folds for index in fold)
        plan = cls(list(broadcasts), folds, split, from_scratch or known > 0, known)
        if plan.from_scratch and not plan.trains:
            why = "the starter models have seen these broadcasts, so " if known else ""
            need = (
                "a labelled broadcast outside the test set"
                if split.test
                else "labelled broadcasts of two dates, or a chosen test set (--test)"
            )
            raise TooFewLabelsError(f"{why}evaluating from scratch needs {need}")
        return plan

    @property
    def tested(self) -> list[Broadcast]:
        return [self.broadcasts[index] for index in sorted(index for fold in self.folds for index in fold)]

    @property
    def share(self) -> Length:
        """The size of a summary. As in the paper it is that of the marked ones, here to the nearest percent."""
        marks = [[turn.summary for turn in each.turns if turn.summary is not None] for each in self.tested]
        # Half-done broadcasts say little, as people tend to mark the best turns first.
        done = [m for each, m in zip(self.tested, marks, strict=True) if any(m) and len(m) >= 0.8 * len(each.turns)]
        marked = max(0.01, round(sum(map(sum, done)) / sum(map(len, done)), 2)) if done else TOP_TENTH.amount
        return Length(self.split.top or marked, "turn_share")

    @property
    def trains(self) -> bool:
        """Whether any labels are left to learn from."""
        return any(map(is_labelled, self.training(self.folds[0])))

    def training(self, fold: Sequence[int], source: Sequence[Broadcast] | None = None) -> list[Broadcast]:
        """The plan's broadcasts, or those of `source`, outside the fold and (in cross-validation) its dates."""
        ids = {self.broadcasts[index].id for index in fold}
        dates = set() if self.split.test else {self.broadcasts[index].date for index in fold} - {None}
        candidates = self.broadcasts if source is None else source
        return [each for each in candidates if each.id not in ids and each.date not in dates]

    def describe(self) -> list[str]:
        """The method, then whatever a reader must know to judge the scores."""
        tested = self.tested
        size = f"{plural(len(tested), 'broadcast')} ({sum(len(each.turns) for each in tested):,} turns)"
        if not self.trains:
            return [f"The starter models, untrained, on {size}. Label a broadcast of another date to train as well."]
        start = "from scratch" if self.from_scratch else "starting from the starter models"
        if self.split.test:
            lines = [f"Tested on {size}, trained on the rest, {start}."]
            if {each.date for each in tested if each.date} & {each.date for each in self.training(self.folds[0])}:
                lines.append("A date is on both sides of this split, so repeated clips may flatter the scores.")
        else:
            lines = [f"{len(self.folds)}-fold cross-validation by date over {size}, {start}."]
        if self.seen_by_starter:
            lines.append(f"The starter models have seen {self.seen_by_starter} of these broadcasts, so are left out.")
        if len(tested) < FEW_BROADCASTS:
            lines.append("With so few broadcasts, the intervals understate the doubt.")
        return lines


def is_labelled(broadcast: Broadcast) -> bool:
    return any(turn.label(kind) is not None for turn in broadcast.turns for kind in Kind)


def _chosen(broadcasts: Sequence[Broadcast], labelled: Sequence[int], names: Sequence[str]) -> list[int]:
    chosen: set[int] = set()
    for name in names:
        matches = {index for index in labelled if name in (broadcasts[index].id, broadcasts[index].date)}
        if not matches:
            raise NewsdeskError(f"no labelled broadcast has the id or date {name!r}")
        chosen |= matches
    return sorted(chosen)
