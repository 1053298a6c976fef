"""WebVTT captions."""

import re
from itertools import count
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.captions.block import escaped
from newsdesk.formats.captions.layout import captions_of, two_lines
from newsdesk.formats.captions.parsing import TURN_IDENTIFIER, blocks_of
from newsdesk.formats.captions.turns import turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import timestamp
from newsdesk.text.languages import language_code


def recognises(source: SourceFile) -> bool:
    return source.head[:6].upper() == "WEBVTT"


def read(source: SourceFile) -> list[Broadcast]:
    stated = re.search(r"^Language: *(\S+)", source.head.partition("-->")[0], re.M | re.I)
    return [source.broadcast(turns_of(blocks_of(source), source), language=language_code(stated and stated[1]))]


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    blocks, numbers, speaker = ["WEBVTT\n"], count(1), ""
    for caption in captions_of(broadcast.turns):
        identifier = f"{TURN_IDENTIFIER}{next(numbers)}\n" if caption.opens_turn else ""
        unnamed = "&gt;&gt; " if speaker else ""
        voice = f"<v {escaped(' '.join(caption.speaker.split()))}>" if caption.speaker else unnamed
        times = f"{timestamp(caption.start)} --> {timestamp(caption.end)}"
        blocks.append(f"{identifier}{times}\n{voice}{escaped(two_lines(caption.text))}\n")
        speaker = caption.speaker
    return "\n".join(blocks).encode()
