"""The words of a text, as written and as models read them."""

import re
import unicodedata
from functools import cache

from newsdesk.text.scripts import HAN, UNSPACED, UNSPACED_LETTERS

_WRITTEN_WORD = re.compile(f"[{UNSPACED}][。！？，、；：”’）]*|[^\\s{UNSPACED}]+")
_ASCII_WORD = re.compile(r"\w+(?:'\w+)*", re.ASCII)
_HAN_RUN = re.compile(f"([{HAN}]+)")
_JOINERS = "\u200c\u200d"


def written_words(text: str) -> list[str]:
    """Words with their case and punctuation. Each Chinese or Japanese character counts as one."""
    return text.split() if text.isascii() else _WRITTEN_WORD.findall(text)


def peeled(word: str) -> tuple[str, str, str]:
    """The punctuation before a written word, the word itself, and its possessive and the punctuation after it."""
    if word.isalnum():
        return "", word, ""
    letters = [place for place, each in enumerate(word) if unicodedata.category(each)[0] in "LMN"] or [0, -1]
    start, stop = letters[0], letters[-1] + 1
    stop -= 2 * word[start:stop].endswith(("'s", "’s"))
    return word[:start], word[start:stop], word[stop:]


def words_of(text: str) -> list[str]:
    """Words without case or punctuation, so that a recogniser's output reads like a transcript.

    Each Chinese or Japanese character counts as one.
    """
    text = _folded(text)
    return (_ASCII_WORD if text.isascii() else _any_word()).findall(text)


def tokenize(text: str, language: str = "") -> list[str]:
    """As `words_of`, but with Chinese segmented into words by jieba.

    That is done wherever it occurs, since a broadcast's language may be unknown. Japanese shares its characters but
    not its words, and stays in characters.
    """
    if text.isascii() or language.startswith("ja") or not _HAN_RUN.search(text):
        return words_of(text)
    import rjieba

    parts = _HAN_RUN.split(_folded(text))
    return [word for number, part in enumerate(parts) for word in (rjieba.cut if number % 2 else words_of)(part)]


@cache
def combining_marks() -> str:
    r"""For a regular expression's brackets: the vowel signs, accents and joiners that \w leaves out of words."""
    return _JOINERS + "".join(mark for mark in map(chr, range(0x10000)) if unicodedata.category(mark)[0] == "M")


@cache
def _any_word() -> re.Pattern[str]:
    letters = rf"[^\W{UNSPACED_LETTERS}]+"
    return re.compile(f"[{UNSPACED_LETTERS}]|{letters}(?:[{combining_marks()}]+|'?{letters})*+")


def _folded(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).replace("’", "'")).lower()
