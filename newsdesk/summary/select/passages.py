"""Divides turns into passages that each belong to one story, so that a headline can be played and edited on its own."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Kind, Role, Story, Turn, story_runs
from newsdesk.core.span import Span
from newsdesk.core.suggestion import SentenceScores, Suggestion
from newsdesk.summary.cut.shortening import CLAUSE_MARKS
from newsdesk.summary.summary import opening_words
from newsdesk.text.scripts import join_text
from newsdesk.text.sentences import is_punctuated, is_question
from newsdesk.transcripts.words import timed_sentences

# A chance from which the model's answer counts as yes.
LIKELY = 0.5
# In seconds. A turn's edge may leave this much of a sentence with the wrong speaker, where the pause is no longer.
_STRAY_WORDS, _MID_SENTENCE_PAUSE = 2.0, 0.5
# A full stop may be followed by quotation marks.
_CLOSING_CHARACTERS = 3
# The least chances that a run is not whole without the answer to its question, and the soundbite that it leads to.
_AFTER_QUESTION, _AFTER_INTRODUCTION = 0.8, 0.5


class ScoredSentence(Struct, frozen=True):
    scores: SentenceScores
    text: str
    # Its place among the sentences of its turn, and among those of the broadcast.
    number: int
    place: int
    # The chance that a run which stops here is not whole.
    goes_on: float = 0.0
    # Whether it is only the rest of a sentence that was begun before it.
    begun: bool = False


class Passage(Struct, frozen=True):
    """A turn, or those of its sentences that belong to one story."""

    # With the passage's own times, text and story.
    turn: Turn
    suggestion: Suggestion
    # What `SummaryEdits` calls it.
    key: str
    whole_turn: Turn
    # The stretch of the recording that tells its story.
    story: Span
    # Empty for a turn that has not been divided.
    sentences: tuple[ScoredSentence, ...] = ()
    # Whether it announces a story that is told elsewhere.
    headline: bool = False


def whole_passages(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> list[Passage]:
    pairs = zip(turns, suggestions, strict=True)
    return _with_stretches([Passage(turn, suggestion, turn.id, turn, turn) for turn, suggestion in pairs])


def story_passages(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> list[Passage]:
    """Story by story, each with its headlines first. `turns` have their labels filled in."""
    sentences = _scored_sentences(turns, suggestions)
    # What each of the model's stories has become, now that a person's stories are taken into account.
    stories: dict[str, Story] = {"": NO_STORY}
    for turn, suggestion in zip(turns, suggestions, strict=True):
        if turn.story and turn.topic:
            stories.setdefault(suggestion.story_id, turn.story)
    passages = _with_stretches(
        [each for row in zip(turns, suggestions, sentences, strict=True) for each in _divided(*row, stories)]
    )
    homes: dict[Story | None, int] = {}
    for row, passage in enumerate(passages):
        if passage.turn.topic and passage.turn.story == passage.whole_turn.story:
            homes.setdefault(passage.turn.story, row)
    places = []
    for row, passage in enumerate(passages):
        home = homes.setdefault(passage.turn.story, row) if passage.turn.topic else row
        told = passages[home]
        if told.whole_turn.topic and not passage.whole_turn.topic and passage.story is not told.story:
            passages[row] = replace(passage, story=told.story, headline=True)
        places.append((home, not passages[row].headline, row))
    return [passages[row] for *_, row in sorted(places)]


def _with_stretches(passages: list[Passage]) -> list[Passage]:
    result = []
    for story, rows in story_runs(passage.turn.story for passage in passages):
        spans = [Span(passages[row].turn.start, passages[row].turn.end) for row in rows]
        if story and story.title:
            spans = [Span(spans[0].start, max(span.end for span in spans))] * len(spans)
        result += [replace(passages[row], story=span) for row, span in zip(rows, spans, strict=True)]
    return result


def _scored_sentences(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> list[list[ScoredSentence]]:
    """For each turn. What cannot be heard without its neighbour is given that neighbour's story."""
    found: list[list[ScoredSentence]] = []
    place = 0
    for turn, suggestion in zip(turns, suggestions, strict=True):
        pairs = enumerate(zip(suggestion.sentences, timed_sentences(turn), strict=False))
        found.append([ScoredSentence(scores, said.text, number, place + number) for number, (scores, said) in pairs])
        place += len(found[-1]) or 1
    places = [(row, number) for row, sentences in enumerate(found) for number in range(len(sentences))]
    for (row, number), (next_row, next_number) in pairwise(places):
        pair = found[row][number], found[next_row][next_number]
        found[row][number], found[next_row][next_number] = _linked(*pair, turns[row], turns[next_row])
    return found


