"""The tagger: two bidirectional LSTMs over a broadcast's sentences, with each speaker's sentences pooled between."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, layer_norm

from newsdesk.models.default.tagger import TAGS
from newsdesk.models.encoder.weights import WIDTH

_HIDDEN = 96
_VECTOR_DROPOUT, _FEATURE_DROPOUT, _DROPOUT = 0.55, 0.15, 0.15
# Blurs what it reads of each sentence, or it learns the training stories by heart.
_NOISE = 0.5
# Added to a feature's standard deviation, so that an almost constant one is not magnified.
_LEAST_SPREAD = 0.05
# A broadcast's mean vector is taken as if it had so many more sentences, all average.
_PADDING_SENTENCES = 8


class Standardise(nn.Module):
    def __init__(self, sample: Tensor, least_spread: float = 0) -> None:
        super().__init__()
        self.register_buffer("centre", sample.mean(0))
        self.register_buffer("scale", 1 / (sample.std(0) + least_spread))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.centre) * self.scale


class TaggerNetwork(nn.Module):
    """Takes `TaggerInputs` in padded batches. `real` is 1 at each sentence and 0 in the padding."""

    def __init__(self, vectors: Tensor, features: Tensor) -> None:
        """The samples of its inputs set their scale."""
        super().__init__()
        width = 2 * _HIDDEN
        self.scale_vectors, self.scale_features = Standardise(vectors), Standardise(features, _LEAST_SPREAD)
        self.read_vectors, self.read_features = nn.Linear(2 * WIDTH, _HIDDEN), nn.Linear(features.shape[1], _HIDDEN)
        self.mix, self.read_pooled = nn.Linear(width, width), nn.Linear(2 * width, width)
        self.first, self.second = (nn.LSTM(width, _HIDDEN, batch_first=True, bidirectional=True) for _ in range(2))
        self.tags = nn.Linear(width, sum(TAGS.values()))

    def forward(self, vectors: Tensor, features: Tensor, speakers: Tensor, runs: Tensor, real: Tensor) -> Tensor:
        def normed(x: Tensor) -> Tensor:
            return layer_norm(x, [2 * _HIDDEN]) * real

        vectors = self.scale_vectors(vectors) * real
        # Taking off the broadcast's mean hides its language and its station.
        vectors = vectors - vectors.sum(1, keepdim=True) / (real.sum(1, keepdim=True) + _PADDING_SENTENCES)
        meaning = self.read_vectors(vectors * self._kept(vectors, _VECTOR_DROPOUT))
        read = (
            meaning + _NOISE * torch.randn_like(meaning) if self.training else meaning,
            self.read_features(self.scale_features(features) * self._kept(features, _FEATURE_DROPOUT)),
        )
        x = self.mix(gelu(torch.cat(read, 2))).float()
        x = x + dropout(self.first(normed(x))[0].float(), _DROPOUT, self.training)
        pooled = torch.cat([_group_means(normed(x), groups, real) for groups in (speakers, runs)], 2)
        x = x + dropout(gelu(self.read_pooled(pooled)).float(), _DROPOUT, self.training)
        x = x + dropout(self.second(normed(x))[0].float(), _DROPOUT, self.training)
        return self.tags(normed(x)).float()

    def _kept(self, values: Tensor, share: float) -> Tensor | float:
        """Dropout that takes the same columns from every sentence, so that neighbours cannot make up for it."""
        return dropout(torch.ones_like(values[:, :1]), share) if self.training else 1.0


class Ensemble(nn.Module):
    """Takes one broadcast's `TaggerInputs`, and gives its members' mean logits."""

    def __init__(self, members: Sequence[TaggerNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, vectors: Tensor, features: Tensor, speakers: Tensor, runs: Tensor) -> Tensor:
        batch = (vectors[None], features[None], speakers[None], runs[None], torch.ones_like(features[None, :, :1]))
        return torch.cat([member(*batch) for member in self.members]).mean(0)


def _group_means(values: Tensor, groups: Tensor, real: Tensor) -> Tensor:
    counted = torch.cat([values, real], 2)
    places = groups[..., None].expand_as(counted)
    sums = torch.zeros_like(counted).scatter_add(1, places, counted).gather(1, places)
    return sums[..., :-1] / (sums[..., -1:] + 0.5)
