"""Made-up sound for tests, in any format."""

from fractions import Fraction
from typing import NamedTuple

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


class Take(NamedTuple):
    """A sound track for `muxed`."""

    samples: np.ndarray
    rate: int = 16000
    codec: str = "mp2"
    # Its first time stamp, in seconds.
    start: float = 0
    disposition: int = 0
    tags: tuple = ()


def muxed(path, *takes, picture=None, format=None, **options):
    """A file with those tracks, and with a picture from the first to the second of the seconds in `picture`."""
    with av.open(str(path), "w", format, container_options=options) as container:
        video = container.add_stream("mpeg2video", 25, width=32, height=32) if picture else None
        streams, packets = [], []
        for take in takes:
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[take.samples.shape[1]]
            # Without noise substitution, AAC decodes to the same samples each time.
            settings = {"aac_coder": "fast", "aac_pns": "0"} if take.codec == "aac" else {}
            streams.append(stream := container.add_stream(take.codec, take.rate, settings, layout=layout))
            stream.disposition = take.disposition
            stream.metadata.update(take.tags)
        for take, stream in zip(takes, streams, strict=True):
            frame = av.AudioFrame.from_ndarray(
                np.ascontiguousarray(take.samples.T), "fltp", stream.codec_context.layout
            )
            frame.sample_rate, frame.time_base = take.rate, Fraction(1, take.rate)
            frame.pts = round(take.start * take.rate)
            packets += [*stream.encode(frame), *stream.encode(None)]
        for number in range(25 * picture[0], 25 * picture[1]) if picture else ():
            image = av.VideoFrame(32, 32, "yuv420p")
            image.pts = number
            packets += video.encode(image)
        packets += video.encode(None) if video else []
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def speech(seconds, rate=16000, seed=0, silent=(0, 0)):
    """Noise that comes in syllables, but not between the two times of `silent`."""
    times = np.arange(round(seconds * rate)) / rate
    syllables = np.random.default_rng(seed).choice([0.02, 0.3, 1], int(seconds * 6) + 1)[(times * 6).astype(int)]
    knots = np.random.default_rng(seed).uniform(-0.4, 0.4, int(seconds * 1500) + 2)
    wave = np.interp(times * 1500, np.arange(len(knots)), knots) * syllables
    return (wave * ((times < silent[0]) | (times >= silent[1]))).astype(np.float32)[:, None]


def heard_at(recording, samples, rate=16000):
    """When the recording's mix has those samples, and how loud they are in it."""
    whole = recording.read(0, recording.duration, rate=rate, mono=True)[:, None]
    found = whole[(first := find(samples, whole)) :][: len(samples)]
    return first / rate, float((found * samples[: len(found)]).sum() / np.square(samples).sum())


def find(piece, whole):
    """The frame of `whole` at which `piece` fits best."""
    size = 1 << (len(whole) + len(piece)).bit_length()
    spectrum = np.fft.rfft(whole[:, 0], size) * np.fft.rfft(piece[:, 0], size).conj()
    return int(np.fft.irfft(spectrum)[: len(whole)].argmax())


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples[:, 0] * np.hanning(len(samples)))).argmax() * rate / len(samples)
