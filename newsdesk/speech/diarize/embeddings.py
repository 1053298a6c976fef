"""Runs of speech cut into cells of two seconds, each with an embedding, and into stretches of one voice.

The detector misses about one change of speaker in six, so no run is trusted to be one voice. The builtin model is fast
enough to hear every cell. A larger one hears a few cells of each stretch, and more only where those leave doubt.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from newsdesk.core.progress import Progress, portion
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.activity import Activity, SpeechRun
from newsdesk.speech.arrays import Floats, equal_stretches
from newsdesk.speech.diarize.cepstra import moments
from newsdesk.speech.diarize.evidence import Evidence
from newsdesk.speech.diarize.voice_models import Calibration, VoiceModel, builtin_model, unit
from newsdesk.speech.spectra import FRAME_RATE

_CELL = 2 * FRAME_RATE
_BATCH = 4
# In cells: how far apart a larger model first listens.
_STRIDE = 6
# The likeness by the builtin model above which a larger one takes neighbours for one stretch.
_ONE_STRETCH = 0.5
# Cosines of two cells: the least that one voice usually has, and one that two voices seldom reach.
_AGREE, _ALIKE = 0.4, 0.58
# How many other probes must be like one for it to be believed.
_WITNESSES = 2
# With this many cells, a recording has half of its say in the whitening.
_HALF_SAY = 200


class Cells:
    """A run in equal parts, with the embeddings of those heard so far, and the stretch that each belongs to."""

    def __init__(self, activity: Activity, run: SpeechRun) -> None:
        self.run = run
        self.frames = run.cells(_CELL)
        self.moments = np.array([moments(activity, frames) for frames in self.frames])
        self.vectors: dict[int, Floats] = {}
        self.stretches = np.zeros(len(self.frames), np.intp)
        # The cosine of each cell with the next, by the builtin model.
        self.steadiness = np.zeros(0)

    def evidence(self) -> Evidence:
        """A cell that was not heard takes the embedding of the nearest in its stretch that was."""
        heard = np.array(sorted(self.vectors))
        sources = []
        for start, end in equal_stretches(self.stretches):
            own = heard[slice(*np.searchsorted(heard, [start, end]))]
            sources += own[np.searchsorted((own[:-1] + own[1:]) / 2, range(start, end))].tolist()
        seconds = (self.moments[:, 0, 0] / FRAME_RATE).astype(np.float32)
        sums = np.array([self.vectors[source] for source in sources]) * seconds[:, None]
        return Evidence.of(sums, seconds.clip(1) / np.bincount(sources)[sources], self.moments)

    def divide(self, calibration: Calibration, threshold: float) -> None:
        """Neighbours are joined, the most alike first."""
        evidence, starts = self.evidence(), np.arange(len(self.frames))
        evidence.moments = evidence.moments.copy()
        alike = evidence.likeness(starts[:-1], starts[1:], calibration)
        while alike.max(initial=-1) > threshold:
            at = int(alike.argmax())
            evidence.absorb(starts[at], starts[at + 1])
            starts, alike = np.delete(starts, at + 1), np.delete(alike, at)
            stale = np.arange(max(0, at - 1), min(at + 1, len(alike)))
            alike[stale] = evidence.likeness(starts[stale], starts[stale + 1], calibration)
        self.stretches = np.searchsorted(starts, range(len(self.frames)), "right") - 1

    def probes(self) -> list[int]:
        """A cell or more of each stretch, evenly spread."""
        cells: list[int] = []
        for start, end in equal_stretches(self.stretches):
            count = 1 + (end - start) // _STRIDE
            cells += (start + (end - start) * (2 * each + 1) // (2 * count) for each in range(count))
        return cells

    def doubtful(self, everyone: Floats) -> list[int]:
        """All of a stretch whose probes disagree, and more of one with a probe that few among `everyone` are like."""
        cells: list[int] = []
        for start, end in equal_stretches(self.stretches):
            heard = np.array([self.vectors[cell] for cell in range(start, end) if cell in self.vectors])
            rest = [cell for cell in range(start, end) if cell not in self.vectors]
            if any(left @ right < _AGREE for left, right in pairwise(heard)):
                cells += rest
            elif ((heard @ everyone.T > _ALIKE).sum(axis=1) <= _WITNESSES).any():
                cells += rest[::2]
        return cells


def embedded(activity: Activity, runs: Sequence[SpeechRun], model: VoiceModel, progress: Progress) -> list[Cells]:
    divided, builtin = [Cells(activity, run) for run in runs], builtin_model()
    share = 1 if model.identity == builtin.identity else 0.25
    wanted = [(cells, cell) for cells in divided for cell in range(len(cells.frames))]
    _embed(activity, builtin, wanted, portion(progress, 0, share))
    _whiten(divided)
    if share < 1:
        for cells in divided:
            cells.divide(builtin.calibration, _ONE_STRETCH)
            cells.vectors.clear()
        _embed(activity, model, [(c, cell) for c in divided for cell in c.probes()], portion(progress, share, 0.8))
        everyone = np.array([vector for cells in divided for vector in cells.vectors.values()])
        wanted = [(cells, cell) for cells in divided for cell in cells.doubtful(everyone)]
        _embed(activity, model, wanted, portion(progress, 0.8, 1))
    for cells in divided:
        cells.divide(model.calibration, model.calibration.same_stretch)
    return divided


def _whiten(runs: Sequence[Cells]) -> None:
    """Play down the ways in which embeddings change from cell to cell in this recording, which is with the words."""
    vectors = [np.array([cells.vectors[cell] for cell in range(len(cells.frames))]) for cells in runs]
    changes = np.concatenate([np.diff(own, axis=0) for own in vectors])
    size = changes.shape[1]
    spreads, axes = np.linalg.eigh(changes.T @ changes * size / (len(changes) + _HALF_SAY) + np.eye(size))
    for cells, own in zip(runs, vectors, strict=True):
        cells.steadiness = (own[:-1] * own[1:]).sum(axis=1)
        cells.vectors = dict(enumerate(unit(own @ (axes / np.sqrt(spreads)))))


def _embed(activity: Activity, model: VoiceModel, wanted: list[tuple[Cells, int]], progress: Progress) -> None:
    def length(probe: tuple[Cells, int]) -> int:
        """A few fixed lengths allow batches. A run of one cell has only this chance, so all of it is used."""
        frames = len(probe[0].frames[probe[1]])
        return max(50, round(frames / 50) * 50) if len(probe[0].frames) == 1 else _CELL

    def embed(batch: Sequence[tuple[Cells, int]]) -> None:
        size = length(batch[0])
        parts = [cells.frames[cell] for cells, cell in batch]
        middles = [np.resize(part[max(0, len(part) - size) // 2 :], size) for part in parts]
        for (cells, cell), vector in zip(batch, model.embed(activity.bands[np.stack(middles)]), strict=True):
            cells.vectors[cell] = vector

    by_length = [list(alike) for _, alike in groupby(sorted(wanted, key=length), length)]
    batches = [alike[first : first + _BATCH] for alike in by_length for first in range(0, len(alike), _BATCH)]
    for done, _ in enumerate(in_parallel(embed, batches), 1):
        progress("Telling voices apart", done / len(batches))
