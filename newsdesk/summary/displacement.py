"""What an edit pushed out of a summary of fixed length, and the edit that brings it back."""

import math
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.summary.editing import decide
from newsdesk.summary.summary import GAP_SECONDS, Cut, Summary, opening_words
from newsdesk.text.english import plural
from newsdesk.transcripts.words import middle

_MOST_NAMED = 4
# Seconds. Time is filled in steps, and an encoder pads the last frame.
_IN_HAND = 0.5


def untouched(cuts: Iterable[Cut], before: SummaryEdits, after: SummaryEdits) -> list[Cut]:
    """The cuts that the step from one to the other is not about. An introduction comes and goes with its soundbite."""
    edited = {edit.turn for edit in (*before.cuts, *after.cuts) if (edit in before.cuts) != (edit in after.cuts)}
    released = [each for each in before.kept if each not in after.kept]
    return [
        cut
        for cut in cuts
        if not (cut.key in edited or cut.introduction)
        and not any(each.broadcast == cut.broadcast.id and each.overlap(cut) for each in released)
    ]


def displaced(wanted: Iterable[Cut], summary: Summary) -> list[Cut]:
    """Those of which a sentence no longer plays."""
    unchanged = {(cut.key, cut.start, cut.end) for cut in summary.as_written.cuts}
    changed = {(cut.key, cut.start): cut for cut in wanted if (cut.key, cut.start, cut.end) not in unchanged}
    return [cut for cut in changed.values() if _lost_seconds(cut, summary)]


def describe(lost: Sequence[Cut], summary: Summary) -> str:
    """As "pushed out “Flood” and shortened “Strike”"."""
    told = {(cut.broadcast.id, cut.turn.story) for cut in summary.cuts if cut.turn.topic}
    keys = {cut.key for cut in summary.cuts}
    titles: dict[str, dict[str, None]] = {"pushed out": {}, "took something from": {}}
    for cut in lost:
        remains = (cut.broadcast.id, cut.turn.story) in told or cut.key in keys
        title = cut.turn.topic or opening_words(cut.text) or cut.voice
        titles["took something from" if remains else "pushed out"][f"“{title}”"] = None
    return ", and ".join(f"{verb} {_listed(list(names))}" for verb, names in titles.items() if names)


def seconds_to_bring_back(lost: Sequence[Cut], summary: Summary) -> float:
    return sum(_lost_seconds(cut, summary) + GAP_SECONDS for cut in lost)


def brought_back(
    edits: SummaryEdits, lost: Sequence[Cut], summary: Summary, plan: Callable[[SummaryEdits], Summary]
) -> SummaryEdits:
    """With those cuts pinned just as they played, and a time that is longer by as much as they take.

    Filling that time may favour other cuts than those that play now, so any that would go are pinned too.
    """
    wanted = [*lost, *summary.as_written.cuts]
    if summary.asked is not None:
        needed = math.ceil(summary.duration + seconds_to_bring_back(lost, summary) + _IN_HAND)
        edits = replace(edits, length=Length(max(summary.asked, needed), "seconds"))
    pinned: set[str] = set()
    while keys := {cut.key for cut in lost} - pinned:
        for key in sorted(keys):
            edits = _pinned_as_played(edits, [cut for cut in wanted if cut.key == key])
        pinned |= keys
        lost = displaced((cut for cut in wanted if not cut.introduction), plan(edits))
    return edits


def _pinned_as_played(edits: SummaryEdits, cuts: Sequence[Cut]) -> SummaryEdits:
    """The cuts are of one turn."""
    extent = Span(round(min(cut.start for cut in cuts), 3), round(max(cut.end for cut in cuts), 3))
    between = (each for each in cuts[0].whole_turn.sentences if extent.contains(middle(each)))
    unplayed = (each for each in between if not any(cut.contains(middle(each)) for cut in cuts))
    skipped = tuple(Span(round(each.start, 3), round(each.end, 3)) for each in unplayed)
    return decide(edits, cuts[0].key, cuts[0].turn, state="pinned", trim=extent, skipped=skipped)


def _lost_seconds(cut: Cut, summary: Summary) -> float:
    near = [other for other in summary.as_written.cuts if other.broadcast.id == cut.broadcast.id and other.overlap(cut)]
    return sum(each.duration for each in cut.sentences if not any(other.contains(middle(each)) for other in near))


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], plural(len(names) - _MOST_NAMED + 1, "other")]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
