"""The user's cache folder. Everything in it can be rebuilt."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from newsdesk.storage.files import naming_faults


def cache_folder() -> Path:
    return Path(os.environ.get("NEWSDESK_CACHE") or user_cache_path("newsdesk", appauthor=False))


def cache_path(section: str, *key: object, suffix: str = "") -> Path:
    """Where the entry that `key` describes belongs. Write it with `replacing`."""
    return cache_folder() / section / (hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest() + suffix)


def file_key(path: Path) -> tuple[str, int, int]:
    """A cache key that changes whenever the file does."""
    with naming_faults(path):
        status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns
