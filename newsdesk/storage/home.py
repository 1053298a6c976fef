"""The user's own folder."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """Holds the preferences, the log, and projects that the user has not placed elsewhere."""
    return Path(os.environ.get("NEWSDESK_HOME") or user_data_path("newsdesk", appauthor=False))
