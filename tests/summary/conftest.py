import pytest

from tests.summary.bulletin import make_bulletin


@pytest.fixture(scope="session")
def bulletin(tmp_path_factory):
    return make_bulletin(tmp_path_factory.mktemp("bulletin") / "evening.wav")
