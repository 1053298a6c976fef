"""Recognised words, shared out among a broadcast's turns."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from newsdesk.audio.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion
from newsdesk.core.span import clock
from newsdesk.core.text import join_text, split_sentences
from newsdesk.speech.arrays import Indexes
from newsdesk.speech.settings import SpeechSettings, language_code
from newsdesk.speech.soundscape import Soundscape, frames_of, survey
from newsdesk.speech.spectra import FRAME_RATE
from newsdesk.speech.transcriber import Transcriber
from newsdesk.speech.whisper import Whisper
from newsdesk.speech.windows import plan_windows

# In seconds: how far a word may lie outside its turn, and the longest turn that may be a mere "yes" over another.
_SLACK = 0.5
_INTERJECTION = 2.0


def transcribe(
    broadcast: Broadcast,
    wanted: Sequence[int],
    recording: Recording,
    sound: Soundscape | None,
    settings: SpeechSettings,
    *,
    progress: Progress,
    notify: Notify,
    partial: Callable[[Broadcast], None],
) -> Broadcast:
    """The broadcast with the turns at those indexes recognised. Each `partial` one has more of them finished."""
    whisper = Whisper(settings, portion(progress, 0, 0.05))
    if settings.language and language_code(settings.language) not in whisper.languages:
        raise NewsdeskError(f"the recogniser has no language {settings.language!r}; give a code such as en or zh")
    turns = list(broadcast.turns)
    spans = [turns[index] for index in wanted]
    if late := sum(span.start >= recording.duration for span in spans):
        notify(f"{recording.path.name} ends at {clock(recording.duration)}, before {late} of its turns")
    sound = sound or survey(recording, spans, settings, portion(progress, 0.05, 0.1))
    waiting: dict[int, list[Word]] = {index: [] for index in wanted}
    if windows := plan_windows(spans, sound):
        progress("Recognising words", 0.1)
        transcriber = Transcriber(whisper, recording, sound)
        if (language := language_code(settings.language or broadcast.language)) not in whisper.languages:
            language = transcriber.detect_language(windows)
        floor = _floor_holders(turns, len(sound.speech))
        for done, until, words in transcriber.words(windows, language):
            if words and not broadcast.language:
                broadcast = replace(broadcast, language=language)
            for word, owner in zip(words, owners(words, floor, turns), strict=True):
                if owner in waiting:
                    waiting[owner].append(word)
            for index in [index for index in waiting if turns[index].end + _SLACK < until]:
                turns[index] = _with_words(turns[index], waiting.pop(index))
            progress("Recognising words", 0.1 + 0.9 * done)
            if done < 1:
                partial(broadcast.with_turns(turns))
    for index, words in waiting.items():
        turns[index] = _with_words(turns[index], words)
    return broadcast.with_turns(turns)


def owners(words: Sequence[Word], floor: Indexes, turns: Sequence[Turn]) -> list[int]:
    """Each word's turn. A word just across a turn's edge from the rest of its sentence stays with the sentence."""
    middles = [(word.start + word.end) / 2 for word in words]
    result: list[int] = floor[(np.array(middles) * FRAME_RATE).astype(int)].tolist()

    def opens_sentence(index: int) -> bool:
        return 0 < index < len(words) and len(split_sentences(f"{words[index - 1].text} {words[index].text}")) > 1

    for index in range(1, len(words)):
        before, after = result[index - 1], result[index]
        if before == after or opens_sentence(index):
            continue
        if opens_sentence(index - 1) and middles[index - 1] > turns[after].start - _SLACK:
            result[index - 1] = after
        elif opens_sentence(index + 1) and middles[index] < turns[before].end + _SLACK:
            result[index] = before
    return result


def _floor_holders(turns: Sequence[Turn], length: int) -> Indexes:
    """For each frame, whose words those are: the innermost turn that is no mere interjection, or the nearest."""
    floor = np.full(length, -1)
    timed = [index for index, turn in enumerate(turns) if not turn.estimated]
    for index in sorted(timed, key=lambda index: (turns[index].duration > _INTERJECTION, -turns[index].duration)):
        floor[frames_of(turns[index])] = index
    held = np.flatnonzero(floor >= 0)
    nearest: Indexes = floor[held[np.searchsorted((held[:-1] + held[1:]) / 2, np.arange(length))]]
    return nearest


def _with_words(turn: Turn, words: Sequence[Word]) -> Turn:
    def inside(time: float) -> float:
        return min(max(time, turn.start), turn.end)

    heard = tuple(Word(inside(word.start), inside(word.end), word.text) for word in words)
    if turn.text.strip():
        return replace(turn, recognised=heard)
    return replace(turn, text=join_text(word.text for word in heard), words=heard, recognised=heard)
