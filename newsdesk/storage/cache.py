"""The user's cache folder. Everything in it can be rebuilt."""

import hashlib
import os
import re
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Thread

from platformdirs import user_cache_path

from newsdesk.storage.files import naming_errors

MOST_BYTES = 2_000_000_000
_TRIM_PERIOD_SECONDS = 60
_SAMPLED_BLOCKS, _BLOCK_BYTES = 8, 4096
# An entry, or what a killed process left of one.
_ENTRY = re.compile(r"[0-9a-f]{32}(\.\w+)?$|\.[0-9a-f]{12}\.partial")


def cache_folder() -> Path:
    return Path(os.environ.get("NEWSDESK_CACHE") or user_cache_path("newsdesk", appauthor=False))


def cache_path(section: str, *key: object, suffix: str = "") -> Path:
    """Where the entry that `key` describes belongs. Write it with `replacing`."""
    path = cache_folder() / section / (hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest() + suffix)
    try:
        os.utime(path)  # Marks it as lately used.
    except OSError:
        _trim_now_and_then(cache_folder(), int(time.time() // _TRIM_PERIOD_SECONDS))
    return path


def trim_cache(folder: Path, most_bytes: int = MOST_BYTES) -> None:
    """Delete the entries that were used longest ago until the rest fit. Other files in the folder are left alone."""
    entries = []
    for path in folder.glob("*/*"):
        if _ENTRY.match(path.name):
            with suppress(OSError):
                entries.append((path.stat(), path))
    total = sum(status.st_size for status, _ in entries)
    for status, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
        if total <= most_bytes:
            break
        with suppress(OSError):
            path.unlink()
            total -= status.st_size


@lru_cache(maxsize=1)
def _trim_now_and_then(folder: Path, _period: int) -> None:
    # On a thread, because the window asks for entries too.
    Thread(target=trim_cache, args=(folder,), daemon=True).start()


def file_key(path: Path) -> tuple[str, int]:
    """A cache key that changes whenever the file does, and follows it when it moves."""
    with naming_errors(path):
        return sampled_digest(path), path.stat().st_mtime_ns


def sampled_digest(path: Path) -> str:
    """Tells files apart by their size and a few blocks of their bytes, in the same short time whatever their size."""
    with naming_errors(path):
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        if path.is_file():  # Opening a pipe would wait for good.
            with path.open("rb", buffering=0) as file:
                for block in range(_SAMPLED_BLOCKS):
                    file.seek(max(0, size - _BLOCK_BYTES) * block // (_SAMPLED_BLOCKS - 1))
                    digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:24]
