"""The plain structural rules that stand in where nothing is trained. They answer in logits, as the learners do."""

import numpy as np

from newsdesk.models.default.features import ranking
from newsdesk.models.default.features.columns import group_maxima, shifted
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import ANCHOR, FILLER, OPENING, RANK, REPORTER, ROLE, ROLES, SOUNDBITE

_LEAD_SECONDS, _REPORT_SECONDS = 8.0, 20
_LIKELY, _EVEN, _UNLIKELY = 1.5, 0.2, -3.0
_RANK_SLOPES, _RANK_BIAS = {"anchor_leads_story": 2, "length": 0.8}, -5.5


def roles(state: PipelineState) -> None:
    """The speaker heard across most of the broadcast is its anchor, and whoever follows at length is a reporter."""
    runs, speaker = state.arrays.runs, state.arrays.speaker_of_run
    anchor = speaker == np.argmax(group_maxima(runs.end, speaker) + group_maxima(-runs.start, speaker))
    reports = (np.bincount(speaker, shifted(anchor, 1) & (runs.seconds >= _REPORT_SECONDS)) > 0)[speaker]
    state.logits[ROLE] = _LIKELY * np.eye(len(ROLES))[np.select([anchor, reports], [ANCHOR, REPORTER], SOUNDBITE)]


def stories(state: PipelineState) -> None:
    """The anchor's longer turns open stories, and nothing is filler."""
    by_anchor = state.roles.argmax(1)[state.arrays.run_of_turn] == ANCHOR
    opens = by_anchor & (state.arrays.turns.seconds >= _LEAD_SECONDS)
    state.logits[OPENING] = np.where(opens, _EVEN, _UNLIKELY)[:, None]
    state.logits[FILLER] = np.full((len(opens), 1), _UNLIKELY)


def rank(state: PipelineState) -> None:
    """Long turns matter, and those with which the anchor leads a story matter most."""
    table = ranking.structure(state)
    state.logits[RANK] = np.sum([slope * table[name] for name, slope in _RANK_SLOPES.items()], 0)[:, None] + _RANK_BIAS
