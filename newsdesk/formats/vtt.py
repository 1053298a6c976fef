"""WebVTT captions."""

import html
import re
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.caption_layout import captions_of, two_lines
from newsdesk.formats.captions import TURN_IDENTIFIER, read_turns
from newsdesk.formats.source import Source
from newsdesk.formats.times import timestamp
from newsdesk.text.languages import language_code


def recognises(source: Source) -> bool:
    return source.head[:6].upper() == "WEBVTT"


def read(source: Source) -> list[Broadcast]:
    stated = re.search(r"^Language: *(\S+)", source.head.partition("-->")[0], re.M | re.I)
    return [Broadcast(source.path.stem, tuple(read_turns(source)), language_code(stated and stated[1]))]


def write(broadcast: Broadcast, path: Path) -> bytes:
    blocks, turns, speaker = ["WEBVTT\n"], 0, ""
    for caption in captions_of(broadcast.turns):
        turns += caption.opens_turn
        identifier = f"{TURN_IDENTIFIER}{turns}\n" if caption.opens_turn else ""
        voice = f"<v {_escaped(' '.join(caption.speaker.split()))}>" if caption.speaker else "&gt;&gt; " * bool(speaker)
        times = f"{timestamp(caption.start)} --> {timestamp(caption.end)}"
        blocks.append(f"{identifier}{times}\n{voice}{_escaped(two_lines(caption.text))}\n")
        speaker = caption.speaker
    return "\n".join(blocks).encode()


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
