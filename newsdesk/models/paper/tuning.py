"""Liu and Liu's classifiers, tuned by cross-validation on the training set (their section 4.1)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from newsdesk.core.progress import Progress
from newsdesk.models.arrays import Array
from newsdesk.models.paper.machines import KernelMachine, MaximumEntropy, pair_signs, squared_distances
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.weighting import Example, Vectorizer
from newsdesk.storage.files import naming_errors

Point = TypeVar("Point", bound=Hashable)

# Class 0 is the soundbite, whose F1 the search maximizes.
SOUNDBITE = 0
# Gamma times the mean squared distance between turns, so that one grid suits every weighting. At the low end the
# kernel is as good as linear, and going lower changes nothing.
WIDTHS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1.0, 4.0)
# C times that width: as gamma shrinks, the best C grows in proportion.
COSTS = (0.5, 2.0, 8.0, 32.0, 128.0)
# For maximum entropy, C times the mean squared length of a vector.
PRIOR_VARIANCES = (1e1, 1e2, 1e3, 1e4, 1e5, 1e6)
# The search sees at most this many turns.
MOST_SEARCHED = 2500
# The kernel matrix of this many turns takes 5 GB of disk. Past that libSVM computes it, which takes many minutes.
MOST_PRECOMPUTED = 25_000


class Fold(NamedTuple):
    vectors: csr_matrix
    classes: Array
    test_vectors: csr_matrix
    test_classes: Array


def search_folds(examples: Sequence[Example], classes: Array, fold_of: Array, settings: PaperSettings) -> list[Fold]:
    """Each fold weighs the features anew, so that its held-out turns have unknown n-grams as another day's would."""
    sample = np.sort(np.random.default_rng(settings.seed).permutation(len(classes))[:MOST_SEARCHED])
    folds = []
    for fold in np.unique(fold_of[sample]):
        train, test = sample[fold_of[sample] != fold], sample[fold_of[sample] == fold]
        if len(np.unique(classes[train])) > 1:
            seen, unseen = [examples[row] for row in train], [examples[row] for row in test]
            vectorizer = Vectorizer.fit(seen, settings)
            if vectorizer.vocabulary:
                folds.append(
                    Fold(vectorizer.transform(seen), classes[train], vectorizer.transform(unseen), classes[test])
                )
    return folds


def fit_svm(vectors: csr_matrix, classes: Array, folds: Sequence[Fold], progress: Progress) -> KernelMachine:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        guesses: defaultdict[tuple[float, float], list[Array]] = defaultdict(list)
        for number, fold in enumerate(folds):
            progress("Tuning the SVM", number / (len(folds) + 1))
            for point, guess in _svm_guesses(fold):
                guesses[point].append(guess)
        width, cost = _best(guesses, folds, (_middle(WIDTHS), _middle(COSTS)))
        progress("Training the SVM", len(folds) / (len(folds) + 1))
        return svm_with(vectors, classes, cost / width, width / _mean_squared_distance(vectors))


def _svm_guesses(fold: Fold) -> Iterator[tuple[tuple[float, float], Array]]:
    """One matrix of distances serves every gamma, and one kernel every C."""
    typical = _mean_squared_distance(fold.vectors)
    among, across = (
        np.concatenate(list(squared_distances(rows, fold.vectors))) for rows in (fold.vectors, fold.test_vectors)
    )
    for width in WIDTHS:
        kernel, test_kernel = np.exp(among * (-width / typical)), np.exp(across * (-width / typical))
        for cost in COSTS:
            yield (
                (width, cost),
                SVC(kernel="precomputed", C=cost / width).fit(kernel, fold.classes).predict(test_kernel),
            )


def _mean_squared_distance(vectors: csr_matrix) -> float:
    """Twice the sum of the features' variances."""
    spread = vectors.power(2).mean(axis=0).sum() - np.square(vectors.mean(axis=0)).sum()
    return 2 * float(spread) if spread > 1e-9 else 1.0


