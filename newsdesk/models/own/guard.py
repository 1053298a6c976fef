"""Where newsdesk calls other people's code: a failure names the culprit, and answers are checked."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from math import isfinite
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.interface import Model


class OwnCodeError(NewsdeskError):
    """A failure in a user's model or feature. Its `__cause__` has the traceback."""


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except NewsdeskError:
        raise
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        is_theirs = not (
            last.filename.startswith("<frozen") or Path(__file__).parents[2] in Path(last.filename).parents
        )
        place = f" ({Path(last.filename).name}, line {last.lineno})" if is_theirs else ""
        cause = str(error).strip().partition("\n")[0][:300]
        raise OwnCodeError(f"{culprit}: {type(error).__name__}: {cause}{place}") from error


def checked(suggestions: Iterable[Suggestion], broadcast: Broadcast) -> tuple[Suggestion, ...]:
    """In plain types, as numpy's cannot be stored. A role with no confidence is taken as certain."""
    found = tuple(
        replace(
            each,
            score=float(each.score),
            role=None if each.role is None else Role(each.role),
            role_confidence=float(each.role_confidence or each.role is not None),
            topic=None if each.topic is None else str(each.topic),
            story_start=float(each.story_start),
            story_cuts=tuple(map(float, each.story_cuts)),
            filler=float(each.filler),
            summary=None,
        )
        for each in suggestions
    )
    if len(found) != len(broadcast.turns):
        raise ValueError(f"{len(found)} suggestions for the {len(broadcast.turns)} turns of {broadcast.id}")
    if wrong := [each.score for each in found if not (isfinite(each.score) and 0 <= each.score <= 1)]:
        raise ValueError(f"a score must be from 0 to 1, not {wrong[0]}")
    return found


@cache
def guarded_class(location: str, culprit: str) -> type[Model]:
    """Imports a plug-in's class."""
    with blaming(f"{culprit} cannot be loaded"):
        theirs: Any = resolve_name(location)
    if not (isinstance(theirs, type) and issubclass(theirs, Model)):
        raise OwnCodeError(f"{culprit} cannot be loaded: {location} is not a subclass of newsdesk.Model")
    return guarded(theirs, culprit)


def guarded(base: Any, culprit: str) -> type[Model]:
    """A subclass of that model that does nothing else."""

    class Guarded(base):  # type: ignore[misc]
        def __new__(cls, *_: object, **__: object) -> Any:
            with blaming(f"{culprit} cannot be made"):
                return super().__new__(cls)

        __init__ = blaming(f"{culprit} cannot be made")(base.__init__)
        save = blaming(f"{culprit} failed to save")(base.save)

        @classmethod
        def load(cls, folder: Path) -> Any:
            with blaming(f"{culprit} failed to load its run"):
                return super().load(folder)

        def fit(self, *arguments: Any) -> Any:
            with blaming(f"{culprit} failed to train"):
                super().fit(*arguments)
            return self

        def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
            with blaming(f"{culprit} failed on {broadcast.id}"):
                return checked(super().suggest(broadcast), broadcast)

    Guarded.__name__ = base.__name__
    return cast(type[Model], Guarded)
