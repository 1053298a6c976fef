"""The models that ship with newsdesk, and the fingerprints of the broadcasts that they were trained on."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.experts import Panel
from newsdesk.models.reading import words_of

FOLDER = Path(str(files("newsdesk.resources"))) / "starter"
WEIGHTS = "weights.npz"
FINGERPRINTS = "fingerprints.txt"
_RUN = 12
_KEPT = 8


@cache
def starter_panel() -> Panel:
    return Panel.load(FOLDER / WEIGHTS)


def has_seen(broadcast: Broadcast) -> bool:
    """Whether the starter models were trained on this broadcast, even under another name, recut or lightly edited."""
    marks = fingerprint(broadcast)
    return any(len(marks & seen) >= _KEPT // 2 for seen in _seen())


def fingerprint(broadcast: Broadcast) -> frozenset[str]:
    """The smallest few hashes of runs of words, and of runs of turn lengths. No word can be read back from them."""
    words = [word for turn in broadcast.turns for word in words_of(turn.text)]
    lengths = [f"{turn.duration:.1f}" for turn in broadcast.turns]
    return _smallest_hashes(words, _RUN) | _smallest_hashes(lengths, 6)


def _smallest_hashes(items: list[str], run: int) -> frozenset[str]:
    runs = (" ".join(items[at : at + run]).encode() for at in range(len(items) - run + 1))
    return frozenset(sorted({hashlib.blake2s(each, digest_size=6).hexdigest() for each in runs})[:_KEPT])


@cache
def _seen() -> list[frozenset[str]]:
    return [frozenset(line.split()) for line in (FOLDER / FINGERPRINTS).read_text(encoding="ascii").splitlines()]
