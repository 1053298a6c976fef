"""Fits a published transcript to a recording that may have gained or lost passages, as a podcast does its adverts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word, with_ids
from newsdesk.core.chapters import Chapter, chapters_of, with_chapters
from newsdesk.core.span import Span
from newsdesk.transcripts.align import tied_words
from newsdesk.transcripts.chapters import split_at_chapters
from newsdesk.transcripts.estimate import Times, fill_times, speaking_time
from newsdesk.transcripts.join import join_words
from newsdesk.transcripts.words import middle, sentence_ranges, split_turn, text_of, timed_words

# Among the extras until it is fitted: "timed" if its times are the publisher's, as its chapters' are, or "untimed".
_KEY = "episode_transcript"
# Sound that is longer or shorter by more than this than its text takes to say holds something else.
_SLACK_SECONDS = 4.0
# With a smaller share of its words heard, a sentence is not found.
_LEAST_SHARE = 0.3
# In seconds. A longer text of which nothing was heard may be one advert in the place of another.
_LONGEST_MISHEARD = 10.0


class _Sentence(NamedTuple):
    turn: int
    # At their published times.
    words: Sequence[Word]
    # When each was heard, if it was.
    times: Sequence[Times]

    @property
    def is_found(self) -> bool:
        return sum(start is not None for start, _ in self.times) >= _LEAST_SHARE * len(self.words)


def awaiting_refit(broadcast: Broadcast, *, is_timed: bool) -> Broadcast:
    turns = tuple(replace(turn, estimated=True) for turn in broadcast.turns)
    return replace(broadcast, turns=turns, extras=broadcast.extras | {_KEY: "timed" if is_timed else "untimed"})


def awaits_refit(broadcast: Broadcast) -> bool:
    return _KEY in broadcast.extras


def refitted(published: Broadcast, heard: Broadcast) -> tuple[Broadcast, bool]:
    """The published words where the sound says them, and the heard ones elsewhere. Also whether any were found."""
    spoken = sorted((word for turn in heard.turns for word in timed_words(turn)), key=lambda word: word.start)
    passages = [_placed(each) for each in _passages(_sentences(published.turns, spoken))]
    extras = {key: value for key, value in heard.extras.items() if key != _KEY}
    fitted = replace(heard, extras=extras, turns=_turns(published.turns, heard.turns, passages))
    if published.extras[_KEY] == "timed":
        fitted = with_chapters(fitted, _moved(chapters_of(published), passages))
    return split_at_chapters(fitted), bool(passages)


def _sentences(turns: Sequence[Turn], spoken: Sequence[Word]) -> Iterator[_Sentence]:
    own = list(map(timed_words, turns))
    ties, first = tied_words([word.text for words in own for word in words], spoken), 0
    for number, (turn, words) in enumerate(zip(turns, own, strict=True)):
        for rows in _sentence_rows(turn, words):
            said = _longest_run({row: spoken[ties[first + row]] for row in rows if first + row in ties}, words)
            times = [(said[row].start, said[row].end) if row in said else (None, None) for row in rows]
            yield _Sentence(number, words[rows.start : rows.stop], times)
        first += len(words)


def _sentence_rows(turn: Turn, words: Sequence[Word]) -> Iterator[range]:
    """Which of its words each sentence has. Each word is in just one."""
    edges = sorted({0, len(words), *(rows.start for _, rows in sentence_ranges(turn.text, words))})
    return (range(*pair) for pair in pairwise(edges))


def _longest_run(said: dict[int, Word], words: Sequence[Word]) -> dict[int, Word]:
    """A sentence's first or last word may have been matched with the same word of an advert."""
    runs: list[list[int]] = []
    for row in said:
        last = runs[-1][-1] if runs else None
        if last is None or said[row].start - said[last].end > _saying(words[last + 1 : row]) + _SLACK_SECONDS:
            runs.append([])
        runs[-1].append(row)
    return {row: said[row] for row in max(runs, key=len, default=[])}


