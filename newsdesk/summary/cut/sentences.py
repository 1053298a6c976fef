"""Divides turns into sentences that can be played on their own."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import Peaks, load_peaks
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.span import Span
from newsdesk.summary.cut.pauses import BETWEEN_WORDS, Pauses, cut_in, cut_out, likeliest
from newsdesk.text.handoffs import is_courtesy, is_hand_off
from newsdesk.text.sentences import is_punctuated, sentence_pauses, split_at_pauses
from newsdesk.transcripts.words import middle, sentence_ranges, text_of, timed_words, words_within

# How far off a time may be, in seconds: a word's, a turn's edge without word times, and one from word counts.
_WORD_DOUBT, _EDGE_DOUBT, _ESTIMATE_DOUBT = 0.25, 0.5, 1.2
_DOUBT_PER_SECOND, _MOST_DOUBT = 0.08, 1.5
# A sentence that lasts longer is cut at a pause, whatever its punctuation.
_LONG_SENTENCE = 30.0
# The fewest words that tell something.
_NEWS_WORDS = 8
# A longer silence inside a turn is cut out.
_DEAD_AIR = 2.5

# A pause between sentences, and how many words come before it.
_Break = tuple[Span, int]


class Sentence(Span, frozen=True):
    """Speech from one pause to another, with room for the fades."""

    words: tuple[Word, ...] = ()
    # Whether a sting or dead air lies between it and the sentence before.
    apart: bool = False

    @property
    def text(self) -> str:
        return text_of(self.words)

    def within(self, start: float, end: float) -> "Sentence":
        """With other edges, and the words that lie between them."""
        return Sentence(start, end, words_within(self.words, Span(start, end)), self.apart)


class TurnSentences(Struct, frozen=True):
    sentences: tuple[Sentence, ...]
    # Every pause between words, for cuts finer than a sentence.
    pauses: tuple[Span, ...] = ()


class SentenceFinder:
    """Divides the turns of one broadcast, reading only their own sound."""

    def __init__(self, broadcast: Broadcast) -> None:
        self._music = broadcast.music
        self._audio = broadcast.audio
        self._peaks: Peaks | None = None

    @cached_property
    def _recording(self) -> Recording | None:
        return Recording(self._audio) if self._audio else None

    def whole(self, turn: Turn) -> TurnSentences:
        """The turn exactly as given."""
        end = min(turn.end, self._recording.duration) if self._recording else turn.end
        return TurnSentences((Sentence(turn.start, end, tuple(timed_words(turn))),) if end > turn.start else ())

    def divide(self, turn: Turn) -> TurnSentences:
        if self._recording is None:
            return _divide_text(turn)
        words = timed_words(turn)
        timed = bool(words) and 2 * len(turn.words) > len(words) and not turn.estimated
        # A turn that is mostly music, such as a song in a report, is meant to be heard.
        stings = [span for span in self._music if 0 < span.overlap(turn) < turn.duration / 2]
        extent = _without_ends(Span(words[0].start, words[-1].end) if timed else turn, stings)
        if extent.start >= min(extent.end, self._recording.duration):
            return TurnSentences(())
        doubt = _ESTIMATE_DOUBT if turn.estimated else _WORD_DOUBT if timed else _EDGE_DOUBT
        margin = 2 * doubt + 1
        self._peaks = self._peaks or load_peaks(self._recording.path)
        pauses = Pauses(self._peaks or self._recording, extent.start - margin, extent.end + margin)
        doubt, end = min(doubt, extent.duration / 4), min(extent.end, self._recording.duration)
        # A recogniser's last word tends to end early, so the turn's own edge counts too if it is near.
        first = turn.start if 0 < extent.start - turn.start < 2 * _WORD_DOUBT else extent.start
        last = turn.end if 0 < turn.end - end < 2 * _WORD_DOUBT else end
        opening, closing = pauses.edge(extent.start, first, -1, doubt), pauses.edge(end, last, 1, doubt)
        if closing.start <= opening.end:
            return TurnSentences(())
        speech = Span(opening.end, closing.start)
        if words and not turn.words:
            words = _paced(timed_words(Turn(speech.start, speech.end, text=turn.text)), pauses, speech)
        inner = pauses.between(speech.start, speech.end)
        breaks = [(opening, 0), *_sentence_breaks(turn, words, timed, pauses, speech), (closing, len(words))]
        stings = [span for span in stings if speech.start < span.start and span.end < speech.end]
        breaks = _with_breaks(breaks, [_widened(span, pauses) for span in stings], words)
        breaks = _with_breaks(breaks, _unmarked_breaks(breaks, inner, is_punctuated(turn.text)), words)
        sentences = (
            Sentence(
                cut_in(before),
                cut_out(after),
                tuple(words[first:stop]),
                before.duration > _DEAD_AIR or any(before.overlap(span) for span in stings),
            )
            for (before, first), (after, stop) in pairwise(breaks)
        )
        return TurnSentences(tuple(sentences), (opening, *inner, closing))


def _divide_text(turn: Turn) -> TurnSentences:
    words = timed_words(turn)
    sentences = []
    for first, stop in pairwise((0, *_sentence_starts(turn.text, words), len(words)) if words else ()):
        sentence = words[first:stop]
        runs_on = sentence[-1].end - sentence[0].start > _LONG_SENTENCE
        parts = split_at_pauses(sentence, long_pause=math.inf) if runs_on else [sentence]
        sentences += [Sentence(part[0].start, part[-1].end, tuple(part)) for part in parts]
    return TurnSentences(tuple(sentences) or (Sentence(turn.start, turn.end),))


def _sentence_starts(text: str, words: Sequence[Word]) -> list[int]:
    """The index of the first word of each sentence but the first."""
    starts = {rows.stop for _, rows in sentence_ranges(text, words)}
    # A recogniser hears a rushed hand-off as part of the sentence before: "…in court today, here's our reporter".
    for index in range(_NEWS_WORDS, len(words)):
        if words[index - 1].text.endswith(",") and words[index].text.casefold().startswith(("here", "let")):
            clause = text_of(words[index : index + _NEWS_WORDS])
            if starts.isdisjoint(range(index - _NEWS_WORDS, index)) and is_hand_off(clause):
                starts.add(index)
    return sorted(starts - {0, len(words)})


def _paced(words: Sequence[Word], pauses: Pauses, speech: Span) -> list[Word]:
    times = pauses.paced([*(word.start for word in words), speech.end], speech)
    return [Word(start, end, word.text) for word, (start, end) in zip(words, pairwise(times), strict=True)]


def _sentence_breaks(turn: Turn, words: Sequence[Word], timed: bool, pauses: Pauses, speech: Span) -> list[_Break]:
    """The pause at each full stop. Sentences that the speaker runs together stay together."""
    breaks: list[_Break] = []
    candidates = pauses.between(speech.start, speech.end, BETWEEN_WORDS / 2 if timed else BETWEEN_WORDS)
    cue_edges = [speech.start, speech.end, *(cue.start for cue in turn.words)]
    drift = 0.0
    starts = _sentence_starts(turn.text, words)
    for before, first, stop in zip((0, *starts), starts, (*starts[1:], len(words)), strict=False):
        start, end = sorted((words[first - 1].end, words[first].start))
        # An estimate is the worse the further it is from a known time, and errs as the one before it did.
        from_known = 0 if timed else min(abs(edge - start) for edge in cue_edges)
        doubt = _WORD_DOUBT if timed else min(_MOST_DOUBT, _EDGE_DOUBT + _DOUBT_PER_SECOND * from_known)
        pause = likeliest(candidates, Span(start + drift, end + drift), doubt)
        if timed and (pause is None or pause.duration < BETWEEN_WORDS):
            sides = text_of(words[before:first]), text_of(words[first:stop])
            # Newsreaders run into a hand-off without a breath. A tight cut is better than a promise not kept.
            wanted = any(is_hand_off(side) or is_courtesy(side) for side in sides)
            close = pause and pause.overlap(Span(start - BETWEEN_WORDS, end + BETWEEN_WORDS))
            pause = pause if close else pauses.dip((start + end) / 2) if wanted else None
        if pause and speech.start < pause.start and pause.end < speech.end:
            breaks.append((pause, first))
            candidates = [each for each in candidates if each.start > pause.end]
            drift = 0.0 if turn.words else (min(max(start, pause.start), pause.end) - start) / 2
    return breaks


def _unmarked_breaks(breaks: Sequence[_Break], pauses: Sequence[Span], punctuated: bool) -> list[Span]:
    """Pauses that seem to end sentences where punctuation is missing, and dead air anywhere."""
    limits = {"long_pause": _DEAD_AIR, "longest": _LONG_SENTENCE} if punctuated else {}
    stretches = (Span(before.end, after.start) for (before, _), (after, _) in pairwise(breaks))
    return [pauses[row] for stretch in stretches for row in sentence_pauses(stretch, pauses, **limits)]


def _with_breaks(breaks: Sequence[_Break], pauses: Sequence[Span], words: Sequence[Word]) -> list[_Break]:
    """The breaks with more among them, in order. Breaks that touch become one."""
    middles = list(map(middle, words))
    added = [(pause, bisect_right(middles, middle(pause))) for pause in pauses]
    result: list[_Break] = []
    for pause, count in sorted([*breaks, *added], key=lambda entry: entry[0].start):
        if result and pause.start <= result[-1][0].end:
            last, earlier = result.pop()
            pause, count = Span(last.start, max(last.end, pause.end)), max(earlier, count) if result else 0
        result.append((pause, max(count, result[-1][1]) if result else count))
    return result


def _without_ends(extent: Span, stings: Sequence[Span]) -> Span:
    start, end = extent.start, extent.end
    for sting in stings:
        if sting.start <= start + _EDGE_DOUBT:
            start = max(start, sting.end)
        elif sting.end >= end - _EDGE_DOUBT:
            end = min(end, sting.start)
    return Span(start, end)


def _widened(sting: Span, pauses: Pauses) -> Span:
    """The sting with the pauses on either side of it."""
    before = pauses.edge(sting.start, sting.start, 1, _WORD_DOUBT)
    after = pauses.edge(sting.end, sting.end, -1, _WORD_DOUBT)
    return Span(before.start, max(before.end, after.end))
