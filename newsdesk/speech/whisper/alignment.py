"""Words and their times, from the tokens that Whisper wrote and where it looked while writing them."""

from collections.abc import Callable, Iterator, Sequence
from math import log

import numpy as np
from msgspec import Struct

from newsdesk.speech.arrays import Flags, Floats, Indexes
from newsdesk.speech.spectra import FRAME_RATE
from newsdesk.speech.whisper.beam import Hypothesis
from newsdesk.text.scripts import UNSPACED_LANGUAGES, is_phrased, is_unspaced

# The decoder attends in steps of two frames.
_STEP = 2
# In frames: how far a token may reach from the place that the decoder looked at most.
_REACH = FRAME_RATE // 2
_TAIL = FRAME_RATE // 4
# A word that Whisper gives a lower probability is doubtful.
_SURE = 0.5
_FULL_WIDTH = str.maketrans(",.?!:;", "，。？！：；")


class WindowWord(Struct):
    """A word, with its place among the frames of a window."""

    start: int
    end: int
    text: str
    # Of all its tokens but punctuation.
    log_prob: float
    # Whether a space comes before it.
    spaced: bool = True

    @property
    def doubtful(self) -> bool:
        return self.log_prob < log(_SURE)


def align(attention: Sequence[Floats], frames: int) -> tuple[Indexes, Indexes]:
    """The first and last-plus-one frame of each row: the path through all rows, in order, with the most attention."""
    weights = np.array(attention)[:, : max(1, frames // _STEP)]
    weights = weights / (np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9)
    # sums[i, j] is row i's weight before step j, and best[i, j] the most that rows up to i can take before step j.
    sums = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0)))
    best = sums.copy()
    for row in range(1, len(best)):
        best[row] += np.maximum.accumulate(best[row - 1] - sums[row])
    edges = np.zeros(len(best) + 1, np.intp)
    edges[-1] = weights.shape[1]
    for row in range(len(best) - 1, 0, -1):
        edges[row] = (best[row - 1] - sums[row])[: edges[row + 1] + 1].argmax()
    starts, ends = edges[:-1], edges[1:]
    peaks = np.array([a + (row[a:b].argmax() if b > a else 0) for row, a, b in zip(weights, starts, ends, strict=True)])
    return np.maximum(starts * _STEP, peaks * _STEP - _REACH), np.minimum(ends * _STEP, peaks * _STEP + _REACH)


def spoken_words(
    heard: Hypothesis, decode: Callable[[Sequence[int]], str], language: str, audible: Flags
) -> list[WindowWord]:
    """The words of one window. Punctuation joins its word and takes no time, and nor does silence at a word's ends."""
    if not heard.tokens:
        return []
    starts, ends = (times[1:] for times in align(heard.attention, len(audible)))
    words: list[WindowWord] = []
    for first, last, text in _characters(heard.tokens, decode):
        sounded, spaced = any(map(str.isalnum, text)), text[0].isspace()
        piece = WindowWord(starts[first], ends[last - 1], text, sounded * sum(heard.log_probs[first:last]), spaced)
        # A vowel sign or tone mark cannot stand without its consonant.
        letter = is_unspaced(text) or (is_phrased(text) and text[0].isalnum())
        opens = spaced or (sounded and language in UNSPACED_LANGUAGES and letter)
        if words and not any(map(str.isalnum, words[-1].text)):
            piece.spaced |= words[-1].spaced
            piece.text = words.pop().text + text
        elif words and not opens:
            words[-1].text += text
            words[-1].log_prob += piece.log_prob
            words[-1].end = piece.end if sounded else words[-1].end
            continue
        words.append(piece)
    for word, limit in zip(words, [*(word.start for word in words[1:]), len(audible)], strict=False):
        # The decoder moves on to a full stop while the word's last sound is still going.
        fading = audible[word.end : min(limit, word.end + _TAIL)]
        word.end += len(fading) if fading.all() else int(fading.argmin())
        word.text = word.text.strip()
        if language in ("zh", "yue") and is_unspaced(word.text.rstrip(",.?!:;")[-1:]):
            word.text = word.text.translate(_FULL_WIDTH)
        word.start = min(word.start, len(audible) - 1)
        word.end = max(word.end, word.start + 1)
        if len(heard_at := np.flatnonzero(audible[word.start : word.end])):
            word.start, word.end = word.start + heard_at[0], word.start + heard_at[-1] + 1
    return [word for word in words if any(map(str.isalnum, word.text))]


def _characters(tokens: Sequence[int], decode: Callable[[Sequence[int]], str]) -> Iterator[tuple[int, int, str]]:
    """The shortest groups of tokens that make whole characters, since a token may hold only some bytes of one."""
    first = 0
    for last in range(1, len(tokens) + 1):
        text = decode(tokens[first:last])
        if not text.endswith("\ufffd"):
            if text := text.replace("\ufffd", ""):
                yield first, last, text
            first = last
