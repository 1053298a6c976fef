import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.feed_server import Host
from tests.mock_network import MockNetwork

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keeps every test out of the user's own cache and settings."""
    monkeypatch.setenv("NEWSDESK_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("NEWSDESK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def direct(monkeypatch):
    """No proxy, and no pause before a download is tried again."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("newsdesk.runtime.web.RETRY_SECONDS", (0, 0))


@pytest.fixture
def host(direct):
    with Host() as server:
        yield server


@pytest.fixture
def network(direct, monkeypatch):
    return MockNetwork(monkeypatch)


@pytest.fixture(scope="session")
def data():
    """The folder of real broadcasts, which cannot be shipped."""
    if not os.environ.get("NEWSDESK_DATA"):
        pytest.skip("NEWSDESK_DATA does not name a folder of real broadcasts")
    return Path(os.environ["NEWSDESK_DATA"]).resolve()
