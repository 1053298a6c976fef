"""Speakers told apart by a voice model's embeddings.

The segmentation network misses about one speaker change in six, so no run is trusted to be one voice. Each is cut
into cells of two seconds. Its ends and every third cell are embedded, and the rest only between cells that disagree.
"""

from collections.abc import Sequence
from itertools import chain, groupby, pairwise

import numpy as np

from newsdesk.core.progress import Progress, portion
from newsdesk.runtime.networks import Network
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.activity import Activity, SpeechRun
from newsdesk.speech.arrays import Floats, Indexes
from newsdesk.speech.diarize.cepstra import place_changes
from newsdesk.speech.diarize.clustering import average_linkage, best_path
from newsdesk.speech.spectra import FRAME_RATE

_CELL = 2 * FRAME_RATE
_STRIDE = 3
_BATCH = 4
# Embeddings of d seconds of one voice have a cosine near d / (d + _NOISE). Scaling them to undo that lets one
# threshold serve a soundbite and a long report: the similarities below are near 1 for one voice and 0.15 for two.
_NOISE = 1.2
_SAME_STRETCH = 0.65
_SAME_SPEAKER = 0.66
_SWITCH_COST = 0.25
# In frames.
_LEAST_SPEECH = 3 * FRAME_RATE // 2


class _Cells:
    """A run in equal parts, with the embeddings of those probed so far."""

    def __init__(self, run: SpeechRun) -> None:
        self.run = run
        self.frames = run.cells(_CELL)
        self.vectors: dict[int, Floats] = {}

    def sparse(self) -> list[int]:
        last = len(self.frames) - 1
        return [round(place) for place in np.linspace(0, last, -(-last // _STRIDE) + 1)]

    def doubtful(self) -> list[int]:
        return [
            cell
            for left, right in pairwise(sorted(self.vectors))
            if self.vectors[left] @ self.vectors[right] < _SAME_STRETCH
            for cell in range(left + 1, right)
        ]

    def stretches(self) -> list[list[int]]:
        """The probed cells, in groups of neighbours that sound alike."""
        groups: list[list[int]] = []
        for cell in sorted(self.vectors):
            if groups and self.mean(groups[-1][-3:]) @ self.vectors[cell] >= _SAME_STRETCH:
                groups[-1].append(cell)
            else:
                groups.append([cell])
        return groups

    def mean(self, cells: Sequence[int]) -> Floats:
        result: Floats = np.mean([self.vectors[cell] for cell in cells], axis=0)
        return result


def label_by_embeddings(
    activity: Activity, runs: list[SpeechRun], network: Network, progress: Progress
) -> list[Indexes]:
    """For each run, the speaker of each of its frames."""
    probed = [_Cells(run) for run in runs]
    _embed(activity, network, [(c, cell) for c in probed for cell in c.sparse()], portion(progress, 0, 0.85))
    _embed(activity, network, [(c, cell) for c in probed for cell in c.doubtful()], portion(progress, 0.85, 1))
    voices = _voices(probed)
    return [_label(activity, cells, voices) for cells in probed]


def _embed(activity: Activity, network: Network, wanted: list[tuple[_Cells, int]], progress: Progress) -> None:
    def length(probe: tuple[_Cells, int]) -> int:
        """A few fixed lengths allow batches. A run of one cell has only this chance, so all of it is used."""
        frames = len(probe[0].frames[probe[1]])
        return max(50, round(frames / 50) * 50) if len(probe[0].frames) == 1 else _CELL

    def embed(batch: Sequence[tuple[_Cells, int]]) -> None:
        size = length(batch[0])
        parts = [cells.frames[cell] for cells, cell in batch]
        middles = [np.resize(part[max(0, len(part) - size) // 2 :], size) for part in parts]
        bands = activity.bands[np.stack(middles)].astype(np.float32)
        vectors = network.run(None, {network.get_inputs()[0].name: bands - bands.mean(axis=1, keepdims=True)})[0]
        for (cells, cell), part, vector in zip(batch, parts, vectors, strict=True):
            scale = np.sqrt(1 + _NOISE * FRAME_RATE / np.clip(len(part), FRAME_RATE, max(size, FRAME_RATE)))
            cells.vectors[cell] = (vector * scale / (np.linalg.norm(vector) + 1e-9)).astype(np.float32)

    by_length = [list(alike) for _, alike in groupby(sorted(wanted, key=length), length)]
    batches = [alike[first : first + _BATCH] for alike in by_length for first in range(0, len(alike), _BATCH)]
    for done, _ in enumerate(in_parallel(embed, batches), 1):
        progress("Telling voices apart", done / len(batches))


def _voices(probed: list[_Cells]) -> Floats:
    """The mean embedding of each speaker."""
    stretches = [(cells, stretch) for cells in probed for stretch in cells.stretches()]
    sizes = np.array([sum(len(cells.frames[cell]) for cell in stretch) for cells, stretch in stretches], np.float32)
    # A clean voice is more like itself, and more like others, than one in a noisy place: judge each by its own measure.
    alike = [[float(c.vectors[a] @ c.vectors[b]) for a, b in pairwise(stretch)] for c, stretch in stretches]
    usual = float(np.mean([1, *chain.from_iterable(alike)]))
    scales = np.sqrt([(sum(own) + usual) / (len(own) + 1) for own in alike], dtype=np.float32)
    means = np.array([cells.mean(stretch) for cells, stretch in stretches]) / scales[:, None]
    groups = average_linkage(means, sizes, _SAME_SPEAKER)

    def evidence(index: int) -> float:
        """An odd cell in a run, or a spell amid one voice, may be a change of speaker or of mood, and nobody new."""
        cells, stretch = stretches[index]
        sides = [groups[i] for i in (index - 1, index + 1) if 0 <= i < len(groups) and stretches[i][0] is cells]
        doubtful = (sides and len(stretch) == 1) or (len(sides) == 2 and sides[0] == sides[1])
        return float(sizes[index]) / (4 if doubtful else 1)

    totals = np.bincount(groups, [evidence(index) for index in range(len(groups))])
    speakers = np.flatnonzero(totals >= min(_LEAST_SPEECH, totals.max()))
    return np.array([np.average(means[groups == s], axis=0, weights=sizes[groups == s]) for s in speakers])


def _label(activity: Activity, cells: _Cells, voices: Floats) -> Indexes:
    probes = sorted(cells.vectors)
    directions = voices / (np.linalg.norm(voices, axis=1, keepdims=True) + 1e-9)
    path = best_path(np.array([cells.vectors[cell] for cell in probes]) @ directions.T, _SWITCH_COST)
    changes = [(cells.frames[left][-1] + cells.frames[right][0]) / 2 for left, right in pairwise(probes)]
    return place_changes(activity, cells.run, path[np.searchsorted(changes, cells.run.frames)], _CELL * 3 // 2)
