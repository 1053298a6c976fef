"""What can be said of a sentence in any language. Every table here has one row per sentence."""

import numpy as np

from newsdesk.models.default.features.broadcast_arrays import AWAY
from newsdesk.models.default.features.columns import FeatureTable, shifted, successive
from newsdesk.models.default.state import PipelineState, shared
from newsdesk.text.sentences import is_punctuated, is_question

# In seconds: what is added to a pause before its logarithm is taken, and the longest that says any more.
_BREATH, _LONGEST_PAUSE = 0.15, 30
# In seconds: how far off the two ends of the broadcast are felt.
_HORIZON = 900


def form(state: PipelineState) -> FeatureTable:
    """Its length and its look."""
    arrays = state.arrays
    words = [text.split() for text in arrays.texts]
    return {
        "sentence_length": arrays.sentences.length,
        "question": np.array(list(map(is_question, arrays.texts))),
        "unfinished": np.array([not is_punctuated(text[-3:]) for text in arrays.texts]),
        "capitals": np.array([sum(map(str.istitle, each[1:])) / (len(each) + 1) for each in words]),
        "figures": np.array([any(map(str.isdigit, text)) for text in arrays.texts]),
    }


@shared
def place(state: PipelineState) -> FeatureTable:
    """Where it lies in its speaker's run and in the broadcast, and the pauses around it."""
    arrays = state.arrays
    sentences, runs, run, opens = arrays.sentences, arrays.runs, arrays.run_of_sentence, arrays.opens_run
    pause = np.log(np.minimum(sentences.gap_before, _LONGEST_PAUSE) + _BREATH)
    # A speaker who comes back soon holds the runs between in one item.
    earlier, later = successive(arrays.speaker_of_run)
    since, until = np.full((2, len(runs)), 2.0 * AWAY)
    since[later] = until[earlier] = np.clip(runs.start[later] - runs.end[earlier], 0, 2 * AWAY)
    nameless = np.array([not turn.speaker for turn in arrays.broadcast.turns])
    elapsed = sentences.start - sentences.start[0]
    return {
        "opens_run": opens,
        "closes_run": shifted(opens, -1, True),
        "into_run": np.log1p(np.maximum(sentences.start - runs.start[run], 0)),
        "rest_of_run": np.log1p(np.maximum(runs.end[run] - sentences.end, 0)),
        "speaker_away": np.log1p(since)[run],
        "speaker_back": np.log1p(until)[run],
        "nameless": nameless[arrays.turn_of_sentence],
        "pause_before": pause,
        "unusual_pause": pause - np.median(pause),
        "first_sentence": np.arange(len(run)) == 0,
        "since_opening": np.log1p(np.clip(elapsed, 0, _HORIZON)),
        "until_closing": np.log1p(np.clip(arrays.duration - elapsed - sentences.seconds, 0, _HORIZON)),
        "position": elapsed / arrays.duration,
    }
