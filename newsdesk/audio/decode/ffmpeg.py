"""Opening a file with FFmpeg, which is let near no other file and no host."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from newsdesk.audio.decode.file_part import FilePart
from newsdesk.core.errors import FileError
from newsdesk.storage.files import naming_errors

# Only formats that hold their own sound. Playlists (HLS, DASH, concat, SDP) would name other files and hosts.
_SELF_CONTAINED = (
    "mov,mxf,matroska,mpegts,mpeg,avi,asf,flv,ogg,aac,loas,ac3,eac3,mp3,amr,nistsphere,wav,w64,flac,caf,aiff"
)
_OPTIONS = {
    "format_whitelist": _SELF_CONTAINED,
    "protocol_whitelist": "none",
    # A transport stream's track goes on where a splice gives it another packet id.
    "merge_pmt_versions": "1",
}
# Before version 19, which Python 3.11 cannot have, PyAV refuses a file whose tags are not UTF-8 unless told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_container(file: FilePart) -> InputContainer:
    # Given a file object, FFmpeg never takes the file's name for an address.
    try:
        container: InputContainer = av.open(file, "r", container_options=_OPTIONS, **_ANY_TAGS)
    except av.FFmpegError as error:
        cause = "this is not a recording that newsdesk can read, or its header is damaged or missing"
        raise FileError(Path(file.name), cause) from error
    return container


@contextmanager
def opened(path: Path, extent: range | None = None) -> Iterator[InputContainer]:
    with naming_errors(path), FilePart(path, extent) as file, open_container(file) as container:
        yield container


def format_of(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """A cover is no picture."""
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)
