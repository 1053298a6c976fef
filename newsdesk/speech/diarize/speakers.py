"""Stretches of speech grouped into speakers, and each frame given to one of them."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from msgspec.structs import replace

from newsdesk.speech.activity import Activity
from newsdesk.speech.arrays import Indexes, Numbers
from newsdesk.speech.diarize.cepstra import log_likelihoods, moments, place_changes
from newsdesk.speech.diarize.clustering import agglomerate, best_path
from newsdesk.speech.diarize.conditions import same_voices
from newsdesk.speech.diarize.embeddings import Cells
from newsdesk.speech.diarize.evidence import Evidence
from newsdesk.speech.diarize.voice_models import Calibration, VoiceModel, unit
from newsdesk.speech.spectra import FRAME_RATE

# Stretches are first grouped among this many neighbours, so that the time grows with the length and not its square.
_NEIGHBOURS = 200
# The median `Cells.steadiness` of real broadcasts.
_USUAL_STEADINESS = 0.5
# In seconds. A stretch has one mood and one place, so however long it is, it tells no more of a voice than this.
_MOST_HEARD = 8
# In frames: the speech that makes a speaker. With under `_BRIEF`, they must also be clearly unlike the others.
_LEAST_SPEECH, _BRIEF = 3 * FRAME_RATE // 2, 5 * FRAME_RATE
_BRIEF_MARGIN = 0.2
# In frames: the steps in which a run is given to speakers, and how far a change may then move.
_STEP, _REACH = FRAME_RATE // 2, FRAME_RATE
# In the cosines of one step: what a change costs, and the worth of a nat a frame, of which only so many count.
_SWITCH_COST, _PER_NAT, _MOST_NATS = 0.4, 0.08, 4


def label_cells(activity: Activity, runs: Sequence[Cells], model: VoiceModel) -> list[Indexes]:
    """For each run, the speaker of each of its frames."""
    calibration = model.calibration
    steadiness = np.median(np.concatenate([[_USUAL_STEADINESS], *(cells.steadiness for cells in runs)]))
    rise = calibration.per_steadiness * float(steadiness - _USUAL_STEADINESS)
    speakers = _speakers(runs, replace(calibration, same_speaker=calibration.same_speaker + rise))
    labels = [_label(activity, cells, speakers) for cells in runs]
    frames, owners = np.concatenate([cells.run.frames for cells in runs]), np.concatenate(labels)
    same = same_voices(activity, [frames[owners == row] for row in range(len(speakers))], unit(speakers.sums), model)
    return [same[each] for each in labels]


def _speakers(runs: Sequence[Cells], calibration: Calibration) -> Evidence:
    parts = [cells.evidence().pooled(cells.stretches) for cells in runs]
    stretches = Evidence.joined(parts)
    stretches.heard /= 1 + stretches.heard / _MOST_HEARD
    groups = np.arange(len(stretches))
    if len(groups) > _NEIGHBOURS:
        for near in np.array_split(groups.copy(), ceil(len(groups) / _NEIGHBOURS)):
            groups[near] = near[0] + _grouped(stretches.rows(near), calibration)
        groups = np.unique(groups, return_inverse=True)[1]
    groups = _grouped(stretches.pooled(groups), calibration)[groups]
    speakers = stretches.pooled(groups)
    # Scraps add up in a long recording, so a group counts by its best stretch.
    best = np.zeros(len(speakers))
    for part, own in zip(parts, np.split(groups, np.cumsum([len(part) for part in parts])), strict=False):
        np.maximum.at(best, own, _convincing(part.frames, own))
    real = best >= min(_LEAST_SPEECH, best.max())
    for group in np.flatnonzero(real & (best < _BRIEF)).tolist():
        likeness = speakers.likeness(group, np.flatnonzero(real & (best > 2 * best[group])), calibration)
        real[group] = likeness.max(initial=0) < calibration.same_speaker - _BRIEF_MARGIN
    return speakers.rows(np.flatnonzero(real))


def _convincing(frames: Numbers, groups: Indexes) -> Numbers:
    """Of a run's stretches. An odd cell, or a spell amid one voice, may be a change of mood, and counts a quarter."""
    odd = (frames < 3 * FRAME_RATE) & (len(frames) > 1)
    odd[1:-1] |= groups[:-2] == groups[2:]
    return np.where(odd, frames / 4, frames)


def _grouped(evidence: Evidence, calibration: Calibration) -> Indexes:
    """Uses up `evidence`."""

    def affinity(one: int, others: Indexes) -> Numbers:
        return evidence.likeness(one, others, calibration) - calibration.same_speaker

    def merge(kept: int, gone: int, others: Indexes) -> Numbers:
        evidence.absorb(kept, gone)
        return affinity(kept, others)

    table = np.zeros((len(evidence), len(evidence)))
    for one in range(len(evidence)):
        table[one, :one] = table[:one, one] = affinity(one, np.arange(one))
    return agglomerate(table, merge)


def _label(activity: Activity, cells: Cells, speakers: Evidence) -> Indexes:
    cosines = unit(cells.evidence().sums) @ unit(speakers.sums).T
    nearest = cosines.argmax(axis=1)
    if (nearest == nearest[0]).all():
        return np.full(len(cells.run.frames), nearest[0])
    steps = cells.run.cells(_STEP)
    cell_of_step = np.searchsorted([cell[0] for cell in cells.frames[1:]], [s[len(s) // 2] for s in steps], "right")
    fits = log_likelihoods(np.array([moments(activity, step) for step in steps]), speakers.moments)
    misfits = np.minimum(fits.max(axis=1, keepdims=True) - fits, _MOST_NATS)
    path = best_path(cosines[cell_of_step] - _PER_NAT * misfits, _SWITCH_COST)
    step_of_frame = np.searchsorted([step[0] for step in steps[1:]], cells.run.frames, "right")
    return place_changes(activity, cells.run, path[step_of_frame], _REACH)
