"""Annotate news broadcasts, train on the marks, and listen to their summaries.

Each name is imported when it is first used, so that `import newsdesk` and `newsdesk --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsdesk.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        api = None if name.startswith("_") and name != "__all__" else import_module("newsdesk.api")
        if api and (name == "__all__" or name in api.__all__):
            return getattr(api, name)
        raise AttributeError(f"module 'newsdesk' has no attribute {name!r}")
