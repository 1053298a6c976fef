"""Which sound the recogniser hears: the wanted speech alone, packed into windows that end at pauses."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.span import Span
from newsdesk.speech.activity import Soundscape
from newsdesk.speech.arrays import Floats, Indexes, equal_stretches, widened
from newsdesk.speech.spectra import FRAME_RATE, HOP, RATE

# In frames.
LONGEST = 30 * FRAME_RATE
_SHORTEST = 20 * FRAME_RATE
_SYLLABLE = FRAME_RATE // 5
_PAUSE = 2 * FRAME_RATE // 5
# Heard beyond a turn's ends, which may clip a word, and beyond detected speech, which may miss a soft one.
_TURN_MARGIN = FRAME_RATE // 5
_SPEECH_MARGIN = 3 * FRAME_RATE // 4
# In nepers of loudness: what it is worth to end a window at a turn's end, and to make it a second longer.
_TURN_END_WORTH = 3.0
_SECOND_WORTH = 0.15


class SpeechFrames(Struct, frozen=True):
    """A recording, with what is known of each frame."""

    recording: Recording
    sound: Soundscape

    def samples(self, frames: Indexes) -> Floats:
        samples = np.zeros(len(frames) * HOP, np.float32)
        for first, last in equal_stretches(frames - np.arange(len(frames))):
            start = frames[first] / FRAME_RATE
            read = self.recording.read(start, start + (last - first) / FRAME_RATE, rate=RATE, mono=True)
            samples[first * HOP : last * HOP][: len(read)] = read[: (last - first) * HOP]
        return np.nan_to_num(samples, posinf=0, neginf=0)


def plan_windows(turns: Iterable[Span], sound: Soundscape) -> list[Indexes]:
    """The frames of each window, in order. Together they hold all the speech in the turns, once."""
    inside, ends = np.zeros((2, len(sound.speech)), bool)
    for turn in turns:
        first, stop = round(turn.start * FRAME_RATE), round(turn.end * FRAME_RATE)
        inside[first:stop] = ends[stop : stop + 1] = True
    frames = np.flatnonzero(widened(inside, _TURN_MARGIN) & widened(inside & sound.speech, _SPEECH_MARGIN))
    at_turn_end = widened(ends, _PAUSE)
    windows = []
    while len(frames) > LONGEST:
        near = frames[: LONGEST + _PAUSE]
        noise = np.convolve(sound.level[near], np.full(_PAUSE, 1 / _PAUSE), "same")
        worth = _TURN_END_WORTH * at_turn_end[near] + _SECOND_WORTH * np.arange(len(near)) / FRAME_RATE - noise
        # The last window gets at least a few words, which a lone syllable would not give it.
        cut = _SHORTEST + int(worth[_SHORTEST : min(LONGEST, len(frames) - 3 * FRAME_RATE)].argmax())
        windows.append(frames[:cut])
        frames = frames[cut:]
    return [*windows, frames] if sound.speech[frames].sum() >= _SYLLABLE else windows
