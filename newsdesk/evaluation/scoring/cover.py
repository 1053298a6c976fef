"""The labels that a model has predictions for. It is scored on those alone, and so is whatever stands beside it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.variables import VARIABLES, Variable
from newsdesk.evaluation.scoring.held_out import HeldOut, Predictions
from newsdesk.evaluation.scoring.scores import Scorer, Scores, baseline_predictions
from newsdesk.text.english import plural

_MOST_NAMED = 5
# Summaries whose sizes differ by less than this share of one are not remarked on.
_SAME_SHARE = 0.15


class Coverage(Struct, frozen=True):
    """Of one variable."""

    # The labelled turns that have a prediction, and all the labelled ones.
    turns: int
    labelled: int
    # The ids of the labelled broadcasts that have none.
    without: list[str]

    @property
    def is_part(self) -> bool:
        return 0 < self.turns < self.labelled


class Cover:
    def __init__(self, scorer: Scorer, predictions: Predictions, variables: Iterable[Variable] = ()) -> None:
        self._whole, self._predictions = scorer, predictions
        self.variables = {str(each.name): each for each in (*VARIABLES.values(), *variables)}
        # For each variable and broadcast, the rows that have a prediction.
        self._rows = {
            name: {each.id: _predicted_rows(predictions.get(each.id), name) for each in scorer.broadcasts}
            for name in self.variables
        }

    @cached_property
    def coverage(self) -> dict[str, Coverage]:
        """Of each variable that has labels."""
        found = {}
        for name, rows in self._rows.items():
            labelled = dict(self._labelled_rows(name))
            covered = {each: len(own & rows[each]) for each, own in labelled.items()}
            without = [each for each, count in covered.items() if not count]
            found[name] = Coverage(sum(covered.values()), sum(map(len, labelled.values())), without)
        return {name: each for name, each in found.items() if each.labelled}

    def is_part(self, name: str) -> bool:
        return name in self.coverage and self.coverage[name].is_part

    @property
    def has_parts(self) -> bool:
        return any(map(self.is_part, Kind))

    def includes(self, other: "Cover", name: str) -> bool:
        """Whether it has a prediction for every label of that variable for which the other has."""
        ours, theirs = self._rows[name], other._rows[name]
        return all(labelled & theirs[each] <= ours[each] for each, labelled in self._labelled_rows(name))

    @cached_property
    def scorers(self) -> dict[Kind, Scorer]:
        """One for each variable that it predicts, as a summary's score needs the stories, predicted or not."""
        whole = self._whole
        return {
            kind: Scorer(list(self._masked(kind)), whole.seed, whole.share.amount) if self.is_part(kind) else whole
            for kind in Kind
            if kind in self.coverage and self.coverage[kind].turns
        }

    def narrowed(self, predictions: Predictions) -> Predictions:
        """Any model's, so that it chooses its summary from the covered turns, and codes no others."""
        return {name: self._narrowed(name, each) for name, each in predictions.items() if name in self._predictions}

    def scores(self, predictions: Predictions) -> dict[Kind, Scores]:
        narrowed = self.narrowed(predictions)
        by_scorer = {scorer: scorer.scores(narrowed) for scorer in set(self.scorers.values())}
        return {kind: by_scorer[scorer][kind] for kind, scorer in self.scorers.items() if kind in by_scorer[scorer]}

    def baselines(self) -> dict[str, dict[Kind, Scores]]:
        at_random = self.scorers[Kind.SUMMARY].baselines()["random"] if Kind.SUMMARY in self.scorers else {}
        rules = baseline_predictions(self._whole.broadcasts)
        return {"random": at_random} | {name: self.scores(each) for name, each in rules.items()}

    def describe(self, model: str) -> list[str]:
        """What it leaves out, and how else it is not like the others."""
        parts = {name: each for name, each in self.coverage.items() if each.is_part}
        lines = []
        if never := [name for name, each in self.coverage.items() if not each.turns]:
            lines.append(f"{model} has no predictions of {', '.join(never)}.")
        absent = {name for each in parts.values() for name in each.without}
        if absent := {name for name in absent if not any(rows[name] for rows in self._rows.values())}:
            lines.append(f"{model} has none for {plural(len(absent), 'broadcast')}: {some_of(sorted(absent))}.")
        if parts:
            counts = ", ".join(f"{each.turns:,} of {each.labelled:,} for {name}" for name, each in parts.items())
            lines.append(f"{model} is scored on the labelled turns that it covers: {counts}.")
        marks = [each for each in self._predictions.values() if each.marked is not None and each.order]
        share = sum(each.marked or 0 for each in marks) / max(1, sum(len(each.order) for each in marks))
        if marks and abs(share - (usual := self._whole.share.amount)) > _SAME_SHARE * usual:
            lines.append(f"{model} marks {share:.0%} of the turns for the summary, where a ranking takes {usual:.0%}.")
        return lines

    def _labelled_rows(self, name: str) -> Iterator[tuple[str, set[int]]]:
        for each in self._whole.broadcasts:
            if rows := {row for row, turn in enumerate(each.turns) if turn.label(name) is not None}:
                yield each.id, rows

    def _masked(self, kind: Kind) -> Iterator[Broadcast]:
        for each in self._whole.broadcasts:
            if rows := self._rows[kind][each.id]:
                turns = enumerate(each.turns)
                yield each.with_turns(turn if row in rows else turn.with_labels({kind: None}) for row, turn in turns)

    def _narrowed(self, broadcast: str, held_out: HeldOut) -> HeldOut:
        if self.is_part(Kind.SUMMARY):
            rows, order = self._rows[Kind.SUMMARY][broadcast], held_out.order
            marked = held_out.marked and len(rows.intersection(order[: held_out.marked]))
            held_out = replace(held_out, order=tuple(row for row in order if row in rows), marked=marked)
        if not any(each.codes for each in held_out.suggestions):
            return held_out
        covered = {name: rows[broadcast] for name, rows in self._rows.items()}
        suggestions = (
            replace(each, codes={name: guess for name, guess in each.codes.items() if row in covered.get(name, ())})
            for row, each in enumerate(held_out.suggestions)
        )
        return replace(held_out, suggestions=tuple(suggestions))


def some_of(names: list[str], between: str = ", ") -> str:
    more = len(names) - _MOST_NAMED
    return between.join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _predicted_rows(held_out: HeldOut | None, name: str) -> set[int]:
    if held_out is None or (name == Kind.TOPIC and held_out.openings is None):
        return set()
    if name == Kind.SUMMARY:
        return set(held_out.order)
    rows = enumerate(held_out.suggestions)
    # A role of None, with a confidence, is "not a soundbite".
    return {row for row, each in rows if (each.role_confidence if name == Kind.ROLE else each.label(name) is not None)}
