"""Parts of a file that must each be opened as a file of its own, heard one after another."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from newsdesk.audio.decode.decoder import Decoder, Samples
from newsdesk.audio.decode.timeline import LEAD_SECONDS, Piece, common_channels, pieces_of, unbroken

MOST_LINKS = 5000


class ChainDecoder:
    def __init__(self, links: Sequence[Decoder]) -> None:
        self.links = links
        # When each link starts, and lastly when the whole ends.
        self.times = list(accumulate((link.frames / link.rate for link in links), initial=0.0))
        self.rate = max(link.rate for link in links)
        self.channels = common_channels({link.channels for link in links})
        self.deep = any(link.deep for link in links)
        self.frames = round(self.times[-1] * self.rate)

    def decode(self, first: int, size: int) -> Iterator[Samples]:
        pieces = self._pieces(first / self.rate - LEAD_SECONDS, size)
        return unbroken(pieces, self.rate, self.channels, range(first, self.frames), size)

    def damage(self) -> list[float]:
        return [begins + time for link, begins in zip(self.links, self.times, strict=False) for time in link.damage()]

    def _pieces(self, time: float, size: int) -> Iterator[Piece]:
        for link, begins in zip(self.links, self.times, strict=False):
            for position, rate, samples in pieces_of(link, time - begins, size):
                yield Piece(round(begins * rate) + position, rate, samples)
