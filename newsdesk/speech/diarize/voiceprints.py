"""One embedding for each speaker of given turns, by which a voice is known in another recording."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Turn
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.span import Span
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.arrays import Floats
from newsdesk.speech.diarize.voice_models import unit, voice_model
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import RATE, kaldi_bands

# In seconds. A speaker is heard in at most so many clips, spread over their turns.
_SHORTEST_CLIP, _CLIP, _CLIPS = 1.0, 4.0, 8


class Voiceprints(Struct, frozen=True):
    # Voiceprints can be compared only if this is the same.
    model: str
    # The dot product above which two of them are one voice.
    same_voice: float
    # For each speaker, a unit vector, and the seconds of speech that went into it.
    vectors: dict[str, Floats]
    seconds: dict[str, float]


def voiceprints(
    recording: Recording,
    turns: Sequence[Turn],
    settings: SpeechSettings,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Voiceprints:
    """A speaker who has no turn of a second, with known times inside the recording, gets none."""
    if not (model := voice_model(settings, progress, notify)):
        return Voiceprints("none", 1, {}, {})
    clips = _clips(turns, recording.duration)

    def voiceprint(spans: list[Span]) -> Floats:
        sounds = (recording.read(span.start, span.end, rate=RATE, mono=True) for span in spans)
        return unit(sum(len(sound) * model.embed(kaldi_bands(sound)[None])[0] for sound in sounds))

    vectors = {}
    for speaker, vector in zip(clips, in_parallel(voiceprint, clips.values()), strict=True):
        vectors[speaker] = vector
        progress("Listening to the voices", len(vectors) / len(clips))
    seconds = {speaker: sum(span.duration for span in spans) for speaker, spans in clips.items()}
    return Voiceprints(model.identity, model.same_voice, vectors, seconds)


def _clips(turns: Sequence[Turn], duration: float) -> dict[str, list[Span]]:
    clips: dict[str, list[Span]] = {}
    for turn in turns:
        length = min(turn.end, duration) - turn.start
        if turn.speaker and not turn.estimated and length >= _SHORTEST_CLIP:
            edges = np.linspace(turn.start, turn.start + length, 1 + max(1, round(length / _CLIP))).tolist()
            clips.setdefault(turn.speaker, []).extend(map(Span, edges, edges[1:]))
    return {
        speaker: [spans[int((each + 0.5) * len(spans) / _CLIPS)] for each in range(_CLIPS)]
        if len(spans) > _CLIPS
        else spans
        for speaker, spans in clips.items()
    }
