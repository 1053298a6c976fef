"""Liu and Liu's classifiers, tuned by five-fold cross-validation on the training set (their section 4.1)."""

from pathlib import Path
from tempfile import TemporaryFile, gettempdir

import numpy as np
from scipy.sparse import csr_matrix
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from newsdesk.core.progress import Progress
from newsdesk.models.arrays import Array
from newsdesk.models.paper.machines import KernelMachine, MaximumEntropy, pair_signs, squared_distances
from newsdesk.storage.files import naming_errors

FOLDS = 5
# Class 0 is the soundbite, whose F1 the search maximizes.
SOUNDBITE = 0
# Gamma times the mean squared distance between turns, so that one grid suits every weighting.
WIDTHS = (1 / 16, 1 / 4, 1.0)
# C times that width: as gamma shrinks, the best C grows in proportion.
COSTS = (0.5, 2.0, 8.0, 32.0)
# For maximum entropy, C times the mean squared length of a vector.
PRIOR_VARIANCES = (10.0, 100.0, 1000.0, 10000.0)
# The search sees at most this many turns.
MOST_SEARCHED = 2500
# The kernel matrix of this many turns takes 5 GB of disk. Past that libSVM computes it, which takes many minutes.
MOST_PRECOMPUTED = 25_000


def fit_svm(vectors: csr_matrix, classes: Array, seed: int, progress: Progress) -> KernelMachine:
    sample = _sample(classes, seed)
    distances = np.concatenate(list(squared_distances(vectors[sample], vectors[sample])))
    typical = float(distances.mean()) or 1.0
    guesses = {(width, cost): np.empty_like(sample) for width in WIDTHS for cost in COSTS}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for fold, (train, test) in enumerate(_folds(classes[sample], seed)):
            progress("Tuning the SVM", fold / (FOLDS + 1))
            # One matrix of distances serves every fold and gamma, and one kernel every C.
            among, across = distances[np.ix_(train, train)], distances[np.ix_(test, train)]
            for width in WIDTHS:
                kernel, test_kernel = np.exp(among * (-width / typical)), np.exp(across * (-width / typical))
                for cost in COSTS:
                    svm = SVC(kernel="precomputed", C=cost / width).fit(kernel, classes[sample][train])
                    guesses[width, cost][test] = svm.predict(test_kernel)
        width, cost = max(guesses, key=lambda point: _merit(classes[sample], guesses[point]))
        progress("Training the SVM", FOLDS / (FOLDS + 1))
        del distances, among, across, kernel, test_kernel
        return svm_with(vectors, classes, cost / width, width / typical)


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


def fit_maximum_entropy(vectors: csr_matrix, classes: Array, seed: int, progress: Progress) -> MaximumEntropy:
    size = float(vectors.power(2).sum()) / len(classes) or 1.0

    def trained(rows: Array, variance: float) -> MaximumEntropy:
        # Only features that occur can get a weight, and the solver's time goes by the number of columns.
        used = np.unique(vectors[rows].indices)
        model = LogisticRegression(solver="newton-cg", tol=1e-4, max_iter=200)
        # Weighing every row by the variance is the same as setting C, which scikit-learn is dropping.
        model.fit(vectors[rows][:, used] / np.sqrt(size), classes[rows], sample_weight=np.full(len(rows), variance))
        weights, intercepts = model.coef_, model.intercept_
        if len(weights) == 1:
            weights, intercepts = np.vstack([-weights, weights]) / 2, np.hstack([-intercepts, intercepts]) / 2
        evidence = np.zeros((len(weights), vectors.shape[1]))
        evidence[:, used] = weights / np.sqrt(size)
        return MaximumEntropy(evidence, intercepts)

    sample = _sample(classes, seed)
    guesses = {variance: np.empty_like(sample) for variance in PRIOR_VARIANCES}
    with threadpool_limits(1):
        for fold, (train, test) in enumerate(_folds(classes[sample], seed)):
            progress("Tuning maximum entropy", fold / (FOLDS + 1))
            for variance, guess in guesses.items():
                guess[test] = trained(sample[train], variance).predict(vectors[sample[test]])[0]
        best = max(guesses, key=lambda variance: _merit(classes[sample], guesses[variance]))
        return trained(np.arange(len(classes)), best)


def _sample(classes: Array, seed: int) -> Array:
    """The turns that the search sees: each class in proportion, and enough of each for every fold."""
    random = np.random.default_rng(seed)
    members = [random.permutation(np.flatnonzero(classes == each)) for each in np.unique(classes)]
    share = MOST_SEARCHED / len(classes)
    return np.sort(np.concatenate([each[: max(FOLDS, round(share * len(each)))] for each in members]))


def _folds(classes: Array, seed: int) -> list[tuple[Array, Array]]:
    return list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed % 2**32).split(classes, classes))


def _merit(true: Array, guessed: Array) -> tuple[float, float]:
    """Soundbite F1, then accuracy."""
    return float(f1_score(true == SOUNDBITE, guessed == SOUNDBITE)), float((true == guessed).mean())
