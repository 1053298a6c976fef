"""A file's sound tracks: which there are, which to take, and several as one."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.stream import Disposition

from newsdesk.audio.decode.chain import ChainDecoder
from newsdesk.audio.decode.container import IndexedTrack, StampedTrack
from newsdesk.audio.decode.decoder import Decoder, Samples
from newsdesk.audio.decode.ffmpeg import format_of, opened, sound_streams
from newsdesk.audio.decode.file_part import FilePart
from newsdesk.audio.decode.joined import chain_of, joined_parts
from newsdesk.audio.decode.microphones import Relation, relation_of
from newsdesk.audio.decode.packet_index import INDEXED_FORMATS, packet_indexes
from newsdesk.audio.decode.timeline import LEAD_SECONDS, pieces_of, unbroken
from newsdesk.audio.decode.transport import services_of
from newsdesk.core.errors import FileError
from newsdesk.core.sound import Sound, Track, no_such_track

_DESCRIPTION_FLAGS = Disposition.visual_impaired | Disposition.descriptions
# The codes under which British and French broadcasters send audio description.
_DESCRIPTION_LANGUAGES = ("nar", "qad")
_DESCRIPTION_TITLE = re.compile(r"\b(?:AD|DVS)\b|(?i:des[ck]ri[pbcçz]|hörfilm|visually.impaired)")
# The key of the random index pack, whose length is in the file's last four bytes.
_MXF_LAST_PACK = bytes.fromhex("060e2b34020501010d01020101110100")
_UNKNOWN_LANGUAGES = ("und", "unk", "mis", "mul", "zxx")


class MixDecoder:
    """The channels of several tracks, side by side."""

    def __init__(self, tracks: Sequence[Decoder]) -> None:
        self.tracks = tracks
        self.rate = max(track.rate for track in tracks)
        self.channels = sum(track.channels for track in tracks)
        self.frames = max(round(track.frames * self.rate / track.rate) for track in tracks)
        self.deep = any(track.deep for track in tracks)

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        time, frames = first / self.rate - LEAD_SECONDS, range(first, self.frames)
        streams = [unbroken(pieces_of(t, time, size), self.rate, t.channels, frames, size) for t in self.tracks]
        return map(np.hstack, zip(*streams, strict=True))

    def damage(self) -> list[float]:
        return sorted(time for track in self.tracks for time in track.damage())


def open_tracks(sound: Sound) -> tuple[list[Track], dict[int, Decoder]]:
    """All the file's tracks, and by number a decoder for each that is to be heard."""
    path, numbers = sound.path, sound.tracks
    with opened(path) as container:
        if not container.streams.audio:
            raise FileError(path, "this file has no sound track")
        name, tracks = format_of(container), [_track(*each) for each in sound_streams(container).items()]
    if not tracks:
        raise FileError(path, "its sound is in a codec that newsdesk cannot decode")
    # A copy of the chosen track alone may have taken the place of the file that it was chosen in.
    if numbers and len(tracks) > 1:
        if missing := set(numbers) - {track.number for track in tracks}:
            raise no_such_track(path, str(min(missing)), tracks)
        return tracks, {number: _decoder(path, number, name) for number in numbers}
    return tracks, _programme(path, name, tracks)


def _part_decoder(path: Path, number: int, part: range) -> Decoder:
    """Of that track in one of several joined files, or of its first if it has no such track."""
    with opened(path, part) as container:
        numbers = sound_streams(container).keys()
    if not numbers:
        raise FileError(path, "this file has no sound track")
    return StampedTrack(path, number if number in numbers else min(numbers), part)


def _decoder(path: Path, number: int, format_name: str) -> Decoder:
    if parts := joined_parts(path):
        return chain_of(path, parts, partial(_part_decoder, path, number))
    if format_name not in INDEXED_FORMATS and (format_name != "mxf" or _is_finished_mxf(path)):
        return StampedTrack(path, number)
    if format_name != "mpegts" or len(extents := services_of(path)) == 1:
        return IndexedTrack(path, number)
    # Another service numbers its tracks in its own way.
    numbers = [number if number in (known := packet_indexes(path, each)) else min(known) for each in extents]
    return ChainDecoder([IndexedTrack(path, *link) for link in zip(numbers, extents, strict=True)])


def _is_finished_mxf(path: Path) -> bool:
    """One that was cut short lacks its own index, and FFmpeg would guess where a seek has landed."""
    with FilePart(path) as file:
        file.seek(-4, io.SEEK_END)
        file.seek(-int.from_bytes(file.read(4)), io.SEEK_END)
        return file.read(len(_MXF_LAST_PACK)) == _MXF_LAST_PACK


def _track(number: int, stream: av.AudioStream) -> Track:
    tags = {key.lower(): " ".join(value.split()) for key, value in stream.metadata.items()}
    language, title = tags.get("language", "").lower(), tags.get("title") or tags.get("name", "")
    # QuickTime keeps a track's name as that of its handler.
    names = f"{title} {tags.get('handler_name', '')}"
    return Track(
        number,
        "" if language in _UNKNOWN_LANGUAGES else language,
        title,
        is_default=bool(stream.disposition & Disposition.default),
        is_description=bool(
            stream.disposition & _DESCRIPTION_FLAGS
            or language in _DESCRIPTION_LANGUAGES
            or _DESCRIPTION_TITLE.search(names)
        ),
        is_commentary=bool(stream.disposition & Disposition.comment),
        is_channel=stream.codec_context.channels == 1 and stream.codec_context.name.startswith("pcm"),
    )


def _programme(path: Path, format_name: str, tracks: list[Track]) -> dict[int, Decoder]:
    """The default track, and any that hold other microphones of the same programme."""
    main, decoder = _main_track(path, format_name, tracks)
    taken = {main.number: decoder}
    for track in tracks:
        is_aside = track.is_description or track.is_commentary
        if track is main or is_aside or len({main.language, track.language} - {""}) > 1:
            continue
        with suppress(FileError):
            relation = relation_of(other := _decoder(path, track.number, format_name), decoder)
            if relation is Relation.MICROPHONE or (relation is Relation.COPY and main.is_channel and track.is_channel):
                taken[track.number] = other
    return dict(sorted(taken.items()))


def _main_track(path: Path, format_name: str, tracks: list[Track]) -> tuple[Track, Decoder]:
    """A broadcast may announce a track and send nothing on it."""
    *preferred, last = sorted(tracks, key=Track.rank)
    for track in preferred:
        with suppress(FileError):
            return track, _decoder(path, track.number, format_name)
    return last, _decoder(path, last.number, format_name)