def _passages(sentences: Iterator[_Sentence]) -> list[list[_Sentence]]:
    """The stretches that the sound says without a break. A misheard sentence belongs to one if it fills its gap."""
    passages: list[list[_Sentence]] = []
    missed: list[_Sentence] = []
    for sentence in sentences:
        if not sentence.is_found:
            missed.append(sentence._replace(times=[(None, None)] * len(sentence.words)))
            continue
        unheard = _saying([word for each in missed for word in each.words])
        gap = _placed([sentence])[0].now[0].start - _placed(passages[-1][-1:])[0].now[-1].end if passages else inf
        if abs(gap - unheard) <= _SLACK_SECONDS and unheard <= _LONGEST_MISHEARD:
            passages[-1] += [*missed, sentence]
        else:
            passages.append([sentence])
        missed = []
    return passages


class _Placed(NamedTuple):
    turn: int
    published: Span
    now: Sequence[Word]


def _placed(passage: Sequence[_Sentence]) -> list[_Placed]:
    texts = [word.text for each in passage for word in each.words]
    spans = fill_times([times for each in passage for times in each.times], texts)
    words = (
        Word(round(start, 3), round(max(start, end), 3), text) for (start, end), text in zip(spans, texts, strict=True)
    )
    return [
        _Placed(each.turn, Span(each.words[0].start, each.words[-1].end), [next(words) for _ in each.words])
        for each in passage
    ]


def _turns(published: Sequence[Turn], heard: Sequence[Turn], passages: Sequence[list[_Placed]]) -> tuple[Turn, ...]:
    covered = [Span(passage[0].now[0].start, passage[-1].now[-1].end) for passage in passages]
    inside: list[Turn] = []
    outside: list[Turn] = []
    for turn in heard:
        for is_covered, part in _parts(turn, covered):
            (inside if is_covered else outside).append(part)
    own = []
    for passage in passages:
        for number, sentences in groupby(passage, key=lambda each: each.turn):
            words = tuple(word for each in sentences for word in each.now)
            said = replace(published[number], start=words[0].start, end=words[-1].end, estimated=False)
            own.append(replace(said, text=text_of(words), words=words))
    if any(turn.speaker for turn in published):
        own = list(with_ids(own))
        recognised = {turn.id: turn.words for turn in join_words([replace(t, words=()) for t in own], inside)}
        own = [replace(turn, recognised=recognised[turn.id]) for turn in own]
    else:
        own = [replace(turn, provisional=False, recognised=turn.recognised or ()) for turn in join_words(inside, own)]
    return with_ids(sorted([*own, *outside], key=lambda turn: turn.start))


def _parts(turn: Turn, covered: Sequence[Span]) -> Iterator[tuple[bool, Turn]]:
    """The turn, cut where its words pass into or out of those stretches, and whether each part lies in one."""

    def is_covered(span: Span) -> bool:
        row = bisect_left(covered, middle(span), key=lambda each: each.end)
        return row < len(covered) and covered[row].start <= middle(span)

    words = timed_words(turn)
    for before, after in pairwise(words):
        if is_covered(before) != is_covered(after) and turn.start < after.start < turn.end:
            head, turn = split_turn(turn, after.start)
            yield is_covered(before), head
    yield is_covered(words[-1] if words else turn), turn


def _moved(chapters: Sequence[Chapter], passages: Sequence[list[_Placed]]) -> list[Chapter]:
    """Each starts with the first of its sentences that was found. One with none is not in the sound."""
    sentences = [sentence for passage in passages for sentence in passage]
    rows = (bisect_left(sentences, chapter.start, key=lambda each: middle(each.published)) for chapter in chapters)
    titles = dict(zip(rows, (chapter.title for chapter in chapters), strict=True))
    return [Chapter(sentences[row].now[0].start, title) for row, title in titles.items() if row < len(sentences)]


def _saying(words: Sequence[Word]) -> float:
    return speaking_time(text_of(words)) if words else 0.0
