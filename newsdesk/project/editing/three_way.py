"""Combining two edited versions of some turns, given the version that both began from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Turn, Word, with_ids
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import VARIABLES
from newsdesk.project.editing.corrections import combine_words, reworded, words_in
from newsdesk.transcripts.words import split_turn, text_of

S = TypeVar("S", bound=Span)

# Two people who split a turn this close together mean the same place.
SAME_CUT_SECONDS = 2.0
_QUOTED_CHARACTERS = 60


class Conflict(Span, frozen=True):
    """An edit that was not taken, because another contradicts it."""

    text: str
    broadcast: str = ""

    def __str__(self) -> str:
        return f"{self.broadcast} at {clock(self.start)}: {self.text}"


class Combined(NamedTuple):
    turns: tuple[Turn, ...]
    conflicts: list[Conflict]


def combine(
    ancestor: Sequence[Turn],
    ours: Sequence[Turn],
    theirs: Sequence[Turn],
    whose: str,
    labelled: Sequence[Sequence[Turn]] = (),
) -> Combined:
    """Our turns with their changes to cuts, words and speakers. Where the two contradict each other, ours hold.

    `whose` names them in conflicts, as in "Bo's". No merge or deletion of theirs may cost a label in `labelled`.
    """
    untouched = set(map(content, ancestor)).intersection(map(content, ours), map(content, theirs))
    sides = ([turn for turn in side if content(turn) not in untouched] for side in (ancestor, ours, theirs))
    turns, conflicts = [], []
    for before, here, there in stretches(*sides):
        result, lost = _combine_stretch(before, here, there, labelled)
        turns += result
        span = extent([*before, *here, *there])
        conflicts += [Conflict(span.start, span.end, f"{whose} {each}") for each in lost]
    turns += [turn for turn in ours if content(turn) in untouched]
    return Combined(with_ids(sorted(turns, key=lambda turn: turn.start)), conflicts)


def content(turn: Turn) -> tuple[float, float, str, str]:
    """What a person can edit."""
    return turn.start, turn.end, turn.speaker, turn.text


def extent(spans: Sequence[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def stretches(*sides: Sequence[S]) -> Iterator[list[list[S]]]:
    """For each stretch of time that overlapping spans tie together, every side's spans in it."""
    spans = sorted(((span, number) for number, side in enumerate(sides) for span in side), key=lambda x: x[0].start)
    stretch: list[list[S]] = []
    start = reach = -1.0
    for span, number in spans:
        if span.start >= reach and span.start != start:
            if stretch:
                yield stretch
            stretch = [[] for _ in sides]
        stretch[number].append(span)
        start, reach = span.start, max(reach, span.end)
    if stretch:
        yield stretch


def _combine_stretch(
    before: list[Turn], ours: list[Turn], theirs: list[Turn], labelled: Sequence[Sequence[Turn]]
) -> tuple[list[Turn], list[str]]:
    """The stretch's turns, and what of theirs was not taken."""
    was, here, there = (list(map(content, side)) for side in (before, ours, theirs))
    if there in (was, here):
        return ours, []
    # Splits can be added to other edits. A merge, a moved edge or a deletion must be taken whole.
    they_recut = _cuts(ours) != _cuts(theirs) and not _only_splits(before, theirs)

    def refused(harm: str) -> tuple[list[Turn], list[str]]:
        return ours, [f"{'cuts' if theirs else 'deletion'} would {harm}, so the turns stay as they were"]

    if they_recut and any(_loses_a_label(view, ours, theirs) for view in labelled):
        return refused("lose a label")
    if here == was:
        return theirs, []
    words, clashes = combine_words(old := words_in(before), words_in(ours), words_in(theirs))
    if they_recut and (clashes or not theirs or not _only_splits(before, ours)):
        return refused("undo another edit")
    if not ours:
        return ours, [f"edit to a deleted turn was not taken: {_quoted(words_in(theirs))}"]
    turns, other = (theirs, ours) if they_recut or _cuts(ours) == _cuts(before) else (ours, theirs)
    turns = reworded(turns, words)
    for turn in other:
        if not any(abs(turn.start - each.start) <= SAME_CUT_SECONDS for each in (*before, *turns)):
            turns = [part for each in turns for part in _split_inside(each, turn.start)]
    turns = [replace(turn, speaker=_speaker(turn, before, ours, theirs)) for turn in turns]
    if any(_unheeded(turn, before, turns) for turn in ours):
        return refused("undo a change of speaker")
    lost = [f"{_change(old[each.start : each.stop], each.words)} was not taken" for each in clashes]
    lost += [f"speaker, {turn.speaker}, was not taken" for turn in theirs if _unheeded(turn, before, turns)]
    return turns, lost


def _only_splits(before: list[Turn], after: list[Turn]) -> bool:
    """Whether each turn is as long as it was, or in pieces."""
    starts, ends = {turn.start for turn in after}, {turn.end for turn in after}
    pieces = (any(old.start <= new.start and new.end <= old.end for old in before) for new in after)
    return all(old.start in starts and old.end in ends for old in before) and all(pieces)


def _split_inside(turn: Turn, time: float) -> tuple[Turn, ...]:
    return split_turn(turn, time) if turn.start < time < turn.end else (turn,)


def _loses_a_label(view: Sequence[Turn], before: list[Turn], after: list[Turn]) -> bool:
    """Whether a labelled turn would be left with no turn, or share one with another label."""
    held: dict[tuple[str, str], object] = {}
    for turn in (each for each in view if any(old.overlap(each) > each.duration / 2 for old in before)):
        heir = _counterpart(turn, after)
        for kind in (*VARIABLES, *turn.codes):
            label = turn.story if kind == Kind.TOPIC else turn.label(kind)
            if label is not None and (not heir or held.setdefault((heir.id, kind), label) != label):
                return True
    return False


def _speaker(turn: Turn, before: list[Turn], ours: list[Turn], theirs: list[Turn]) -> str:
    was, here, there = (_counterpart(turn, side) for side in (before, ours, theirs))
    return next(
        (each.speaker for each in (here, there) if each and not (was and was.speaker == each.speaker)), turn.speaker
    )


def _unheeded(turn: Turn, before: list[Turn], result: list[Turn]) -> bool:
    """Whether the turn was given to another speaker, and the result does not follow."""
    old, new = _counterpart(turn, before), _counterpart(turn, result)
    return bool(old and old.speaker != turn.speaker and not (new and new.speaker == turn.speaker))


def _counterpart(turn: Turn, others: Sequence[Turn]) -> Turn | None:
    """The one most like it in span, so that a remark is not mistaken for the long turn that it is made over."""
    near = (other for other in others if other.overlap(turn) or other.start == turn.start)
    return max(near, key=lambda other: other.overlap(turn) / (extent((other, turn)).duration or 1), default=None)


def _cuts(turns: Sequence[Turn]) -> list[tuple[float, float]]:
    return [(turn.start, turn.end) for turn in turns]


def _change(old: Sequence[Word], new: Sequence[Word]) -> str:
    if not new:
        return f"deletion of {_quoted(old)}"
    return f"{_quoted(new)} for {_quoted(old)}" if old else _quoted(new)


def _quoted(words: Sequence[Word]) -> str:
    text = text_of(words)
    if len(text) > _QUOTED_CHARACTERS:
        text = f"{text[:_QUOTED_CHARACTERS]}…"
    return f"“{text}”" if text else "nothing"
