"""Where a broadcast uses the stock phrases of news."""

from collections import defaultdict
from functools import cache

import numpy as np

from newsdesk.models.english import NETWORKS, PHRASES
from newsdesk.models.reading import Reading, Table


def find_cues(reading: Reading) -> Table:
    """For each kind of phrase, a 1 at every word that starts one."""
    words, index = reading.words, _by_first_word()
    found = np.zeros((len(PHRASES), len(words)), np.int8)
    for place, word in enumerate(words):
        for phrase, kind in index.get(word, ()):
            if words[place : place + len(phrase)] == phrase:
                found[kind, place] = 1
    return dict(zip(PHRASES, found, strict=True))


@cache
def _by_first_word() -> dict[str, list[tuple[list[str], int]]]:
    index = defaultdict(list)
    for kind, phrases in enumerate(PHRASES.values()):
        for phrase in map(str.split, phrases.split(",")):
            index[phrase[0]].append((phrase, kind))
            if phrase[0] in NETWORKS:
                index[f"{phrase[0]}'s"].append(([f"{phrase[0]}'s"], kind))
    return dict(index)
