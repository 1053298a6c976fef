"""The summary as it is heard: the marked stories that it leaves out, and the cuts that listeners dropped or added."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind, Story, Turn
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span, clock
from newsdesk.core.suggestion import Reason, filled_stories
from newsdesk.core.verdict import Heard
from newsdesk.evaluation.errors.cases import Case, ErrorType, case_at
from newsdesk.evaluation.scoring.held_out import HeldOut, Predictions, why
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.words import text_of, timed_words, words_within


class HeardSummary(Struct, frozen=True):
    """What would play of a broadcast, by held-out suggestions."""

    seconds: float
    # For each cut, the stretch of the broadcast that it tells of: its own or, for a headline, its story's.
    told: tuple[Span, ...]


class ListenerEdit(Struct, frozen=True):
    broadcast: str
    span: Span
    is_added: bool
    listener: str
    # The name of the saved summary; empty for the broadcast's own.
    summary: str = ""


def left_out_cases(
    broadcasts: Iterable[Broadcast], predictions: Predictions, summaries: Mapping[str, HeardSummary]
) -> Iterator[Case]:
    """One for each story that has a marked turn, on the first of those."""
    for broadcast in broadcasts:
        if broadcast.id in summaries and broadcast.id in predictions:
            held_out, turns = predictions[broadcast.id], broadcast.turns
            stories: dict[Story, list[int]] = defaultdict(list)
            for row, story in enumerate(filled_stories(turns, held_out.suggestions)):
                if story and story.title:
                    stories[story].append(row)
            for story, rows in stories.items():
                if any(turns[row].summary for row in rows):
                    yield _story_case(broadcast, story, rows, held_out, summaries[broadcast.id])


def listener_cases(broadcasts: Iterable[Broadcast], edits: Iterable[ListenerEdit]) -> Iterator[Case]:
    """One for all that was dropped from a turn, and one for all that was added, as a verdict names a turn."""
    by_broadcast = defaultdict(list)
    for edit in edits:
        by_broadcast[edit.broadcast].append(edit)
    for broadcast in (each for each in broadcasts if each.id in by_broadcast):
        index, by_turn = TurnIndex(broadcast.turns), defaultdict(list)
        for edit in by_broadcast[broadcast.id]:
            if (row := index.nearest(edit.span)) is not None:
                by_turn[row, edit.is_added].append(edit)
        yield from (_listener_case(broadcast, row, own) for (row, _), own in sorted(by_turn.items()))


def _story_case(broadcast: Broadcast, story: Story, rows: list[int], held_out: HeldOut, summary: HeardSummary) -> Case:
    turns = [broadcast.turns[row] for row in rows]
    marked = [row for row in rows if broadcast.turns[row].summary]
    is_told = any(_tells(span, turns) for span in summary.told)
    best = held_out.suggestions[max(marked, key=lambda row: held_out.suggestions[row].score)]
    fit = f"a summary of {clock(summary.seconds)} has {'some' if is_told else 'none'} of “{story.title}”"
    return case_at(
        broadcast,
        marked[0],
        Heard.STORY,
        (True, is_told, None if is_told else ErrorType.STORY_LEFT_OUT),
        best.score if is_told else 1 - best.score,
        reasons=(Reason(Kind.SUMMARY, fit), *why(best, Kind.SUMMARY)),
        spans=tuple(Span(broadcast.turns[row].start, broadcast.turns[row].end) for row in marked),
    )


def _tells(span: Span, turns: Sequence[Turn]) -> bool:
    """A cut that only runs over a story's edge does not."""
    return sum(map(span.overlap, turns)) > min(span.duration, sum(turn.duration for turn in turns)) / 2


def _listener_case(broadcast: Broadcast, row: int, edits: Sequence[ListenerEdit]) -> Case:
    spans: list[Span] = []
    for span in sorted((edit.span for edit in edits), key=lambda span: span.start):
        if spans and span.start <= spans[-1].end:
            span = Span(spans[-1].start, max(spans.pop().end, span.end))
        spans.append(span)
    is_added, words = edits[0].is_added, timed_words(broadcast.turns[row])
    kind, error = (Heard.ADDED, ErrorType.ADDED_CUT) if is_added else (Heard.DROPPED, ErrorType.DROPPED_CUT)
    who = dict.fromkeys(f"{edit.listener}, in “{edit.summary}”" if edit.summary else edit.listener for edit in edits)
    return case_at(
        broadcast,
        row,
        kind,
        (is_added, not is_added, error),
        0,
        reasons=tuple(Reason(Kind.SUMMARY, f"{'added' if is_added else 'dropped'} by {name}") for name in who),
        spans=tuple(spans),
        time=spans[0].start,
        start=spans[0].start,
        end=spans[-1].end,
        text=join_text(text_of(words_within(words, span)) for span in spans),
    )
