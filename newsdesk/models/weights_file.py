"""A model on disk: one NumPy archive of numbers, with a JSON description inside it. Never a pickle.

Each array is an entry of the archive, and the description names that entry in the array's place.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.interface import StaleModelError
from newsdesk.storage.files import naming_errors, replacing

Weights = TypeVar("Weights")

# Unpacked. A small archive can hold far more than fits in memory.
_MOST_BYTES = 1_000_000_000
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, MemoryError, RuntimeError, BadZipFile, zlib.error)


def write_weights(path: Path, basis: str, weights: object) -> None:
    """`basis` is the model's `Model.basis`. `weights` holds arrays, and whatever msgspec can encode."""
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> str:
        name = f"array{len(arrays)}"
        arrays[name] = array
        return name

    description = np.frombuffer(msgspec.json.encode(weights, enc_hook=set_aside), np.uint8)
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, basis=np.array(basis), description=description, **arrays)


def read_weights(path: Path, basis: str, kind: type[Weights], is_sound: Callable[[Weights], bool]) -> Weights:
    """`is_sound` says whether the arrays fit together. They must also hold finite numbers only."""
    try:
        with naming_errors(path), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
            if sum(entry.file_size for entry in ZipFile(file).infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            if str(stored.get("basis")) != basis:
                raise StaleModelError(path, "another version of newsdesk made this model; train again")
            description = stored["description"].tobytes()
            arrays = {name: stored[name] for name in stored if name not in ("basis", "description")}
        weights = msgspec.json.decode(description, type=kind, dec_hook=lambda _, name: arrays[name])
        if not (all(np.isfinite(values).all() for values in arrays.values()) and is_sound(weights)):
            raise ValueError("not sound")
        return weights
    except FileError:
        raise
    except (*_DAMAGE, msgspec.DecodeError, NewsdeskError) as error:
        raise FileError(path, "this model is damaged; train again") from error