def _linked(
    last: ScoredSentence, first: ScoredSentence, turn: Turn, next_turn: Turn
) -> tuple[ScoredSentence, ScoredSentence]:
    """Two neighbours, with what their form says of whether one can be heard without the other."""
    head, tail = last.scores, first.scores
    begun, least = _is_one_sentence(last, first, turn, next_turn), 0.0
    if begun:
        # The model could make nothing of a few stray words.
        whole = tail if head.duration <= _STRAY_WORDS < tail.duration else head
        head = replace(whole, start=head.start, end=head.end)
        tail, least = replace(whole, start=tail.start, end=tail.end, tells=0.0, adds=0.0), 1.0
    elif is_question(last.text):
        least = _AFTER_QUESTION
    elif next_turn.role is Role.SOUNDBITE and turn.role is not Role.SOUNDBITE and head.tells < LIKELY:
        least = _AFTER_INTRODUCTION
    tail = replace(tail, continues=max(least, tail.continues))
    if tail.continues >= LIKELY > tail.patter and not tail.story_id:
        tail = replace(tail, story_id=head.story_id)
    return replace(last, scores=head, goes_on=tail.continues), replace(first, scores=tail, begun=begun)


def _is_one_sentence(last: ScoredSentence, first: ScoredSentence, turn: Turn, next_turn: Turn) -> bool:
    """Whether they are parts of a very long sentence, or of one with a false full stop or a turn's edge in it."""
    if max(last.scores.advert, first.scores.advert) >= LIKELY:
        return False
    together = turn.speaker == next_turn.speaker and last.scores.story_id == first.scores.story_id
    if is_punctuated(last.text[-_CLOSING_CHARACTERS:]):
        # As in "iPhone", a capital may come second.
        return together and last.text[0].isupper() and first.text.split()[0].islower()
    if not is_punctuated(first.text):
        return False
    # Where a recogniser has stopped punctuating, there are no commas either.
    if together and any(mark in last.text for mark in CLAUSE_MARKS):
        return True
    # "Thank you." is short, but no sentence's stray ending.
    is_ending = first.scores.duration <= _STRAY_WORDS and not (first.text[0].isupper() and " " in first.text)
    stray = is_ending or last.scores.duration <= _STRAY_WORDS
    return stray and turn is not next_turn and first.scores.start - last.scores.end < _MID_SENTENCE_PAUSE


def _divided(
    turn: Turn, suggestion: Suggestion, sentences: list[ScoredSentence], stories: dict[str, Story]
) -> Iterator[Passage]:
    def story_of(sentence: ScoredSentence) -> Story | None:
        story_id, label = sentence.scores.story_id, turn.label(Kind.TOPIC)
        # A person's word holds for the whole turn. Only headlines are both in no story and about one.
        if label or story_id == suggestion.story_id or (label == "" and suggestion.story_id):
            return turn.story
        return stories.setdefault(story_id, Story(f"{turn.id}/{story_id}", opening_words(sentence.text)))

    groups = [(story, tuple(group)) for story, group in groupby(sentences, story_of)] or [(turn.story, ())]
    edges = [turn.start, *(group[0].scores.start for _, group in groups[1:]), turn.end]
    for (story, group), (start, end) in zip(groups, pairwise(edges), strict=True):
        part, score = turn, suggestion.score
        if len(groups) > 1:
            score *= _best_news(group) / (_best_news(sentences) or 1)
            text = join_text(sentence.text for sentence in group)
            part = replace(part, start=start, end=end, text=text, words=(), recognised=None)
        if story and story != turn.story:
            predicted = tuple(dict.fromkeys((*turn.predicted, Kind.TOPIC)))
            part = replace(part, story_id=story.id, topic=story.title, predicted=predicted)
        key = turn.id if group is groups[0][1] else f"{turn.id}+{round(start * 1000)}"
        yield Passage(part, replace(suggestion, score=score), key, turn, part, group)


def _best_news(sentences: Sequence[ScoredSentence]) -> float:
    return max(sentence.scores.tells + sentence.scores.adds for sentence in sentences)
