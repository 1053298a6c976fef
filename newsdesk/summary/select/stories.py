"""Each story as the lines that its versions are made from."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.summary.cut.pauses import ROOM_AROUND_SPEECH
from newsdesk.summary.cut.sentences import DEAD_AIR
from newsdesk.summary.select.passages import LIKELY, Passage, ScoredSentence
from newsdesk.summary.select.runs import SLIGHTEST_TELLING, Line
from newsdesk.summary.summary import GAP_SECONDS
from newsdesk.text.terms import terms_of
from newsdesk.text.tokens import words_of

# Sentences make the summary if stories take this share of the speech, and at most this share has no scores.
_LEAST_NEWS, _MOST_UNSCORED = 0.25, 0.2
_LIGHTEST_WEIGHT = 1.0


class ScoredStory(NamedTuple):
    lines: list[Line]
    weight: float


def has_news(passages: Sequence[Passage]) -> bool:
    """Whether a broadcast's summary can be made from its sentences' scores. That of a meeting, say, cannot."""
    unscored = sum(each.turn.duration for each in passages if not each.sentences and each.suggestion.filler < 1)
    scored = [(each, s.scores) for each in passages for s in each.sentences if s.scores.advert < LIKELY]
    news = [(each, scores) for each, scores in scored if each.turn.topic and scores.weight]
    speech = unscored + sum(scores.duration for _, scores in scored)
    return (
        any(scores.tells >= 2 * SLIGHTEST_TELLING for _, scores in news)
        and sum(scores.duration for _, scores in news) >= _LEAST_NEWS * speech
        and unscored <= _MOST_UNSCORED * speech
    )


def scored_stories(passages: Sequence[Passage], rows: range, audible: bool) -> Iterator[ScoredStory]:
    """The stories of one broadcast, whose `story_passages` are at those rows."""
    overhead = GAP_SECONDS + audible * ROOM_AROUND_SPEECH
    for story, group in groupby(rows, lambda row: passages[row].turn.story):
        members = list(group)
        if story and story.title and (lines := list(_lines(passages, members, overhead))):
            if any(passages[row].turn.label(Kind.TOPIC) for row in members):
                lines = _with_telling(lines)
            surest = max(lines, key=lambda line: line.scores.tells)
            yield ScoredStory(lines, max(_LIGHTEST_WEIGHT, surest.scores.weight))


def _lines(passages: Sequence[Passage], rows: list[int], overhead: float) -> Iterator[Line]:
    last: ScoredSentence | None = None
    for row in rows:
        passage = passages[row]
        for sentence in passage.sentences:
            scores = sentence.scores
            seconds, after = max(0.0, scores.duration) + overhead, None
            if last and last.place + 1 == sentence.place:
                same_cut = sentence is not passage.sentences[0] and scores.start - last.scores.end <= DEAD_AIR
                after = scores.end - last.scores.end if same_cut and scores.end > last.scores.end else seconds
            terms = frozenset(filter(None, terms_of(words_of(sentence.text))))
            leans_back = passage.turn.role is Role.SOUNDBITE or scores.continues == 1
            yield Line(
                row, sentence.number, scores, terms, sentence.goes_on, seconds, after, passage.headline, leans_back
            )
            last = sentence


def _with_telling(lines: list[Line]) -> list[Line]:
    """A story that a person has marked is news, and can be told, whatever the model made of it."""
    best = max(lines, key=lambda line: line.scores.tells - line.scores.patter - line.scores.advert)
    told = replace(best.scores, tells=max(LIKELY, best.scores.tells), patter=0.0, advert=0.0)
    return [line._replace(scores=told) if line is best else line for line in lines]
