"""Why a tested model said what it did. Each fold's model is kept in the cache, to be asked about any of its cases."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.errors.occlusion import Explanation, explanation_of
from newsdesk.models.interface import Model
from newsdesk.models.registry import model_spec
from newsdesk.project.project import Project
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import replacing

_MODELS_LOADED = 5


def explain(
    project: Project | str | Path, case: Case, *, early: Callable[[Explanation], object] = silent
) -> Explanation:
    """The words that swayed the model in one of an evaluation's cases, and its reasons, each with its weight."""
    if not case.fold:
        raise NewsdeskError(
            "only a model that newsdesk has tested can be asked why, about a summary mark, role or story"
        )
    broadcast = Project.open(project).training_broadcast(case.broadcast)
    if (row := TurnIndex(broadcast.turns).counterpart(case.turn, Span(case.start, case.end))) is None:
        raise NewsdeskError("this turn has been deleted")
    from threadpoolctl import threadpool_limits

    model = _kept_model(case.fold)
    # The matrices are small: more threads would only spin, and take the core that the window needs.
    with threadpool_limits(1):
        return explanation_of(model, broadcast, row, case, early)


def keep_model(model: Model, name: str) -> str:
    """Returns its `HeldOut.fold`, which is empty if it cannot be saved."""
    fold = f"{secrets.token_hex(8)}/{name}"
    with suppress(NewsdeskError, OSError), TemporaryDirectory() as folder, replacing(_path(fold)) as scratch:
        model.save(Path(folder))
        with ZipFile(scratch, "w") as archive:
            for path in Path(folder).rglob("*"):
                archive.write(path, path.relative_to(folder))
    return fold if is_kept(fold) else ""


def is_kept(fold: str) -> bool:
    return _path(fold).exists()


@lru_cache(_MODELS_LOADED)
def _kept_model(fold: str) -> Model:
    with TemporaryDirectory() as folder:
        try:
            shutil.unpack_archive(_path(fold), folder)
        except (OSError, BadZipFile) as error:
            raise NewsdeskError("the tested model is no longer in the cache; evaluate again") from error
        return model_spec(fold.partition("/")[2]).model_class.load(Path(folder))


def _path(fold: str) -> Path:
    return cache_path("evaluation", "model", fold, suffix=".zip")
