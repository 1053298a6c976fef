import pytest

from tests.workflows.statistics.study import study


@pytest.fixture
def project(tmp_path):
    return study(tmp_path / "study")
