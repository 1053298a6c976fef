"""From bytes to text."""

import re
from itertools import islice
from pathlib import Path

import chardet
from msgspec import Struct

from newsdesk.core.errors import FileError, NewsdeskError

# Right guesses for a Western text with one accent score little more than this.
_LEAST_CONFIDENCE = 0.01
_BLOCK_BYTES, _MOST_BLOCKS = 128, 1500
_BROKEN = "\ufffd"
_LETTERS_BEFORE, _ACCENT_ONWARDS = re.compile(r"[A-Za-z]*\Z"), re.compile(r'[^\0-\x7f][^\s",;<]{0,12}')


class EncodingError(FileError):
    """Text that can be read only once its encoding is named."""


class Decoded(Struct, frozen=True):
    text: str
    encoding: str
    # Whether it is a code page that was told from the letters alone.
    is_guess: bool = False
    # The lines with bytes that the named encoding does not have.
    broken_lines: tuple[int, ...] = ()


def decode(content: bytes, path: Path, named: str | None) -> Decoded | None:
    """The text in the encoding that is named, or else detected. None for a file that is not text."""
    if named:
        return _decode_as(content, named)
    sample = _telling_part(content.rstrip(b"\x1a"))
    found = chardet.detect(sample, max_bytes=len(sample) or 1, prefer_superset=True)
    if not (encoding := found["encoding"]):
        return None
    is_unicode = content.isascii() or encoding.lower().startswith("utf")
    if not is_unicode and is_mostly_utf8(sample):
        encoding = "utf-8"
    elif not is_unicode and found["confidence"] < _LEAST_CONFIDENCE:
        raise EncodingError(path, "its encoding is unclear; name it with --encoding, as in --encoding cp1252")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"a character is not valid {encoding}; --encoding {encoding} reads the rest, or name another encoding"
        raise EncodingError(path, cause, content.count(b"\n", 0, error.start) + 1) from None
    return Decoded(text, encoding, not is_unicode and encoding.lower() not in text[:_BLOCK_BYTES].lower())


def accented_words(text: str, count: int = 3) -> list[str]:
    """The first few, by which a person can judge a guess."""
    found = islice(_ACCENT_ONWARDS.finditer(text), count)
    return list(
        dict.fromkeys(_LETTERS_BEFORE.findall(text, max(0, m.start() - 12), m.start())[0] + m[0] for m in found)
    )


def _decode_as(content: bytes, encoding: str) -> Decoded:
    try:
        text = content.decode(encoding, "replace")
    except (LookupError, ValueError):
        raise NewsdeskError(f"{encoding!r} is not an encoding; write it as utf-8, cp1252 or gb18030") from None
    lines = enumerate(text.split("\n"), 1) if _BROKEN in text else ()
    return Decoded(text, encoding, broken_lines=tuple(number for number, line in lines if _BROKEN in line))


def _telling_part(content: bytes) -> bytes:
    """The start, and what surrounds other letters than ASCII's. Times, markup and English would drown those out."""
    if content.isascii():
        return content[: _BLOCK_BYTES * _MOST_BLOCKS]
    # A block is also kept if it holds the end of a character that the block before it starts.
    starts = (
        at for at in range(0, len(content), _BLOCK_BYTES) if not at or not content[at - 1 : at + _BLOCK_BYTES].isascii()
    )
    return b"".join(content[at : at + _BLOCK_BYTES] for at in islice(starts, _MOST_BLOCKS))


def is_mostly_utf8(sample: bytes) -> bool:
    """One broken byte rules UTF-8 out for chardet, and the code page that it offers would garble all the rest."""
    text = sample.decode("utf-8", "replace")
    broken = text.count(_BROKEN)
    return len(text) - len(text.encode("ascii", "ignore")) - broken >= broken
