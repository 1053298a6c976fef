"""Load a model. Nothing here trains or writes."""

import warnings
from pathlib import Path

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, silent
from newsdesk.models.codes.units import learnable
from newsdesk.models.interface import Model, StaleModelError
from newsdesk.models.registry import DEFAULT_MODEL, MODELS, ModelSettings, model_spec
from newsdesk.project.project import Project
from newsdesk.project.store.runs import OUTDATED, Run


def load_model(
    project: Project | str | Path | None = None, name: str | Model = DEFAULT_MODEL, *, notify: Notify = warnings.warn
) -> Model:
    """The project's model in use, or the untrained model where there is no project or no run. Never trains.

    A run that this version cannot use also gives the untrained model, with a notice. A model that has no starter
    weights, such as the papers', raises instead: call `train_if_needed` first. A model that is given in place of a
    name is returned as it is.
    """
    if isinstance(name, Model):
        return name
    if not isinstance(name, str):
        raise NewsdeskError(f"{type(name).__name__} is not a trained model: use the one that newsdesk.train returns")
    spec = model_spec(name)
    if project is None:
        if not spec.has_starter:
            raise NewsdeskError(f"{spec.title.lower()} learn from a project's labels: name one with --project")
        return ModelSettings(name).build()
    project = Project.open(project)
    run = project.runs.in_use(name)
    if run and not (run.is_outdated and spec.has_starter):
        return _with_coder(run_model(project, run), project, run)
    if not spec.has_starter:
        raise NewsdeskError(f"{spec.title.lower()} have not been trained here: run `newsdesk train --model {name}`")
    if run:
        notify(f"Run {run.name} {OUTDATED}, so the untrained models serve until the project is trained again.")
    return _with_coder(ModelSettings(name, project.settings.from_scratch).build(), project, None)


def suggesting_model(project: Project, notify: Notify = silent) -> str:
    """The one that the project's settings name, unless it is a plug-in that this computer lacks or cannot load."""
    name = project.settings.model
    try:
        if name not in MODELS:
            ModelSettings(name).build()
    except NewsdeskError as error:
        notify(f"The default models stand in for the project's, since {error}.")
        return DEFAULT_MODEL
    return name


def run_model(project: Project, run: Run) -> Model:
    folder = project.runs.folder(run.name)
    if run.is_outdated:
        raise StaleModelError(folder, f"this run {OUTDATED}; train again")
    return run.spec.model_class.load(folder)


def _with_coder(model: Model, project: Project, run: Run | None) -> Model:
    """For the codebook as it is today, whatever it was when the run was trained."""
    if variables := learnable(project.variables.values()):
        from newsdesk.models.codes.coder import Coder

        model.coder = Coder.load(project.runs.folder(run.name), variables) if run and run.codes else Coder(variables)
    return model
