"""Matches two versions of the same words, to carry times and sentence ends from one to the other."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice, pairwise

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.text.scripts import join_text
from newsdesk.text.tokens import peeled, words_of, written_words
from newsdesk.transcripts.estimate import Times, fill_times
from newsdesk.transcripts.words import divided, timed_words

# This many words in a row, found once on each side, tie the two together.
_RUN = 3
# With a smaller share of its words tied, the transcript is taken to be of other speech.
_LEAST_SHARE = 0.15
# In words.
_PHRASE = 4


def needs_times(turns: Sequence[Turn]) -> bool:
    return bool(turns) and all(turn.estimated for turn in turns) and any(turn.text for turn in turns)


def aligned(turns: Sequence[Turn], timed: Sequence[Turn]) -> tuple[Turn, ...] | None:
    """`turns` at the times when `timed` says their words; None if the two do not match.

    The turns keep their text, speakers, labels and ids. One in which no word was found stays estimated, between its
    neighbours.
    """
    own = [timed_words(turn) for turn in turns]
    texts = [word.text for words in own for word in words or (Word(0, 0, ""),)]
    heard = sorted((word for turn in timed for word in timed_words(turn)), key=lambda word: word.start)
    ties = tied_words(texts, heard)
    if not ties:
        return None
    ties |= _loose_ties(texts, heard, ties)
    times: list[Times] = [(None, None)] * len(texts)
    for ours, theirs in ties.items():
        times[ours] = heard[theirs].start, heard[theirs].end
    spans = zip(fill_times(times, texts), texts, strict=True)
    placed = enumerate(Word(start, max(start, end), text) for (start, end), text in spans)
    result = []
    for turn, words in zip(turns, own, strict=True):
        indexes, mine = zip(*islice(placed, len(words) or 1), strict=True)
        found = any(index in ties for index in indexes)
        start, end = mine[0].start, max(word.end for word in mine)
        result.append(replace(turn, start=start, end=end, words=mine if found and words else (), estimated=not found))
    return tuple(sorted(result, key=lambda turn: turn.start))


def tied_words(texts: Sequence[str], heard: Sequence[Word]) -> dict[int, int]:
    """Which heard word each of the texts is, as far as that shows. Empty if they are of other speech."""
    ties = _ties([_bare(text) for text in texts], [_bare(word.text) for word in heard])
    return ties if len(ties) >= _LEAST_SHARE * len(texts) else {}


def _loose_ties(texts: Sequence[str], heard: Sequence[Word], ties: dict[int, int]) -> dict[int, int]:
    """The same for the words that those ties leave out, as where "favour, fifty-one" is heard as "favor, 51".

    A gap that is much longer on one side holds other speech, and so may whatever is heard well beyond the ties.
    """
    (first, its_first), (last, its_last), reach = min(ties.items()), max(ties.items()), _PHRASE // 2
    before = -1, max(0, its_first - first - reach) - 1
    after = len(texts), min(len(heard), its_last + len(texts) - last + reach)
    loose: dict[int, int] = {}
    for (i, j), (ours_next, theirs_next) in pairwise([before, *ties.items(), after]):
        ours, theirs = texts[i + 1 : ours_next], heard[j + 1 : theirs_next]
        if ours and abs(len(ours) - len(theirs)) <= _PHRASE:
            for own, its in counterparts([_bare(text) for text in ours], [_bare(word.text) for word in theirs]):
                if len(own) == len(its):
                    loose |= {i + 1 + row: j + 1 + other for row, other in zip(own, its, strict=True)}
    return loose


def retimed_words(text: str, timed: Sequence[Word]) -> tuple[Word, ...]:
    """The words of `text`, with the times of the `timed` words that they match or replace."""
    if not timed:
        return ()
    pieces = written_words(text)
    result: list[Word] = []
    for old, new in counterparts([_bare(word.text) for word in timed], [_bare(piece) for piece in pieces]):
        start = timed[old.start].start if old else timed[old.start - 1].end if old.start else timed[0].start
        said = join_text(pieces[new.start : new.stop])
        doubtful = len(old) == 1 and timed[old.start].doubtful and timed[old.start].text == said
        result += divided(Word(start, timed[old[-1]].end if old else start, said, doubtful))
    return tuple(result)


def replacements(before: Sequence[Word], after: Sequence[Word]) -> Iterator[tuple[str, str]]:
    """Each word or short phrase that became another, by more than its capitals or the punctuation around it."""
    ours, theirs = ([peeled(word.text)[1] for word in side] for side in (before, after))
    for old, new in counterparts(ours, theirs):
        was, now = join_text(ours[old.start : old.stop]), join_text(theirs[new.start : new.stop])
        if was and now and was.lower() != now.lower() and max(len(old), len(new)) <= _PHRASE:
            yield was, now


def matching_gaps(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """For the gap before each of our words, and the one after the last, the gap among theirs that answers to it."""
    gaps = [
        other.start + round(place * len(other) / len(own))
        for own, other in counterparts(ours, theirs)
        for place in range(len(own))
    ]
    return [*gaps, len(theirs)]


def _bare(word: str) -> str:
    return word.lower() if word.isascii() and word.isalnum() else "".join(words_of(word)).replace("'", "")


def counterparts(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Both series in full, as pairs: a word with its match, or a stretch with the one that stands in its place.

    difflib takes quadratic time, so it sees only what lies between ties.
    """
    i = j = 0
    for tie, other in [*_ties(ours, theirs).items(), (len(ours), len(theirs))]:
        if (i, j) != (tie, other):
            matcher = SequenceMatcher(None, ours[i:tie], theirs[j:other], autojunk=False)
            for operation, first, last, start, end in matcher.get_opcodes():
                own, its = range(i + first, i + last), range(j + start, j + end)
                if operation == "equal":
                    yield from ((own[n : n + 1], its[n : n + 1]) for n in range(len(own)))
                else:
                    yield own, its
        i, j = tie + 1, other + 1
        if tie < len(ours):
            yield range(tie, i), range(other, j)


def _ties(ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    """Which of their words each of ours is, in rising order on both sides."""
    places = _unique_runs(theirs)
    pairs = [(index, places[run]) for run, index in _unique_runs(ours).items() if run in places]
    ties: dict[int, int] = {}
    chain = _longest_rising(pairs)
    ours_done = theirs_done = 0
    # From each run, the match spreads both ways for as long as the words agree.
    for (i, j), (ours_next, theirs_next) in zip(chain, [*chain[1:], (len(ours), len(theirs))], strict=False):
        while i > ours_done and j > theirs_done and ours[i - 1] == theirs[j - 1]:
            i, j = i - 1, j - 1
        while i < ours_next and j < theirs_next and ours[i] == theirs[j]:
            ties[i] = j
            i, j = i + 1, j + 1
        ours_done, theirs_done = i, j
    return ties


def _unique_runs(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(words[offset:] for offset in range(_RUN)), strict=False))
    counts = Counter(runs)
    return {run: index for index, run in enumerate(runs) if counts[run] == 1}


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest series of pairs whose second members rise, by patience sorting."""
    tops: list[int] = []
    before: list[int | None] = []
    for number, (_, place) in enumerate(pairs):
        pile = bisect_left(tops, place, key=lambda top: pairs[top][1])
        before.append(tops[pile - 1] if pile else None)
        tops[pile : pile + 1] = [number]
    chain, last = [], tops[-1] if tops else None
    while last is not None:
        chain.append(pairs[last])
        last = before[last]
    return chain[::-1]
