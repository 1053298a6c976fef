"""A file's streams and packets, through FFmpeg, which is let near no other file and no host."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from newsdesk.audio.decode.file_part import FilePart
from newsdesk.core.errors import FileError
from newsdesk.storage.files import naming_errors

Packet: TypeAlias = "av.Packet[Any]"

# Only formats that hold their own sound. Playlists (HLS, DASH, concat, SDP) would name other files and hosts.
_SELF_CONTAINED = (
    "mov,mxf,matroska,mpegts,mpeg,avi,asf,flv,ogg,aac,loas,ac3,eac3,mp3,amr,nistsphere,wav,w64,flac,caf,aiff"
)
_GUARDS = {"format_whitelist": _SELF_CONTAINED, "protocol_whitelist": "none"}
_OPTIONS_BY_FORMAT = {
    # A track goes on where a splice gives it another packet id.
    "mpegts": {"merge_pmt_versions": "1"},
    # Its packets are whole as they come, and the parser would misplace those that follow a tag or damage.
    "aac": {"fflags": "+noparse+nofillin"},
}
# Before version 19, which Python 3.11 cannot have, PyAV refuses a file whose tags are not UTF-8 unless told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
# After this many errors with no packet between them, the rest of the file is out of reach.
_MOST_ERRORS = 1000
# How the packets of each broadcast codec begin. The last two also decode plain AC-3 and MPEG Layer II.
_SYNC_WORDS = {
    "aac": re.compile(rb"\xff[\xf0\xf1\xf8\xf9]"),
    "aac_latm": re.compile(rb"\x56[\xe0-\xff]"),
    "eac3": re.compile(rb"\x0b\x77"),
    "mp3float": re.compile(rb"\xff[\xf2-\xf5\xfa-\xfd]"),
}


def open_container(file: FilePart, format_name: str = "") -> InputContainer:
    """Knowing the format may save opening the file twice."""
    options = _GUARDS | _OPTIONS_BY_FORMAT.get(format_name, {})
    file.seek(0)
    try:
        # Given a file object, FFmpeg never takes the file's name for an address.
        container: InputContainer = av.open(file, "r", container_options=options, **_ANY_TAGS)
    except av.FFmpegError as error:
        cause = "this is not a recording that newsdesk can read, or its header is damaged or missing"
        raise FileError(Path(file.name), cause) from error
    if format_name or (format_name := format_of(container)) not in _OPTIONS_BY_FORMAT:
        return container
    container.close()
    return open_container(file, format_name)


@contextmanager
def opened(path: Path, extent: range | None = None) -> Iterator[InputContainer]:
    with naming_errors(path), FilePart(path, extent) as file, open_container(file) as container:
        yield container


def format_of(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """A cover is no picture."""
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)


def sound_streams(container: InputContainer) -> dict[int, av.AudioStream]:
    """Those that FFmpeg has a decoder for, by track number."""
    return {number: stream for number, stream in enumerate(container.streams.audio, 1) if stream.codec_context}


def packets_of(container: InputContainer, streams: Sequence[Stream]) -> Iterator[Packet]:
    """The packets of those streams from here on, past any damage that can be stepped over."""
    wanted = {stream.index for stream in streams}
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in wanted else Discard.all
    errors = 0
    while errors < _MOST_ERRORS:
        try:
            for packet in container.demux(*streams):
                if packet.size:
                    errors = 0
                    yield packet
                elif packet.pts is None and packet.pos is None:
                    # PyAV's mark of the end. Going on would trip it over any stream that appeared midway.
                    return
            return
        except av.FFmpegError:
            errors += 1


class PacketDecoder:
    """Follows a track even where a splice changes its codec."""

    def __init__(self, stream: av.AudioStream, after_seek: bool = False) -> None:
        self._context: Any = stream.codec_context
        if after_seek and self._context.name == "aac" and self._context.extradata:
            # A seek does not make it forget the layout that it met elsewhere in the track.
            self._context = av.CodecContext.create("aac", "r")
            self._context.extradata = stream.codec_context.extradata

    def decode(self, packet: "Packet | None") -> list[av.AudioFrame] | None:
        """None if the packet is damaged. With no packet, what the decoder still holds."""
        try:
            frames: list[av.AudioFrame] = self._context.decode(packet)
        except av.FFmpegError:
            return self._decode_otherwise(packet) if packet else None
        return frames

    def _decode_otherwise(self, packet: Packet) -> list[av.AudioFrame] | None:
        for name, sync_word in _SYNC_WORDS.items():
            if name != self._context.name and sync_word.match(bytes(packet)):
                with suppress(av.FFmpegError):
                    context: Any = av.CodecContext.create(name, "r")
                    frames, self._context = list(context.decode(packet)), context
                    return frames
        return None
