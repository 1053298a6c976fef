import subprocess
import sys

import msgspec
import pytest

from newsdesk.core.errors import NewsdeskError
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import MODELS, ModelSettings

SMOOTHED = PaperSettings(smoothing=2, length_edges=(3, 8))


def test_settings_that_do_not_apply_to_a_model_are_dropped():
    assert ModelSettings.choose("default", False, SMOOTHED) == ModelSettings()
    assert ModelSettings.choose("paper", False, None, SMOOTHED, PaperSettings()) == ModelSettings(
        "paper", True, SMOOTHED
    )
    assert ModelSettings("paper").options == PaperSettings()


@pytest.mark.parametrize("name", MODELS)
def test_settings_survive_json_and_build_their_model(name):
    settings = ModelSettings.choose(name, True, SMOOTHED)
    assert msgspec.json.decode(msgspec.json.encode(settings), type=ModelSettings) == settings
    assert isinstance(settings.build(), MODELS[name].model_class)


def test_an_unknown_model_is_refused_with_the_choices():
    with pytest.raises(NewsdeskError, match="no model called 'best': choose default or paper"):
        ModelSettings("best")


def test_the_registry_imports_no_numerical_library():
    code = "import sys, newsdesk.models.registry; print({'numpy', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
