"""Combining two edited versions of some turns, given the version that both began from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word, with_ids
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import VARIABLES
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.align import counterparts, retimed_words
from newsdesk.transcripts.words import split_turn, timed_words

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


def reworded(turns: Sequence[Turn], words: Sequence[Word]) -> list[Turn]:
    """The turns with these words for theirs. A word goes where the one that it matches or replaces was."""
    old = [(word, row) for row, turn in enumerate(turns) for word in timed_words(turn)]
    texts: list[list[str]] = [[] for _ in turns]
    for was, now in counterparts([word.text for word, _ in old], _texts(words)):
        rows = [old[at][1] for at in was]
        if len(was) != len(now):
            # Its time decides among the turns that the stretch lies in or between.
            ends = rows or [
                old[was.start - 1][1] if was.start else 0,
                old[was.stop][1] if old[was.stop :] else len(turns) - 1,
            ]
            rows = [max(range(ends[0], ends[-1] + 1), key=lambda row: _closeness(turns[row], words[at])) for at in now]
        for row, at in zip(rows, now, strict=True):
            texts[row].append(words[at].text)
    return [
        turn if text == [word.text for word in timed_words(turn)] else with_text(turn, join_text(text))
        for turn, text in zip(turns, texts, strict=True)
    ]


def with_text(turn: Turn, text: str) -> Turn:
    """Words keep their times, and what the recogniser heard is kept beside them."""
    return replace(turn, text=text, words=retimed_words(text, timed_words(turn)) if turn.words else ())


def words_in(turns: Sequence[Turn]) -> list[Word]:
    return [word for turn in turns for word in timed_words(turn)]


def _combine_stretch(
    before: list[Turn], ours: list[Turn], theirs: list[Turn], labelled: Sequence[Sequence[Turn]]
) -> tuple[list[Turn], list[str]]:
    """The stretch's turns, and what of theirs was not taken."""
    was, here, there = (list(map(content, side)) for side in (before, ours, theirs))
    if there in (was, here):
        return ours, []
    same_cuts = [turn[:2] for turn in here] == [turn[:2] for turn in there]
    they_recut = not (same_cuts or _only_splits(before, theirs))
    recut = f"{'cuts' if theirs else 'deletion'} would"
    if they_recut and any(_loses_a_label(view, ours, theirs) for view in labelled):
        return ours, [f"{recut} lose a label, so the turns stay as they were"]
    if here == was:
        return theirs, []
    words, lost = _combine_words(*map(words_in, (before, ours, theirs)))
    if they_recut and (lost or not theirs or not _only_splits(before, ours)):
        return ours, [f"{recut} undo another edit, so the turns stay as they were"]
    if not ours:
        return ours, [f"edit to a deleted turn was not taken: {_quoted(words_in(theirs))}"]
    takes_their_cuts = they_recut or [turn[:2] for turn in here] == [turn[:2] for turn in was]
    turns, other = (theirs, ours) if takes_their_cuts else (ours, theirs)
    turns = reworded(turns, words)
    for turn in other:
        if not any(abs(turn.start - each.start) <= SAME_CUT_SECONDS for each in (*before, *turns)):
            turns = [part for each in turns for part in _split_inside(each, turn.start)]
    turns = [replace(turn, speaker=_speaker(turn, before, ours, theirs)) for turn in turns]
    if any(_unheeded(turn, before, turns) for turn in ours):
        return ours, [f"{recut} undo a change of speaker, so the turns stay as they were"]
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
        for kind in VARIABLES:
            label = turn.label(kind)
            if label is not None and (not heir or held.setdefault((heir.id, kind), label) != label):
                return True
    return False


def _combine_words(before: list[Word], ours: list[Word], theirs: list[Word]) -> tuple[list[Word], list[str]]:
    """Both sides' corrections, and those of theirs that change the same words as one of ours."""
    taken, lost = (own := _corrections(before, ours))[:], []
    for first, last, words in _corrections(before, theirs):
        clashes = [each for each in own if (each[0] < last and first < each[1]) or each[:2] == (first, last)]
        if not clashes:
            taken.append((first, last, words))
        elif [(*each[:2], _texts(each[2])) for each in clashes] != [(first, last, _texts(words))]:
            lost.append(f"{_quoted(words)} for {_quoted(before[first:last])} was not taken")
    result = list(before)
    for first, last, words in sorted(taken, key=lambda each: each[:2], reverse=True):
        result[first:last] = words
    return result, lost


def _corrections(before: list[Word], after: list[Word]) -> list[tuple[int, int, list[Word]]]:
    """Each run of the old words that was changed, and the words in its place."""
    found = []
    for was, now in counterparts(_texts(before), _texts(after)):
        if len(was) != len(now):
            found.append((was.start, was.stop, after[now.start : now.stop]))
        else:  # Word by word, so that neighbouring corrections stay apart.
            found += [(i, i + 1, [after[j]]) for i, j in zip(was, now, strict=True) if before[i].text != after[j].text]
    return found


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


def _closeness(one: Span, other: Span) -> float:
    """Their overlap or, below zero, the gap between them."""
    return min(one.end, other.end) - max(one.start, other.start)


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def _quoted(words: Sequence[Word]) -> str:
    text = join_text(_texts(words))
    return f"“{text[:_QUOTED_CHARACTERS]}{'…' * (len(text) > _QUOTED_CHARACTERS)}”" if text else "nothing"
