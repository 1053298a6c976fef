"""What ELAN and Praat files share: tiers of timed text."""

from msgspec import Struct

from newsdesk.core.variables import Variable


class TierEntry(Struct, frozen=True):
    start: float
    end: float
    text: str
    line: int


class Tier(Struct):
    name: str
    entries: list[TierEntry]
    # Who the file says is speaking.
    participant: str = ""
    # The top tier that this one depends on.
    parent: str = ""
    # The name of an ELAN tier's type.
    kind: str = ""
    # Whether its entries have times of their own, and are not points.
    aligned: bool = True
    # The values that ELAN offers for it.
    vocabulary: Variable | None = None
    use: str = "ignore"
    # As in `LayoutPart`.
    offer: str = ""

    @property
    def characters(self) -> int:
        return len("".join("".join([entry.text for entry in self.entries]).split()))
