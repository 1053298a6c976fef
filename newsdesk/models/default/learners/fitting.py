"""Fit the two learners."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, vstack
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.learners.booster import DEPTH, Booster
from newsdesk.models.default.learners.layer import HashedLinearModel

# An n-gram must be used twice: in two broadcasts, once there are more than a few.
_FEWEST_USES, _FEW_BROADCASTS, _MOST_KEYS = 2, 3, 60_000
_RIDGE_PENALTY, _RARITY_POWER = 1.0, 0.7
# The bias is a column of this value, so that it is penalised less than the slopes.
_SLOPE_PENALTY, _BIAS_COLUMN = 50.0, 3
# Added to a feature's standard deviation, so that an almost constant one is not magnified.
_LEAST_SPREAD = 0.05
# The trees start from this share of the linear model, which leaves them something to learn.
_LINEAR_SHARE = 0.6
_LEARNING_RATE, _LEAF_PENALTY, _LEAF_ROWS, _FEATURE_SHARE, _LEAST_CURVATURE = 0.05, 3.0, 4, 0.35, 1e-3
# A row's chance of being sampled rises with its error, between these bounds. Too few rows are all taken.
_ROW_SHARES, _SHARE_PER_ERROR, _FEWEST_TO_SAMPLE = (0.05, 0.6), 4, 100


def sparse_matrix(parts: Sequence[SparseRows]) -> tuple[csr_matrix, Array]:
    """The broadcasts' rows one above the other, and the key of each column. Only the most used keys are kept."""
    used = [np.unique(part.keys) if len(parts) > _FEW_BROADCASTS else part.keys for part in parts]
    uses = np.bincount(np.concatenate(used), minlength=1)
    candidates = np.flatnonzero(uses >= _FEWEST_USES)
    keys = np.sort(candidates[np.argsort(-uses[candidates], kind="stable")[:_MOST_KEYS]]).astype(np.int32)
    column = np.full(len(uses), -1, np.int32)
    column[keys] = np.arange(len(keys))
    blocks = []
    for part in parts:
        columns = column[part.keys]
        kept = columns >= 0
        blocks.append(csr_matrix((part.values[kept], (part.rows[kept], columns[kept])), (part.count, len(keys))))
    return vstack(blocks), keys


def fit_hashed_linear(matrix: csr_matrix, keys: Array, targets: Array, weights: Array) -> HashedLinearModel:
    """Ridge regression: minimises Σ weight · (target - score)² + penalty · |w|², with rare n-grams scaled up."""
    uses = np.bincount(matrix.indices, minlength=len(keys))
    rarity = np.log((matrix.shape[0] + 2) / (uses + 1)) ** _RARITY_POWER
    rarity = (rarity / np.sqrt(np.mean(rarity[matrix.indices] ** 2) if matrix.nnz else 1)).astype(np.float32)
    matrix = csr_matrix((matrix.data * rarity[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        ridge = Ridge(_RIDGE_PENALTY, solver="sparse_cg", tol=1e-2, max_iter=50)
        ridge.fit(matrix, targets.astype(np.float32), sample_weight=weights)
    slopes = np.nan_to_num(ridge.coef_).reshape(-1, len(keys)).T * rarity[:, None]
    bias = np.nan_to_num(np.atleast_1d(ridge.intercept_))
    return HashedLinearModel(keys, slopes.astype(np.float16), bias.astype(np.float32))


def fit_booster(
    matrix: Array, names: tuple[str, ...], targets: Array, weights: Array, offset: Array, trees: int
) -> Booster:
    """What to add to the logits `offset`, by Newton boosting of extremely randomised trees on the log loss.

    docs/reference/models.md compares it with LightGBM and with scikit-learn's booster.
    """
    centre, scale = matrix.mean(0), matrix.std(0) + _LEAST_SPREAD
    slopes, bias = _fit_logistic((matrix - centre) / scale, targets, weights, offset)
    slopes, bias = _LINEAR_SHARE * slopes / scale[:, None], _LINEAR_SHARE * bias
    logits = offset + bias + (matrix - centre) @ slopes
    random = np.random.RandomState(0)
    grower = ExtraTreeRegressor(
        max_depth=DEPTH, max_features=_FEATURE_SHARE, min_samples_leaf=_LEAF_ROWS, random_state=random
    )
    roots, parts = [0], []
    for _ in range(trees):
        chance = probabilities(logits)
        errors, curvature = targets - chance, (chance * (1 - chance)).mean(1) + _LEAST_CURVATURE
        # Rows that are already well predicted are sampled thinly, and weigh more to make up for it.
        share = np.minimum(max(_ROW_SHARES), min(_ROW_SHARES) + _SHARE_PER_ERROR * np.abs(errors).max(1))
        sampled = (random.random_sample(len(share)) < share) | (len(share) < _FEWEST_TO_SAMPLE)
        with config_context(skip_parameter_validation=True):
            grower.fit(matrix, errors / curvature[:, None], sampled * weights * curvature / share, check_input=False)
        tree = grower.tree_
        mass = tree.weighted_n_node_samples[:, None]
        value = (_LEARNING_RATE * tree.value[:, :, 0] * mass / (mass + _LEAF_PENALTY)).astype(np.float16)
        logits += value[tree.apply(matrix)]
        children = np.column_stack([tree.children_left, tree.children_right])
        children = np.where(children < 0, np.arange(tree.node_count)[:, None], children) + roots[-1]
        feature = np.maximum(tree.feature, 0)
        parts.append((feature.astype(np.int32), tree.threshold.astype(np.float32), children.astype(np.int32), value))
        roots.append(roots[-1] + tree.node_count)
    linear = (centre, slopes.astype(np.float32), bias.astype(np.float32))
    return Booster(names, *linear, np.array(roots[:-1], np.int32), *map(np.concatenate, zip(*parts, strict=True)))


def _fit_logistic(matrix: Array, targets: Array, weights: Array, offset: Array) -> tuple[Array, Array]:
    """The slopes and bias of a penalised logistic regression. scikit-learn's cannot start from the logits `offset`."""
    design = np.column_stack([matrix, np.full(len(matrix), _BIAS_COLUMN, matrix.dtype)])

    def loss(flat: Array) -> tuple[float, Array]:
        logits = offset + design @ flat.reshape(design.shape[1], -1).astype(design.dtype)
        errors = ((probabilities(logits) - targets) * weights[:, None]).astype(design.dtype)
        gradient = (design.T @ errors).ravel() + _SLOPE_PENALTY * flat
        return log_loss(logits, targets, weights) + _SLOPE_PENALTY * (flat @ flat) / 2, gradient

    start = np.zeros(design.shape[1] * targets.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-4}).x
    slopes = found.reshape(design.shape[1], -1)
    return slopes[:-1], _BIAS_COLUMN * slopes[-1]


def log_loss(logits: Array, targets: Array, weights: Array) -> float:
    """Summed over the rows."""
    normaliser = np.logaddexp(0, logits[:, 0]) if logits.shape[1] == 1 else np.logaddexp.reduce(logits, axis=1)
    return float(weights @ (normaliser - (targets * logits).sum(1)))
