"""Co-training (Blum and Mitchell): structure and words teach each other on broadcasts that nobody has marked."""

from collections.abc import Collection, Sequence

import numpy as np

from newsdesk.models.booster import as_matrix
from newsdesk.models.fitting import fit_logistic
from newsdesk.models.lessons import Lesson, Tutor
from newsdesk.models.reading import Array, Table

# In each round, a view labels this share of the turns that it would label that way.
_ROUNDS = (0.3, 0.6)
_GUESS_WEIGHT = 0.3
_PENALTY = 20.0


def co_tutor(tables: Sequence[Table], lexical: Collection[str], lesson: Lesson) -> Tutor:
    """Labels the rows of unmarked broadcasts that one view is sure of and the other does not contradict."""
    views = []
    for from_words in (False, True):
        names = np.array([name for name in tables[0] if (name in lexical) == from_words])
        matrix = np.concatenate([as_matrix(table, names) for table in tables])
        views.append((matrix - matrix.mean(0)) / (matrix.std(0) + 0.05))
    unmarked = np.flatnonzero(lesson.folds < 0)

    def tutor(rows: Array) -> tuple[Array, Array, Array]:
        marks = lesson.targets[rows]
        rate = marks.mean()
        # Each view's vote on each unmarked row: 1 for, -1 against, 0 unsure.
        votes = [np.zeros(len(unmarked)), np.zeros(len(unmarked))]
        for share in _ROUNDS:
            for pupil, view in enumerate(views):
                told = votes[1 - pupil]
                taught = np.concatenate([rows, unmarked[told != 0]])
                wanted = np.concatenate([marks, (told[told != 0] > 0)[:, None]])
                weights = np.concatenate([lesson.weights[rows], np.full(np.count_nonzero(told), _GUESS_WEIGHT)])
                slopes, _ = fit_logistic(view[taught], wanted, weights, np.zeros(wanted.shape), _PENALTY)
                scores = view[unmarked] @ slopes[:, 0]
                low, high = np.quantile(scores, [share * (1 - rate), 1 - share * rate])
                votes[pupil] = (scores > high).astype(float) - (scores < low)
        verdict = votes[0] + votes[1]
        sure = verdict != 0
        return unmarked[sure], (verdict[sure] > 0)[:, None].astype(float), np.full(sure.sum(), _GUESS_WEIGHT)

    return tutor
