"""Plain text that names nobody. Each paragraph is a turn; each line, where no empty line divides them."""

from itertools import groupby

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.source import SourceFile
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.estimate import fill_times


def recognises(source: SourceFile) -> bool:
    """Any text would do, so here alone the name decides."""
    return source.path.suffix.lower() == ".txt" and not source.is_markup


def read(source: SourceFile) -> list[Broadcast]:
    blocks = [list(block) for filled, block in groupby(map(str.strip, source.lines), key=bool) if filled]
    texts = blocks[0] if len(blocks) == 1 else [join_text(block) for block in blocks]
    source.note("estimated times from the number of words")
    spans = (source.span(*times, None) for times in fill_times([(None, None)] * len(texts), texts))
    turns = (Turn(*span, text=text, estimated=True) for span, text in zip(spans, texts, strict=True))
    return [source.broadcast(turns)]
