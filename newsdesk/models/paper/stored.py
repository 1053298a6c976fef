"""The papers' models as a description and plain arrays."""

from pathlib import Path

import msgspec
from scipy.sparse import csr_matrix

from newsdesk.core.broadcast import Role
from newsdesk.models.arrays import Array
from newsdesk.models.paper.lexical import STRUCTURAL
from newsdesk.models.paper.machines import KernelMachine, MaximumEntropy
from newsdesk.models.paper.network import Network, table_shape
from newsdesk.models.paper.roles import RoleClassifier
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.structure import Feature, FeatureBins
from newsdesk.models.paper.weighting import Vectorizer
from newsdesk.models.weights_file import read_weights, write_weights

FILE_NAME = "paper.npz"
# Raise it whenever a feature changes its meaning, as with another tokenizer.
BASIS = "paper features 2"


class _PaperDescription(msgspec.Struct):
    settings: PaperSettings
    bins: FeatureBins | None = None
    classes: tuple[Role | None, ...] = ()
    vocabulary: list[str] = []
    gamma: float = 0.0


def write(folder: Path, settings: PaperSettings, network: Network | None, roles: RoleClassifier | None) -> None:
    description = _PaperDescription(settings)
    arrays: dict[str, Array] = {}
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
    write_weights(folder / FILE_NAME, BASIS, description, arrays)


def read(folder: Path) -> tuple[PaperSettings, Network | None, RoleClassifier | None]:
    with read_weights(folder / FILE_NAME, BASIS, _PaperDescription) as (description, arrays):
        return description.settings, _network(description.bins, arrays), _roles(description, arrays)


def _network(bins: FeatureBins | None, arrays: dict[str, Array]) -> Network | None:
    if bins is None:
        return None
    return Network(bins, tuple(arrays[each.name.lower()].reshape(table_shape(each, bins)) for each in Feature))


def _roles(description: _PaperDescription, arrays: dict[str, Array]) -> RoleClassifier | None:
    if not description.classes:
        return None
    vocabulary, count = description.vocabulary, len(description.classes)
    weights, scaling = arrays["weights"].reshape(len(vocabulary)), arrays["scaling"].reshape(2, len(STRUCTURAL))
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
