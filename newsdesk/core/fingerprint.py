"""What a recording is known by, whatever its name."""

from typing import Annotated

from msgspec import Meta, Struct

# The version of the rules by which a recording's times are counted.
TIMELINE = 2


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    # Of the file's size and a sample of its bytes. A match saves decoding anything. Empty if it holds more than this.
    file: str
    seconds: Annotated[float, Meta(gt=0)]
    # The spectrum at fixed places, in hexadecimal. New tags or another codec leave it much the same.
    levels: Annotated[str, Meta(pattern="^(?:[0-9a-f]{2})*$")]
    # The sound tracks that were heard, of a file that has several.
    tracks: tuple[int, ...] = ()
    timeline: int = 1

    @property
    def is_former(self) -> bool:
        return self.timeline < TIMELINE
