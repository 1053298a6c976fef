"""The starter's files: networks, layers, and the fingerprints of the broadcasts that they were trained on."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.runtime.networks import Network, open_network
from newsdesk.storage.files import naming_errors
from newsdesk.text.tokens import words_of

# Another folder lets a starter that was built without some programmes be scored on them.
FOLDER = Path(os.environ.get("NEWSDESK_STARTER") or str(files("newsdesk.resources") / "starter"))
WEIGHTS, FINGERPRINTS = FOLDER / "weights.npz", FOLDER / "fingerprints.txt"
# A hash covers so many words, or so many turns' lengths. Of each kind the smallest few are kept, and half must match.
_WORDS, _TURNS, _KEPT = 12, 6, 8


@cache
def network(name: str) -> Network:
    return open_network(FOLDER / f"{name}.onnx")


@cache
def digest() -> str:
    """Of the layers, which are trained on the tagger's answers and so change with it."""
    with naming_errors(WEIGHTS):
        return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:16]


def has_seen(broadcast: Broadcast) -> bool:
    """Whether the starter models were trained on this broadcast, even under another name, recut or lightly edited."""
    marks = fingerprint(broadcast)
    return any(len(marks & seen) >= _KEPT // 2 for seen in _seen())


def fingerprint(broadcast: Broadcast) -> frozenset[str]:
    """The smallest few hashes of runs of words, and of runs of turn lengths. No word can be read back from them."""
    words = [word for turn in broadcast.turns for word in words_of(turn.text)]
    lengths = [f"{turn.duration:.1f}" for turn in broadcast.turns]
    return _smallest_hashes(words, _WORDS) | _smallest_hashes(lengths, _TURNS)


def _smallest_hashes(items: list[str], run: int) -> frozenset[str]:
    runs = (" ".join(items[at : at + run]).encode() for at in range(len(items) - run + 1))
    return frozenset(sorted({hashlib.blake2s(each, digest_size=6).hexdigest() for each in runs})[:_KEPT])


@cache
def _seen() -> list[frozenset[str]]:
    return [frozenset(line.split()) for line in FINGERPRINTS.read_text(encoding="ascii").splitlines()]
