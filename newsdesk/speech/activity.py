"""Who speaks when, as far as ten seconds of context can tell: pyannote's segmentation network over a stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress
from newsdesk.core.span import Span
from newsdesk.runtime.downloads import fetch, prepared
from newsdesk.runtime.networks import Network, open_network, quantise_lstms
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.arrays import Flags, Floats, Indexes, equal_stretches, widened
from newsdesk.speech.pretrained import SEGMENTATION
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import BANDS, FRAME_RATE, HOP, RATE, kaldi_bands

LONGEST_HOURS = 12
# In frames. Neighbouring windows share a second, through which a voice is followed from one to the next.
_WINDOW = 10 * FRAME_RATE
_STEP = 9 * FRAME_RATE
_SHARED = _WINDOW - _STEP
_BATCH = 6
_LONGEST_PAUSE = FRAME_RATE
_CHUNK = 60 * FRAME_RATE
# In seconds: what the detector hears on either side of given turns.
_CONTEXT = 5
# The network's seven classes are the sets of at most two among three voices.
_MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
# In samples: the distance between the network's outputs, and the middle of its first.
_OUTPUT_STEP, _OUTPUT_OFFSET = 270, 495
# In outputs, on either side.
_STEADYING = 12
_SURE = 0.8


class SpeechRun(Struct, frozen=True):
    """Speech that the network takes for one voice, with no long pause and no other voice between."""

    frames: Indexes
    # Those of `frames` in which nobody else speaks; all of them if that leaves too few to judge a voice by.
    clear: Indexes
    # Shared by nearby runs that the network takes for the same voice.
    track: int

    def cells(self, size: int) -> list[Indexes]:
        """Its clear frames, in equal parts of about that size."""
        return np.array_split(self.clear, max(1, round(len(self.clear) / size)))


class Soundscape(Struct, frozen=True):
    """For each frame from the recording's start, its `Activity.loudness` and whether it is speech."""

    level: Floats
    speech: Flags


class Activity(Struct, frozen=True):
    # `kaldi_bands` of the whole recording. The sound itself is never held.
    bands: NDArray[np.float16]
    speech: Flags
    # In order of their first frames.
    runs: list[SpeechRun]

    def loudness(self, frames: Indexes | slice) -> Floats:
        """The natural logarithm of each frame's energy."""
        result: Floats = np.log(np.exp(self.bands[frames].astype(np.float32)).sum(axis=1))
        return result

    def soundscape(self, first_frame: int = 0) -> Soundscape:
        chunks = (slice(first, first + _CHUNK) for first in range(0, len(self.bands), _CHUNK))
        level = np.concatenate([np.zeros(first_frame, np.float32), *map(self.loudness, chunks)])
        return Soundscape(level, np.pad(self.speech, (first_frame, 0)))


def speech_detector(settings: SpeechSettings, progress: Progress) -> Network:
    source = fetch(SEGMENTATION, settings.models_folder, progress)
    return open_network(prepared(source, "segmentation-1", partial(quantise_lstms, source)))


def listen(recording: Recording, part: Span, detector: Network, progress: Progress) -> Activity:
    """The activity in that part of the recording, with frames counted from its start."""
    if part.duration > LONGEST_HOURS * 3600:
        raise FileError(recording.path, f"speech is found in at most {LONGEST_HOURS} hours of sound; split it first")
    blocks = recording.blocks(part.start, part.end, rate=RATE, mono=True)
    return find_activity(blocks, detector, lambda seconds: progress("Finding speech", min(1, seconds / part.duration)))


def survey(recording: Recording, turns: Sequence[Span], settings: SpeechSettings, progress: Progress) -> Soundscape:
    """The soundscape of the part that the turns cover, since given turns may hold music or silence."""
    start = max(0, int(min(recording.duration, *(turn.start for turn in turns))) - _CONTEXT)
    part = Span(start, min(recording.duration, max(turn.end for turn in turns) + _CONTEXT))
    return listen(recording, part, speech_detector(settings, progress), progress).soundscape(start * FRAME_RATE)


def find_activity(blocks: Iterable[Floats], network: Network, heard: Callable[[float], None]) -> Activity:
    """Listen once to blocks of 16 kHz mono sound. `heard` is told how many seconds are done."""
    # Grows in place, where joining a list of arrays would need twice the memory.
    stored = bytearray()
    windows: list[Flags] = []
    for bands, voices in in_parallel(partial(_listen, network), _batches(blocks)):
        stored += bands.astype(np.float16).tobytes()
        windows += voices
        heard(len(windows) * _STEP / FRAME_RATE)
    all_bands = np.frombuffer(stored, np.float16).reshape(-1, BANDS)
    tracks = _follow_voices(windows, len(all_bands))
    crowd = np.zeros(len(all_bands), np.int8)
    for frames in tracks:
        crowd[frames] += 1
    runs = [run for track, frames in enumerate(tracks) for run in _runs(track, frames, crowd)]
    return Activity(all_bands, crowd > 0, sorted(runs, key=lambda run: run.frames[0]))


