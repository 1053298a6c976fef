"""A caption as a file has it, whatever the format, and its text without markup."""

import html
import re

from msgspec import Struct

from newsdesk.core.broadcast import Word

MARKUP = re.compile(r"(</?(?:[cibu]|v|ruby|lang|font|span|em|strong)(?:[.\s][^<>]{0,200})?>|\{\\[^{}]{0,200}\})", re.I)
INNER_TIME = re.compile(r"<(\d[\d:]{2,12}[.,]\d{1,3})>")
_RUBY_TEXT = re.compile(r"<rt>[^<]*(?:</rt>)?")
_BREAK = re.compile(r"<br ?/?>", re.I)
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[\da-f]{1,6});", re.I)


class Block(Struct):
    start: float
    end: float
    # With WebVTT's or SRT's markup.
    lines: list[str]
    # The file says that a turn starts here.
    opens: bool = False
    # The times of all its plain text, tags included, where the file shows when each word comes.
    words: list[Word] = []


def plain(line: str) -> str:
    if "<" in line or "{" in line:
        line = MARKUP.sub("", _RUBY_TEXT.sub("", _BREAK.sub(" ", line)))
    if "&" in line:
        line = _ENTITY.sub(lambda entity: html.unescape(entity[0]), line)
    return " ".join(line.split())


def escaped(text: str) -> str:
    """Plain text as a line of a block."""
    return html.escape(text, quote=False)
