"""Each story as the lines that its versions are made from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.summary.cut.pauses import ROOM_AROUND_SPEECH
from newsdesk.summary.cut.sentences import DEAD_AIR
from newsdesk.summary.select.passages import LIKELY, Passage, ScoredSentence
from newsdesk.summary.select.runs import MIDDLING_WEIGHT, Line, ScoredStory
from newsdesk.summary.summary import GAP_SECONDS
from newsdesk.text.terms import likeness_to_earlier, term_vector, terms_of
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import middle

# Sentences make the summary if stories take this share of the speech, and at most this share has no scores.
_LEAST_NEWS, _MOST_UNSCORED = 0.25, 0.2
# A story whose surest telling has less chance than this is hardly told at all.
_SLIGHTEST_TELLING = 0.05
# What is left of a telling's chance once the story has been told. News comes first, and later a story may drift.
_LATE_TELLING = 0.6
# The chance that a story is told by its first sentence, where the model finds no telling in it.
_TOLD_AT_THE_TOP = 0.1
_LIGHTEST_WEIGHT = 1.0
# A brief story is a teaser or recap of one that is so many times as long, if their tellings have this cosine.
_BRIEF_SECONDS, _FULLER, _SAME_NEWS = 30.0, 2.0, 0.35
_RECENT_TELLINGS = 20


def has_news(passages: Sequence[Passage]) -> bool:
    """Whether a broadcast's summary can be made from its sentences' scores. That of a meeting, say, cannot."""
    unscored = sum(each.turn.duration for each in passages if not each.sentences and each.suggestion.filler < 1)
    scored = [(each, s.scores) for each in passages for s in each.sentences if s.scores.advert < LIKELY]
    news = [scores for each, scores in scored if each.turn.topic and scores.weight]
    is_marked = any(each.turn.label(Kind.TOPIC) for each, _ in scored)
    speech = unscored + sum(scores.duration for _, scores in scored)
    return (
        any(is_marked or scores.tells >= _SLIGHTEST_TELLING for scores in news)
        and sum(scores.duration for scores in news) >= _LEAST_NEWS * speech
        and unscored <= _MOST_UNSCORED * speech
    )


def scored_stories(passages: Sequence[Passage], rows: range, sound_ends: float | None) -> list[ScoredStory]:
    """The stories of one broadcast, whose `story_passages` are at those rows. Text alone has no `sound_ends`."""
    stories: list[list[Line]] = []
    marked = set()
    for story, group in groupby(rows, lambda row: passages[row].turn.story):
        members = list(group)
        if story and story.title and (lines := list(_lines(passages, members, sound_ends))):
            if any(passages[row].turn.label(Kind.TOPIC) for row in members):
                marked.add(len(stories))
                lines = _as_news(lines)
            stories.append(lines)
    recaps = set(_recaps(stories)) - marked
    return [
        ScoredStory(_with_telling(lines), max(_LIGHTEST_WEIGHT, _surest(lines).scores.weight))
        for number, lines in enumerate(stories)
        if number not in recaps
    ]


def _lines(passages: Sequence[Passage], rows: list[int], sound_ends: float | None) -> Iterator[Line]:
    overhead = GAP_SECONDS + (0 if sound_ends is None else ROOM_AROUND_SPEECH)
    last: ScoredSentence | None = None
    for row in rows:
        passage = passages[row]
        if row > rows[0] and passage.headline != passages[row - 1].headline:
            last = None
        for sentence in passage.sentences:
            scores = sentence.scores
            if scores.duration <= 0 or (sound_ends is not None and middle(scores) > sound_ends):
                continue
            seconds, after = scores.duration + overhead, None
            if last and last.place + 1 == sentence.place:
                same_cut = sentence is not passage.sentences[0] and scores.start - last.scores.end <= DEAD_AIR
                after = scores.end - last.scores.end if same_cut and scores.end > last.scores.end else seconds
            terms = frozenset(filter(None, terms_of(words_of(sentence.text))))
            leans_back = passage.turn.role is Role.SOUNDBITE or sentence.begun
            yield Line(
                row, sentence.number, scores, terms, sentence.goes_on, seconds, after, passage.headline, leans_back
            )
            last = sentence


def _surest(lines: list[Line]) -> Line:
    return max(lines, key=lambda line: line.scores.tells)


def _as_news(lines: list[Line]) -> list[Line]:
    """A story that a person has marked can be told, whatever the model made of it."""
    best = max(lines, key=lambda line: line.scores.tells - line.scores.patter - line.scores.advert)
    weight = best.scores.weight if best.scores.story_id else MIDDLING_WEIGHT
    told = replace(best.scores, tells=max(LIKELY, best.scores.tells), patter=0.0, advert=0.0, weight=weight)
    return [line._replace(scores=told) if line is best else line for line in lines]


def _with_telling(lines: list[Line]) -> list[Line]:
    """Every story has a telling, so where the model doubts them all, it is only half believed."""
    chances, told = [], 0.0
    for line in lines:
        chances.append(line.scores.tells * _LATE_TELLING**told)
        told = 0.0 if line.headline else min(1.0, told + line.scores.tells)
    top = next((n for n, line in enumerate(lines) if not line.headline and line.scores.patter < LIKELY), 0)
    chances[top] += _TOLD_AT_THE_TOP * (1 - max(chances))
    doubt = math.sqrt(max(_SLIGHTEST_TELLING, *chances))
    pairs = zip(lines, chances, strict=True)
    return [line._replace(scores=replace(line.scores, tells=chance / doubt)) for line, chance in pairs]


def _recaps(stories: list[list[Line]]) -> Iterator[int]:
    """The teasers and recaps that the model took for stories of their own."""
    tellings = [_surest(lines).terms for lines in stories]
    spread = Counter(term for lines in stories for term in frozenset().union(*(line.terms for line in lines)))
    vectors = (
        term_vector(sorted(terms), lambda term: math.log((len(stories) + 1) / spread[term])) for terms in tellings
    )
    seconds = [sum(line.seconds for line in lines) for lines in stories]
    for number, earlier in enumerate(likeness_to_earlier(vectors, _RECENT_TELLINGS)):
        for other, alike in earlier.items():
            shorter, longer = sorted((number, other), key=seconds.__getitem__)
            if alike.cosine >= _SAME_NEWS and seconds[shorter] <= min(_BRIEF_SECONDS, seconds[longer] / _FULLER):
                yield shorter