def _batches(blocks: Iterable[Floats]) -> Iterator[tuple[Floats, Floats | None]]:
    """The samples under each batch of windows and, with the last batch alone, the recording's last ten seconds."""
    size = (_BATCH * _STEP + _SHARED) * HOP
    passed = np.zeros(0, np.float32)
    held: list[Floats] = []
    for block in blocks:
        held.append(np.nan_to_num(block, posinf=0, neginf=0))
        while sum(map(len, held)) >= size:
            samples = np.concatenate(held)
            yield samples[:size], None
            passed, rest = np.split(samples, [_BATCH * _STEP * HOP])
            held = [rest]
    if (length := sum(map(len, held)) // HOP * HOP) >= RATE // 10:
        samples = np.concatenate(held)[:length]
        yield samples, np.concatenate([passed, samples])[-_WINDOW * HOP :]


def _listen(network: Network, batch: tuple[Floats, Floats | None]) -> tuple[Floats, list[Flags]]:
    samples, ending = batch
    starts = range(0, max(1, len(samples) - _SHARED * HOP), _STEP * HOP)
    windows = [samples[start : start + _WINDOW * HOP] for start in starts]
    bands = [kaldi_bands(window)[:_STEP] for window in windows]
    if ending is None:
        return np.concatenate(bands), _voices(network, np.stack(windows))
    # The last window reaches back for a full context. With less, closing music passes for speech.
    voices = _voices(network, np.stack([*windows[:-1], ending]))
    voices[-1] = voices[-1][-(len(windows[-1]) // HOP) :]
    return np.concatenate([*bands[:-1], kaldi_bands(windows[-1])]), voices


def _voices(network: Network, windows: Floats) -> list[Flags]:
    """For each window, which of three voices speak in each frame."""
    (scores,) = network.run(None, {"input_values": windows[:, None]})
    middles = (np.arange(windows.shape[1] // HOP) + 0.5) * HOP
    nearest = np.clip(np.rint((middles - _OUTPUT_OFFSET) / _OUTPUT_STEP).astype(int), 0, scores.shape[1] - 1)
    probs = np.exp(scores)
    voices = probs @ _MEMBERS
    # Averaging stops the likeliest voice from flickering where the network cannot tell whose the speech is.
    padded = np.pad(voices, ((0, 0), (_STEADYING, _STEADYING), (0, 0)), mode="edge")
    steady = sliding_window_view(padded, 2 * _STEADYING + 1, axis=1).sum(axis=3)
    crowd = (probs[..., 0] < 0.5).astype(int) + (probs[..., 4:].sum(axis=2) > 0.5)
    for speaking, silence in zip(crowd, probs[..., 0], strict=True):
        for start, end in equal_stretches(widened(speaking > 0, _STEADYING)):
            # Even a lone word makes the network sure for a moment. Music that only resembles speech does not.
            speaking[start:end] *= silence[start:end].min() < 1 - _SURE
    ranks = np.argsort(np.argsort(-(voices * _STEADYING + steady), axis=2), axis=2)
    return list((ranks < crowd[..., None])[:, nearest])


def _follow_voices(windows: list[Flags], length: int) -> list[Indexes]:
    """The frames of each track. A window's voice continues the track with which it agrees in the shared second."""
    pieces: dict[int, list[Indexes]] = {}
    fresh = count()
    tracks: list[int] = []
    for number, window in enumerate(windows):
        earlier, tracks = tracks, [next(fresh) for _ in range(3)]
        if number:
            before, after = windows[number - 1][_STEP:], window[:_SHARED]
            agreement = before.T.astype(int) @ after
            while agreement.max() >= _SHARED // 4:
                old, new = np.unravel_index(agreement.argmax(), agreement.shape)
                tracks[new] = earlier[old]
                agreement[old] = agreement[:, new] = 0
        first = _SHARED // 2 if number else 0
        last = _STEP + _SHARED // 2 if number < len(windows) - 1 else _WINDOW
        for track, speaking in zip(tracks, window[first:last].T, strict=True):
            frames = np.flatnonzero(speaking) + first + number * _STEP
            if len(frames := frames[frames < length]):
                pieces.setdefault(track, []).append(frames)
    return [np.concatenate(parts) for parts in pieces.values()]


def _runs(track: int, frames: Indexes, crowd: NDArray[np.int8]) -> Iterator[SpeechRun]:
    breaks = [
        index + 1
        for index in np.flatnonzero(np.diff(frames) > 1)
        if len(gap := crowd[frames[index] + 1 : frames[index + 1]]) > _LONGEST_PAUSE or gap.any()
    ]
    for part in np.split(frames, breaks):
        clear = part[crowd[part] == 1]
        yield SpeechRun(part, clear if len(clear) >= FRAME_RATE // 2 else part, track)
