"""What there is to hear of a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from newsdesk.core.errors import FileError


class Sound(Struct, frozen=True):
    path: Path
    # The numbers, from 1, of the sound tracks to mix. Empty takes those that a file of several plays by default.
    tracks: tuple[int, ...] = ()

    @classmethod
    def of(cls, source: "str | Path | Sound") -> "Sound":
        return source if isinstance(source, Sound) else cls(Path(source))


class Moment(NamedTuple):
    sound: Sound
    time: float


class Track(NamedTuple):
    # From 1, among the sound tracks.
    number: int
    # As the file gives it, such as "eng".
    language: str = ""
    title: str = ""
    is_default: bool = False
    is_description: bool = False
    is_commentary: bool = False
    # Studio formats keep each channel as a track of its own, uncompressed.
    is_channel: bool = False

    def rank(self) -> tuple[bool, ...]:
        """The lowest is the likeliest to be the programme's own sound."""
        return self.is_description, self.is_commentary, not self.is_default

    def __str__(self) -> str:
        kinds = {"default": self.is_default, "audio description": self.is_description, "commentary": self.is_commentary}
        details = ", ".join(filter(None, (self.language, self.title, *(kind for kind in kinds if kinds[kind]))))
        return f"{self.number} ({details})" if details else str(self.number)


def no_such_track(path: Path, name: str, tracks: Sequence[Track]) -> FileError:
    present = f"its tracks are {', '.join(map(str, tracks))}" if len(tracks) > 1 else "it has only one"
    return FileError(path, f"it has no sound track {name}; {present}")
