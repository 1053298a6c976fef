"""Diarization and word error rates, for the tests and the benchmark."""

import re

import numpy as np
from scipy.optimize import linear_sum_assignment


def diarization_error(true, found):
    """Of (start, end, speaker) rows. Overlap counts, 0.25 s around a boundary does not, and 1 s pauses are bridged."""
    true, found = _bridged(true), _bridged(found)
    length = round(100 * max(end for _, end, _ in true + found)) + 1
    scored = np.ones(length, bool)
    for time in (round(100 * time) for start, end, _ in true for time in (start, end)):
        scored[max(0, time - 25) : time + 25] = False
    ours, theirs = (_speaking(rows, length)[scored] for rows in (found, true))
    shared = theirs.T @ ours
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return float((np.maximum(ours.sum(axis=1), theirs.sum(axis=1)).sum() - right) / theirs.sum())


def word_errors(reference, heard):
    """The edit distance in words, and the reference's length. Case and punctuation are ignored, and nothing else."""
    true, found = (np.array(re.findall(r"[\w']+", text.lower().replace("’", "'")), str) for text in (reference, heard))
    distances = steps = np.arange(len(found) + 1)
    for word in true:
        best = np.minimum(distances[1:] + 1, distances[:-1] + (found != word))
        distances = np.minimum.accumulate(np.r_[distances[0] + 1, best] - steps) + steps
    return int(distances[-1]), len(true)


def rows(turns):
    return [(turn.start, turn.end, turn.speaker) for turn in turns]


def _bridged(turns):
    result, latest = [], {}
    for start, end, speaker in sorted(turns):
        if speaker in latest and start - latest[speaker][1] < 1:
            latest[speaker][1] = max(end, latest[speaker][1])
        else:
            latest[speaker] = [start, end, speaker]
            result.append(latest[speaker])
    return result


def _speaking(turns, length):
    speakers = sorted({speaker for *_, speaker in turns})
    table = np.zeros((length, len(speakers)))
    for start, end, speaker in turns:
        table[round(100 * start) : round(100 * end), speakers.index(speaker)] = 1
    return table
