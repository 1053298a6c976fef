"""Speed without a change of pitch, by waveform-similarity overlap-add (WSOLA).

FFmpeg's atempo sounds as good, but lets a sound begin up to 58 ms early in slowed speech, where annotators listen for
boundaries. `./run bench stretch` compares them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from newsdesk.audio.decode.decoder import Samples

_HOP_SECONDS = 0.015
# Both ways together, this spans one period of a deep voice. The sound strays no further from its nominal time.
_SEARCH_SECONDS = 0.007
# Matching needs only the low frequencies.
_MATCHING_RATE = 12000


def stretch(blocks: Iterable[Samples], speed: float, rate: int, channels: int) -> Iterator[Samples]:
    """The stream at `speed`: frame n of the result comes from near frame n × speed of the source."""
    if speed == 1:
        yield from blocks
        return
    stride = max(1, rate // _MATCHING_RATE)
    hop, search = (round(seconds * rate / stride) * stride for seconds in (_HOP_SECONDS, _SEARCH_SECONDS))
    rising = (np.sin(np.linspace(0, np.pi / 2, hop, endpoint=False)) ** 2).astype(np.float32)[:, None]
    # Each step fades from the sound that would follow naturally into the most similar sound near where time is due.
    margin = search + hop
    held, base = np.zeros((margin, channels), np.float32), -margin
    natural, step, total = 0, 0, 0
    for block in chain(blocks, [None]):
        total += 0 if block is None else len(block)
        held = np.concatenate((held, np.zeros((6 * margin, channels), np.float32) if block is None else block))
        mono = held.sum(axis=1)
        pieces = []
        while step * hop * speed < total:
            # The fade is centred on the piece's end, so that is the point to keep on time.
            due = round((step + 1) * hop * speed) - hop - base
            if max(due + search, natural - base) + 2 * hop > len(held):
                break
            wanted = mono[natural - base : natural - base + 2 * hop : stride]
            region = mono[due - search : due + search + 2 * hop : stride]
            energy = np.cumsum(np.square(region, dtype=np.float64))
            norms = np.sqrt(energy[len(wanted) - 1 :] - np.r_[0, energy[: -len(wanted)]] + 1e-9)
            likeness = np.correlate(region, wanted) / norms
            best = due - search + stride * int(likeness.argmax()) if likeness.any() else due
            leaving = held[natural - base : natural - base + hop]
            pieces.append(leaving + rising * (held[best : best + hop] - leaving))
            natural, step = base + best + hop, step + 1
        needed_from = min(natural, round((step + 1) * hop * speed) - margin)
        used = min(max(0, needed_from - base), len(held))
        held, base = held[used:], base + used
        if pieces:
            yield np.concatenate(pieces)
