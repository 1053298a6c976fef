"""Fit lexicons and boosters. The only part of the default models that needs scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from newsdesk.models.booster import DEPTH, Booster, chances
from newsdesk.models.lexicon import Bags, Lexicon
from newsdesk.models.reading import Array

_RIDGE_PENALTY = 1.0
_SLOPE_PENALTY = 50.0
# The trees start from this share of the linear model, which leaves them something to learn.
_LINEAR_SHARE = 0.6
_LEARNING_RATE = 0.05
_LEAF_PENALTY = 3.0
_LEAF_ROWS = 4
_FEATURE_SHARE = 0.35
_ROW_SHARE = 0.6
_MOST_KEYS = 60_000


def sparse_matrix(bags: Sequence[Bags]) -> tuple[csr_matrix, Array]:
    """The bags one above the other, and the key of each column. Only the most widely used keys are kept."""
    spread = np.bincount(
        np.concatenate([np.unique(bag.keys) if len(bags) > 3 else bag.keys for bag in bags]), minlength=1
    )
    candidates = np.flatnonzero(spread >= 2)
    keys = np.sort(candidates[np.argsort(-spread[candidates], kind="stable")[:_MOST_KEYS]])
    column = np.full(len(spread), -1, np.int32)
    column[keys] = np.arange(len(keys))
    offsets = np.cumsum([0, *(bag.count for bag in bags)])
    parts = []
    for bag, offset in zip(bags, offsets, strict=False):
        known = column[bag.keys] >= 0
        parts.append((bag.values[known], bag.rows[known] + np.int32(offset), column[bag.keys[known]]))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return csr_matrix((values, (rows, columns)), shape=(offsets[-1], len(keys))), keys.astype(np.int32)


def fit_lexicon(matrix: csr_matrix, keys: Array, targets: Array, weights: Array) -> Lexicon:
    """Ridge regression: minimises Σ weight · (target - score)² + penalty · |w|²."""
    spread = np.bincount(matrix.indices, minlength=len(keys))
    rarity = np.log((matrix.shape[0] + 2) / (spread + 1)) ** 0.7
    rarity = (rarity / np.sqrt(np.mean(rarity[matrix.indices] ** 2) if matrix.nnz else 1)).astype(np.float32)
    matrix = csr_matrix((matrix.data * rarity[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        ridge = Ridge(_RIDGE_PENALTY, solver="sparse_cg", tol=1e-2, max_iter=50)
        ridge.fit(matrix, targets.astype(np.float32), sample_weight=weights)
    slopes = np.nan_to_num(ridge.coef_).reshape(-1, len(keys)).T * rarity[:, None]
    return Lexicon(keys, slopes.astype(np.float16), np.nan_to_num(np.atleast_1d(ridge.intercept_)).astype(np.float32))


def fit_booster(matrix: Array, names: Array, targets: Array, weights: Array, offset: Array, trees: int) -> Booster:
    """What to add to the logits `offset`, by Newton boosting of extremely randomised trees on the log loss.

    scikit-learn's own boosters cannot start from another model's logits, which is how a project adapts the starter.
    """
    centre, scale = matrix.mean(0), matrix.std(0) + 0.05
    slopes, bias = fit_logistic((matrix - centre) / scale, targets, weights, offset, _SLOPE_PENALTY)
    slopes, bias = _LINEAR_SHARE * slopes / scale[:, None], _LINEAR_SHARE * bias
    logits = offset + bias + (matrix - centre) @ slopes
    random = np.random.RandomState(0)
    grower = ExtraTreeRegressor(
        max_depth=DEPTH, max_features=_FEATURE_SHARE, min_samples_leaf=_LEAF_ROWS, random_state=random
    )
    roots, parts = [0], []
    for _ in range(trees):
        chance = chances(logits)
        curvature = (chance * (1 - chance)).mean(1) + 1e-3
        # Rows that are already well predicted are sampled thinly, and weigh more to make up for it.
        odds = np.minimum(_ROW_SHARE, 0.05 + 4 * np.abs(targets - chance).max(1))
        sampled = (random.random_sample(len(odds)) < odds) | (len(odds) < 100)
        with config_context(skip_parameter_validation=True):
            steps = (targets - chance) / curvature[:, None]
            tree = grower.fit(matrix, steps, sampled * weights * curvature / odds, check_input=False).tree_
        mass = tree.weighted_n_node_samples[:, None]
        value = (_LEARNING_RATE * tree.value[:, :, 0] * mass / (mass + _LEAF_PENALTY)).astype(np.float16)
        logits += value[tree.apply(matrix)]
        children = np.column_stack([tree.children_left, tree.children_right])
        children = np.where(children < 0, np.arange(tree.node_count)[:, None], children) + roots[-1]
        parts.append((np.maximum(tree.feature, 0), tree.threshold.astype(np.float32), children, value))
        roots.append(roots[-1] + tree.node_count)
    feature, threshold, children, value = map(np.concatenate, zip(*parts, strict=True))
    return Booster(
        names,
        centre,
        slopes.astype(np.float32),
        bias.astype(np.float32),
        np.array(roots[:-1], np.int32),
        feature.astype(np.int32),
        threshold,
        children.astype(np.int32),
        value,
    )


def fit_logistic(matrix: Array, targets: Array, weights: Array, offset: Array, penalty: float) -> tuple[Array, Array]:
    """The slopes and bias of a penalised logistic regression that starts from the logits `offset`."""
    design = np.column_stack([matrix, np.full(len(matrix), 3, matrix.dtype)])

    def loss(flat: Array) -> tuple[float, Array]:
        slopes = flat.reshape(design.shape[1], -1)
        logits = offset + design @ slopes.astype(design.dtype)
        errors = ((chances(logits) - targets) * weights[:, None]).astype(design.dtype)
        return log_loss(logits, targets, weights) + penalty * (flat @ flat) / 2, (
            design.T @ errors
        ).ravel() + penalty * flat

    start = np.zeros(design.shape[1] * targets.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-4}).x
    slopes = found.reshape(design.shape[1], -1)
    return slopes[:-1], 3 * slopes[-1]


def log_loss(logits: Array, targets: Array, weights: Array) -> float:
    """Summed over the rows."""
    normaliser = np.logaddexp(0, logits[:, 0]) if logits.shape[1] == 1 else np.logaddexp.reduce(logits, axis=1)
    return float(weights @ (normaliser - (targets * logits).sum(1)))
