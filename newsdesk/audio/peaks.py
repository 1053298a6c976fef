"""The outline of a recording: what the waveform draws, and where the pauses are."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsdesk.audio.decode.decoder import Samples
from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.sound import Sound
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing

BINS_PER_SECOND = 200
# Each coarser level joins this many bins of the one before.
_STEP = 8
_LEVELS = 5
_FULL_SCALE = 32767
_PIECE_SECONDS = 120
_BLOCK_SECONDS = 10

# Three rows: each bin's lowest sample, highest sample and root mean square, over all channels.
Bins = NDArray[np.int16]


class Peaks:
    """Bins at several resolutions, so that drawing costs the same at every zoom."""

    def __init__(self, levels: list[Bins]) -> None:
        self._levels = levels
        self.duration: float = levels[0].shape[1] / BINS_PER_SECOND
        self.loudest = float(np.abs(levels[-1]).max(initial=1)) / _FULL_SCALE

    def bins(self, first: int, stop: int) -> Bins:
        return self._levels[0][:, first:stop]

    def columns(self, start: float, end: float, width: int) -> tuple[Samples, Samples, Samples]:
        """The lowest, highest and root-mean-square sample in each of `width` equal parts; zero outside the sound."""
        edges = np.linspace(start, end, width + 1) * BINS_PER_SECOND
        level = 0
        # At least two bins a column, so that rounding moves a peak by under half a column.
        while level + 1 < len(self._levels) and (edges[-1] - edges[0]) >= 2 * width * _STEP:
            level, edges = level + 1, edges / _STEP
        bins, result = self._levels[level], np.zeros((3, width), np.float32)
        indexes = np.floor(edges).astype(np.int64)
        inside = np.flatnonzero((edges[1:] > 0) & (indexes[:-1] < bins.shape[1]))
        if len(inside):
            starts = np.maximum(indexes[inside], 0)
            seen = bins[:, starts[0] : max(indexes[inside[-1] + 1], starts[-1] + 1)]
            result[:, inside] = _joined(seen, starts - starts[0]) / _FULL_SCALE
        return result[0], result[1], result[2]


def load_peaks(sound: Path | Sound) -> Peaks | None:
    """The cached peaks, if `compute_peaks` has run on this version of the file."""
    with suppress(FileError, OSError, ValueError, EOFError), _entry(sound).open("rb") as file:
        return Peaks([np.load(file) for _ in range(_LEVELS)])
    return None


def compute_peaks(sound: Path | Sound, *, progress: Progress = silent) -> None:
    """Decode the whole recording, on several cores, and cache its peaks."""
    entry, recording = _entry(sound), Recording(sound)
    count = bin_count(recording)
    piece = _PIECE_SECONDS * BINS_PER_SECOND
    finest = np.zeros((3, count), np.int16)

    def fill(first: int) -> int:
        finest[:, first : first + piece] = measure_bins(recording, first, min(count, first + piece))
        return first

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for first in pool.map(fill, range(0, count, piece)):
            progress("Drawing the waveform", first / count)
    levels = [finest]
    while len(levels) < _LEVELS:
        levels.append(_joined(levels[-1], np.arange(0, levels[-1].shape[1], _STEP)).astype(np.int16))
    with replacing(entry) as scratch, scratch.open("wb") as file:
        for level in levels:
            np.save(file, level)


def bin_count(recording: Recording) -> int:
    return max(1, recording.frames * BINS_PER_SECOND // recording.rate)


def measure_bins(recording: Recording, first: int, stop: int) -> Bins:
    """Those bins of the recording, straight from its sound."""
    edges = np.arange(first, stop + 1) * recording.rate // BINS_PER_SECOND
    result = np.zeros((3, stop - first), np.float32)
    done, rest = 0, np.zeros(0, np.float32)
    for block in recording.as_recorded(edges[0] / recording.rate, edges[-1] / recording.rate, seconds=_BLOCK_SECONDS):
        samples = np.concatenate((rest, block.ravel()))
        reach = edges[done] + len(samples) // block.shape[1]
        bounds = (edges[done : np.searchsorted(edges, reach, "right")] - edges[done]) * block.shape[1]
        whole, rest, starts = samples[: bounds[-1]], samples[bounds[-1] :], bounds[:-1]
        if len(starts):
            part = result[:, done : done + len(starts)]
            part[0], part[1] = np.minimum.reduceat(whole, starts), np.maximum.reduceat(whole, starts)
            part[2] = np.sqrt(np.add.reduceat(np.square(whole, out=whole), starts) / np.diff(bounds))
            done += len(starts)
    return np.rint(np.clip(result, -1, 1) * _FULL_SCALE).astype(np.int16)


def _joined(bins: Bins, starts: NDArray[np.int64]) -> Samples:
    """One bin for each run of bins from a start to the next."""
    counts = np.maximum(1, np.diff(starts, append=bins.shape[1]))
    power = np.add.reduceat(np.square(bins[2], dtype=np.float32), starts) / counts
    rows = np.minimum.reduceat(bins[0], starts), np.maximum.reduceat(bins[1], starts), np.sqrt(power)
    return np.array(rows, np.float32)


def _entry(source: Path | Sound) -> Path:
    sound = Sound.of(source)
    return cache_path("peaks", file_key(sound.path), sound.tracks, BINS_PER_SECOND, _STEP, suffix=".npy")
