"""A publisher's chapters as stories. They take the place of the model's, and are suggestions just the same."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.chapters import Chapter, chapters_of
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.transcripts.words import middle, split_turn, timed_sentences

_LIKELY = 0.5


def split_at_chapters(broadcast: Broadcast) -> Broadcast:
    chapters, turns = chapters_of(broadcast), []
    for turn in broadcast.turns:
        for time in _cuts(turn, chapters):
            head, turn = split_turn(turn, time)
            turns.append(head)
        turns.append(turn)
    return broadcast.with_turns(with_ids(sorted(turns, key=lambda turn: turn.start)))


def by_chapter(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> Sequence[Suggestion]:
    """Each chapter is one story, under its title. What the model takes for adverts or headlines stays out of it."""
    chapters = chapters_of(broadcast)
    # A lone chapter is the whole programme.
    if len(chapters) < 2:
        return suggestions
    numbers = [_number(turn, chapters) for turn in broadcast.turns]
    # By the model's story, the seconds of it that each chapter holds.
    shares: defaultdict[str, Counter[int]] = defaultdict(Counter)
    titles: dict[int, str] = {}
    for turn, suggestion, number in zip(broadcast.turns, suggestions, numbers, strict=True):
        if suggestion.topic and number >= 0:
            shares[suggestion.story_id][number] += round(100 * turn.duration)
            titles.setdefault(number, suggestion.topic)
    homes = {story: _story_id(share.most_common(1)[0][0]) for story, share in shares.items()}
    result, last = [], None
    for turn, suggestion, number in zip(broadcast.turns, suggestions, numbers, strict=True):
        if number < 0 or _stands_apart(suggestion):
            sentences = (
                replace(each, story_id=homes.get(each.story_id, each.story_id)) for each in suggestion.sentences
            )
        else:
            sentences = (
                replace(each, story_id=each.story_id and _story_id(_number(each, chapters)))
                for each in suggestion.sentences
            )
            reasons = [reason for reason in suggestion.reasons if reason.kind != Kind.TOPIC]
            suggestion = replace(
                suggestion,
                topic=chapters[number].title or titles.get(number, f"Chapter {number + 1}"),
                story_id=_story_id(number),
                story_start=float(number != last),
                reasons=(*reasons, Reason(Kind.TOPIC, "in the publisher's chapter")),
            )
        last = number if suggestion.topic else None
        result.append(replace(suggestion, sentences=tuple(sentences), story_cuts=_cuts(turn, chapters)))
    return result


def _stands_apart(suggestion: Suggestion) -> bool:
    return not suggestion.topic and any(each.story_id or each.advert >= _LIKELY for each in suggestion.sentences)


def _story_id(number: int) -> str:
    return f"chapter {number}"


def _number(span: Span, chapters: Sequence[Chapter]) -> int:
    """Of the chapter that holds its middle, or -1 before the first."""
    return bisect_right(chapters, middle(span), key=lambda chapter: chapter.start) - 1


def _cuts(turn: Turn, chapters: Sequence[Chapter]) -> tuple[float, ...]:
    """Chapters are often timed to the second, so each begins with the sentence that lies mostly in it."""
    pairs = pairwise(timed_sentences(turn) if chapters else ())
    starts = (after.start for before, after in pairs if _number(before, chapters) != _number(after, chapters))
    return tuple(round(time, 3) for time in starts if turn.start < time < turn.end)
