import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(scope="session")
def data():
    """The folder of real broadcasts, which cannot be shipped."""
    if not os.environ.get("NEWSDESK_DATA"):
        pytest.skip("NEWSDESK_DATA does not name a folder of real broadcasts")
    return Path(os.environ["NEWSDESK_DATA"]).resolve()
