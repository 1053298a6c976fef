"""Models that come as Python objects. They stay in the program that made them, as a project holds only data."""

import copy
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion
from newsdesk.evaluation.scoring.scores import BASELINES, Scorer
from newsdesk.evaluation.scoring.splits import Method, Splits, is_labelled
from newsdesk.models.interface import Model
from newsdesk.models.own.guard import guarded
from newsdesk.models.registry import MODELS, model_spec
from newsdesk.project.project import Project
from newsdesk.workflows.learning.cross_validation import GivenModel, cross_validate, saying
from newsdesk.workflows.learning.loading import load_model

if TYPE_CHECKING:
    from newsdesk.models.own.features import FeatureFunctions

_VALIDATION = Method(folds=3)
# Of the time, roughly.
_FITTING_SHARE = 0.4


class Fittable(Protocol):
    """A scikit-learn estimator or a `Model`."""

    def fit(self, *arguments: Any, **keywords: Any) -> Any: ...


def chosen_models(
    models: Iterable[Any] | Mapping[str, Any], features: "FeatureFunctions"
) -> dict[str, GivenModel | None]:
    """By the names to show them under. None for one that the registry knows by that name."""
    if isinstance(models, str) or hasattr(models, "fit"):
        models = [models]
    pairs = list(models.items() if isinstance(models, Mapping) else ((None, each) for each in models))
    refuse_unused(features, [model for _, model in pairs])
    chosen: dict[str, GivenModel | None] = {}
    registered = [model for _, model in pairs if isinstance(model, str)]
    for name, model in pairs:
        if name in BASELINES or (name is not None and name != model and (name in MODELS or name in registered)):
            raise NewsdeskError(f"{name!r} is the name of another model; choose a different one")
        if isinstance(model, str):
            if name not in (None, model) or model in BASELINES:
                raise NewsdeskError(f"the model {model!r} cannot be shown as {name or model!r}")
            chosen[model_spec(model).name] = None
        else:
            given = _given(model, features)
            name = _first_free([given.model], [*chosen, *registered]) if name is None else str(name)
            chosen[name] = given._replace(model=name)
    return chosen


def free_name(folder: Path, taken: Collection[str]) -> str:
    """The folder's own or, where that is taken, with its parent's before it."""
    folder = folder.resolve() if folder.name in ("", "..") else folder
    name = folder.stem if folder.is_file() else folder.name
    return _first_free([name, f"{folder.parent.name}/{name}"], taken)


def train_object(
    project: Project, model: Any, features: "FeatureFunctions", progress: Progress, notify: Notify
) -> Model:
    """A copy, fitted to all the labels, and with its held-out `scores`. Nothing is stored."""
    from newsdesk.models.own.estimator import Estimator

    given = _given(model, features)
    progress("Reading the labels", 0)
    broadcasts = project.training_broadcasts()
    fitted = given.build()
    fitted.fit(broadcasts, portion(progress, 0, _FITTING_SHARE))
    for lack in fitted.missing:
        notify(f"Not trained: {lack}.")
    if labelled := list(filter(is_labelled, broadcasts)):
        splits = Splits.make(labelled, _VALIDATION, from_scratch=False, is_seen=lambda _: False)
        held_out = cross_validate(splits, given, saying("Validating", progress, _FITTING_SHARE, 1)).predictions
        fitted.scores = Scorer(labelled).headlines(held_out)
    if not fitted.scores:
        notify("There are no held-out scores: they take labels on two dates or more.")
    usual = load_model(project, notify=notify)
    fitted.coder = usual.coder
    if isinstance(fitted, Estimator):
        fitted.put_to_use(usual)
    progress("Trained", 1)
    return fitted


def _given(model: Any, features: "FeatureFunctions") -> GivenModel:
    from newsdesk.models.own.estimator import Estimator  # It is slow to import, and few callers give an object.

    if not isinstance(model, Model):
        model = Estimator(model, features)
    if isinstance(model, Estimator):
        return GivenModel(model.name, partial(copy.copy, model.unfitted()))
    name, twin = type(model).__name__, copy.copy(model)
    twin.__class__ = guarded(type(model), name)
    return GivenModel(name, partial(copy.deepcopy, twin))


def refuse_unused(features: "FeatureFunctions", models: Iterable[Any]) -> None:
    if features and all(isinstance(model, str | Model | None) for model in models):
        raise NewsdeskError("`features` go with a bare scikit-learn estimator, and none is given")


def _first_free(names: list[str], taken: Collection[str]) -> str:
    used = {name.casefold() for name in (*MODELS, *BASELINES, *BASELINES.values(), *taken)}
    numbered = (f"{names[-1]} {number}" for number in count(2))
    return next(name for name in chain(names, numbered) if name.casefold() not in used)
