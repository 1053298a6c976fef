"""Fit the learners."""

import warnings
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, vstack
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.features.columns import TINY
from newsdesk.models.default.features.ngrams import SparseRows
from newsdesk.models.default.learners.additive import KNOTS, AdditiveModel, Terms
from newsdesk.models.default.learners.booster import DEPTH, Booster
from newsdesk.models.default.learners.layer import HashedLinearModel

# An n-gram must be used twice: in two broadcasts, once there are more than a few.
_FEWEST_USES, _FEW_BROADCASTS, _MOST_KEYS = 2, 3, 60_000
_RIDGE_PENALTY, _RARITY_POWER = 1.0, 0.7
# The bias is a column of this value, so that it is penalised less than the slopes.
_SLOPE_PENALTY, _BIAS_COLUMN = 50.0, 3
# Added to a feature's standard deviation, so that an almost constant one is not magnified.
_LEAST_SPREAD = 0.05
# The additive model's penalty at so many rows, the power of the rows by which it grows, and the share of it for roles.
_TERM_PENALTY, _USUAL_ROWS, _PENALTY_GROWTH, _ROLE_SHARE = 55.0, 2000, 0.25, 0.45
# With fewer features than this, each must say more, and is penalised less.
_MANY_FEATURES, _TERM_BIAS_COLUMN = 30, 10
# The powers of a feature's importance that scale its own terms, and the promise of its pairs.
_STEP_POWER, _PAIR_POWER = 0.25, 0.7
# How many pairs have terms, the mean size of those, and the curvature that keeps a rare pair from looking promising.
_PAIRS, _PAIR_SIZE, _PAIR_CURVATURE = 300, 0.7, 5
# A search that stops early stops somewhere else after each new label.
_ROUGHLY, _CLOSELY = {"maxiter": 40, "ftol": 1e-4}, {"maxiter": 100, "ftol": 1e-7}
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
        ridge = Ridge(_RIDGE_PENALTY, solver="sparse_cg", tol=1e-4, max_iter=200)
        ridge.fit(matrix, targets.astype(np.float32), sample_weight=weights)
    slopes = np.nan_to_num(ridge.coef_).reshape(-1, len(keys)).T * rarity[:, None]
    bias = np.nan_to_num(np.atleast_1d(ridge.intercept_))
    return HashedLinearModel(keys, slopes.astype(np.float16), bias.astype(np.float32))


def fit_additive(
    matrix: Array, names: tuple[str, ...], targets: Array, weights: Array, offset: Array, interacts: bool = True
) -> AdditiveModel:
    """What to add to the logits `offset`. Nothing here is drawn by lot or wins by a hair, so nothing jumps.

    A first fit, without pairs, says how much each feature matters and what is left unexplained. The second penalises
    the features that matter less hard and, if it `interacts`, adds the pairs that would explain most of the rest.
    """
    centre, scale = matrix.mean(0), matrix.std(0) + _LEAST_SPREAD
    terms = Terms(centre, scale, np.tanh((matrix - centre) / scale).mean(0), np.zeros((2, 0), np.int32))
    penalty = _TERM_PENALTY * (len(matrix) / _USUAL_ROWS) ** _PENALTY_GROWTH * min(1, len(centre) / _MANY_FEATURES)
    penalty *= _ROLE_SHARE if targets.shape[1] > 1 else 1

    def fit(terms: Terms, sizes: Array) -> AdditiveModel:
        """A term of twice the size has a quarter of the penalty."""
        values, sizes = terms.values(matrix), sizes.astype(np.float32)
        means = values.mean(0)
        values -= means
        values *= sizes
        slopes, bias = _fit_logistic(values, targets, weights, offset, penalty, _TERM_BIAS_COLUMN, _CLOSELY)
        return AdditiveModel(names, terms, means, (slopes * sizes[:, None]).astype(np.float32), bias)

    first = fit(terms, np.ones(len(centre) * len(KNOTS)))
    importance = np.linalg.norm(first.slopes.reshape(len(centre), -1), axis=1) + TINY
    importance /= importance.mean()
    sizes = np.repeat(importance**_STEP_POWER, len(KNOTS))
    if not interacts:
        return fit(terms, sizes)
    chance = probabilities(offset + first.logits(matrix))
    pairs, pair_sizes = _promising_pairs(terms.factors(matrix), importance, targets, chance, weights)
    return fit(replace(terms, pairs=pairs), np.append(sizes, pair_sizes))


def _promising_pairs(
    factors: Array, importance: Array, targets: Array, chance: Array, weights: Array
) -> tuple[Array, Array]:
    """Those whose products would most lower the loss, and their sizes, which fade to 0 at the first one left out."""
    errors = ((targets - chance) * weights[:, None]).astype(np.float32)
    curvature = ((chance * (1 - chance)).mean(1) * weights).astype(np.float32)
    squares = factors**2
    gains = sum((factors.T * column @ factors) ** 2 for column in errors.T)
    gains = gains / (squares.T * curvature @ squares + _PAIR_CURVATURE)
    gains *= np.outer(importance, importance) ** _PAIR_POWER
    pairs = np.array(np.triu_indices(len(importance), 1), np.int32)
    gains = np.append(gains[*pairs], np.float64(0))
    *best, left_out = np.argsort(-gains, kind="stable")[: _PAIRS + 1]
    sizes = np.sqrt(gains[best] - gains[left_out])
    return pairs[:, best], _PAIR_SIZE * len(sizes) * sizes / (sizes.sum() + TINY)


def fit_booster(
    matrix: Array, names: tuple[str, ...], targets: Array, weights: Array, offset: Array, trees: int
) -> Booster:
    """What to add to the logits `offset`, by Newton boosting of extremely randomised trees on the log loss.

    Only the starter is made of these, since one changed label gives other trees.
    docs/reference/models.md compares it with LightGBM and with scikit-learn's booster.
    """
    centre, scale = matrix.mean(0), matrix.std(0) + _LEAST_SPREAD
    standard = (matrix - centre) / scale
    slopes, bias = _fit_logistic(standard, targets, weights, offset, _SLOPE_PENALTY, _BIAS_COLUMN, _ROUGHLY)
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


def _fit_logistic(
    matrix: Array,
    targets: Array,
    weights: Array,
    offset: Array,
    penalty: float,
    bias_column: float,
    search: dict[str, float],
) -> tuple[Array, Array]:
    """The slopes and bias of a penalised logistic regression. scikit-learn's cannot start from the logits `offset`."""
    design = np.column_stack([matrix, np.full(len(matrix), bias_column, matrix.dtype)])

    def loss(flat: Array) -> tuple[float, Array]:
        logits = offset + design @ flat.reshape(design.shape[1], -1).astype(design.dtype)
        errors = ((probabilities(logits) - targets) * weights[:, None]).astype(design.dtype)
        gradient = (design.T @ errors).ravel() + penalty * flat
        return log_loss(logits, targets, weights) + penalty * (flat @ flat) / 2, gradient

    start = np.zeros(design.shape[1] * targets.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options=search).x
    slopes = found.reshape(design.shape[1], -1)
    return slopes[:-1], bias_column * slopes[-1]


def log_loss(logits: Array, targets: Array, weights: Array) -> float:
    """Summed over the rows."""
    normaliser = np.logaddexp(0, logits[:, 0]) if logits.shape[1] == 1 else np.logaddexp.reduce(logits, axis=1)
    return float(weights @ (normaliser - (targets * logits).sum(1)))
