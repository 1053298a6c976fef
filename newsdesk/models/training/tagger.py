"""Trains the tagger."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from newsdesk.models.arrays import Array
from newsdesk.models.default.tagger import TAGS, TaggerInputs
from newsdesk.models.default.tasks import UNKNOWN
from newsdesk.models.training.examples import Example
from newsdesk.models.training.exporting import export_network
from newsdesk.models.training.tagger_network import Ensemble, TaggerNetwork

# Longer training makes it too sure of itself, and worse on a source that it has not seen.
STEPS = 800
# A batch holds broadcasts of about one length, which come mostly from one source, so each step takes several.
_BATCH_SENTENCES, _BATCHES_A_STEP, _SORTED_AT_ONCE = 1500, 2, 1500
_LEARNING_RATE, _WEIGHT_DECAY, _WARM_UP = 3e-3, 0.2, 0.1
# A source with four times the sentences counts twice as much.
_SOURCE_POWER = -0.5
_LOSS_WEIGHTS = {"opening": 2, "tells": 2, "advert": 0.5, "continues": 0.5, "weight": 0.35}
_USUAL_WEIGHT = 0.7
_SAMPLED_EXAMPLES = 400
# The LSTMs are prepared anew for each length of batch.
_LENGTH_STEP = 8


def train_tagger(examples: Sequence[Example], seed: int, steps: int = STEPS) -> TaggerNetwork:
    torch.manual_seed(seed)
    sample = [each.inputs for each in examples[:: 1 + len(examples) // _SAMPLED_EXAMPLES]]
    vectors, features = (torch.from_numpy(np.concatenate([each[part] for each in sample])).float() for part in (0, 1))
    network = TaggerNetwork(vectors, features)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, steps, pct_start=_WARM_UP, anneal_strategy="linear", cycle_momentum=False
    )
    batches = _batches(examples, np.random.default_rng(seed))
    for _ in range(steps):
        for _ in range(_BATCHES_A_STEP):
            _loss(network, next(batches)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    network.eval()
    return network


def tagged(network: TaggerNetwork, inputs: TaggerInputs) -> Array:
    with torch.no_grad():
        return np.asarray(Ensemble([network])(*_tensors(inputs)))


def export_tagger(members: Sequence[TaggerNetwork], example: Example, path: Path) -> None:
    export_network(
        Ensemble(members), dict(zip(TaggerInputs._fields, _tensors(example.inputs), strict=True)), ["tags"], path
    )


def _tensors(inputs: TaggerInputs) -> list[Tensor]:
    return [each.float() if each.is_floating_point() else each for each in map(torch.from_numpy, inputs)]


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    sizes: Counter[str] = Counter()
    for each in examples:
        sizes[each.source] += len(each)
    chances = np.array([sizes[each.source] ** _SOURCE_POWER for each in examples])
    while True:
        batches: list[list[Example]] = [[]]
        drawn = random.choice(len(examples), _SORTED_AT_ONCE, p=chances / chances.sum())
        for each in sorted((examples[index] for index in drawn), key=len):
            if batches[-1] and (len(batches[-1]) + 1) * len(each) > _BATCH_SENTENCES:
                batches.append([])
            batches[-1].append(each)
        yield from (batches[index] for index in random.permutation(len(batches)))


def _loss(network: TaggerNetwork, batch: Sequence[Example]) -> Tensor:
    length = len(batch[-1]) + -len(batch[-1]) % _LENGTH_STEP

    def padded(rows: Sequence[Tensor], fill: int = 0) -> Tensor:
        return pad_sequence([*rows, rows[0].new_zeros(length, *rows[0].shape[1:])], True, fill)[:-1]

    inputs = map(padded, zip(*(_tensors(each.inputs) for each in batch), strict=True))
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network(*inputs, padded([torch.ones(len(each), 1) for each in batch]))
    total = torch.zeros(())
    for name, logits in zip(TAGS, outputs.split(list(TAGS.values()), 2), strict=True):
        right = padded([torch.from_numpy(each.tags[name]) for each in batch], UNKNOWN)
        logits, right = logits[right != UNKNOWN], right[right != UNKNOWN]
        if TAGS[name] > 1:
            loss = cross_entropy(logits, right.long(), reduction="sum")
        else:
            loss = binary_cross_entropy_with_logits(logits[:, 0], right.float(), reduction="sum")
        total = total + _LOSS_WEIGHTS.get(name, _USUAL_WEIGHT) * loss
    return total / (_BATCH_SENTENCES * _BATCHES_A_STEP)
