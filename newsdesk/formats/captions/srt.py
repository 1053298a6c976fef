"""SubRip captions."""

from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.captions.layout import captions_of, two_lines
from newsdesk.formats.captions.parsing import TIMING, blocks_of
from newsdesk.formats.captions.turns import turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.formats.speaker_tags import find_tag, written_tag
from newsdesk.formats.times import timestamp


def recognises(source: SourceFile) -> bool:
    return any(map(TIMING.match, source.head.split("\n")[:40]))


def read(source: SourceFile) -> list[Broadcast]:
    return [source.broadcast(turns_of(blocks_of(source), source))]


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    blocks, speaker = [], ""
    for number, caption in enumerate(captions_of(broadcast.turns), 1):
        tag = ""
        # Text that begins like a tag needs the true one before it.
        if caption.speaker != speaker or (caption.speaker and (caption.opens_turn or find_tag(caption.text))):
            tag = written_tag(caption.speaker) if caption.speaker else ">> "
        # SubRip has no escapes, and readers take any line with an arrow for a cue's times.
        text = (tag + two_lines(caption.text)).replace("-->", "→").rstrip()
        blocks.append(f"{number}\n{timestamp(caption.start, ',')} --> {timestamp(caption.end, ',')}\n{text}\n\n")
        speaker = caption.speaker
    return "".join(blocks).encode()
