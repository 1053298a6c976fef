"""Our time stretch against FFmpeg's atempo, through PyAV, on two minutes of a real bulletin.

    ./run bench stretch

Spectral error compares each moment's mel spectrum with the source's at the best-fitting time nearby, so that it
measures the sound and not the timing. Timing is how far that time lies from where the playhead would be. Roughness is
the energy off the harmonics of a steady synthetic vowel, from 70 to 260 Hz. Onset is the most by which a tone that
breaks a silence is heard early or late.
"""

import os
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from scipy.ndimage import uniform_filter1d

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.mixing import resampled
from newsdesk.audio.play.stretch import stretch
from newsdesk.speech import spectra
from tests.audio.sounds import tone

RATE = 44100
# In frames of 10 ms: how far the best-fitting time is looked for, and over how long a fit is judged.
REACH, CONTEXT = 8, 9


def atempo(blocks, speed, rate, _channels):
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=rate, layout="mono", time_base=Fraction(1, rate))
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()
    for block in [*blocks, None]:
        frame = None if block is None else av.AudioFrame.from_ndarray(block.T, "flt", "mono")
        if frame:
            frame.sample_rate = rate
        graph.push(frame)
        try:
            while True:
                yield graph.pull().to_ndarray().T
        except (BlockingIOError, EOFError):
            pass


def stretched(method, samples, speed):
    return method(np.array_split(samples, len(samples) // (RATE // 2)), speed, RATE, 1)


def decibels(samples):
    bands = spectra.kaldi_bands(np.concatenate(list(resampled([samples[:, 0]], RATE, spectra.RATE)))) * 10 / np.log(10)
    return np.maximum(bands, bands.max() - 60)


def errors(source, result, speed):
    """The mean spectral error in decibels, and the mean and 95th percentile of the timing error in milliseconds."""
    before, after = decibels(source), decibels(result)
    frames = np.arange(50, len(after) - 50)
    # A frame's middle is 1.25 frames after its start.
    due, shifts = (frames + 1.25) * speed - 1.25, np.arange(-REACH, REACH + 1)
    nearby = np.rint(due).astype(int)[:, None] + shifts
    distance = np.sqrt(((before[nearby] - after[frames, None]) ** 2).mean(axis=2))
    loud = after[frames].max(axis=1) > after.max() - 25
    fitting = nearby[np.arange(len(frames)), uniform_filter1d(distance, CONTEXT, axis=0).argmin(axis=1)]
    timing = np.abs(fitting - due)[loud] * 10
    return distance.min(axis=1)[loud].mean(), timing.mean(), np.quantile(timing, 0.95)


def roughness(method, speed):
    shares = []
    for pitch in range(70, 261, 10):
        vowel = sum(np.sin(2 * np.pi * n * pitch * np.arange(4 * RATE) / RATE + n * n) / n for n in range(1, 16))
        result = np.concatenate(list(stretched(method, (vowel / 4).astype(np.float32)[:, None], speed)))
        power = np.abs(np.fft.rfft(result[RATE // 4 :][:RATE, 0] * np.hanning(RATE))) ** 2
        shares.append(power[(np.arange(len(power)) + 5) % pitch > 10].sum() / power.sum())
    return 10 * np.log10(np.mean(shares))


def onset_error(method, speed):
    def error(start):
        samples = np.concatenate([np.zeros((start, 1), np.float32), tone(1, RATE)])
        result = np.concatenate(list(stretched(method, samples, speed)))
        return abs(np.flatnonzero(np.abs(result) > 0.1)[0] - start / speed) / RATE * 1000

    return max(map(error, range(3 * RATE, 3 * RATE + 4800, 400)))


def cpu_seconds(work):
    began = time.process_time()
    return work(), time.process_time() - began


def main():
    speech = Recording(Path(os.environ["NEWSDESK_DATA"], "audio", "voa-newscast.mp3")).read(20, 140, rate=RATE)[:, :1]
    speech = np.ascontiguousarray(speech)
    print("| Speed | Method | Spectral error | Roughness | Timing: mean, 95% | Onset | First block | CPU a minute |")
    for speed in (0.5, 0.75, 1.5, 2.0, 2.5):
        for method in (stretch, atempo):
            first = min(cpu_seconds(lambda: next(stretched(method, speech, speed)))[1] for _ in range(5))  # noqa: B023
            result, cpu = cpu_seconds(lambda: np.concatenate(list(stretched(method, speech, speed))))  # noqa: B023
            spectral, mean, worst = errors(speech, result, speed)
            print(
                f"| {speed}× | {method.__name__} | {spectral:.2f} dB | {roughness(method, speed):.0f} dB "
                f"| {mean:.0f}, {worst:.0f} ms | {onset_error(method, speed):.0f} ms "
                f"| {first * 1000:.1f} ms | {cpu * 60 * RATE / len(result):.2f} s |"
            )
    loading = "import time, numpy; began = time.process_time(); import av; print(time.process_time() - began)"
    print(f"\nLoading PyAV, once: {float(subprocess.check_output([sys.executable, '-c', loading])) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
