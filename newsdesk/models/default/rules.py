"""The steps of the pipeline that learn nothing."""

import numpy as np

from newsdesk.models.arrays import probabilities
from newsdesk.models.default.decode.stories import find_stories
from newsdesk.models.default.features.acoustics import opening_evidence
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import FILLER, OPENING

# The logit that a story opens inside a speaker's run, where nothing says so.
_INSIDE_RUN = -4.0
# What a cut in a speaker's run adds to that, with words and without. As a feature it would give training the answer.
_GIVEN_CUT, _GIVEN_CUT_ALONE = 3.0, 6.0


def keep_runs_whole(state: PipelineState) -> None:
    """Structure cannot tell where a story opens inside a speaker's run."""
    state.logits[OPENING] = np.where(state.arrays.continues[:, None], _INSIDE_RUN, state.logits[OPENING])


def read_words(state: PipelineState) -> None:
    """Divide the turns into sentences, which start from their turn's answers."""
    arrays = state.arrays = BroadcastArrays(state.arrays.broadcast, worded=True)
    for task in (OPENING, FILLER):
        state.logits[task] = state.logits[task][arrays.turn_of_sentence]
        state.evidence[task].clear()
    state.logits[OPENING][~arrays.opens_run] = _INSIDE_RUN


def segment_stories(state: PipelineState, trust_cuts: bool = True) -> None:
    """Stings, and cuts already in the turns, make an opening likelier."""
    arrays = state.arrays
    extra = opening_evidence(arrays)
    if trust_cuts:
        extra[arrays.opening_sentence] += (_GIVEN_CUT if arrays.worded else _GIVEN_CUT_ALONE) * arrays.given_cuts
    opening = probabilities(state.logits[OPENING] + extra[:, None])[:, 0]
    opening[0] = 1
    state.stories = find_stories(arrays, opening, probabilities(state.logits[FILLER])[:, 0], state.chance("tells"))
