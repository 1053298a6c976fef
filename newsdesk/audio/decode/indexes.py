"""What has been learned by reading a whole file, kept so that it opens at once the next time."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsdesk.core.errors import FileError
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing

_WORTH_CACHING_BYTES = 2_000_000


def cached_index(section: str, path: Path, scan: Callable[..., NDArray[Any]], *arguments: Hashable) -> NDArray[Any]:
    """The result of `scan(path, *arguments)`."""
    return _index(section, path, file_key(path), scan, *arguments)


@lru_cache(maxsize=4)
def _index(
    section: str, path: Path, version: object, scan: Callable[..., NDArray[Any]], *arguments: Hashable
) -> NDArray[Any]:
    entry = cache_path(section, version, *arguments, suffix=".npy")
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(entry))
    index = scan(path, *arguments)
    if path.stat().st_size >= _WORTH_CACHING_BYTES:
        with suppress(FileError), replacing(entry) as scratch:
            np.save(scratch, index)
    return index
