"""What a model made of a broadcast that it had not trained on."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.length import Length
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.evaluation.scoring.metrics import boundary_times, match_boundaries

EVEN_CHANCE = 0.5


class Opening(Struct, frozen=True, array_like=True):
    """A place where a story could start."""

    time: float
    chance: float = EVEN_CHANCE
    # The new story's title if the model starts one here, else None.
    title: str | None = ""
    reasons: tuple[Reason, ...] = ()


class HeldOut(Struct, frozen=True):
    suggestions: tuple[Suggestion, ...] = ()
    # The turns in the order that a growing summary takes them. Empty from a model that did not learn to rank.
    order: tuple[int, ...] = ()
    # Found on rejoined turns. None from a model that does not find stories.
    openings: tuple[Opening, ...] | None = None
    # How many of `order` are in the summary, from a model that marks turns and does not rank them.
    marked: int | None = None
    # Names the model that made these in the cache, where it can be asked why. Empty if it was not kept.
    fold: str = ""

    def summary_size(self, share: Length) -> int:
        return share.turn_count(len(self.order)) if self.marked is None else self.marked

    @property
    def has_roles(self) -> bool:
        return any(suggestion.role_confidence for suggestion in self.suggestions)

    def boundaries(self, turns: Sequence[Turn]) -> list[Opening]:
        """The changes of story found, where a person has reviewed the story on both sides."""

        def reviewed(time: float) -> bool:
            row = row_at(turns, time)
            return None not in (turns[row].story, turns[max(0, row - (time <= turns[row].start))].story)

        return [each for each in self.openings or () if each.title is not None and reviewed(each.time)]

    def false_starts(self, turns: Sequence[Turn]) -> list[float]:
        """The times of those `boundaries` that match no labelled one."""
        found = [each.time for each in self.boundaries(turns)]
        matched = {at for _, at in match_boundaries(boundary_times(turns), found)}
        return [time for at, time in enumerate(found) if at not in matched]


# By the broadcast's id.
Predictions = dict[str, HeldOut]


def openings_of(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> tuple[Opening, ...] | None:
    """The start of each turn but the first, and each place inside a turn where another story seems to start."""
    if not any(guess.story for guess in suggestions):
        return None
    found = [Opening(time) for guess in suggestions for time in guess.story_cuts]
    for turn, (before, guess) in zip(turns[1:], pairwise(suggestions), strict=True):
        # A turn that holds several stories is known by its main one, which says nothing of its edges.
        holds_several = before.story_cuts or guess.story_cuts
        starts = guess.story_start >= EVEN_CHANCE if holds_several else guess.story != before.story
        found.append(Opening(turn.start, guess.story_start, guess.topic if starts else None, why(guess, Kind.TOPIC)))
    return tuple(sorted(found, key=lambda opening: opening.time))


def why(suggestion: Suggestion, kind: Kind) -> tuple[Reason, ...]:
    return tuple(reason for reason in suggestion.reasons if reason.kind == kind)


def row_at(turns: Sequence[Turn], time: float) -> int:
    """The last turn to start by then."""
    return max(0, bisect_right(turns, time, key=lambda turn: turn.start) - 1)
