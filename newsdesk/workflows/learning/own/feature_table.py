"""A project's labelled rows as a table of features, for a user's own experiments."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.variables import named
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.models.arrays import Array
from newsdesk.project.project import Project
from newsdesk.workflows.learning.evaluate import splits_for

if TYPE_CHECKING:
    from newsdesk.models.own.features import FeatureFunctions


@dataclass(frozen=True, repr=False)
class FeatureTable:
    """One row for each labelled turn or, for stories, sentence."""

    # By name, as `pandas.DataFrame` takes them.
    columns: dict[str, Array]
    # The same side by side: floats, or objects if a column holds text.
    X: Array
    # A role or a code by its name; 1 or 0 for a summary mark, and for the start of a story.
    y: Array
    # The id of each row's broadcast, and its turn, without labels.
    broadcasts: Array
    turns: list[Turn]
    # The rows to train on and the rows to test, for each fold, as scikit-learn's `cv` takes them.
    folds: list[tuple[Array, Array]]

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def __repr__(self) -> str:
        return f"<FeatureTable of {len(self.y):,} rows, {len(self.columns):,} features and {len(self.folds)} folds>"


def features(
    project: Project | str | Path,
    variable: str = Kind.ROLE,
    features: "FeatureFunctions" = (),
    *,
    built_in: bool = True,
    meaning: bool = False,
    folds: int | None = None,
    test: tuple[str, ...] | list[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> FeatureTable:
    """The table from which an `Estimator` learns that variable, with the team's reviewed labels and `evaluate`'s folds.

    `variable` is "role", "summary", "topic" or one of the study's own. `features`, `built_in` and `meaning` are as
    for `Estimator`. No feature is given a label, or comes from a model that has learned from any.
    """
    from newsdesk.models.own.features import Extractor, matrix, stacked  # The API imports this module.

    project, extractor = Project.open(project), Extractor(features, built_in=built_in, meaning=meaning)
    if not (known := named(project.variables.values(), variable)):
        raise NewsdeskError(f"there is no variable called {variable!r}: choose from {', '.join(project.variables)}")
    splits, found = splits_for(project, Method(folds, tuple(test), seed), from_scratch=False), {}
    for done, broadcast in enumerate(splits.broadcasts):
        progress("Working out the features", done / len(splits.broadcasts))
        if examples := extractor.examples(broadcast, known.name):
            found[broadcast.id] = examples
    if not found:
        others = ", ".join(name for name in project.variables if name != known.name)
        raise TooFewLabelsError(f"no turn has a {known.noun}; the other variables are {others}")
    ids = np.array([name for name, examples in found.items() for _ in examples.labels])
    labels = [label for examples in found.values() for label in examples.labels]
    sides = [
        [np.flatnonzero(np.isin(ids, [each.id for each in side])) for side in (splits.training(tests), tests)]
        for tests in splits.tests
    ]
    columns = stacked([examples.columns for examples in found.values()])
    return FeatureTable(
        columns,
        matrix(columns),
        np.array([str(label) if isinstance(label, str) else label + 0 for label in labels]),
        ids,
        [turn for examples in found.values() for turn in examples.turns],
        [(train, tested) for train, tested in sides if len(train) and len(tested)],
    )
