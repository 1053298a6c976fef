"""One voice that was heard both clearly and down a bad line, known by putting the clear speech through that line."""

from collections.abc import Sequence

import numpy as np

from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.activity import Activity
from newsdesk.speech.arrays import Floats, Indexes
from newsdesk.speech.diarize.voice_models import VoiceModel, unit
from newsdesk.speech.spectra import BANDS, FRAME_RATE

_CLIP, _CLIPS = 2 * FRAME_RATE, 4
# A line is bad if it leaves less than this share of the range between loud and quiet that the other has.
_WORSE = 0.8
# Two with a lower cosine are not worth hearing again.
_LEAST_COSINE = 0.25
# The logarithm of a noise's energy varies most in the low bands, which are narrow.
GRAIN = np.linspace(0.9, 0.35, BANDS, dtype=np.float32)


def same_voices(activity: Activity, frames: Sequence[Indexes], vectors: Floats, model: VoiceModel) -> Indexes:
    """For each speaker, given their frames and embedding: themself, or the clearer speaker who they are."""
    same = np.arange(len(frames))
    if (threshold := model.calibration.same_on_a_line) is None:
        return same
    clips = {speaker: _clips(activity, own) for speaker, own in enumerate(frames) if len(own) >= _CLIPS * _CLIP}
    ranges = {speaker: _peaks_and_ranges(bands)[1] for speaker, bands in clips.items()}
    pairs = []
    for speaker in sorted(clips, key=lambda each: -ranges[each].mean()):
        clearer = [other for other in clips if ranges[speaker].mean() < _WORSE * ranges[other].mean()]
        if (cosines := vectors[clearer] @ vectors[speaker]).max(initial=0) > _LEAST_COSINE:
            pairs.append((speaker, clearer[cosines.argmax()]))

    def cosine(pair: tuple[int, int]) -> float:
        common = np.minimum(*(ranges[each] for each in pair))
        ours, theirs = (unit(model.embed(_masked(clips[each], common)).sum(axis=0)) for each in pair)
        return float(ours @ theirs)

    for (speaker, other), found in zip(pairs, in_parallel(cosine, pairs), strict=True):
        if found > threshold:
            same[speaker] = same[other]
    return same


def _clips(activity: Activity, frames: Indexes) -> Floats:
    starts = np.linspace(0, len(frames) - _CLIP, _CLIPS).astype(int)
    clips: Floats = activity.bands[frames[starts[:, None] + np.arange(_CLIP)]].astype(np.float32)
    return clips


def _peaks_and_ranges(clips: Floats) -> tuple[Floats, Floats]:
    quiet, loud = np.quantile(clips, [0.15, 0.95], axis=(0, 1))
    return loud, loud - quiet


def _masked(clips: Floats, ranges: Floats) -> Floats:
    """With noise that leaves each band only that range. Under two nepers is the range of noise alone."""
    peaks, own = _peaks_and_ranges(clips)
    level = peaks - ranges + 0.5 + 2 * np.maximum(0, 2 - ranges)
    noise = level + GRAIN * np.random.default_rng(0).standard_normal(clips.shape, np.float32)
    return np.where(ranges < own - 1, np.logaddexp(clips, noise), clips)
