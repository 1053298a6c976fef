"""Whisper's tokens, to and from text."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import inf

# The vocabulary spells a byte as its own character where that is visible, and else as the next from U+0100 on.
_INVISIBLE = (*range(33), *range(127, 161), 173)
_BYTES = {256 + place: byte for place, byte in enumerate(_INVISIBLE)}
_CHARACTERS = {byte: character for character, byte in _BYTES.items()}
# No token reaches across two of these.
_PIECE = re.compile(r" ?[^\W\d_]+| ?\d+| ?[^\s\w]+|.")


class Vocabulary:
    """Tokens are numbered in the order in which byte-pair encoding made them, which is roughly by frequency."""

    def __init__(self, tokens: Mapping[str, int]) -> None:
        self._tokens = tokens
        self._spellings = {token: text for text, token in tokens.items()}

    def spell(self, tokens: Sequence[int]) -> str:
        """The text of the tokens, with U+FFFD for an incomplete character."""
        spelling = "".join(self._spellings[token] for token in tokens)
        return spelling.translate(_BYTES).encode("latin-1").decode(errors="replace")

    def tokens(self, text: str) -> list[int]:
        tokens = []
        for piece in _PIECE.findall(text):
            parts = list(_spelling(piece))
            while (best := min(self._merges(parts), default=None)) is not None:
                parts[best[1] : best[1] + 2] = [self._spellings[best[0]]]
            tokens += [self._tokens[part] for part in parts]
        return tokens

    def is_common_word(self, word: str) -> bool:
        """Whether it is usually written in lower case."""
        return self._rank(word.lower()) < self._rank(word)

    def knows(self, word: str) -> bool:
        """Whether it is frequent enough to have a token of its own, in either case."""
        return min(self._rank(word), self._rank(word.lower())) < inf

    def _rank(self, word: str) -> float:
        return self._tokens.get(_spelling(f" {word}"), inf)

    def _merges(self, parts: Sequence[str]) -> list[tuple[int, int]]:
        """The token that each two neighbours would make, with their place."""
        pairs = enumerate(first + second for first, second in pairwise(parts))
        return [(self._tokens[pair], place) for place, pair in pairs if pair in self._tokens]


def _spelling(text: str) -> str:
    return text.encode(errors="ignore").decode("latin-1").translate(_CHARACTERS)
