"""Some words of a turn, with the stretch of the recording that says just those."""

from collections.abc import Sequence

from msgspec import Struct

from newsdesk.audio.render.clips import Clip
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.cuts import Stretch
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.summary.cut.pauses import LEAD_IN, TAIL
from newsdesk.summary.cut.sentences import SentenceFinder, TurnSentences
from newsdesk.summary.summary import GAP_SECONDS, why_silent
from newsdesk.transcripts.words import middle, text_of, timed_words


class Excerpt(Span, frozen=True):
    """It reaches to the middle of the gap on either side, so that neighbouring excerpts meet exactly."""

    broadcast: Broadcast
    turn: Turn
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.start, self.end, self.broadcast.id)


class Quote(Struct, frozen=True):
    """Which of a turn's `timed_words`. Finding their sound may take a moment, which `excerpt_of` spends."""

    broadcast: Broadcast
    turn: Turn
    first: int
    stop: int


def excerpt_of(quote: Quote) -> Excerpt:
    turn = SentenceFinder(quote.broadcast).divide(quote.turn)
    # A turn in which no speech is found still has its words.
    words = (turn.words or timed_words(quote.turn))[quote.first : quote.stop]
    return excerpt_from(quote.broadcast.with_turns(()), quote.turn, turn, words)


def excerpt_from(broadcast: Broadcast, turn: Turn, whole: TurnSentences, words: Sequence[Word]) -> Excerpt:
    """Of words that follow one another in `whole`."""
    first, last, others = words[0], words[-1], whole.words
    before = max((word.end for word in others if middle(word) < first.start), default=None)
    after = min((word.start for word in others if middle(word) > last.end), default=None)
    edges = whole.sentences or words
    start = min(edges[0].start, first.start) if before is None else (before + first.start) / 2
    end = max(edges[-1].end, last.end) if after is None else (last.end + after) / 2
    return Excerpt(round(start, 4), round(end, 4), broadcast, turn, tuple(words))


def close_around(words: Sequence[Word], span: Span) -> Span:
    """The span less the silence before and after its words, but for the room that every cut keeps."""
    if not words:
        return Span(span.start, span.end)
    return Span(max(span.start, round(words[0].start - LEAD_IN, 3)), min(span.end, round(words[-1].end + TAIL, 3)))


def clips_of(excerpts: Sequence[Excerpt]) -> list[Clip]:
    """Just those words, as they were recorded, with a pause between one turn's and the next's."""
    clips = []
    for each, following in zip(excerpts, [*excerpts[1:], None], strict=True):
        if not (sound := each.broadcast.sound):
            raise NewsdeskError(f"{each.broadcast.id} {why_silent(each.broadcast)}")
        span, goes_on = close_around(each.words, each), not following or following.turn == each.turn
        clips.append(Clip.of(sound, span.start, span.end, 0.0 if goes_on else GAP_SECONDS))
    return clips
