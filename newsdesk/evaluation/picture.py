"""A drawn chart whose parts lead to turns. The window shows these without loading the plotting library."""

from array import array

from msgspec import Struct


class Palette(Struct, frozen=True):
    """Named as in the window's theme."""

    surface: str = "#ffffff"
    text: str = "#1b1f2a"
    muted: str = "#626a7c"
    border: str = "#d7dae2"
    accent: str = "#2456d6"
    anchor: str = "#0b6cb5"
    reporter: str = "#00806a"
    soundbite: str = "#c2540a"


class Spot(Struct, frozen=True, gc=False):
    # Left, top, width and height, as shares of the picture's.
    box: tuple[float, float, float, float]
    title: str
    # Indexes into the model's cases.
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
