"""Which of an episode's enclosures are recordings, and how their files' names should end."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from newsdesk.audio.decode.recording import RECORDING_SUFFIXES
from newsdesk.formats.podcast.feed import Episode, Link

_SUFFIXES = {"audio/mpeg": ".mp3", "audio/mp4": ".m4a", "video/quicktime": ".mov"}
# Playlists and torrents only name other files.
_INDIRECT = re.compile(r"mpegurl|scpls|dash|torrent|\.m3u8?$")
# Types and names that say nothing of what will arrive.
_BLANK_TYPE = re.compile(r"[^/]*|.*/(?:octet-stream|(?:force-|x-)?download)")
_BLANK_SUFFIX = re.compile(r"|\.(?:php|as[ph]x?|jsp|cgi|\d+)")


def with_recordings_only(episode: Episode) -> Episode:
    """Without the enclosures that are pictures, documents or playlists, or that repeat one before."""
    links: dict[str, Link] = {}
    for link in filter(suffix_of, episode.enclosures):
        links.setdefault(link.address, link)
    return replace(episode, enclosures=tuple(links.values()))


def suffix_of(link: Link) -> str:
    """Empty for what is no recording. The content says how it is decoded, so a wrong guess does no harm."""
    path = link.address.partition("?")[0].partition("#")[0].lower()
    named, (kind, _, subtype) = PurePosixPath(path).suffix, link.type.partition("/")
    if _INDIRECT.search(link.type) or _INDIRECT.search(named):
        return ""
    if named in RECORDING_SUFFIXES:
        return named
    if kind in ("audio", "video") or subtype in ("ogg", "mp4"):
        typed = _SUFFIXES.get(link.type, f".{subtype.removeprefix('x-')}")
        return typed if typed in RECORDING_SUFFIXES else ".mp4" if kind == "video" else ".mp3"
    return ".mp3" if _BLANK_TYPE.fullmatch(link.type) and _BLANK_SUFFIX.fullmatch(named) else ""
