"""What rooms, music beds, phone lines and compressors do to speech, done cheaply to its filter banks."""

import torch
from torch import Tensor

from newsdesk.speech.diarize.conditions import GRAIN
from newsdesk.speech.spectra import BANDS

_FLOOR = 1.2e-7
_PLACES = torch.linspace(0, 1, BANDS)
_COSINES = torch.cos(torch.pi * torch.arange(1, 5)[:, None] * _PLACES)
# Pre-emphasis and the widening bands make white noise rise.
_WHITE = (_PLACES + 0.05) ** 4


def broadcast(bands: Tensor, noises: Tensor) -> Tensor:
    """Each clip of (clips, frames, 80) as if from somewhere else. `noises` are the filter banks of other sounds."""
    count, length, _ = bands.shape

    def between(low: float, high: float) -> Tensor:
        return torch.empty(count, 1, 1).uniform_(low, high)

    def sometimes(chance: float) -> Tensor:
        return (between(0, 1) < chance).float()

    def colour(size: float) -> Tensor:
        return size * torch.randn(count, 1, len(_COSINES)) @ _COSINES

    def below(sound: Tensor, speech: Tensor, nepers: Tensor) -> Tensor:
        return sound * (speech.mean((1, 2), True) / sound.mean((1, 2), True) * torch.exp(-nepers))

    grain = torch.exp(torch.randn(length + count, BANDS) * torch.from_numpy(GRAIN)).unfold(0, length, 1)[:count].mT
    power = bands.exp()
    decay, lags = between(0.7, 0.94), torch.arange(length)[:, None] - torch.arange(length)
    echo = (torch.exp(decay.log() * lags.clamp(0, 80)) * ((lags > 1) & (lags < 80)) * (1 - decay)) @ power
    power = power + echo * grain * (sometimes(0.3) * torch.exp(between(-5, -0.5) + colour(0.3)))
    beds = noises[torch.randint(len(noises) - length, (count, 1)) + torch.arange(length)].exp()
    power = power + below(beds, power, between(2, 6)) * sometimes(0.3)
    hiss = grain.flip(0) * power.mean(1, True) ** between(0.3, 1) * colour(0.8).exp()
    power = power + below(hiss, power, between(2.5, 9)) * sometimes(0.7)
    # Band 56 is at 3.4 kHz. Beyond a line's limits there is a trace of the speech, or only the codec's noise.
    phone, band = sometimes(0.18), torch.arange(BANDS)
    top = phone * between(55, 61) + (1 - phone) * between(70, 110)
    outside = (band - top).relu() * between(0.5, 3) + (phone * between(3, 11) - band).relu() * between(0.3, 1.2)
    power = power * torch.exp(-torch.minimum(outside, between(7, 20)))
    noisy = sometimes(0.12).maximum(phone * sometimes(0.6))
    power = power + below(grain * _WHITE ** between(0.4, 1.1), power, between(-0.5, 5) + (1 - noisy) * between(6, 14))
    level = power.sum(2, True)
    compressed = power * (level / level.mean(1, True) + 0.01) ** -(between(0, 0.5) * sometimes(0.4))
    return (compressed * torch.exp(between(-3, 2))).clamp(min=_FLOOR).log()
