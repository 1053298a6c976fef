"""Scripts that are written without spaces between words."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import east_asian_width, normalize

# Ranges for use inside a regular expression's brackets.
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
UNSPACED_LETTERS = HAN + KANA
# With their punctuation and the full-width forms.
UNSPACED = f"{UNSPACED_LETTERS}\u3000-\u30ff\uff00-\uffef"
UNSPACED_LANGUAGES = ("zh", "yue", "ja", "th", "lo", "my")
# Thai, Lao and Burmese have spaces, but only between phrases.
_PHRASED = re.compile("[\u0e00-\u0eff\u1000-\u109f]")
# More characters than this are a phrase or a caption, and no word.
_LONGEST_WORD = 16

_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_UNSPACED_LETTER = re.compile(f"[{UNSPACED_LETTERS}]")


def is_unspaced(word: str) -> bool:
    """Whether it starts with a Chinese or Japanese character or punctuation mark."""
    return _UNSPACED_CHARACTER.match(word) is not None


def is_phrased(word: str) -> bool:
    """Whether it starts with a Thai, Lao or Burmese character."""
    return _PHRASED.match(word) is not None


def runs_on(word: str, following: str) -> bool:
    """Whether two words are written with no space between, if they are of one phrase."""
    return is_phrased(following) and is_phrased(word[-1:]) and max(len(word), len(following)) <= _LONGEST_WORD


def count_unspaced(text: str) -> int:
    """How many Chinese or Japanese characters it has, less punctuation."""
    return 0 if text.isascii() else len(_UNSPACED_LETTER.findall(text))


def display_width(text: str) -> int:
    """In columns, of which a Chinese, Japanese or Korean character takes two."""
    return len(text) if text.isascii() else sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def join_text(pieces: Iterable[str]) -> str:
    """Pieces as running text, with no space between Chinese or Japanese characters."""
    kept = [piece for piece in map(str.strip, pieces) if piece]
    if (spaced := " ".join(kept)).isascii():
        return spaced
    parts: list[str] = []
    for piece in kept:
        if parts and not (is_unspaced(piece) and is_unspaced(parts[-1][-1])):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def spaced_out(text: str) -> str:
    """With spaces around each Chinese or Japanese character, so that any run of them can be searched as a phrase."""
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


@lru_cache(maxsize=4096)
def bare_letter(character: str) -> str:
    """In lower case and, if it is Latin, without its accents, as the search index reads it."""
    letter = normalize("NFD", character)[0]
    return "" if "\u0300" <= character <= "\u036f" else (letter if letter.isascii() else character).lower()
