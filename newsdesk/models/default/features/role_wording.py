"""What the words say of a speaker's role. Every table here has one row per speaker run."""

import numpy as np

from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import FeatureTable, group_maxima, group_means, shifted
from newsdesk.models.default.features.meaning import meaning_rows
from newsdesk.models.default.features.ngrams import SparseRows, ngram_rows
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import ROLES

# In words: how a run begins and ends, what lies on either side of it, and how a speaker comes and goes.
_GREETING, _OPENING, _CLOSING = 6, 10, 8
_BEFORE, _AFTER = 25, 15
_INTRODUCTION, _DISMISSAL = 45, 25


def own_words(arrays: BroadcastArrays) -> SparseRows:
    return ngram_rows(arrays.hashes, arrays.runs.whole, arrays.runs.head(_GREETING), arrays.runs.tail(_CLOSING))


def own_meaning(arrays: BroadcastArrays) -> SparseRows:
    return meaning_rows(arrays, arrays.run_of_sentence)


def words_around(arrays: BroadcastArrays) -> SparseRows:
    return ngram_rows(arrays.hashes, arrays.runs.lead_in(_BEFORE), arrays.runs.lead_out(_AFTER))


def framing_words(arrays: BroadcastArrays) -> SparseRows:
    """One row per speaker: how they are brought in, how they begin and end, and how they are seen off."""
    coming = (
        ranges.take(arrays.first_run) for ranges in (arrays.runs.lead_in(_INTRODUCTION), arrays.runs.head(_OPENING))
    )
    going = (ranges.take(arrays.last_run) for ranges in (arrays.runs.tail(_CLOSING), arrays.runs.lead_out(_DISMISSAL)))
    return ngram_rows(arrays.hashes, *coming, *going)


def linear_scores(state: PipelineState) -> FeatureTable:
    """What the linear stages made of the four functions above."""
    speaker, said = state.arrays.speaker_of_run, np.sqrt(state.arrays.runs.words + 1)
    scores = (state.scores[stage].T for stage in ("own_words", "own_meaning", "words_around", "framing_words"))
    table: FeatureTable = {}
    for role, own, meaning, around, framing in zip(ROLES, *scores, strict=True):
        pooled = group_means(own, speaker, said)[speaker]
        table |= {
            f"words_{role}": own,
            f"speaker_words_{role}": pooled,
            f"speaker_best_words_{role}": group_maxima(own, speaker)[speaker],
            f"speaker_meaning_{role}": group_means(meaning, speaker, said)[speaker],
            f"context_{role}": around,
            f"speaker_context_{role}": group_means(around, speaker)[speaker],
            f"framing_{role}": framing[speaker],
            f"partner_words_{role}": group_means(shifted(pooled, 1) + shifted(pooled, -1), speaker)[speaker] / 2,
        }
    return table
