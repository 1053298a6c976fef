"""Speaks one sentence with Kokoro, and times its words."""

import hashlib
import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import espeakng_loader
import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from phonemizer.backend import EspeakBackend
from phonemizer.backend.espeak.wrapper import EspeakWrapper

from .script import Person, Sentence
from .sound import RATE, Samples, audible

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
# The graph's inner value that holds each phoneme's length, in frames of 25 ms.
DURATIONS = "/encoder/Clip_output_0"
FRAME = 0.025
# The sound runs about this far ahead of those lengths.
LEAD = 0.05

# Kokoro learnt English with one symbol for each diphthong and affricate, where eSpeak ties two together.
_SHARED = {"a^ɪ": "I", "a^ʊ": "W", "e^ɪ": "A", "ɔ^ɪ": "Y", "d^ʒ": "ʤ", "t^ʃ": "ʧ", "ə^l": "ᵊl", "ɚ": "əɹ"}
_SYMBOLS = {
    "en-gb": _SHARED | {"ə^ʊ": "Q", "e^ə": "ɛː", "i^ə": "ɪə", "^": ""},
    "en-us": _SHARED | {"o^ʊ": "O", "^": "", "ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "ː": "", "o": "ɔ", "ɾ": "T", "ɹɹ": "ɹ"},
}


@dataclass(frozen=True)
class Take:
    """A spoken sentence with no silence around it, and each word's start and end in seconds."""

    samples: Samples
    times: list[tuple[float, float]]


class Kokoro:
    def __init__(self, voices: Path, cache: Path) -> None:
        self._voices = voices
        self._cache = cache
        EspeakWrapper.set_library(espeakng_loader.get_library_path())
        EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
        self._espeak = {
            accent: EspeakBackend(accent, preserve_punctuation=True, with_stress=True, tie="^") for accent in _SYMBOLS
        }
        tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._tokens: dict[str, int] = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]

    def say(self, sentence: Sentence, person: Person) -> Take:
        accent = "en-gb" if person.voice.startswith("b") else "en-us"
        phonemes = self._phonemes(" ".join(word.spoken for word in sentence), accent)
        samples, frames = self._synthesise(phonemes, person)
        heard = audible(samples)
        length = (heard.stop - heard.start) / RATE
        # The first length is the opening silence, so edge i is where phoneme i starts.
        edges = np.clip(np.cumsum(frames) * FRAME - LEAD - heard.start / RATE, 0, length)
        places = _places([self._phonemes(word.spoken, accent) for word in sentence], phonemes)
        times = [_before_pause(samples[heard], float(edges[first]), float(edges[last])) for first, last in places]
        times[0] = (0.0, times[0][1])
        times[-1] = (times[-1][0], length)
        return Take(samples[heard], times)

    def _phonemes(self, text: str, accent: str) -> str:
        phonemes: str = self._espeak[accent].phonemize([text])[0].strip()
        for espeak, kokoro in _SYMBOLS[accent].items():
            phonemes = phonemes.replace(espeak, kokoro)
        return "".join(symbol for symbol in phonemes if symbol in self._tokens)

    def _synthesise(self, phonemes: str, person: Person) -> tuple[Samples, Samples]:
        key = hashlib.sha256(f"{person.voice} {person.speed} {phonemes}".encode()).hexdigest()
        path = self._cache / f"{key[:24]}.npz"
        if not path.exists():
            # A voice file holds one style for each length of sentence.
            styles = np.fromfile(self._voices / f"{person.voice}.bin", np.float32).reshape(-1, 1, 256)
            inputs = {
                "input_ids": np.array([[0, *(self._tokens[symbol] for symbol in phonemes), 0]]),
                "style": styles[len(phonemes) - 1],
                "speed": np.array([person.speed], np.float32),
            }
            samples, frames = self._session.run(None, inputs)
            self._cache.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial.npz")
            np.savez(partial, samples=samples.ravel(), frames=frames.ravel())
            partial.replace(path)
        with np.load(path) as stored:
            return stored["samples"].astype(float), stored["frames"].astype(float)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        model = onnx.load(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
        model.graph.output.append(onnx.ValueInfoProto(name=DURATIONS))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options)


def _before_pause(samples: Samples, start: float, end: float) -> tuple[float, float]:
    """A word's times without the pause after it, which the model counts as part of its last phoneme."""
    # Stop short of the end, where the next word may already be heard.
    word = samples[round(start * RATE) : round(max(start, end - LEAD) * RATE)]
    last = start + audible(word).stop / RATE if word.any() else end
    return start, last if end - last > 2 * LEAD else end


def _places(words: list[str], sentence: str) -> list[tuple[int, int]]:
    """Where each word lies in the sentence's phonemes. In a sentence eSpeak weakens words and runs some together."""
    blocks = SequenceMatcher(None, " ".join(words), sentence, autojunk=False).get_opcodes()
    apart = [0, *(block[2] for block in blocks)]
    together = [0, *(block[4] for block in blocks)]
    starts = np.interp([0, *accumulate(len(word) + 1 for word in words)], apart, together).round().astype(int)
    # Only punctuation makes a pause; the space between two words belongs to the first.
    return [(start, start + len(re.sub(r"[,.?!:;] ?$", "", sentence[start:end]))) for start, end in pairwise(starts)]
