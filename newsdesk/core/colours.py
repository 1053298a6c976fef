"""The one set of colours, light and dark, for the window and for charts. The hues stay apart for colour-blind users."""

from dataclasses import dataclass

from newsdesk.core.broadcast import Label, Role
from newsdesk.core.variables import Variable


@dataclass(frozen=True)
class Colours:
    dark: bool
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    anchor: str
    reporter: str
    soundbite: str
    star: str
    error: str
    good: str
    wave: str
    story: str
    # For the values of a variable, after the three colours of the roles.
    more_hues: tuple[str, ...]

    def role(self, role: Role | str | None) -> str:
        colour: str = getattr(self, role) if role else self.muted
        return colour

    def of(self, variable: Variable, value: Label | None) -> str:
        """A value's own colour, or else one by its place among the values."""
        if value is None or not variable.allows(value):
            return self.muted
        if variable.is_flag:
            return self.star
        if not variable.values:
            return self.story
        return variable.values[value].colour or self.hue(list(variable.values).index(value))

    def ink(self, colour: str, *, solid: bool) -> str:
        """For text on a fill of that colour, or in an outline of it. A codebook may ask for any colour."""
        red, green, blue = bytes.fromhex(colour[1:])
        is_light = 0.299 * red + 0.587 * green + 0.114 * blue > 140
        if solid:
            return DARK.surface if is_light else LIGHT.surface
        return colour if is_light == self.dark else self.text

    def hue(self, number: int) -> str:
        hues = (self.anchor, self.reporter, self.soundbite, *self.more_hues)
        return hues[number % len(hues)]


LIGHT = Colours(
    dark=False, window="#f3f4f7", surface="#ffffff", raised="#e9ebf0", border="#d7dae2", text="#1b1f2a",
    muted="#626a7c", accent="#2456d6", on_accent="#ffffff", selection="#e3ebfd", anchor="#0b6cb5",
    reporter="#00806a", soundbite="#c2540a", star="#b57d00", error="#c0263f", good="#1d7a46", wave="#8793ad",
    story="#6b5bb5",
    more_hues=("#7a4fc4", "#c0263f", "#8f7400", "#00809d", "#b8378f", "#4f7d12", "#8a5a3c", "#5a6b85", "#3b3fb0"),
)  # fmt: skip
DARK = Colours(
    dark=True, window="#15171c", surface="#1d2027", raised="#2a2e38", border="#343946", text="#e6e8ee",
    muted="#98a0b3", accent="#7aa5ff", on_accent="#10131a", selection="#263453", anchor="#62b4ee",
    reporter="#3fc7a3", soundbite="#f5974f", star="#f3c94b", error="#ff7d90", good="#5fcf8f", wave="#6b7793",
    story="#a99cf0",
    more_hues=("#b79bf5", "#ff7d90", "#e3c84f", "#5ad6e8", "#f08fd3", "#a5d15c", "#cfa588", "#a3b3cc", "#8a92ff"),
)  # fmt: skip
