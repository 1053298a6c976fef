"""Trains the network that marks the names in a text, and tells whose each is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from newsdesk.models.arrays import Array
from newsdesk.models.default.decode.names import BEGINS, CONTINUES, OUTSIDE
from newsdesk.models.default.features.names import CASE, NEIGHBOURS, PUNCTUATION
from newsdesk.models.training.corpus import Programme
from newsdesk.models.training.exporting import export_network
from newsdesk.models.training.names_examples import Examples, examples

_SEED = 0
_TAGS = CONTINUES + 1
_WIDTH, _MEMORY, _HIDDEN = 96, 64, 96
# A batch has so many windows of so many words. Most windows are drawn around a name.
_STEPS, _BATCH, _WINDOW, _AROUND_NAMES = 2200, 28, 48, 0.85
_RATE, _DECAY = 4e-3, 0.1
# The shares that are hidden: of a state's numbers, of whole words, and of windows' capitals and punctuation.
_DROPOUT, _NO_WORD, _NO_CASE, _NO_PUNCTUATION = 0.25, 0.05, 0.35, 0.2


class NameFinder(nn.Module):
    def __init__(self, states: int, features: int) -> None:
        super().__init__()
        self.meaning, self.setting = nn.Linear(states, _WIDTH), nn.Linear(features, _WIDTH)
        self.phrase = nn.Conv1d(_WIDTH, _WIDTH, 3, padding=1)
        self.tags = nn.Linear(_WIDTH, _TAGS)
        # It is told which words are names, since one name's claim depends on the others that are said.
        self.marked = nn.Linear(_TAGS, _WIDTH)
        self.context = nn.LSTM(_WIDTH, _MEMORY, batch_first=True, bidirectional=True)
        self.owners = nn.Sequential(
            nn.Linear(2 * _MEMORY + features, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, len(NEIGHBOURS))
        )

    def logits(self, states: torch.Tensor, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of a batch of windows."""
        words = self._thinned(torch.relu(self.meaning(self._thinned(states.float())) + self.setting(features)))
        words = words + self._thinned(torch.relu(self.phrase(words.transpose(1, 2)).transpose(1, 2)))
        tags = self.tags(words)
        context = self._thinned(self.context(words + self.marked(tags.detach().softmax(-1)))[0])
        return tags, self.owners(torch.cat([context, features], -1))

    def forward(self, states: torch.Tensor, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The chances for one broadcast's words."""
        tags, owners = self.logits(states[None], features[None])
        return tags[0].softmax(-1), owners[0].sigmoid()

    def _thinned(self, values: torch.Tensor) -> torch.Tensor:
        """Dropout with one draw for a whole window, which is many times quicker."""
        if not self.training:
            return values
        return values * functional.dropout(torch.ones_like(values[:, :1]), _DROPOUT)


def train_names(programmes: Sequence[Programme], path: Path) -> None:
    taught = examples(programmes, Random(_SEED))
    example = {
        "states": torch.from_numpy(taught.states[:_WINDOW]),
        "features": torch.from_numpy(taught.features[:_WINDOW]),
    }
    export_network(_fitted(taught), example, ["tags", "owners"], path)


def _fitted(taught: Examples) -> NameFinder:
    torch.manual_seed(_SEED)
    finder = NameFinder(taught.states.shape[1], taught.features.shape[1])
    optimiser = torch.optim.AdamW(finder.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=_STEPS, pct_start=0.1)
    for batch in _batches(taught, np.random.default_rng(_SEED)):
        states, features, right_tags, right_owners = map(torch.from_numpy, batch)
        with torch.autocast("cpu", torch.bfloat16):
            tags, owners = (logits.float() for logits in finder.logits(states, features))
        # Whose a word is matters only where it is a name, or is taken for one.
        named = torch.maximum(right_tags > OUTSIDE, 1 - tags.detach().softmax(-1)[..., OUTSIDE])
        loss = functional.cross_entropy(tags.flatten(0, 1), right_tags.flatten())
        loss += functional.binary_cross_entropy_with_logits(owners, right_owners.float(), named[..., None]) * len(
            NEIGHBOURS
        )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(finder.parameters(), 1)
        optimiser.step()
        schedule.step()
    return finder


def _batches(taught: Examples, random: np.random.Generator) -> Iterator[tuple[Array, Array, Array, Array]]:
    names = taught.weights * (taught.tags == BEGINS)
    chances = _AROUND_NAMES * names / names.sum() + (1 - _AROUND_NAMES) * taught.weights / taught.weights.sum()
    for drawn in random.choice(len(chances), (_STEPS, _BATCH, 1), p=chances):
        first = drawn - random.integers(_WINDOW // 5, _WINDOW - _WINDOW // 5, drawn.shape)
        rows = (first + np.arange(_WINDOW)) % len(chances)
        states, features = taught.states[taught.state_of_word[rows]], taught.features[rows]
        states[random.random(rows.shape) < _NO_WORD] = 0
        features[random.random(_BATCH) < _NO_CASE, :, CASE] = 0
        features[random.random(_BATCH) < _NO_PUNCTUATION, :, PUNCTUATION] = 0
        yield states, features, taught.tags[rows], taught.owners[rows]
