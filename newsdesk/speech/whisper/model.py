"""Whisper on onnxruntime: decodes a batch of windows, with the attention that times each token."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.softmax import softmax
from newsdesk.runtime.downloads import fetch, prepared
from newsdesk.runtime.networks import open_network
from newsdesk.speech.arrays import Flags, Floats, Indexes
from newsdesk.speech.pretrained import whisper_files
from newsdesk.speech.settings import RECOGNISERS, SpeechSettings
from newsdesk.speech.spectra import RATE, whisper_bands
from newsdesk.speech.whisper.beam import Beam, Hypothesis

WINDOW_SECONDS = 30
_MOST_TOKENS = 400
# Unprompted, Whisper writes Mandarin in a mix of scripts and with no punctuation. These tokens spell
# 以下是普通话的新闻。 ("Here is the news in Mandarin.")
PROMPTS = {"zh": (3588, 4438, 1541, 29993, 19550, 21596, 1546, 12560, 8259, 119, 1543)}
# The vocabulary spells a byte as its own character where that is visible, and else as the next from U+0100 on.
_INVISIBLE = (*range(33), *range(127, 161), 173)
_BYTES = {256 + place: byte for place, byte in enumerate(_INVISIBLE)}
_Content = TypeVar("_Content")
_MOST_WASTE = 20
# Whisper's own bounds on the mean log probability of tokens that it did not make up, and on that of no speech.
LEAST_LOG_PROB = -1.0
_SILENT = 0.6
_STOCK_PHRASE = 5
# Windows decoded together, which take about 220 MB for any size.
_BATCH_SIZES = {"tiny": 12, "base": 6, "small": 2}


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

    def __init__(self, settings: SpeechSettings, progress: Progress) -> None:
        if (size := settings.recogniser) not in RECOGNISERS:
            raise NewsdeskError(f"there is no recogniser {size!r}; choose from {', '.join(RECOGNISERS)}")
        config_file, tokenizer_file, weights_file = whisper_files(size)
        self._config = _read(fetch(config_file, settings.models_folder, silent), _Generation)
        self._tokens = _read(fetch(tokenizer_file, settings.models_folder, silent), _Tokenizer).model.vocab
        self._spellings = {token: text for text, token in self._tokens.items()}
        self.batch_size = _BATCH_SIZES[size]
        self.languages = {name.strip("<|>"): token for name, token in self._config.lang_to_id.items()}
        weights = fetch(weights_file, settings.models_folder, progress)

        def prepare(half: str, target: Path) -> None:
            from newsdesk.speech.whisper import graphs

            progress("Preparing the speech recogniser", 1)
            if half == "encoder":
                graphs.write_encoder(weights, target)
            else:
                graphs.write_decoder(weights, self._config.alignment_heads, target)

        self._encoder = open_network(prepared(weights, "whisper-encoder-2", partial(prepare, "encoder")))
        self._decoder = open_network(prepared(weights, "whisper-decoder-3", partial(prepare, "decoder")))
        self._sound_names = [output.name for output in self._encoder.get_outputs()]
        self._past_names = [name.replace("sound", "past") for name in self._sound_names]

    def spell(self, tokens: Sequence[int]) -> str:
        """The text of the tokens, with U+FFFD for an incomplete character."""
        spelling = "".join(self._spellings[token] for token in tokens)
        return spelling.translate(_BYTES).encode("latin-1").decode(errors="replace")

    def is_common_word(self, word: str) -> bool:
        """Whether it is usually written in lower case, going by the vocabulary, which is in order of frequency."""
        lower, capital = (self._tokens.get(f"Ġ{form}", np.inf) for form in (word.lower(), word))
        return lower < capital

    def language_probs(self, samples: Floats) -> Floats:
        """The probability of each of `languages`, from a few seconds of speech."""
        sound = self._encode([samples], len(samples) // RATE + 2)
        logits = self._start([self._config.decoder_start_token_id], sound)[0]
        return softmax(logits[0, -1, list(self.languages.values())])

    def hear(self, windows: Sequence[Floats], language: str) -> list[Hypothesis]:
        """What is said in each window of at most 30 s. A window that falls into a loop ends where the loop began."""
        config = self._config
        prompt = [config.prev_sot_token_id, *PROMPTS[language]] if language in PROMPTS else []
        prompt += config.decoder_start_token_id, self.languages[language], config.task_to_id["transcribe"]
        prompt.append(config.no_timestamps_token_id)
        suppressed = [token for token in config.suppress_tokens if token < config.eos_token_id]
        sound = self._encode(windows, WINDOW_SECONDS)
        logits, attention, *past = self._start(prompt, sound)
        # The token for "no speech" comes just before that for "no timestamps".
        silence = softmax(logits[:, -4])[:, config.no_timestamps_token_id - 1]
        starts = (Hypothesis(attention=(rows[-2],), slots=tuple(range(len(prompt)))) for rows in attention)
        beams = [Beam(start, config.eos_token_id, _MOST_TOKENS) for start in starts]
        active, logits, attention = list(beams), logits[:, -1:], attention[:, -1:]
        while True:
            logits[..., suppressed] = -np.inf
            for row in reversed(range(len(active))):
                active[row].advance(logits[row, :, : config.eos_token_id + 1], attention[row])
                if not active[row].live:
                    # The last row takes the finished one's place, so that only one row of the large arrays is copied.
                    for array in (*sound, *past):
                        array[row] = array[len(active) - 1]
                    active[row] = active[-1]
                    del active[-1]
            if not active:
                return [_believed(beam.best, silent) for beam, silent in zip(beams, silence, strict=True)]
            sound, past = ([array[: len(active)] for array in arrays] for arrays in (sound, past))
            logits, attention, *past = self._continue(active, sound, _pruned(active, past))

    def _encode(self, windows: Sequence[Floats], seconds: int) -> list[Floats]:
        batch: list[Floats] = []
        for row, samples in enumerate(windows):
            bands = whisper_bands(np.pad(samples, (0, seconds * RATE - len(samples))))
            arrays = self._encoder.run(None, {"bands": np.ascontiguousarray(bands.T)[None]})
            batch = batch or [np.empty((len(windows), *array.shape[1:]), np.float32) for array in arrays]
            for whole, array in zip(batch, arrays, strict=True):
                whole[row] = array[0]
        return batch

    def _start(self, prompt: Sequence[int], sound: list[Floats]) -> list[Floats]:
        rows, heads, _, head_size = sound[0].shape
        past = [np.zeros((rows, heads, 0, head_size), np.float32)] * len(sound)
        tokens, positions = (np.tile(row, (rows, 1)) for row in (prompt, range(len(prompt))))
        return self._step(tokens, positions, np.tile(np.tri(len(prompt), dtype=bool), (rows, 1, 1)), sound, past)

    def _continue(self, beams: list[Beam], sound: list[Floats], past: list[Floats]) -> list[Floats]:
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
        self, tokens: Indexes, positions: Indexes, visible: Flags, sound: list[Floats], past: list[Floats]
    ) -> list[Floats]:
        mask = np.where(visible[:, None], np.float32(0), np.float32(-1e9))
        inputs = {"tokens": tokens.astype(np.int64), "positions": positions.astype(np.int64), "mask": mask}
        arrays = dict(zip(self._sound_names + self._past_names, sound + past, strict=True))
        outputs: list[Floats] = self._decoder.run(None, inputs | arrays)
        return outputs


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
