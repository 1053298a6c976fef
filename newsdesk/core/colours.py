"""The one set of colours, light and dark, for the window and for charts. The hues stay apart for colour-blind users."""

from dataclasses import dataclass

from newsdesk.core.broadcast import Role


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

    def role(self, role: Role | str | None) -> str:
        colour: str = getattr(self, role) if role else self.muted
        return colour


LIGHT = Colours(
    dark=False, window="#f3f4f7", surface="#ffffff", raised="#e9ebf0", border="#d7dae2", text="#1b1f2a",
    muted="#626a7c", accent="#2456d6", on_accent="#ffffff", selection="#e3ebfd", anchor="#0b6cb5",
    reporter="#00806a", soundbite="#c2540a", star="#b57d00", error="#c0263f", good="#1d7a46", wave="#8793ad",
    story="#6b5bb5",
)  # fmt: skip
DARK = Colours(
    dark=True, window="#15171c", surface="#1d2027", raised="#2a2e38", border="#343946", text="#e6e8ee",
    muted="#98a0b3", accent="#7aa5ff", on_accent="#10131a", selection="#263453", anchor="#62b4ee",
    reporter="#3fc7a3", soundbite="#f5974f", star="#f3c94b", error="#ff7d90", good="#5fcf8f", wave="#6b7793",
    story="#a99cf0",
)  # fmt: skip
