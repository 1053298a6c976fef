"""The models by name, and the one place where they are built. A model's code is imported only when it is needed.

A name leads to code only through `MODELS` or an installed package's entry points, so a project cannot name any other.
"""

from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from newsdesk.core.errors import NewsdeskError
from newsdesk.models.interface import Model
from newsdesk.models.paper.settings import PaperSettings


class ModelSpec(Struct, frozen=True):
    """What is known of a model without importing it."""

    # As in `--model`.
    name: str
    title: str
    # Its class, as "module:Class".
    location: str
    # Whether it ships with weights, and so suggests before any training. Its constructor then takes `from_scratch`.
    has_starter: bool = False
    # The type of its own settings, if it has any. Its constructor then takes `settings`.
    options_type: type[Struct] | None = None
    # The one that registered it, if it is a plug-in. Its constructor then takes nothing.
    package: str = ""

    @property
    def model_class(self) -> type[Model]:
        if self.package:
            from newsdesk.models.own.guard import guarded_class

            return guarded_class(self.location, f"the model {self.name!r} of the package {self.package}")
        found: type[Model] = resolve_name(self.location)
        return found


MODELS = {
    spec.name: spec
    for spec in (
        ModelSpec("default", "The default models", "newsdesk.models.default.model:DefaultModel", has_starter=True),
        ModelSpec("paper", "The papers' models", "newsdesk.models.paper.model:PaperModel", options_type=PaperSettings),
    )
}
DEFAULT_MODEL = "default"
# The groups of entry points, and whether their models suggest before any training.
_GROUPS = {"newsdesk.models": False, "newsdesk.pretrained_models": True}


def available_models() -> dict[str, ModelSpec]:
    """The built-in ones, and then those of installed packages, none of which is imported."""
    from importlib.metadata import distributions  # It and its search would slow every command.

    found: dict[str, ModelSpec] = {}
    for package in distributions():
        # One package's damaged list must not hide the others'.
        with suppress(TypeError, ValueError, AssertionError):
            for entry in (each for each in package.entry_points if each.group in _GROUPS):
                name, owner = entry.name.lower(), package.name or "unknown"
                found.setdefault(
                    name, ModelSpec(name, f"The {name} models", entry.value, _GROUPS[entry.group], None, owner)
                )
    return MODELS | {name: found[name] for name in sorted(found) if name not in MODELS}


def model_spec(name: str) -> ModelSpec:
    return MODELS.get(name) or _plug_in(name)


@cache
def _plug_in(name: str) -> ModelSpec:
    if name not in (models := available_models()):
        choices = " or ".join(models)
        raise NewsdeskError(f"there is no model called {name!r}: choose {choices}, or install the package that has it")
    return models[name]


class ModelSettings(Struct, frozen=True):
    """All that it takes to build a model. What does not apply to it is dropped, so equal settings mean equal models."""

    model: str = DEFAULT_MODEL
    from_scratch: bool = False
    # An instance of the model's `options_type`, or None if it has none.
    options: Any = None

    def __post_init__(self) -> None:
        wanted = self.spec.options_type
        force_setattr(self, "from_scratch", self.from_scratch or not self.spec.has_starter)
        # Decoded from JSON, the options arrive as a dict.
        force_setattr(self, "options", wanted and msgspec.convert(self.options or {}, wanted))

    @classmethod
    def choose(cls, model: str, from_scratch: bool, *offered: object) -> "ModelSettings":
        """With the first of the `offered` options that are of this model's type, or else with its defaults."""
        wanted = model_spec(model).options_type
        return cls(model, from_scratch, next((each for each in offered if type(each) is wanted), None))

    @property
    def spec(self) -> ModelSpec:
        return model_spec(self.model)

    def build(self) -> Model:
        """An unfitted model."""
        has_choice = self.spec.has_starter and not self.spec.package
        arguments: dict[str, Any] = {"from_scratch": self.from_scratch} if has_choice else {}
        if self.options is not None:
            arguments["settings"] = self.options
        return self.spec.model_class(**arguments)
