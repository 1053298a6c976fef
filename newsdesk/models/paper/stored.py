"""The papers' models on disk: one NumPy archive of numbers, with a JSON description inside it. No pickle."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import msgspec
import numpy as np
from scipy.sparse import csr_matrix

from newsdesk.core.broadcast import Role
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.models.paper.machines import KernelMachine, MaximumEntropy
from newsdesk.models.paper.network import Network, table_shape
from newsdesk.models.paper.roles import RoleClassifier
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.structure import Bins, Feature
from newsdesk.models.paper.weighting import Vectorizer
from newsdesk.storage.files import naming_faults, replacing

FILE_NAME = "paper.npz"
FORMAT = 1


class _Description(msgspec.Struct):
    format: int
    settings: PaperSettings
    bins: Bins | None = None
    classes: tuple[Role | None, ...] = ()
    vocabulary: list[str] = []
    gamma: float = 0.0


def write(folder: Path, settings: PaperSettings, network: Network | None, roles: RoleClassifier | None) -> None:
    description = _Description(FORMAT, settings)
    arrays: dict[str, Any] = {}
    if network:
        description.bins = network.bins
        arrays |= {feature.name.lower(): network.tables[feature] for feature in Feature}
    if roles:
        machine, vectorizer = roles.machine, roles.vectorizer
        description.classes, description.vocabulary = roles.classes, vectorizer.vocabulary
        arrays |= {"weights": vectorizer.weights, "scaling": vectorizer.scaling, "intercepts": machine.intercepts}
        if isinstance(machine, KernelMachine):
            description.gamma = machine.gamma
            arrays |= {part: getattr(machine.support, part) for part in ("data", "indices", "indptr")}
            arrays["coefficients"] = machine.coefficients
        else:
            arrays["evidence"] = machine.evidence
    with replacing(folder / FILE_NAME) as scratch:
        np.savez_compressed(scratch, description=np.frombuffer(msgspec.json.encode(description), np.uint8), **arrays)


def read(folder: Path) -> tuple[PaperSettings, Network | None, RoleClassifier | None]:
    path = folder / FILE_NAME
    try:
        with naming_faults(path), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            description = msgspec.json.decode(arrays["description"].tobytes(), type=_Description)
            if description.format > FORMAT:
                raise FileError(path, "this model comes from a newer newsdesk; upgrade, or train again")
            return description.settings, _network(description.bins, arrays), _roles(description, arrays)
    except FileError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error, NewsdeskError) as error:
        raise FileError(path, "this model is damaged; train again") from error


def _network(bins: Bins | None, arrays: Any) -> Network | None:
    if bins is None:
        return None
    return Network(bins, tuple(arrays[each.name.lower()].reshape(table_shape(each, bins)) for each in Feature))


def _roles(description: _Description, arrays: Any) -> RoleClassifier | None:
    if not description.classes:
        return None
    vocabulary, count = description.vocabulary, len(description.classes)
    weights, scaling = arrays["weights"].reshape(len(vocabulary)), arrays["scaling"].reshape(2, 3)
    vectorizer = Vectorizer(description.settings, vocabulary, weights, scaling)
    width = len(vectorizer.names)
    if description.settings.classifier == "maxent":
        linear = MaximumEntropy(arrays["evidence"].reshape(count, width), arrays["intercepts"].reshape(count))
        return RoleClassifier(description.classes, vectorizer, linear)
    pairs, rows = count * (count - 1) // 2, len(arrays["indptr"]) - 1
    support = csr_matrix((arrays["data"], arrays["indices"], arrays["indptr"]), shape=(rows, width))
    # scipy's compiled code trusts the indexes, and the file may be a stranger's.
    support.check_format(full_check=True)
    coefficients, intercepts = arrays["coefficients"].reshape(pairs, rows), arrays["intercepts"].reshape(pairs)
    return RoleClassifier(
        description.classes, vectorizer, KernelMachine(support, coefficients, intercepts, description.gamma, count)
    )
