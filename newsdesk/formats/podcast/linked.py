"""The chapters and transcripts that a feed links. Only words, speakers and times are taken from them."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from newsdesk.core.broadcast import Turn
from newsdesk.core.chapters import Chapter
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.formats.encoding import decode
from newsdesk.formats.podcast.feed import Link, plain
from newsdesk.formats.registry import read_file
from newsdesk.formats.source import ReadOptions
from newsdesk.formats.times import parse_time
from newsdesk.text.languages import language_code

# What a link's type or name may hold, from the richest format to the poorest.
_KINDS = ("json", "vtt", "srt", "subrip", "html", "plain", "txt")
_HIDDEN = re.compile(r"<(head|script|style|time)\b.*?(?:</\1>|\Z)", re.I | re.S)
_SPEAKER = re.compile(r"<cite>([^<]*?):?\s*</cite>\s*(?:<p>)?", re.I)
_BREAK = re.compile(r"<(?:/p|br|/div|/h\d)\b[^<>]*>", re.I)


class _ListedChapter(msgspec.Struct, rename="camel"):
    start_time: float | str | None = None
    title: str | None = None
    # False for one that only changes the picture.
    toc: bool = True


class _ChapterFile(msgspec.Struct):
    chapters: list[_ListedChapter]


def read_chapters(content: bytes) -> list[Chapter]:
    """The JSON of the Podcasting 2.0 namespace."""
    try:
        listed = msgspec.json.decode(_text(content), type=_ChapterFile, strict=False).chapters
    except (msgspec.DecodeError, RecursionError):
        raise NewsdeskError("they are not in the podcast namespace's JSON") from None
    starts = ((parse_time(str(each.start_time)), each.title) for each in listed if each.toc)
    return [Chapter(start, plain(title or "")) for start, title in starts if start is not None]


def best_first(transcripts: Sequence[Link], language: str) -> list[Link]:
    """Without translations, where any is in the feed's language."""

    def poorness(link: Link) -> int:
        named = f"{link.type} {link.address.partition('?')[0].rpartition('.')[2]}".lower()
        return next((rank for rank, kind in enumerate(_KINDS) if kind in named), len(_KINDS))

    own = [link for link in transcripts if not is_translation(link, language)]
    return sorted(own or transcripts, key=poorness)


def is_translation(link: Link, language: str) -> bool:
    return bool(link.language and language) and language_code(link.language) != language_code(language)


def read_transcript(content: bytes, link: Link) -> tuple[Turn, ...]:
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<tt" not in content[:1000]:
        # Anything else that turns out to be a page is an error page, or asks for a login.
        if "html" not in link.type:
            raise NewsdeskError("a web page came in its place")
        content = _page_text(_text(content)).encode()
    with TemporaryDirectory() as folder, _cause_alone():
        (path := Path(folder, "transcript.txt")).write_bytes(content)
        turns = read_file(path, ReadOptions(offset=0)).broadcasts[0].turns
    if not any(turn.text for turn in turns):
        raise NewsdeskError("it has no words")
    return tuple(Turn(t.start, t.end, t.speaker, t.text, id=t.id, estimated=t.estimated, words=t.words) for t in turns)


def _text(content: bytes) -> str:
    with _cause_alone():
        return decoded.text.lstrip("\ufeff") if (decoded := decode(content, Path(), None)) else ""


@contextmanager
def _cause_alone() -> Iterator[None]:
    """There is no file to name, and no option to suggest."""
    try:
        yield
    except FileError as error:
        raise NewsdeskError(error.cause.partition(";")[0]) from None


def _page_text(page: str) -> str:
    """A paragraph a line, after its speaker's name."""
    page = _SPEAKER.sub(r"\1: ", " ".join(_HIDDEN.sub("", page).split()))
    lines = html.unescape(re.sub(r"<[^<>]*>", "", _BREAK.sub("\n", page))).splitlines()
    return "\n\n".join(filter(None, map(str.strip, lines)))
