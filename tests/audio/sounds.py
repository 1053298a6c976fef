"""Made-up sound for tests, in any format."""

import av
import numpy as np


def noise(seconds, rate, channels=1, seed=0):
    """Low-pass noise that swells and fades: lossy codecs keep its shape, and no two moments of it are alike."""
    count = round(seconds * rate)
    knots = np.random.default_rng(seed).uniform(-0.4, 0.4, int(seconds * 1500) + 2)
    wave = np.interp(np.arange(count) * 1500 / rate, np.arange(len(knots)), knots)
    wave *= np.arange(count) / rate % 4 < 3
    return np.repeat(wave[:, None], channels, axis=1).astype(np.float32)


def tone(seconds, rate, pitch=220.0, level=0.3):
    return (level * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype(np.float32)[:, None]


def encode(path, samples, rate, codec, picture=False, **options):
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[samples.shape[1]]
    with av.open(str(path), "w", container_options=options) as container:
        video = container.add_stream("mpeg4", 5, width=32, height=32) if picture else None
        stream = container.add_stream(codec, rate, {"aac_coder": "fast"} if codec == "aac" else {}, layout=layout)
        for second, start in enumerate(range(0, len(samples), rate)):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[start : start + rate].T), "fltp", layout)
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
            for number in range(5 * second, 5 * second + 5) if video else ():
                image = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                image.pts = number
                container.mux(video.encode(image))
        for each in filter(None, (stream, video)):
            container.mux(each.encode(None))
    return path


def find(piece, whole):
    """The frame of `whole` at which `piece` fits best."""
    size = 1 << (len(whole) + len(piece)).bit_length()
    spectrum = np.fft.rfft(whole[:, 0], size) * np.fft.rfft(piece[:, 0], size).conj()
    return int(np.fft.irfft(spectrum)[: len(whole)].argmax())


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples[:, 0] * np.hanning(len(samples)))).argmax() * rate / len(samples)
