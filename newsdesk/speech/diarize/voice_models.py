"""The networks that turn a stretch of speech into an embedding of its voice."""

import hashlib
from importlib.resources import files
from pathlib import Path

import numpy as np
from msgspec import Struct

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress
from newsdesk.runtime.downloads import ModelUnavailableError, fetch
from newsdesk.runtime.networks import Network, open_network
from newsdesk.speech.arrays import Floats, Numbers
from newsdesk.speech.pretrained import VOICES
from newsdesk.speech.settings import BUILTIN, BUILTIN_STANDS_IN, SpeechSettings
from newsdesk.speech.spectra import BANDS

BUILTIN_NETWORK = Path(str(files("newsdesk.resources"))) / "voices.onnx"


class Calibration(Struct, frozen=True):
    """How a model's embeddings enter `Evidence.likeness`, and what that must exceed."""

    # In seconds.
    noise: float
    # The weight of the cepstra.
    cepstra: float
    same_stretch: float
    same_speaker: float
    # The cosine of one voice, when both are heard down the same bad line. None if the model cannot tell.
    same_on_a_line: float | None
    # How much `same_speaker` rises with steadiness. Where voices are steady, they are also more like each other.
    per_steadiness: float


_CAM_PLUS_PLUS = Calibration(
    noise=1.0, cepstra=0.05, same_stretch=0.65, same_speaker=0.77, same_on_a_line=0.68, per_steadiness=0.3
)
_BUILTIN = Calibration(
    noise=1.2, cepstra=0.2, same_stretch=0.7, same_speaker=0.62, same_on_a_line=None, per_steadiness=0.7
)


class VoiceModel(Struct, frozen=True):
    network: Network
    # Embeddings can be compared only if this is the same.
    identity: str
    # The similarity above which two voiceprints are of one voice.
    same_voice: float = 0.75
    calibration: Calibration = _CAM_PLUS_PLUS

    def embed(self, bands: Numbers) -> Floats:
        """A unit vector for each of a batch of (frames, 80) filter banks."""
        bands = bands.astype(np.float32)
        name = self.network.get_inputs()[0].name
        return unit(self.network.run(None, {name: bands - bands.mean(axis=1, keepdims=True)})[0])


def unit(vectors: Numbers) -> Floats:
    result: Floats = (vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)).astype(np.float32)
    return result


def voice_model(settings: SpeechSettings, progress: Progress, notify: Notify) -> VoiceModel:
    if settings.voice_model.lower() == BUILTIN:
        return builtin_model()
    try:
        path = Path(settings.voice_model or fetch(VOICES, settings.models_folder, progress)).expanduser()
    except ModelUnavailableError:
        notify(f"{BUILTIN_STANDS_IN} For better turns, save {VOICES.address} and add --voice-model FILE")
        return builtin_model()
    return open_voice_model(path)


def builtin_model() -> VoiceModel:
    return VoiceModel(open_network(BUILTIN_NETWORK), _identity(BUILTIN_NETWORK), 0.83, _BUILTIN)


def open_voice_model(path: Path) -> VoiceModel:
    if not path.is_file():
        raise FileError(path, f"there is no such voice model; name an ONNX file, or {BUILTIN}")
    model = VoiceModel(open_network(path), _identity(path))
    if model.identity == _identity(BUILTIN_NETWORK):
        return builtin_model()
    try:
        trials = [model.embed(np.random.default_rng(0).normal(size=(*shape, BANDS))) for shape in ((1, 50), (2, 60))]
    except Exception:  # onnxruntime's errors share no narrower base.
        trials = []
    if [trial.shape[:-1] for trial in trials if np.isfinite(trial).all()] != [(1,), (2,)]:
        raise FileError(path, "this is not a voice model, which takes (batch, frames, 80) filter banks")
    return model


def _identity(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
