"""What is known of the voice in some speech, in a form that pools by adding, and whether two such are one voice.

The embeddings of t seconds of a voice have a cosine near sqrt(t / (t + noise)) with those of all its speech. Dividing
by that lets one threshold serve a soundbite and a long report. Gaussians over cepstra add what embeddings are made to
ignore, the microphone and the room. For n1 and n2 frames, with covariances S1 and S2 apart and S together, they are

    (n log|S| - n1 log|S1| - n2 log|S2|) / (n1 n2 / n + 300)

apart. The 300 offsets the difference that chance gives to short stretches.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from newsdesk.speech.arrays import Floats, Indexes, Numbers
from newsdesk.speech.diarize.cepstra import gaussian_cost
from newsdesk.speech.diarize.voice_models import Calibration, unit

_CHANCE = 300
# One voice in one place is about this far from itself, and beyond the limits distance says no more.
_USUAL, _NEAREST, _FARTHEST = 3.0, 1.5, 8.0


class Evidence(Struct):
    """A row for each stretch or speaker."""

    # The sum of the embeddings, each weighted by its seconds, and the seconds that the voice model heard.
    sums: Floats
    heard: Floats
    # The `moments` of the cepstra, and their `gaussian_cost`.
    moments: Numbers
    costs: Numbers

    @classmethod
    def of(cls, sums: Floats, heard: Floats, moments: Numbers) -> "Evidence":
        return cls(sums, heard, moments, gaussian_cost(moments))

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__struct_fields__))

    def __len__(self) -> int:
        return len(self.heard)

    @property
    def frames(self) -> Numbers:
        return self.moments[:, 0, 0]

    def rows(self, rows: Indexes) -> "Evidence":
        return Evidence(self.sums[rows], self.heard[rows], self.moments[rows], self.costs[rows])

    def pooled(self, groups: Indexes) -> "Evidence":
        """A row for each group, in rising order."""
        order = np.argsort(groups, kind="stable")
        starts = np.unique(groups[order], return_index=True)[1]
        return Evidence.of(*(np.add.reduceat(part[order], starts) for part in (self.sums, self.heard, self.moments)))

    def absorb(self, kept: int, gone: int) -> None:
        for part in (self.sums, self.heard, self.moments):
            part[kept] += part[gone]
        self.costs[kept] = gaussian_cost(self.moments[kept])

    def likeness(self, ones: Indexes | int, others: Indexes, calibration: Calibration) -> Numbers:
        """Of each pair of rows: near 1 for one voice."""
        cosines = (unit(self.sums[ones]) * unit(self.sums[others])).sum(axis=-1)
        doubt = np.sqrt((1 + calibration.noise / self.heard[ones]) * (1 + calibration.noise / self.heard[others]))
        gain = gaussian_cost(self.moments[ones] + self.moments[others]) - self.costs[ones] - self.costs[others]
        distance = gain / (1 / (1 / self.frames[ones] + 1 / self.frames[others]) + _CHANCE)
        place = np.log(distance.clip(_NEAREST, _FARTHEST) / _USUAL)
        likeness: Numbers = cosines * doubt - calibration.cepstra * place
        return likeness
