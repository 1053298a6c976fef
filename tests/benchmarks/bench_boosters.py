"""The default models' two learners beside LightGBM's and scikit-learn's boosters: `./run bench boosters [NAME...]`.

Each serves in every feature stage of the pipeline, trained from scratch and scored on a CNN date that it has not
seen. The boosters get the same trees, depth, rate and penalty, and one thread. Needs `pip install lightgbm`.
"""

import os
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from newsdesk.models.default import model as default
from newsdesk.models.default.decode.suggestions import bare_suggestions
from newsdesk.models.default.learners import fitting, stacking
from newsdesk.models.default.learners.booster import as_matrix
from newsdesk.models.default.stage import FeatureStage
from newsdesk.models.default.tasks import OPENING, RANK, ROLE
from tests.benchmarks.bench_models import Tally, read_set

# How many programmes to train on, and how many random choices of them to try for each date.
SIZES = {"two hours": (2, 3), "two dates": (None, 1)}
TREES = 100


class Peer:
    def __init__(self, names, logits):
        self.names, self.logits = names, logits

    def predict(self, table):
        return self.logits(as_matrix(table, self.names))


def classes(targets):
    return targets.argmax(1) if targets.shape[1] > 1 else targets[:, 0]


def lightgbm(matrix, names, targets, weights, offset, trees, **options):
    import lightgbm

    columns = targets.shape[1]
    options |= {"objective": "multiclass" if columns > 1 else "binary", "num_class": columns, "num_threads": 1}
    options |= {"max_depth": 5, "learning_rate": 0.05, "lambda_l2": 3, "min_data_in_leaf": 4, "verbose": -1}
    options |= {"feature_fraction_bynode": 0.35, "bagging_fraction": 0.6, "bagging_freq": 1, "max_bin": 63}
    rows = lightgbm.Dataset(
        matrix, classes(targets), weight=weights, init_score=offset if columns > 1 else offset[:, 0]
    )
    found = lightgbm.train(options, rows, trees)
    return Peer(names, lambda rows: found.predict(rows, raw_score=True, num_threads=1).reshape(len(rows), columns))


def lightgbm_like_ours(matrix, names, targets, weights, offset, trees):
    """Extremely randomised trees on top of our linear model."""
    ours = fitting.fit_booster(matrix, names, targets, weights, offset, 1)

    def linear(rows):
        return ours.bias + (rows - ours.centre) @ ours.slopes

    peer = lightgbm(matrix, names, targets, weights, offset + linear(matrix), trees, extra_trees=True)
    return Peer(names, lambda rows: linear(rows) + peer.logits(rows))


def scikit_learn(matrix, names, targets, weights, offset, trees):
    """It cannot start from `offset`, which from scratch is zero."""
    found = HistGradientBoostingClassifier(
        learning_rate=0.05, max_iter=trees, max_depth=5, min_samples_leaf=4, l2_regularization=3, max_features=0.35
    ).set_params(max_bins=63, early_stopping=False, random_state=0)
    found.fit(matrix, classes(targets), sample_weight=weights)
    return Peer(names, lambda rows: found.decision_function(rows).reshape(len(rows), -1))


BOOSTERS = {"additive": None, "ours": fitting.fit_booster} | {
    each.__name__: each for each in (lightgbm, lightgbm_like_ours, scikit_learn)
}


def trial(training, tests, trees):
    """The scores, the log loss per row of each task, and the CPU time."""
    began = time.process_time()
    model = default.DefaultModel(from_scratch=True)
    model.stages = [replace(each, trees=trees) if isinstance(each, FeatureStage) else each for each in model.stages]
    model.fit(training)
    results, tally, states = {"fit, s": time.process_time() - began}, Tally(), []
    with patch.object(default, "explained_suggestions", lambda state, _: states.append(state) or ()):
        began = time.process_time()
        for each in tests:
            model.suggest(each)
        results["label an hour, ms"] = 1000 * (time.process_time() - began) / len(tests)
    for name, task in {"role": ROLE, "opening": OPENING, "rank": RANK}.items():
        rows = stacking.TrainingRows(task, states, [state.logits[task] for state in states])
        results[f"{name} log loss"] = rows.loss(rows.prior) / rows.weights[rows.known].sum()
    with patch.object(default, "explained_suggestions", lambda state, _: bare_suggestions(state)):
        for each in tests:
            tally.basics("CNN", model, each)
    return results | {name: counts.f1 for name, counts in tally.counts.items()} | tally.averages()


def main(names):
    programmes = read_set(Path(os.environ["NEWSDESK_DATA"]) / "cnn")
    for size, (count, draws) in SIZES.items():
        results = defaultdict(lambda: defaultdict(list))
        for date in sorted({each.date for each in programmes}):
            tests, others = ([each for each in programmes if (each.date == date) == held] for held in (True, False))
            for draw in range(draws):
                training = Random(draw).sample(others, count or len(others))
                for name in names:
                    with patch.object(stacking, "fit_booster", BOOSTERS[name]), threadpool_limits(1):
                        for measure, value in trial(training, tests, TREES if BOOSTERS[name] else 0).items():
                            results[measure][name].append(value)
        print(f"Trained on {size}: the mean, ± the standard error of its difference from {names[0]}")
        print(" " * 26 + "".join(f"{name:>20}" for name in names))
        for measure, values in results.items():
            errors = [stdev(np.subtract(each, values[names[0]])) / len(each) ** 0.5 for each in values.values()]
            cells = (f"{fmean(each):.3f} ± {error:.3f}" for each, error in zip(values.values(), errors, strict=True))
            print(f"{measure:26}" + "".join(f"{cell:>20}" for cell in cells), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(BOOSTERS))
