"""A person's changes to the cuts of a summary `as_written`. Each takes the edits so far and returns new ones."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.cuts import CutEdit, Selection, SummaryEdits
from newsdesk.core.span import Span
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import drawn_from
from newsdesk.summary.summary import Summary
from newsdesk.summary.word_editing import has_word_edits, heard_extent, released, trim_words

# In seconds. An edge nearer than this is the one that the cut already has.
_LEAST_STEP = 0.2


class Spare(NamedTuple):
    """A turn that the summary leaves out."""

    key: str
    turn: Turn
    dropped: bool
    # Named only in a digest.
    broadcast: str = ""


def spare_turns(candidates: CandidateTurns, summary: Summary, selection: Selection, edits: SummaryEdits) -> list[Spare]:
    """What a person could put in: the turns that they dropped and then, of the model's summary, the rest by score."""
    candidates = drawn_from(candidates, selection, summary.asked)
    dropped = {row for row, edit in candidates.edits_by_row(edits).items() if edit.state == "dropped"}
    used = {cut.key for cut in summary.as_written.cuts if not cut.introduction}
    offered = range(len(candidates.keys)) if selection == "model" else dropped
    rows = [row for row in offered if candidates.keys[row] not in used]
    names = [broadcast.id if candidates.is_digest else "" for broadcast in candidates.broadcasts]
    return [
        Spare(candidates.keys[row], candidates.turns[row], row in dropped, names[candidates.source_of[row]])
        for row in sorted(rows, key=lambda row: (row not in dropped, -candidates.suggestions[row].score))
    ]


def decide(edits: SummaryEdits, key: str, turn: Span, **decisions: object) -> SummaryEdits:
    """With those fields of the turn's `CutEdit` changed."""
    edit = replace(_edit_of(edits, key, turn), span=Span(turn.start, turn.end), **decisions)
    played = edit.played if edit.state == "dropped" else ()
    return edits.with_cut(replace(edit, played=played, added=edit.added and edit.state == "pinned"))


def _edit_of(edits: SummaryEdits, key: str, turn: Span) -> CutEdit:
    return next((edit for edit in edits.cuts if edit.turn == key), CutEdit(key, turn))


def toggle_pin(edits: SummaryEdits, summary: Summary, number: int) -> SummaryEdits:
    """Pinning an introduction pins its soundbite, which brings the introduction along."""
    cut = summary.cuts[introduced(summary, number)]
    if not cut.pinned:
        return decide(edits, cut.key, cut.turn, state="pinned")
    # Words may have been added from a turn that was dropped.
    is_dropped = _edit_of(edits, cut.key, cut.turn).state == "dropped"
    return released(edits if is_dropped else decide(edits, cut.key, cut.turn, state=None), cut)


def drop(edits: SummaryEdits, summary: Summary, number: int) -> SummaryEdits:
    """Dropping an introduction leaves its soundbite, and dropping any cut leaves the others of its turn."""
    cut, edits = summary.cuts[introduced(summary, number)], released(edits, summary.cuts[number], restored=True)
    if cut is not summary.cuts[number]:
        return decide(edits, cut.key, cut.turn, bare=True)
    played = Span(round(cut.start, 3), round(cut.end, 3))
    if sum(other.key == cut.key and not other.introduction for other in summary.cuts) > 1:
        return decide(edits, cut.key, cut.turn, skipped=(*_edit_of(edits, cut.key, cut.turn).skipped, played))
    return decide(edits, cut.key, cut.turn, state="dropped", skipped=(), played=(played,))


def trim(edits: SummaryEdits, summary: Summary, number: int, part: Span | None) -> SummaryEdits:
    """Play that part of the cut's turn, and pin it so that it stays. None takes back all trimming and striking."""
    cut = summary.cuts[number]
    if part is None:
        return decide(released(edits, cut, restored=True), cut.key, cut.turn, trim=None)
    if has_word_edits(edits, cut):
        return trim_words(edits, cut, part)
    following = summary.cuts[number + 1 : number + 2]
    if following and following[0].introduced and part.end < cut.end and cut.end >= cut.whole_turn.sentences[-1].end:
        # The end was trimmed off on purpose, so it must not come back as an introduction.
        edits = decide(edits, following[0].key, following[0].turn, bare=True)
    part = Span(round(part.start, 3), round(part.end, 3))
    return decide(edits, cut.key, cut.turn, state="pinned", trim=part, skipped=())


def stepped(summary: Summary, number: int, start: int = 0, end: int = 0) -> Span | None:
    """The cut with an edge moved to the next sentence (1) or the one before (-1). None if there is no such edge."""
    cut = summary.cuts[number]
    sentences, heard = cut.whole_turn.sentences, heard_extent(cut)
    first = _step([sentence.start for sentence in sentences], heard.start, start)
    last = _step([sentence.end for sentence in sentences], heard.end, end)
    return None if first is None or last is None or last - first < _LEAST_STEP else Span(first, last)


def move_cut(edits: SummaryEdits, summary: Summary, number: int, steps: int) -> SummaryEdits:
    """The cut's turn, with any introduction, that many places later."""
    groups: list[list[int]] = []
    for index, cut in enumerate(summary.cuts):
        before = summary.cuts[index - 1]
        if index and (before.key == cut.key or (before.introduction and len(groups[-1]) == 1)):
            groups[-1].append(index)
        else:
            groups.append([index])
    return _moved(edits, summary, groups, number, steps)


def move_story(edits: SummaryEdits, summary: Summary, number: int, steps: int) -> SummaryEdits:
    return _moved(edits, summary, [chapter.cuts for chapter in summary.chapters()], number, steps)


def move_to(edits: SummaryEdits, summary: Summary, number: int, before: int) -> SummaryEdits:
    """The cut's turn, with any introduction, in front of cut `before`, or last if that is past the end."""
    keys = list(dict.fromkeys(cut.key for cut in summary.cuts))
    moving = [summary.cuts[number].key]
    if number and summary.cuts[number - 1].introduction:
        moving.insert(0, summary.cuts[number - 1].key)
    place = keys.index(summary.cuts[before].key) if before < len(summary.cuts) else len(keys)
    earlier, later = ([key for key in side if key not in moving] for side in (keys[:place], keys[place:]))
    order = [*earlier, *dict.fromkeys(moving), *later]
    return edits if order == keys else replace(edits, order=tuple(order))


def _moved(
    edits: SummaryEdits, summary: Summary, groups: Sequence[Sequence[int]], number: int, steps: int
) -> SummaryEdits:
    place = next(place for place, group in enumerate(groups) if number in group)
    if not 0 <= place + steps < len(groups):
        return edits
    order = list(groups)
    order.insert(place + steps, order.pop(place))
    return replace(edits, order=tuple(dict.fromkeys(summary.cuts[index].key for index in chain(*order))))


def introduced(summary: Summary, number: int) -> int:
    """The soundbite that this cut introduces, or else the cut itself."""
    later = (index for index in range(number + 1, len(summary.cuts)) if summary.cuts[index].introduced)
    return next(later, number) if summary.cuts[number].introduction else number


def _step(edges: Sequence[float], time: float, direction: int) -> float | None:
    if direction > 0:
        return min((edge for edge in edges if edge > time + _LEAST_STEP), default=None)
    if direction < 0:
        return max((edge for edge in edges if edge < time - _LEAST_STEP), default=None)
    return time