def svm_with(vectors: csr_matrix, classes: Array, cost: float, gamma: float) -> KernelMachine:
    """The machine for given parameters: one classifier for each pair of classes."""
    sides = pair_signs(int(classes.max()) + 1)[:, classes]
    coefficients, intercepts = np.zeros(sides.shape), np.zeros(len(sides))
    for pair, signs in enumerate(sides):
        rows = np.flatnonzero(signs)
        svm = _two_class_svm(vectors[rows], signs[rows], cost, gamma)
        coefficients[pair, rows[svm.support_]] = csr_matrix(svm.dual_coef_).toarray()[0]
        intercepts[pair] = svm.intercept_[0]
    support = coefficients.any(axis=0)
    kept = vectors[support]
    parts = kept.data, kept.indices, kept.indptr
    return KernelMachine(parts, kept.shape[1], coefficients[:, support], intercepts, gamma, int(classes.max()) + 1)


def _two_class_svm(vectors: csr_matrix, signs: Array, cost: float, gamma: float) -> SVC:
    """The kernel matrix goes to a scratch file, so that the system keeps only as much in memory as it can spare.

    On 15,000 turns that takes seconds, where libSVM's own sparse kernel takes over five minutes.
    """
    if len(signs) > MOST_PRECOMPUTED:
        return SVC(C=cost, gamma=gamma).fit(vectors, signs)
    with naming_errors(Path(gettempdir())), TemporaryFile() as file:
        file.writelines(np.exp(-gamma * strip).data for strip in squared_distances(vectors, vectors))
        file.flush()
        kernel = np.memmap(file, np.float64, "c", shape=(len(signs), len(signs)))
        return SVC(kernel="precomputed", C=cost).fit(kernel, signs)


def fit_maximum_entropy(
    vectors: csr_matrix, classes: Array, folds: Sequence[Fold], progress: Progress
) -> MaximumEntropy:
    guesses: defaultdict[float, list[Array]] = defaultdict(list)
    with threadpool_limits(1):
        for number, fold in enumerate(folds):
            progress("Tuning maximum entropy", number / (len(folds) + 1))
            for variance in PRIOR_VARIANCES:
                winners, _ = _maximum_entropy_with(fold.vectors, fold.classes, variance).predict(fold.test_vectors)
                # A fold may lack a class.
                guesses[variance].append(np.unique(fold.classes)[winners])
        return _maximum_entropy_with(vectors, classes, _best(guesses, folds, _middle(PRIOR_VARIANCES)))


def _maximum_entropy_with(vectors: csr_matrix, classes: Array, variance: float) -> MaximumEntropy:
    length = np.sqrt(vectors.power(2).sum() / len(classes)) or 1.0
    model = LogisticRegression(solver="newton-cg", tol=1e-4, max_iter=200)
    # Weighing every row by the variance is the same as setting C, which scikit-learn is dropping.
    model.fit(vectors / length, classes, sample_weight=np.full(len(classes), variance))
    weights, intercepts = model.coef_ / length, model.intercept_
    if len(weights) == 1:
        weights, intercepts = np.vstack([-weights, weights]) / 2, np.hstack([-intercepts, intercepts]) / 2
    return MaximumEntropy(weights, intercepts)


def _best(guesses: Mapping[Point, Sequence[Array]], folds: Sequence[Fold], untuned: Point) -> Point:
    """By soundbite F1, then accuracy. `untuned` wins a tie, as when no fold can be trained."""

    def merit(point: Point) -> tuple[float, float, bool]:
        true, guessed = np.concatenate([fold.test_classes for fold in folds]), np.concatenate(guesses[point])
        f1 = f1_score(true == SOUNDBITE, guessed == SOUNDBITE, zero_division=0)
        return float(f1), float((true == guessed).mean()), point == untuned

    return max(guesses, key=merit, default=untuned)


def _middle(grid: Sequence[float]) -> float:
    return grid[len(grid) // 2]
