"""Divides turns into sentences that can be played on their own."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import Peaks, load_peaks
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.span import Span
from newsdesk.summary.cut.gaps import fitted, in_order
from newsdesk.summary.cut.pauses import BETWEEN_WORDS, Pauses, cut_in, cut_out, likeliest
from newsdesk.text.sentences import is_punctuated, sentence_pauses
from newsdesk.transcripts.words import middle, sentence_ranges, text_of, timed_sentences, timed_words, words_within

# How far off a time may be, in seconds: a word's, a turn's edge without word times, and one from word counts.
_WORD_DOUBT, _EDGE_DOUBT, _ESTIMATE_DOUBT = 0.25, 0.5, 1.2
_DOUBT_PER_SECOND, _MOST_DOUBT = 0.08, 1.5
# Whisper's alignment puts the gaps inside a phrase about so many seconds early.
_HEARD_EARLY = 0.055
# A sentence that lasts longer is cut at a pause, whatever its punctuation.
_LONG_SENTENCE = 30.0
# A longer silence inside a turn is cut out.
DEAD_AIR = 2.5

# A pause between sentences, and how many words come before it.
_Break = tuple[Span, int]


class Sentence(Span, frozen=True):
    """Speech from one pause to another, with room for the fades."""

    words: tuple[Word, ...] = ()
    # Whether a sting or dead air lies between it and the sentence before.
    apart: bool = False
    # Which of the turn's `timed_sentences` it plays, in whole or in part. Two are one where no pause was found.
    scored: tuple[int, ...] = ()

    @property
    def text(self) -> str:
        # A long summary's whole script is written out after every edit.
        spaced = " ".join([word.text for word in self.words])
        return spaced if spaced.isascii() else text_of(self.words)

    def within(self, start: float, end: float) -> "Sentence":
        """With other edges, and the words that lie between them."""
        return replace(self, start=start, end=end, words=words_within(self.words, Span(start, end)))


class TurnSentences(Struct, frozen=True):
    sentences: tuple[Sentence, ...]
    # Every pause between words, for cuts finer than a sentence.
    pauses: tuple[Span, ...] = ()

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]


class SentenceFinder:
    """Divides the turns of one broadcast, reading only their own sound."""

    def __init__(self, broadcast: Broadcast) -> None:
        self._music = broadcast.music
        self._sound = broadcast.sound
        self._peaks: Peaks | None = None

    @cached_property
    def _recording(self) -> Recording | None:
        return Recording(self._sound) if self._sound else None

    @property
    def sound_ends(self) -> float | None:
        return self._recording.duration if self._recording else None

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
        self._peaks = self._peaks or load_peaks(self._recording.sound)
        pauses = Pauses(self._peaks or self._recording, extent.start - margin, extent.end + margin)
        doubt, end = min(doubt, extent.duration / 4), min(extent.end, self._recording.duration)
        # A recogniser's last word tends to end early, so the turn's own edge counts too if it is near.
        first = turn.start if 0 < extent.start - turn.start < 2 * _WORD_DOUBT else extent.start
        last = turn.end if 0 < turn.end - end < 2 * _WORD_DOUBT else end
        opening, closing = pauses.edge(extent.start, first, -1, doubt), pauses.edge(end, last, 1, doubt)
        if closing.start <= opening.end:
            return TurnSentences(())
        speech = Span(opening.end, closing.start)
        starts = scored = _sentence_starts(turn, words)
        if words and not turn.words:
            # With neither times nor punctuation, only the sound can say where a sentence ends.
            starts = sorted({rows.stop for _, rows in sentence_ranges(turn.text, words)} - {len(words)})
            words = _paced(timed_words(Turn(speech.start, speech.end, text=turn.text)), pauses, speech)
        inner = pauses.between(speech.start, speech.end)
        breaks = [(opening, 0), *_sentence_breaks(turn, words, starts, timed, pauses, speech), (closing, len(words))]
        stings = [span for span in stings if speech.start < span.start and span.end < speech.end]
        breaks = _with_breaks(breaks, [_widened(span, pauses) for span in stings], words)
        breaks = _with_breaks(breaks, _unmarked_breaks(breaks, inner, is_punctuated(turn.text)), words)
        if timed and turn.recognised is not None:
            words = [replace(word, start=word.start + _HEARD_EARLY, end=word.end + _HEARD_EARLY) for word in words]
        cue_starts = None if timed else {cue.start for cue in turn.words if not turn.estimated}
        sentences = (
            Sentence(
                cut_in(before),
                cut_out(after),
                fitted(words[first:stop], Span(before.end, after.start), pauses, cue_starts),
                before.duration > DEAD_AIR or any(before.overlap(span) for span in stings),
                _scored(scored, first, stop, len(words)),
            )
            for (before, first), (after, stop) in pairwise(breaks)
        )
        return TurnSentences(tuple(sentences), (opening, *inner, closing))


def _divide_text(turn: Turn) -> TurnSentences:
    words = in_order(timed_words(turn))
    starts = _sentence_starts(turn, words)
    sentences = (
        Sentence(
            words[first].start,
            words[stop - 1].end,
            tuple(words[first:stop]),
            first > 0 and words[first].start - words[first - 1].end > DEAD_AIR,
            _scored(starts, first, stop, len(words)),
        )
        for first, stop in pairwise(sorted({0, *starts, len(words)}))
    )
    return TurnSentences(tuple(sentences) or (Sentence(turn.start, turn.end),))


def _sentence_starts(turn: Turn, words: Sequence[Word]) -> list[int]:
    """The index of the first word of each of the `timed_sentences` but the first, which are what a model scores."""
    reached = list(accumulate(len(word.text) for word in words))
    ends = accumulate(len("".join(sentence.text.split())) for sentence in timed_sentences(turn)[:-1])
    return [min(bisect_left(reached, end) + 1, len(words) - 1) for end in ends]


def _scored(starts: list[int], first: int, stop: int, count: int) -> tuple[int, ...]:
    """The sentence that holds the middle of those words, of `count`, and any other whose middle they hold."""
    edges = (0, *starts, count)
    near = range(bisect_right(starts, first), bisect_left(starts, stop) + 1)
    held = (number for number in near if first <= (edges[number] + edges[number + 1] - 1) // 2 < stop)
    return tuple(sorted({bisect_right(starts, (first + stop - 1) // 2), *held})) if count else ()


def _paced(words: Sequence[Word], pauses: Pauses, speech: Span) -> list[Word]:
    times = pauses.paced([*(word.start for word in words), speech.end], speech)
    return [Word(start, end, word.text) for word, (start, end) in zip(words, pairwise(times), strict=True)]


def _sentence_breaks(
    turn: Turn, words: Sequence[Word], starts: list[int], timed: bool, pauses: Pauses, speech: Span
) -> list[_Break]:
    """The pause before each of those words. Where there is none, only the words' own times can say where to cut."""
    breaks: list[_Break] = []
    candidates = pauses.between(speech.start, speech.end, BETWEEN_WORDS / 2 if timed else BETWEEN_WORDS)
    cue_edges = [speech.start, speech.end, *(cue.start for cue in turn.words)]
    drift = 0.0
    for first in sorted(set(starts) - {0}):
        start, end = sorted((words[first - 1].end, words[first].start))
        # An estimate is the worse the further it is from a known time, and errs as the one before it did.
        from_known = 0 if timed else min(abs(edge - start) for edge in cue_edges)
        doubt = _WORD_DOUBT if timed else min(_MOST_DOUBT, _EDGE_DOUBT + _DOUBT_PER_SECOND * from_known)
        pause = likeliest(candidates, Span(start + drift, end + drift), doubt)
        if timed and (pause is None or pause.duration < BETWEEN_WORDS):
            # Newsreaders run into the next sentence without a breath.
            close = pause and pause.overlap(Span(start - BETWEEN_WORDS, end + BETWEEN_WORDS))
            pause = pause if close else pauses.dip((start + end) / 2)
        if pause and speech.start < pause.start and pause.end < speech.end:
            breaks.append((pause, first))
            candidates = [each for each in candidates if each.start > pause.end]
            drift = 0.0 if turn.words else (min(max(start, pause.start), pause.end) - start) / 2
    return breaks


def _unmarked_breaks(breaks: Sequence[_Break], pauses: Sequence[Span], punctuated: bool) -> list[Span]:
    """Pauses that seem to end sentences where punctuation is missing, and dead air anywhere."""
    limits = {"long_pause": DEAD_AIR, "longest": _LONG_SENTENCE} if punctuated else {}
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
