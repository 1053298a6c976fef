"""A model on disk: one NumPy archive of numbers, with a JSON description inside it. Never a pickle."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.interface import StaleModelError
from newsdesk.storage.files import naming_errors, replacing

Description = TypeVar("Description")

# Unpacked. A small archive can hold far more than fits in memory.
_MOST_BYTES = 1_000_000_000
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, MemoryError, RuntimeError, BadZipFile, zlib.error)


def write_weights(path: Path, basis: str, description: object, arrays: Mapping[str, Array]) -> None:
    """`basis` is the model's `Model.basis`, and `description` whatever msgspec can encode."""
    encoded = np.frombuffer(msgspec.json.encode(description), np.uint8)
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, basis=np.array(basis), description=encoded, **arrays)


@contextmanager
def read_weights(path: Path, basis: str, kind: type[Description]) -> Iterator[tuple[Description, dict[str, Array]]]:
    """The description and the arrays, which hold finite numbers only.

    Build the model inside the block: a missing array or a wrong shape there is reported as damage to the file.
    """
    try:
        with naming_errors(path), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
            if sum(entry.file_size for entry in ZipFile(file).infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            if str(stored.get("basis")) != basis:
                raise StaleModelError(path, "another version of newsdesk made this model; train again")
            description = msgspec.json.decode(stored["description"].tobytes(), type=kind)
            arrays = {name: stored[name] for name in stored if name not in ("basis", "description")}
        if not all(np.isfinite(values).all() for values in arrays.values()):
            raise ValueError("not finite")
        yield description, arrays
    except FileError:
        raise
    except (*_DAMAGE, msgspec.DecodeError, NewsdeskError) as error:
        raise FileError(path, "this model is damaged; train again") from error
