"""The one reader of recognisers' JSON. Each maker's module only maps its layout onto `Segment`."""

from collections.abc import Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Turn, Word
from newsdesk.formats.captions import turns as captions
from newsdesk.formats.captions.block import Block, escaped
from newsdesk.formats.source import SourceFile
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import fill_times


class Segment(Struct, gc=False):
    """A word, or a stretch of speech that may have its words. Times are in seconds."""

    start: float | None
    end: float | None
    text: str
    speaker: str = ""
    words: Sequence["Segment"] = ()
    # The file says that another speaker starts here.
    opens: bool = False
    line: int | None = None


def turns_of(segments: Sequence[Segment], source: SourceFile, *, are_captions: bool = False) -> list[Turn]:
    """With the times and speakers that are missing filled in. The text of captions may also say who speaks."""
    cues: list[Cue] = []
    speaker = ""
    filled = fill_times([(each.start, each.end) for each in segments], [each.text for each in segments])
    for segment, times in zip(segments, filled, strict=True):
        if segment.start is None or segment.end is None:
            source.note("estimated times that a segment lacks", segment.line)
        start, end = source.span(*times, segment.line, segment.text)
        if speaker and not segment.speaker:
            source.note("gave segments with no speaker to the speaker before them", segment.line)
        speaker = segment.speaker or speaker
        words = _words(segment, start, end, source) if segment.words else ()
        cues.append(Cue(start, end, segment.text, speaker, words, opens=segment.opens))
    if are_captions:
        blocks = (Block(c.start, c.end, escaped(c.text).split("\n"), words=list(c.words)) for c in cues)
        return captions.turns_of(blocks, source)
    return group_cues(cues, changes_marked=any(cue.opens for cue in cues))


def _words(segment: Segment, start: float, end: float, source: SourceFile) -> tuple[Word, ...]:
    times, texts = [(word.start, word.end) for word in segment.words], [word.text for word in segment.words]
    if any(None in pair for pair in times):
        source.note("estimated the times of words that have none", segment.line)
        times[0] = (start if times[0][0] is None else times[0][0], times[0][1])
        times[-1] = (times[-1][0], max(end, *(pair[1] or 0 for pair in times)))
    spans = zip(fill_times(times, texts), texts, strict=True)
    return tuple(Word(*source.span(begin, stop, segment.line, text), text) for (begin, stop), text in spans)
