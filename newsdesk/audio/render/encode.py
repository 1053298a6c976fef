"""Writes clips to a sound file."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
import soundfile

from newsdesk.audio.decode.decoder import Samples
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import Clip, SampleFormat, offsets, render, sample_format_of
from newsdesk.core.broadcast import Word
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress, silent
from newsdesk.storage.files import replacing

if TYPE_CHECKING:
    from av.container import OutputContainer

# Adds a stream to the file. Each step of the result writes a frame, and gives its time.
PictureWriter: TypeAlias = "Callable[[OutputContainer], Iterator[float]]"
_Item = TypeVar("_Item")

SOUND_SUFFIXES = (".mp3", ".m4a", ".wav", ".flac")
# Intensity stereo and noise substitution are for low bit rates: at ours they only alter the sound.
_AAC = {"aac_is": "0", "aac_pns": "0", "aac_ms": "0", "aac_coder": "fast"}
# FFmpeg's container and codec, each with its settings.
_LOSSY: dict[str, tuple[str, dict[str, str], str, dict[str, str]]] = {
    # More players read chapters from ID3 version 2.3 than from 2.4.
    ".mp3": ("mp3", {"id3v2_version": "3"}, "libmp3lame", {"compression_level": "7"}),
    ".m4a": ("ipod", {}, "aac", _AAC),
    # With its index first, it plays while it downloads.
    ".mp4": ("mp4", {"movflags": "+faststart"}, "aac", _AAC),
}
_LOSSY_RATES = (16000, 22050, 24000, 32000, 44100, 48000)
# Constant, so that players find chapters and captions exactly.
_BITS_PER_SECOND = {1: 128_000, 2: 192_000}
_LARGEST_WAV_BYTES = 2**32 - 1024


def write_sound(
    clips: Sequence[Clip],
    path: Path,
    *,
    title: str = "",
    chapters: Sequence[Word] = (),
    progress: Progress = silent,
    picture: "PictureWriter | None" = None,
) -> None:
    """Save the joined clips in the format that the suffix names. MP3, M4A and MP4 hold the chapters."""
    suffix, target = path.suffix.lower(), sample_format_of(clips)
    if suffix in _LOSSY:
        target = target._replace(rate=next((rate for rate in _LOSSY_RATES if rate >= target.rate), _LOSSY_RATES[-1]))
    frames = offsets(clips)[-1] * target.rate

    def blocks() -> Iterator[Samples]:
        done = 0
        for block in made_ahead(render(clips, target, block_seconds=1.0 if picture else 10.0)):
            progress(f"Saving {path.name}", min(1.0, done / frames))
            done += len(block)
            if len(block):
                yield block

    with replacing(path) as scratch:
        if suffix in _LOSSY:
            _write_lossy(blocks(), scratch, target, title, chapters, picture)
            return
        bits = 24 if any(Recording(source).deep for source in {clip.sound for clip in clips}) else 16
        large = suffix == ".wav" and frames * target.channels * bits / 8 > _LARGEST_WAV_BYTES
        try:
            with soundfile.SoundFile(scratch, "w", *target, f"PCM_{bits}", format="RF64" if large else None) as file:
                if title:
                    file.title = title
                for block in blocks():
                    file.write(block)
        except soundfile.LibsndfileError as error:
            cause = f"it cannot be written; the disk may be full or read-only ({error.error_string})"
            raise FileError(path, cause) from error


def _write_lossy(
    blocks: Iterable[Samples],
    path: Path,
    target: SampleFormat,
    title: str,
    chapters: Sequence[Word],
    picture: "PictureWriter | None",
) -> None:
    import av

    container_format, flags, codec, options = _LOSSY[path.suffix.lower()]
    layout = "mono" if target.channels == 1 else "stereo"
    # FFmpeg never takes an absolute path for an address.
    with av.open(str(path.absolute()), "w", container_format, container_options=flags) as container:
        frame_times = picture(container) if picture else iter(())
        container.metadata["title"] = title
        container.set_chapters([_chapter(number, chapter) for number, chapter in enumerate(chapters)])
        bit_rate = min(_BITS_PER_SECOND[target.channels], 4 * target.rate * target.channels)
        stream: Any = container.add_stream(codec, target.rate, options | {"b": str(bit_rate)}, layout=layout)
        position, scale = 0, _lame_scale(bit_rate) if container_format == "mp3" else 1.0
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.T / scale, np.float32), "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = target.rate, position, Fraction(1, target.rate)
            position += len(block)
            container.mux(_with_whole_delay(stream.encode(frame)))
            # The picture keeps up, so that the two lie together in the file.
            next((time for time in frame_times if time * target.rate >= position), None)
        deque(frame_times, maxlen=0)
        container.mux(_with_whole_delay(stream.encode(None)))


def _with_whole_delay(packets: list[Any]) -> list[Any]:
    """FFmpeg 9 spreads the encoder's delay over the first packets, but its MP3 header takes the first one's alone."""
    for packet in packets:
        if packet.pts < 0 and packet.has_sidedata("skip_samples"):
            skip = packet.get_sidedata("skip_samples")
            if hasattr(skip, "update"):  # PyAV 16 cannot, and its FFmpeg has no need.
                skip.update((-packet.pts).to_bytes(4, "little") + bytes(skip)[4:])
                packet.set_sidedata(skip)
    return packets


def _chapter(number: int, chapter: Word) -> Any:
    times = {"start": round(chapter.start * 1000), "end": round(chapter.end * 1000), "time_base": Fraction(1, 1000)}
    return {"id": number, "metadata": {"title": chapter.text}, **times}


def _lame_scale(bit_rate: int) -> float:
    """LAME's presets turn the sound down by this factor, which would miss the loudness target."""
    return 0.97 if bit_rate >= 192_000 else 0.95


def made_ahead(blocks: Iterator[_Item], count: int = 12) -> Iterator[_Item]:
    """The same blocks, made on another core while earlier ones are encoded."""
    with ThreadPoolExecutor(1) as pool:
        waiting = [pool.submit(next, blocks, None) for _ in range(count)]
        while (block := waiting.pop(0).result()) is not None:
            waiting.append(pool.submit(next, blocks, None))
            yield block
