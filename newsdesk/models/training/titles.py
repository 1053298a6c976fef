"""Trains the title network: a conditional random field over chains of words, and a parser, on one small LSTM."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.title_chains import IMPOSSIBLE, MOST_WORDS, REACH, step_origins
from newsdesk.models.default.decode.title_words import CASE, PUNCTUATION
from newsdesk.models.default.decode.titles import WordKinds
from newsdesk.models.training.corpus import Programme
from newsdesk.models.training.exporting import export_network
from newsdesk.models.training.titles_examples import UNKNOWN, Example, examples

_WIDTH, _STEP_WIDTH, _ARC_WIDTH = 96, 24, 32
_EPOCHS, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 14, 16, 6e-3, 0.5
_STATE_DROPOUT, _DROPOUT = 0.5, 0.25
# The shares of stories that are read without case, and without punctuation.
_CASELESS, _UNPUNCTUATED = 0.35, 0.25
# How much each of `WordKinds` counts for each word, and its head, beside the title's chain.
_KIND_WEIGHTS, _HEAD_WEIGHT = (1.5, 0.5, 0.1, 0.1, 0.1, 0.3, 0.3), 0.4
# The most that a word of the editor's title gains in training.
_TEMPTATION = 3.0


class TitleNetwork(nn.Module):
    def __init__(self, states: Tensor, features: int) -> None:
        """`states` is a sample, from which to standardise them."""
        super().__init__()
        self.scale = nn.Buffer(1 / states.std(0))
        self.of_states, self.of_features = nn.Linear(states.shape[1], _WIDTH), nn.Linear(features, _WIDTH)
        self.context = nn.LSTM(_WIDTH, _WIDTH // 2, num_layers=2, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(2 * _WIDTH, _WIDTH)
        self.sizes = [1, 1, 1, 1, 2, 2, _STEP_WIDTH, _STEP_WIDTH, len(WordKinds._fields)]
        self.outputs = nn.Linear(_WIDTH, sum(self.sizes))
        self.arc_sizes = [_ARC_WIDTH, _ARC_WIDTH, 2 * REACH + 1]
        self.arcs = nn.Linear(_WIDTH, sum(self.arc_sizes))
        self.by_distance, self.by_length = nn.Parameter(torch.zeros(REACH)), nn.Parameter(torch.zeros(MOST_WORDS))

    def scores(self, states: Tensor, features: Tensor) -> tuple[Tensor, ...]:
        """For each word of some stories: starting at it, each step to it, ending at it by length, kinds, and heads."""
        states = self._dropped(states.float(), _STATE_DROPOUT, self.scale)
        words = functional.gelu(self.of_states(states) + self.of_features(features))
        mixed = functional.gelu(self.mix(torch.cat([words, context := self.context(words)[0]], 2)))
        outputs = self.outputs(self._dropped(words + mixed, _DROPOUT))
        kept, first, last, skipped, leaving, arriving, before, after, kinds = outputs.split(self.sizes, 2)

        places = torch.arange(states.shape[1])[:, None]
        origins = (places - torch.arange(1, REACH + 1)).clamp(min=0)
        fit = (after @ before.transpose(1, 2))[:, places, origins] / _STEP_WIDTH**0.5
        # A word scores one way beside its neighbour, and another beside a gap.
        is_gap = (torch.arange(REACH) > 0).long()
        # Scaled down, as a step sums many of these.
        passed = (skipped := skipped / 4).cumsum(1)
        ends = leaving[:, origins, is_gap] + arriving[:, :, is_gap]
        steps = kept + fit + ends + (passed - skipped - passed[:, origins, 0]) + self.by_distance

        as_dependent, as_head, by_offset = self.arcs(mixed + context).split(self.arc_sizes, 2)
        offsets = ((places.T - places).clamp(-REACH, REACH) + REACH).expand(states.shape[0], -1, -1)
        arcs = as_dependent @ as_head.transpose(1, 2) / _ARC_WIDTH**0.5 + by_offset.gather(2, offsets)
        return (kept + first)[..., 0], steps, last + self.by_length, kinds, arcs

    def forward(self, states: Tensor, features: Tensor) -> tuple[Tensor, ...]:
        first, steps, last, kinds, arcs = self.scores(states[None], features[None])
        return first[0], steps[0], last[0], kinds[0].sigmoid(), arcs[0]

    def _dropped(self, values: Tensor, share: float, scale: Tensor | float = 1) -> Tensor:
        """Dropout with one mask for a story, which is far quicker to draw."""
        return values * functional.dropout(scale * torch.ones_like(values[:, :1]), share, self.training)


def train_titles(programmes: Iterable[Programme], path: Path) -> None:
    fit_titles([example for programme in programmes for example in examples(programme)], path)


def fit_titles(stories: Sequence[Example], path: Path) -> None:
    torch.manual_seed(0)
    sample = torch.from_numpy(np.concatenate([story.read.states[::20] for story in stories])).float()
    network = TitleNetwork(sample, stories[0].read.features.shape[1])
    batches = list(_batches(stories, Random(0)))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, len(batches), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    for batch in batches:
        optimiser.zero_grad()
        torch.autograd.backward(_loss(network, batch))
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    read = stories[0].read
    example = {"states": torch.from_numpy(read.states), "features": torch.from_numpy(read.features)}
    export_network(network, example, ["first", "steps", "last", "kinds", "arcs"], path)


def _batches(stories: Sequence[Example], random: Random) -> Iterator[list[Example]]:
    """Of stories of about one length, so that little is padding."""
    for _ in range(_EPOCHS):
        ordered = sorted(stories, key=lambda story: len(story.read.words) * random.uniform(0.95, 1.05))
        batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
        yield from random.sample(batches, len(batches))


def _padded(arrays: Iterable[Array], filler: float = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.from_numpy(array) for array in arrays], True, filler)


def _loss(network: TitleNetwork, batch: Sequence[Example]) -> Tensor:
    features = _padded(story.read.features for story in batch)
    draw = torch.rand(len(batch))
    features[draw < _CASELESS, :, CASE] = 0
    features[draw < _UNPUNCTUATED, :, PUNCTUATION] = 0
    first, steps, last, kinds, arcs = network.scores(_padded(story.read.states for story in batch), features)

    right = _padded((story.kinds for story in batch), UNKNOWN)
    weights = (right != UNKNOWN) * torch.tensor(_KIND_WEIGHTS)
    loss = functional.binary_cross_entropy_with_logits(kinds, right.clamp(min=0), weights, reduction="sum")
    heads = _padded((story.heads for story in batch), UNKNOWN)
    sentence = _padded((story.read.sentence for story in batch), UNKNOWN)
    parsed, elsewhere = heads != UNKNOWN, sentence[..., None] != sentence[:, None]
    arcs = arcs[parsed].masked_fill(elsewhere[parsed], IMPOSSIBLE)
    loss += _HEAD_WEIGHT * functional.cross_entropy(arcs, heads[parsed], reduction="sum")

    # With the editor's words made tempting, the chain's scores learn what grammar demands beyond them.
    tempting = _TEMPTATION * torch.rand(len(batch), 1) * right[..., 0]
    first, steps = first + tempting, steps + tempting[..., None]
    possible = _padded(step_origins(story.read.sentence)[1] for story in batch)
    first, steps = first.masked_fill(right[..., 0] == UNKNOWN, IMPOSSIBLE), steps.masked_fill(~possible, IMPOSSIBLE)
    if not (rows := [row for row, story in enumerate(batch) if story.chain]):
        return loss / _BATCH
    chains = [batch[row].chain for row in rows]
    first, steps, last = first[rows], steps[rows], last[rows]
    return (loss + _all_chains(first, steps, last).sum() - _right_chains(first, steps, last, chains)) / _BATCH


def _all_chains(first: Tensor, steps: Tensor, last: Tensor) -> Tensor:
    """The forward algorithm: for each story, the log of the sum of every chain's exponentiated score."""
    totals, farthest_first = [first], steps.flip(2)
    for _ in range(MOST_WORDS - 1):
        origins = functional.pad(totals[-1], (REACH, -1), value=IMPOSSIBLE).unfold(1, REACH, 1)
        totals.append(_log_sum(origins + farthest_first))
    return _log_sum((torch.stack(totals, 2) + last).flatten(1))


def _log_sum(scores: Tensor) -> Tensor:
    """As `logsumexp`, which is many times slower where its terms underflow."""
    top = scores.detach().amax(-1, keepdim=True)
    return (scores - top).clamp(min=-20).exp().sum(-1).log() + top[..., 0]


def _right_chains(first: Tensor, steps: Tensor, last: Tensor, chains: Sequence[list[int]]) -> Tensor:
    taken = [(row, b, b - a - 1) for row, chain in enumerate(chains) for a, b in pairwise(chain)]
    rows, starts, ends, lengths = torch.tensor([(n, c[0], c[-1], len(c) - 1) for n, c in enumerate(chains)]).T
    between = steps[torch.tensor(taken, dtype=torch.long).reshape(-1, 3).unbind(1)]
    return first[rows, starts].sum() + between.sum() + last[rows, ends, lengths].sum()
