"""How loud a recording is, and where it has speech."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.progress import Progress
from newsdesk.core.span import Span
from newsdesk.speech.activity import Activity, listen, speech_detector
from newsdesk.speech.arrays import Flags, Floats
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import FRAME_RATE

_CHUNK = 60 * FRAME_RATE
# In seconds: what the detector hears on either side of the turns.
_CONTEXT = 5


class Soundscape(Struct, frozen=True):
    """For each frame from the recording's start, its `loudness` and whether it is speech."""

    level: Floats
    speech: Flags

    @classmethod
    def of(cls, activity: Activity, first_frame: int = 0) -> "Soundscape":
        chunks = (slice(first, first + _CHUNK) for first in range(0, len(activity.bands), _CHUNK))
        level = np.concatenate([np.zeros(first_frame, np.float32), *(activity.loudness(chunk) for chunk in chunks)])
        return cls(level, np.concatenate([np.zeros(first_frame, bool), activity.speech]))


def survey(recording: Recording, turns: Sequence[Span], settings: SpeechSettings, progress: Progress) -> Soundscape:
    """The soundscape of the part that the turns cover, since given turns may hold music or silence."""
    start = max(0, int(min(recording.duration, *(turn.start for turn in turns))) - _CONTEXT)
    part = Span(start, min(recording.duration, max(turn.end for turn in turns) + _CONTEXT))
    return Soundscape.of(listen(recording, part, speech_detector(settings, progress), progress), start * FRAME_RATE)


def frames_of(span: Span) -> slice:
    return slice(round(span.start * FRAME_RATE), round(span.end * FRAME_RATE))
