"""What the coder knows of each unit. No code is among it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from scipy.sparse import csr_array

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.core.variables import Unit
from newsdesk.models.arrays import Array
from newsdesk.models.codes.passages import TERM_KEYS, Passage, passage
from newsdesk.models.codes.subjects import subjects
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.encoder.weights import WIDTH

_ROLES = (Role.ANCHOR, Role.REPORTER, Role.SOUNDBITE)
# The columns of `Features.structure`.
ROLE_COLUMNS, STRUCTURE_WIDTH = slice(len(_ROLES)), len(_ROLES) + 4


class Features(Struct, frozen=True, dict=True):
    """A row for each unit."""

    meaning: Array
    # The chance of each common subject.
    subjects: Array
    # The meaning of the sentence before a turn or a speaker's first, which often says who is speaking.
    introduction: Array
    # The share of each role in it, its length, its number of turns and its place in the broadcast.
    structure: Array
    # The parts of the sparse matrix `terms`.
    term_values: Array
    term_keys: Array
    term_counts: Array

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    def __len__(self) -> int:
        return len(self.meaning)

    @cached_property
    def terms(self) -> csr_array:
        edges = np.append(0, np.cumsum(self.term_counts))
        return csr_array((self.term_values, self.term_keys, edges), shape=(len(self), TERM_KEYS))

    def is_sound(self) -> bool:
        widths = 2 * WIDTH, len(subjects().names), WIDTH, STRUCTURE_WIDTH
        self.terms.check_format()
        return [part.shape for part in astuple(self)[: len(widths)]] == [(len(self), width) for width in widths]


def features_of(arrays: BroadcastArrays, unit: Unit, units: Sequence[list[int]]) -> Features:
    """Each of `units` is the rows of its turns."""
    known, edges = subjects(), [*arrays.opening_sentence.tolist(), len(arrays.texts)]

    def words(sentences: list[int]) -> Passage:
        texts = [arrays.texts[index] for index in sentences]
        return passage(texts, arrays.vectors[sentences], leads=unit is not Unit.BROADCAST)

    own = [words([index for row in rows for index in range(edges[row], edges[row + 1])]) for rows in units]
    is_introduced = unit in (Unit.TURN, Unit.SPEAKER)
    before = [words([edges[rows[0]] - 1] if rows[0] and is_introduced else []) for rows in units]
    meaning, terms = known.background.meanings(own), known.background.term_rows(own)
    return Features(
        meaning.astype(np.float16),
        known.chances(meaning, terms).astype(np.float32),
        known.background.meanings(before)[:, -WIDTH:].astype(np.float16),
        np.array([_structure(arrays.broadcast, rows) for rows in units], np.float32),
        terms.data,
        terms.indices,
        np.diff(terms.indptr),
    )


def _structure(broadcast: Broadcast, rows: list[int]) -> list[float]:
    """Each scaled so that a difference of 1 is a large one."""
    turns = [broadcast.turns[row] for row in rows]
    roles = [sum(turn.role == role for turn in turns) / len(turns) for role in _ROLES]
    seconds, last = sum(turn.duration for turn in turns), max(1, len(broadcast.turns) - 1)
    return [*roles, np.log1p(seconds) / 2, np.log(len(turns)) / 3, rows[0] / last, rows[-1] / last]
