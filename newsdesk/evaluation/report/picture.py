"""A drawn chart whose parts lead to turns. The window shows these without loading the plotting library."""

from array import array

from msgspec import Struct

# The picture of each of a study's variables has this key, and a number.
CODE_PICTURES = "codes-"


class Spot(Struct, frozen=True, gc=False):
    # Left, top, width and height, as shares of the picture's.
    box: tuple[float, float, float, float]
    title: str
    # Indexes into what was charted, such as a model's cases.
    cases: "array[int]"


class Picture(Struct, frozen=True):
    key: str
    title: str
    caption: str
    # In pixels at normal scaling.
    size: tuple[int, int]
    # PNG or SVG.
    image: bytes
    spots: list[Spot]
