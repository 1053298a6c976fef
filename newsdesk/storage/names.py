"""File names made from users' text."""

import re
import unicodedata

from newsdesk.core.errors import NewsdeskError

MAX_NAME_BYTES = 200
_LEGIBLE_BYTES = 120
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.I)


def file_name(text: str) -> str:
    """`text` as one file name that every system accepts. `urllib.parse.unquote` gives the text back."""
    name = _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", text)
    if not name or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise NewsdeskError(f"{text[:40]!r} cannot name a file: it must be 1 to {MAX_NAME_BYTES} bytes long")
    return name


def legible(text: str, most_bytes: int = _LEGIBLE_BYTES) -> str:
    """Shortened, and with spaces for what a file's name cannot hold. It may be empty."""
    words = re.sub(r'[<>:"/\\|?*%\s]+', " ", unicodedata.normalize("NFC", text)).strip(" .")
    return words.encode()[:most_bytes].decode(errors="ignore").rstrip(" .")


def legible_name(text: str) -> str:
    """A title as a file's name."""
    return file_name(legible(text) or "Untitled")
