"""Made-up video whose frames carry their number, as bars across the top, with sound that tells its time."""

from fractions import Fraction

import av
import numpy as np

from tests.audio.sounds import noise

BITS = 16
RATE = 16000


def numbered(
    path,
    seconds=4,
    *,
    first=0,
    rate=25,
    size=(128, 72),
    codec="libx264",
    sound_codec="aac",
    start=0,
    sound_delay=0,
    sound_seconds=None,
    keep=lambda number: True,
    prepare=lambda stream: None,
    draw=None,
    **options,
):
    """Frame `first + n` is shown at `start + n / rate`. The sound is `sound_of(first)`."""
    defaults = {"g": "30", "bf": "2"} | ({"preset": "ultrafast", "sc_threshold": "0"} if codec == "libx264" else {})
    with av.open(str(path), "w") as container:
        video = container.add_stream(codec, rate, defaults | options, width=size[0], height=size[1])
        prepare(video)
        sound_rate = 48000 if path.suffix == ".mxf" else RATE
        settings = {"aac_coder": "fast"} if sound_codec == "aac" else {}
        audio = container.add_stream(sound_codec, sound_rate, settings, layout="mono")
        samples = sound_of(first, sound_seconds or seconds - sound_delay, sound_rate)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", "mono")
        frame.sample_rate, frame.time_base = sound_rate, Fraction(1, sound_rate)
        frame.pts = round((start + sound_delay) * sound_rate)
        packets = [*audio.encode(frame), *audio.encode(None)]
        for count in filter(keep, range(round(seconds * rate))):
            image = av.VideoFrame.from_ndarray((draw or drawn)(first + count, size), "yuv420p")
            image.pts = round(start * rate) + count
            packets += video.encode(image)
        packets += video.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def sound_of(first, seconds, rate=RATE):
    return noise(seconds, rate, seed=first)


def drawn(number, size):
    width, height = size
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    planes[: height // 4] = np.where(number >> (np.arange(width) * BITS // width) & 1, 235, 16)
    return planes


def number_in(pixels):
    """Of an array shaped (height, width) or (height, width, colours)."""
    height, width = pixels.shape[:2]
    bars = pixels.reshape(height, width, -1)[height // 8, (2 * np.arange(BITS) + 1) * width // (2 * BITS), 0]
    return int((bars > 128) @ (1 << np.arange(BITS)))


def number_of(image):
    return number_in(image.to_ndarray(format="gray"))
