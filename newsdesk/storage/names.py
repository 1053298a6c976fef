"""File names made from users' text."""

import re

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


def legible_name(text: str) -> str:
    """A title as a file's name: shortened, and with spaces for what a name cannot hold."""
    words = " ".join(re.sub(r'[<>:"/\\|?*%]', " ", text).split())
    return file_name(words.encode()[:_LEGIBLE_BYTES].decode(errors="ignore").strip(". ") or "Untitled")
