"""Distil CAM++ into the builtin voice model: `python -m newsdesk.models.training.voices --help`."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.progress import silent
from newsdesk.models.training.exporting import export_network
from newsdesk.models.training.voices_channels import broadcast
from newsdesk.models.training.voices_examples import backgrounds, examples, real_voices
from newsdesk.speech.diarize.turns import find_turns
from newsdesk.speech.diarize.voice_models import BUILTIN_NETWORK, voice_model
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import BANDS, RATE, kaldi_bands

_WIDTH, _POOLED, _EMBEDDING = 256, 384, 192
_THOUSANDS, _STEPS, _BATCH = 8, 2200, 64
# In frames. Short clips teach more for their cost, and the last steps have the length that is used.
_EARLY_CLIP, _LATE_CLIP = 128, 200
_SHARPNESS = 16


class _Layer(nn.Module):
    """Over each frame and, if `reach` is not 0, those so far before and after it."""

    def __init__(self, inputs: int, outputs: int, reach: int = 0) -> None:
        super().__init__()
        self.reach = reach
        self.linear, self.norm = nn.Linear(inputs * (3 if reach else 1), outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, frames: Tensor) -> Tensor:
        if reach := self.reach:
            padded = functional.pad(frames, (0, 0, reach, reach))
            frames = torch.cat([padded[:, : -2 * reach], frames, padded[:, 2 * reach :]], 2)
        return self.norm(self.linear(frames.flatten(0, 1))).relu().reshape(frames.shape[0], frames.shape[1], -1)


class Student(nn.Module):
    """Convolutions over time and frequency, time-delay layers at 25 frames a second, and their mean and deviation."""

    def __init__(self) -> None:
        super().__init__()
        shapes = (1, 16, 5, (2, 1)), (16, 32, 3, (1, 2)), (32, 32, 3, (2, 2))
        self.front = nn.Sequential()
        for inputs, outputs, size, stride in shapes:
            convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
            self.front.extend([convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)])
        self.first = _Layer(32 * BANDS // 4, _WIDTH)
        self.middle = nn.ModuleList(_Layer(_WIDTH, _WIDTH, reach) for reach in (1, 2, 1))
        self.last = _Layer(_WIDTH, _POOLED)
        self.output = nn.Sequential(nn.BatchNorm1d(2 * _POOLED), nn.Linear(2 * _POOLED, _EMBEDDING))

    def forward(self, bands: Tensor) -> Tensor:
        frames = self.first(self.front(bands[:, None]).permute(0, 2, 3, 1).flatten(2))
        for layer in self.middle:
            frames = frames + layer(frames)
        frames = self.last(frames).float()
        mean = frames.mean(1)
        deviation = ((frames - mean[:, None]).square().mean(1) + 1e-4).sqrt()
        embedding: Tensor = self.output(torch.cat([mean, deviation], 1))
        return embedding


def training(student: Student, bands: Tensor, embeddings: Tensor, noises: Tensor) -> Iterator[float]:
    """The loss of each step. The student copies each embedding, and how near it is to those of all other voices."""
    student.to(memory_format=torch.channels_last)
    matrices = [layer.linear.weight for layer in student.modules() if isinstance(layer, _Layer)]
    others = [each for each in student.parameters() if all(each is not matrix for matrix in matrices)]
    optimisers = (
        torch.optim.Muon(matrices, 3e-3, weight_decay=0.15, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 3e-3, weight_decay=0.02, fused=True),
    )
    # What all voices share says nothing of any one.
    targets = functional.normalize(embeddings - embeddings.mean(0))
    for step in range(_STEPS):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 40, 1, 1.7 * (1 - step / _STEPS))
            optimiser.zero_grad()
        length = _EARLY_CLIP if step < 0.8 * _STEPS else _LATE_CLIP
        rows, starts = torch.randint(len(bands), (_BATCH,)), torch.randint(bands.shape[1] - length, (_BATCH, 1))
        heard = broadcast(bands[rows[:, None], starts + torch.arange(length)].float(), noises)
        with torch.autocast("cpu", torch.bfloat16):
            found = functional.normalize(student(heard - heard.mean(1, keepdim=True)).float())
            ours, theirs = (_SHARPNESS * each @ targets.T for each in (found, targets[rows]))
        copying = 1 - (found * targets[rows]).sum(1).mean()
        loss = copying + 0.1 * functional.cross_entropy(ours.float(), theirs.float().softmax(1))
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
        yield loss.item()


def centre(student: Student, recordings: Sequence[Path], teacher: str) -> None:
    """Take from every embedding what the voices of real broadcasts share, as the training speech is none."""
    clips = []
    for recording in map(Recording, recordings):
        turns = find_turns(recording, SpeechSettings(voice_model=teacher), silent, silent)[0]
        for speaker in dict.fromkeys(turn.speaker for turn in turns if turn.duration > 5):
            own = [turn for turn in turns if turn.speaker == speaker and turn.duration > 5] * 4
            starts = [turn.start + turn.duration * (number + 0.5) / 8 for number, turn in enumerate(own[:4])]
            clips += [kaldi_bands(recording.read(start, start + 2.5, rate=RATE, mono=True)) for start in starts]
    bands = torch.from_numpy(np.stack([clip[:_LATE_CLIP] for clip in clips]))
    with torch.no_grad():
        student.output[1].bias -= student.eval()(bands - bands.mean(1, keepdim=True)).mean(0)


def export_student(student: Student, path: Path) -> None:
    export_network(student, {"bands": torch.zeros(2, _LATE_CLIP, BANDS)}, ["embedding"], path, free_axes=2)


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes into the package.")
    parser.add_argument("share", type=Path, help="usr/share of the Debian packages that docs/reference/speech.md lists")
    parser.add_argument("teacher", help="CAM++, as an ONNX file")
    parser.add_argument("recordings", nargs="+", type=Path, help="real broadcasts, on which embeddings are centred")
    arguments = parser.parse_args()
    teacher = voice_model(SpeechSettings(voice_model=arguments.teacher), silent, silent)
    samples = sorted(Path(__file__).parents[3].glob("sample_broadcasts/*.json"))[:3]
    voices = real_voices(arguments.share, samples)
    made = [examples(voices, teacher, 1000, np.random.default_rng(seed)) for seed in range(_THOUSANDS)]
    bands, embeddings = (torch.from_numpy(np.concatenate(each)) for each in zip(*made, strict=True))
    torch.manual_seed(0)
    student = Student()
    for step, loss in enumerate(training(student, bands, embeddings, torch.from_numpy(backgrounds(arguments.share)))):
        print(f"step {step + 1} of {_STEPS}: loss {loss:.2f}", end="\r")
    centre(student, arguments.recordings, arguments.teacher)
    export_student(student, BUILTIN_NETWORK)


if __name__ == "__main__":
    main()
