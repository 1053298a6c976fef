"""Whisper on onnxruntime: decodes a batch of windows, with the attention that times each token."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.softmax import softmax
from newsdesk.runtime.downloads import fetch, prepared
from newsdesk.runtime.networks import open_network
from newsdesk.runtime.parallel import WORKERS
from newsdesk.speech.arrays import Flags, Floats, Indexes
from newsdesk.speech.pretrained import whisper_files
from newsdesk.speech.settings import RECOGNISERS
from newsdesk.speech.spectra import HOP, RATE, whisper_bands
from newsdesk.speech.whisper.beam import Beam, Hypothesis
from newsdesk.speech.whisper.vocabulary import Vocabulary

WINDOW_SECONDS = 30
# In seconds. Whisper was trained on windows padded to 30, but hears as well with far less, and much sooner.
_SHORTEST, _PADDING = 15, 1
_POSITIONS, _MOST_TOKENS = 448, 400
# Unprompted, Whisper writes Chinese in a mix of scripts and with no punctuation. These say "Here is the news in…".
_PROMPTS = {"zh": "以下是普通话的新闻。", "yue": "以下是廣東話的新聞。"}
_Content = TypeVar("_Content")
_MOST_WASTE = 20
# Whisper's own bounds on the mean log probability of tokens that it did not make up, and on that of no speech.
LEAST_LOG_PROB = -1.0
_SILENT = 0.6
_STOCK_PHRASE = 5


class _Size(NamedTuple):
    # Windows in hand at once, among all workers.
    windows: int
    bands: int = 80
    # The encoder's layer from which neighbouring steps are alike enough to be averaged.
    pooled_from: int | None = None


_SIZES = {"tiny": _Size(24), "base": _Size(16), "small": _Size(16, pooled_from=7), "turbo": _Size(4, bands=128)}
# More gain little, and hold back the first words.
_LARGEST_BATCH = 6

# What the encoder made of some windows, by the decoder's names for it. Each array has a row for each window.
Encoded = dict[str, NDArray[Any]]


class _Generation(Struct):
    alignment_heads: list[tuple[int, int]]
    lang_to_id: dict[str, int]
    task_to_id: dict[str, int]
    suppress_tokens: list[int]
    decoder_start_token_id: int
    eos_token_id: int
    no_timestamps_token_id: int
    prev_sot_token_id: int


class _Vocabulary(Struct):
    vocab: dict[str, int]


class _Tokenizer(Struct):
    model: _Vocabulary


class Whisper:
    """Safe to share between threads."""

    def __init__(self, size: str, models_folder: str = "", progress: Progress = silent) -> None:
        if size not in RECOGNISERS:
            raise NewsdeskError(f"there is no recogniser {size!r}; choose from {', '.join(RECOGNISERS)}")
        config_file, tokenizer_file, weights_file = whisper_files(size)
        self._config = _read(fetch(config_file, models_folder, silent), _Generation)
        self.vocabulary = Vocabulary(_read(fetch(tokenizer_file, models_folder, silent), _Tokenizer).model.vocab)
        windows, self._bands, pooled_from = _SIZES[size]
        self.batch_size = min(_LARGEST_BATCH, windows // WORKERS)
        # The frames in each step of the encoder's output.
        self._stride = 4 if pooled_from else 2
        self.languages = {name.strip("<|>"): token for name, token in self._config.lang_to_id.items()}
        # Only the largest Whisper has a token for Cantonese. The others learned it as Chinese.
        self.languages.setdefault("yue", self.languages["zh"])
        weights = fetch(weights_file, models_folder, progress)

        def prepare(half: str, target: Path) -> None:
            from newsdesk.speech.whisper import graphs

            progress("Preparing the speech recogniser", 1)
            with target.open("wb") as file:
                if half == "encoder":
                    graphs.write_encoder(weights, pooled_from, file)
                else:
                    graphs.write_decoder(weights, self._config.alignment_heads, file)

        self._encoder = open_network(prepared(weights, f"whisper-encoder-3-{pooled_from}", partial(prepare, "encoder")))
        self._decoder = open_network(prepared(weights, "whisper-decoder-4", partial(prepare, "decoder")))
        self._past_names = [each.name for each in self._decoder.get_inputs() if each.name.startswith("past")]

    def encode(self, windows: Sequence[Floats], shortest: int = _SHORTEST) -> Encoded:
        """Each window, of at most 30 s, is padded with silence to at least `shortest` seconds."""
        step, padded = self._stride * HOP, (max(shortest * RATE, len(each) + _PADDING * RATE) for each in windows)
        lengths = [min(WINDOW_SECONDS * RATE, samples) // step for samples in padded]
        batch: Encoded = {"sound_mask": _mask(np.arange(max(lengths)) < np.array(lengths)[:, None, None])}
        for row, (samples, length) in enumerate(zip(windows, lengths, strict=True)):
            bands = whisper_bands(np.pad(samples, (0, length * step - len(samples))), self._bands)
            arrays = self._encoder.run(None, {"bands": np.ascontiguousarray(bands.T)[None]})
            for output, (array,) in zip(self._encoder.get_outputs(), arrays, strict=True):
                if not row:
                    shape = (len(array), max(lengths), array.shape[2]) if array.ndim == 3 else array.shape
                    batch[output.name] = np.zeros((len(windows), *shape), array.dtype)
                batch[output.name][row, :, : array.shape[1]] = array
        return batch

    def language_probs(self, sound: Encoded, parts: Sequence[Flags] = ()) -> Floats:
        """The probability of each of `languages` (windows, parts, languages), with the decoder shown only that part.

        A window's `parts` are rows of flags for its frames. By default it has one, the whole.
        """
        rows, count = len(sound["sound_mask"]), max(map(len, parts), default=1)
        if parts:
            visible = np.zeros((rows, count, sound["sound_mask"].shape[-1]), bool)
            for window, flags in zip(visible, parts, strict=True):
                steps = flags[:, :: self._stride]
                window[: len(steps), : steps.shape[1]] = steps
            sound = sound | {"sound_mask": _mask(visible)}
        tokens, alone = np.full((rows, count), self._config.decoder_start_token_id), np.eye(count, dtype=bool)
        logits = self._step(tokens, np.zeros_like(tokens), np.tile(alone, (rows, 1, 1)), sound)[0]
        chosen = list(self.languages.values())
        # A token that two languages share stands for the first.
        shared = [token in chosen[:place] for place, token in enumerate(chosen)]
        return softmax(np.where(shared, -np.inf, logits[..., chosen]))

    def decode(self, sound: Encoded, language: str, names: Sequence[str] = ()) -> list[Hypothesis]:
        """What is said in each window, where `names` are expected. A window that loops ends where the loop began."""
        config = self._config
        context = _PROMPTS.get(language, "") + (f" {', '.join(names)}." if names else "")
        prompt = [config.prev_sot_token_id, *self.vocabulary.tokens(context)] if context else []
        prompt += config.decoder_start_token_id, self.languages[language], config.task_to_id["transcribe"]
        prompt.append(config.no_timestamps_token_id)
        suppressed = [token for token in config.suppress_tokens if token < config.eos_token_id]
        logits, attention, *past = self._start(prompt, sound)
        # The token for "no speech" comes just before that for "no timestamps".
        silence = softmax(logits[:, -4])[:, config.no_timestamps_token_id - 1]
        starts = (Hypothesis(attention=(rows[-2],), slots=tuple(range(len(prompt)))) for rows in attention)
        beams = [Beam(start, config.eos_token_id, min(_MOST_TOKENS, _POSITIONS - len(prompt) - 1)) for start in starts]
        active, logits, attention = list(beams), logits[:, -1:], attention[:, -1:]
        swaps = []
        while active:
            logits[..., suppressed] = -np.inf
            for row in reversed(range(len(active))):
                active[row].advance(logits[row, :, : config.eos_token_id + 1], attention[row])
                if not active[row].live:
                    # The last row takes the finished one's place, so that the large arrays are not copied whole.
                    swaps.append((row, len(active) - 1))
                    _swap([*sound.values(), *past], *swaps[-1])
                    active[row] = active[-1]
                    del active[-1]
            if active:
                past = _pruned(active, [array[: len(active)] for array in past])
                logits, attention, *past = self._continue(active, rows_of(sound, range(len(active))), past)
        for rows in reversed(swaps):
            _swap([*sound.values()], *rows)
        return [_believed(beam.best, silent) for beam, silent in zip(beams, silence, strict=True)]

    def _start(self, prompt: Sequence[int], sound: Encoded) -> list[Floats]:
        rows = len(sound["sound_mask"])
        tokens, positions = (np.tile(row, (rows, 1)) for row in (prompt, range(len(prompt))))
        return self._step(tokens, positions, np.tile(np.tri(len(prompt), dtype=bool), (rows, 1, 1)), sound)

    def _continue(self, beams: list[Beam], sound: Encoded, past: list[Floats]) -> list[Floats]:
        """Feed back the latest token of every live hypothesis."""
        width, used = max(len(beam.live) for beam in beams), past[0].shape[2]
        tokens, positions = np.zeros((2, len(beams), width), np.intp)
        visible = np.zeros((len(beams), width, used + width), bool)
        for row, beam in enumerate(beams):
            for place, hypothesis in enumerate(beam.live):
                tokens[row, place], positions[row, place] = hypothesis.tokens[-1], len(hypothesis.slots)
                beam.live[place] = replace(hypothesis, slots=(*hypothesis.slots, used + place))
                visible[row, place, beam.live[place].slots] = True
        return self._step(tokens, positions, visible, sound, past)

    def _step(
        self, tokens: Indexes, positions: Indexes, visible: Flags, sound: Encoded, past: Sequence[Floats] = ()
    ) -> list[Floats]:
        rows, heads, _, head_size = sound["keys0"].shape
        past = past or [np.zeros((rows, heads, 0, head_size), np.float32)] * len(self._past_names)
        inputs = {"tokens": tokens.astype(np.int64), "positions": positions.astype(np.int64), "mask": _mask(visible)}
        outputs: list[Floats] = self._decoder.run(None, inputs | sound | dict(zip(self._past_names, past, strict=True)))
        outputs[1] = outputs[1].repeat(self._stride // 2, axis=-1)
        return outputs


def rows_of(sound: Encoded, rows: Sequence[int]) -> Encoded:
    """Of the windows at those rising indexes. Neighbours are not copied."""
    index = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else list(rows)
    return {name: array[index] for name, array in sound.items()}


def _mask(visible: Flags) -> Floats:
    """What to add to the scores of every head."""
    return np.where(visible[:, None], np.float32(0), np.float32(-1e9))


def _swap(arrays: Sequence[NDArray[Any]], one: int, other: int) -> None:
    for array in arrays if one != other else ():
        array[one], array[other] = array[other], array[one].copy()


def _believed(hypothesis: Hypothesis, silence: float) -> Hypothesis:
    """Where it doubts that anybody speaks, Whisper writes nonsense or, with confidence, a stock phrase."""
    suspect = hypothesis.mean_score < LEAST_LOG_PROB or len(hypothesis.tokens) <= _STOCK_PHRASE
    return Hypothesis() if silence > _SILENT and suspect else hypothesis


def _pruned(beams: list[Beam], past: list[Floats]) -> list[Floats]:
    """The cache without the tokens of abandoned hypotheses, once there are enough of them to be worth the copy."""
    needed = [sorted({slot for hypothesis in beam.live for slot in hypothesis.slots}) for beam in beams]
    size = max(map(len, needed))
    if past[0].shape[2] - size < _MOST_WASTE:
        return past
    for beam, slots in zip(beams, needed, strict=True):
        moved = {slot: place for place, slot in enumerate(slots)}
        beam.live = [
            replace(hypothesis, slots=tuple(moved[slot] for slot in hypothesis.slots)) for hypothesis in beam.live
        ]
    padded = [slots + [0] * (size - len(slots)) for slots in needed]
    return [np.stack([row.take(slots, axis=1) for row, slots in zip(array, padded, strict=True)]) for array in past]


def _read(path: Path, kind: type[_Content]) -> _Content:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise FileError(path, f"this file is not that of a multilingual Whisper: {error}") from error
