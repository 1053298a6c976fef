"""What a recording is known by, whatever its name."""

from typing import Annotated

from msgspec import Meta, Struct


class Fingerprint(Struct, frozen=True):
    # Of the file's size and a sample of its bytes. A match saves decoding anything.
    file: str
    seconds: Annotated[float, Meta(gt=0)]
    # The spectrum at fixed places, in hexadecimal. New tags or another codec leave it much the same.
    levels: Annotated[str, Meta(pattern="^(?:[0-9a-f]{2})*$")]
