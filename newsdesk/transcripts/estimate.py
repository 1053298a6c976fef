"""Times for text that has none, or only some."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import cast

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.text.scripts import count_unspaced, is_unspaced
from newsdesk.text.tokens import written_words

# Usual rates in broadcast news.
WORDS_A_SECOND = 2.7
CHARACTERS_A_SECOND = 4.8

Times = tuple[float | None, float | None]


def speaking_time(text: str) -> float:
    characters = count_unspaced(text)
    words = sum(not is_unspaced(word) for word in written_words(text)) if characters else len(text.split())
    return max(words / WORDS_A_SECOND + characters / CHARACTERS_A_SECOND, 1 / WORDS_A_SECOND)


def are_milliseconds(lengths: Sequence[float], texts: Sequence[str]) -> bool:
    """Whether whole-number lengths are far too large to be the seconds that these texts take."""
    least = max(100, 100 * median(map(speaking_time, texts))) if texts else 1000
    return bool(lengths) and median(lengths) >= least


def fitted_to(turns: Sequence[Turn], duration: float) -> list[Turn]:
    """Turns whose times are all estimated, spread over the length of their recording."""
    scale = duration / (max(turn.end for turn in turns) or 1)
    return [replace(turn, start=round(turn.start * scale, 3), end=round(turn.end * scale, 3), id="") for turn in turns]


def fill_times(times: Sequence[Times], texts: Sequence[str]) -> list[tuple[float, float]]:
    """A start and an end for each of a series of texts.

    A missing time is shared out, by speaking time, between the known ones around it. A gap before the first known time
    or after the last takes the usual rate of speech.
    """
    if not any(start is None or end is None for start, end in times):
        return cast(list[tuple[float, float]], list(times))
    edges = [edge for pair in times for edge in pair]
    # How long it takes to speak up to each edge.
    spoken = list(accumulate(step for text in texts for step in (0.0, speaking_time(text))))
    known = {index: edge for index, edge in enumerate(edges) if edge is not None}
    if 0 not in known:
        first = next(iter(known), None)
        known = {0: 0.0 if first is None else max(0.0, round(known[first] - spoken[first], 3)), **known}
    if len(edges) - 1 not in known:
        last = next(reversed(known))
        known[len(edges) - 1] = round(known[last] + spoken[-1] - spoken[last], 3)
    for before, after in pairwise(list(known)):
        pace = (known[after] - known[before]) / (spoken[after] - spoken[before] or 1)
        for index in range(before + 1, after):
            known[index] = round(known[before] + (pace if pace >= 0 else 1) * (spoken[index] - spoken[before]), 3)
    return [(known[index], known[index + 1]) for index in range(0, len(edges), 2)]
