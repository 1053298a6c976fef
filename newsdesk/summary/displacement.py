"""What an edit pushed out of a summary of fixed length, and the edit that brings it back."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.summary.editing import decide
from newsdesk.summary.summary import GAP_SECONDS, Cut, Summary, opening_words
from newsdesk.text.english import plural
from newsdesk.transcripts.words import middle

_MOST_NAMED = 4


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
    return [cut for cut in {(cut.key, cut.start): cut for cut in wanted}.values() if _lost_seconds(cut, summary)]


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


def brought_back(edits: SummaryEdits, lost: Sequence[Cut], summary: Summary) -> SummaryEdits:
    """With those cuts pinned just as they played, and a time that is longer by as much as they take."""
    for key, cut in {cut.key: cut for cut in lost}.items():
        own = sorted(
            (each for each in (*lost, *summary.as_written.cuts) if each.key == key), key=lambda each: each.start
        )
        extent = Span(round(own[0].start, 3), round(max(each.end for each in own), 3))
        between = (each for each in cut.whole_turn.sentences if extent.contains(middle(each)))
        unplayed = (each for each in between if not any(other.contains(middle(each)) for other in own))
        skipped = tuple(Span(round(each.start, 3), round(each.end, 3)) for each in unplayed)
        edits = decide(edits, key, cut.turn, state="pinned", trim=extent, skipped=skipped)
    if summary.asked is None:
        return edits
    # One second more than it takes, since a summary keeps a little room in hand.
    needed = math.floor(summary.duration + seconds_to_bring_back(lost, summary) + 1.5)
    return replace(edits, length=Length(max(summary.asked, needed), "seconds"))


def _lost_seconds(cut: Cut, summary: Summary) -> float:
    near = [other for other in summary.as_written.cuts if other.broadcast.id == cut.broadcast.id and other.overlap(cut)]
    return sum(each.duration for each in cut.sentences if not any(other.contains(middle(each)) for other in near))


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], plural(len(names) - _MOST_NAMED + 1, "other")]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
