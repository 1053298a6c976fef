"""Recognised words, shared out among a broadcast's turns."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion
from newsdesk.core.span import clock
from newsdesk.speech.activity import Soundscape, survey
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.whisper.model import Whisper
from newsdesk.speech.whisper.transcriber import Transcriber
from newsdesk.speech.whisper.windows import plan_windows
from newsdesk.text.languages import language_code
from newsdesk.transcripts.join import WORD_SLACK, assign_words, with_recognised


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
        for done, until, words in transcriber.words(windows, language):
            if words and not broadcast.language:
                broadcast = replace(broadcast, language=language)
            for word, owner in zip(words, assign_words(words, turns), strict=True):
                if owner in waiting:
                    waiting[owner].append(word)
            for index in [index for index in waiting if turns[index].end + WORD_SLACK < until]:
                turns[index] = with_recognised(turns[index], waiting.pop(index))
            progress("Recognising words", 0.1 + 0.9 * done)
            if done < 1:
                partial(broadcast.with_turns(turns))
    for index, words in waiting.items():
        turns[index] = with_recognised(turns[index], words)
    return broadcast.with_turns(turns)
