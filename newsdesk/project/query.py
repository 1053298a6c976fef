"""What a search asks for, and where a text answers it."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from newsdesk.core.broadcast import Label
from newsdesk.text.scripts import UNSPACED, bare_letter, is_unspaced, spaced_out

_TERM = re.compile(r'["“”]([^"“”]*)(["“”]?)|([^\s"“”]+)')
_SPACED_LETTER = rf"[^\W_{UNSPACED}]"
_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "": operator.eq}
Bound = tuple[Callable[[Any, Any], bool], str]


class Term(NamedTuple):
    text: str
    # Whether its last word may be only the start of one.
    is_prefix: bool


class Query(NamedTuple):
    # Every word must begin a word of the turn's text, speaker or labels. Quotes keep a phrase whole.
    text: str = ""
    speaker: str = ""
    # By variable, or `date` or `outlet`. None finds the turns without one. Numbers and dates take `bounds`.
    labels: Mapping[str, Label | None] = {}

    def terms(self) -> tuple[Term, ...]:
        terms = ((quoted or bare, closed) for quoted, closed, bare in _TERM.findall(self.text))
        return tuple(Term(text, not closed and len(text) > 1) for text, closed in terms if re.search(r"[^\W_]", text))

    def matches(self, text: str) -> list[range]:
        """The characters that its terms find, whatever their case and accents."""
        if not (terms := self.terms()):
            return []
        if text.isascii():
            return [range(*match.span()) for match in _pattern(terms).finditer(text.lower())]
        pieces = list(map(bare_letter, text))
        places = [*(place for place, piece in enumerate(pieces) for _ in piece), len(text)]
        return [range(places[m.start()], places[m.end()]) for m in _pattern(terms).finditer("".join(pieces))]


def bounds(wanted: str) -> list[Bound]:
    """The comparisons that 3, >3, <=3, 2..5 or 2.. asks for."""
    first, dots, last = map(str.strip, wanted.partition(".."))
    if dots:
        return [(compare, limit) for compare, limit in ((operator.ge, first), (operator.le, last)) if limit]
    sign = next(sign for sign in _SIGNS if first.startswith(sign))
    return [(_SIGNS[sign], first.removeprefix(sign).strip())]


@lru_cache(maxsize=8)
def _pattern(terms: tuple[Term, ...]) -> re.Pattern[str]:
    patterns = []
    for text, is_prefix in sorted(terms, key=lambda term: -len(term.text)):
        words = re.findall(r"[^\W_]+", spaced_out("".join(map(bare_letter, text))))
        before = "" if is_unspaced(words[0]) else f"(?<!{_SPACED_LETTER})"
        after = "" if is_prefix or is_unspaced(words[-1]) else f"(?!{_SPACED_LETTER})"
        patterns.append(before + r"[\W_]*".join(map(re.escape, words)) + after)
    return re.compile("|".join(patterns))
