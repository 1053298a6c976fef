"""Predictions that came as a file of turns, carried over to the labelled turns, which may be cut differently."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from newsdesk.core.broadcast import Kind, Label, Role, Turn
from newsdesk.core.recut import TurnIndex
from newsdesk.core.suggestion import Guess, Suggestion
from newsdesk.core.variables import Variable
from newsdesk.evaluation.scoring.held_out import HeldOut, Opening
from newsdesk.models.codes.units import coded_units

# Among a turn's codes: how summary-worthy it is, and the chance that its role is right. Both are from 0 to 1.
SCORE, CONFIDENCE = "summary_score", "role_confidence"
# Formats keep times to a millisecond, and people round them.
_SAME_SECONDS = 0.011
# What a turn of no length weighs in a vote.
_INSTANT = 1e-3


class _Vote(NamedTuple):
    guess: Guess
    seconds: float


def held_out_from(
    given: Sequence[Turn], turns: Sequence[Turn], variables: Iterable[Variable] = (), only_yes: Iterable[str] = ()
) -> HeldOut:
    """Every value of `given` is a prediction. A turn that none of them speaks of is left without one.

    For the variables in `only_yes`, the file lists only the summary's turns or the soundbites, and the rest are not.
    """
    index, only_yes = TurnIndex(given), set(only_yes)
    sources = [_sources(turn, given, index) for turn in turns]

    def votes(name: str) -> list[list[_Vote]]:
        return [_votes(turn, theirs, name) for turn, theirs in zip(turns, sources, strict=True)]

    roles = [_elected(each) for each in votes(Kind.ROLE)]
    scores, marked = _worth(given, sources, Kind.SUMMARY in only_yes)
    codes: list[dict[str, Guess]] = [{} for _ in turns]
    for variable in variables:
        cast = votes(variable.name)
        for unit in coded_units(turns, variable):
            if guess := _elected([vote for row in unit.rows for vote in cast[row]]):
                for row in unit.rows:
                    codes[row][variable.name] = guess
    titled = ([each for each in theirs if each.topic is not None] for theirs in sources)
    stories = [max(theirs, key=turn.overlap, default=_NOTHING) for turn, theirs in zip(turns, titled, strict=True)]
    suggestions = tuple(
        Suggestion(
            score=score or 0.0,
            role=Role(str(role.value)) if role else None,
            role_confidence=role.confidence if role else float(Kind.ROLE in only_yes),
            topic=story.topic,
            story_id=story.story_id,
            codes=own,
        )
        for score, role, story, own in zip(scores, roles, stories, codes, strict=True)
    )
    order = sorted((row for row, score in enumerate(scores) if score is not None), key=lambda row: -(scores[row] or 0))
    return HeldOut(suggestions, tuple(order), _openings(given), marked)


def has_same_span(one: Turn, other: Turn) -> bool:
    return abs(one.start - other.start) < _SAME_SECONDS and abs(one.end - other.end) < _SAME_SECONDS


_NOTHING = Turn(0, 0)


def _sources(turn: Turn, given: Sequence[Turn], index: TurnIndex) -> list[Turn]:
    """The same turn or else those that hold half of it, and those of which it holds half."""
    near = index.touching(Turn(turn.start - _SAME_SECONDS, turn.end + _SAME_SECONDS))
    if same := [each for each in near if has_same_span(each, turn)]:
        # Two people may speak at once.
        return [max(same, key=lambda each: (each.speaker == turn.speaker, each.text == turn.text))]
    return [each for each in near if each.overlap(turn) >= min(each.duration, turn.duration) / 2]


def _votes(turn: Turn, sources: Sequence[Turn], name: str) -> list[_Vote]:
    return [
        _Vote(Guess(value, float(each.codes.get(CONFIDENCE, 1)) if name == Kind.ROLE else 1), turn.overlap(each))
        for each in sources
        if (value := each.value(name)) is not None
    ]


def _elected(votes: Sequence[_Vote]) -> Guess | None:
    """The value that has most of the time. It is less sure where the rest disagrees."""
    seconds, sure = Counter[Label](), Counter[Label]()
    for guess, time in votes:
        seconds[guess.value] += time + _INSTANT  # type: ignore[assignment]
        sure[guess.value] += (time + _INSTANT) * guess.confidence  # type: ignore[assignment]
    if not votes:
        return None
    [(value, _)] = seconds.most_common(1)
    return Guess(value, max(_INSTANT, round(sure[value] / seconds.total(), 4)))


def _worth(
    given: Sequence[Turn], sources: Sequence[Sequence[Turn]], only_yes: bool
) -> tuple[list[float | None], int | None]:
    """Each turn's score, which is that of its best part; and from marks without scores, how many are marked."""
    name = SCORE if any(SCORE in turn.codes for turn in given) else Kind.SUMMARY
    scores = [
        max(
            (float(value) for each in theirs if (value := each.value(name)) is not None),
            default=0 if only_yes else None,
        )
        for theirs in sources
    ]
    return scores, None if name == SCORE else scores.count(1)


def _openings(given: Sequence[Turn]) -> tuple[Opening, ...] | None:
    """At the file's own times, as boundaries are scored by time."""
    if not (titled := [turn for turn in given if turn.topic is not None]):
        return None
    return tuple(
        Opening(turn.start, 1, turn.topic) if turn.story != before.story else Opening(turn.start, 0, None)
        for before, turn in pairwise(titled)
    )
