"""Recognised words, shared out among a broadcast's turns."""

import os
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.span import Span, clock
from newsdesk.runtime.downloads import ModelUnavailableError
from newsdesk.speech.activity import Soundscape, survey
from newsdesk.speech.arrays import Indexes
from newsdesk.speech.settings import CAREFUL, QUICK, SpeechSettings
from newsdesk.speech.whisper.languages import TurnLanguages, language_vote
from newsdesk.speech.whisper.model import Whisper
from newsdesk.speech.whisper.names import NameGuide, Names, with_one_spelling
from newsdesk.speech.whisper.transcriber import Transcriber
from newsdesk.speech.whisper.windows import SpeechFrames, plan_windows
from newsdesk.text.languages import language_code
from newsdesk.transcripts.join import WORD_SLACK, assign_words, with_recognised

# In seconds: a longer gap between turns is not searched for speech.
_FAR_APART = 20
# With a smaller share of the vote, a chosen language overrules Whisper, and so holds for every speaker.
_OVERRULED = 0.2
# The careful model comes back for round after round and file after file, and takes a second to load.
_kept: dict[tuple[object, ...], Whisper] = {}


def load_whisper(settings: SpeechSettings, progress: Progress, *, quick: bool) -> Whisper:
    size = settings.recogniser or (QUICK if quick else CAREFUL)
    key = size, settings.models_folder, os.environ.get("NEWSDESK_MODELS")
    if key in _kept:
        return _kept[key]
    _kept.clear()
    whisper = Whisper(size, settings.models_folder, progress)
    if size == CAREFUL:
        _kept[key] = whisper
    return whisper


def transcribe(
    broadcast: Broadcast,
    wanted: Sequence[int],
    recording: Recording,
    sound: Soundscape | None,
    settings: SpeechSettings,
    *,
    quick: bool,
    names: Names,
    progress: Progress,
    notify: Notify = silent,
    partial: Callable[[Broadcast], None] = silent,
) -> Broadcast:
    """The broadcast with the turns at those indexes recognised. Each `partial` one has more of them finished."""
    is_second = broadcast.turns[wanted[0]].provisional
    try:
        whisper = load_whisper(settings, portion(progress, 0, 0.05), quick=quick)
    except ModelUnavailableError as error:
        if quick or settings.recogniser:
            raise
        notice = f"The words are Whisper {QUICK}'s, which makes more errors than {CAREFUL}: {error}"
        if is_second:
            notify(notice)
            return broadcast
        whisper = load_whisper(settings, portion(progress, 0, 0.05), quick=(quick := True))
        notify(notice)
    if settings.language and language_code(settings.language) not in whisper.languages:
        raise NewsdeskError(f"the recogniser has no language {settings.language!r}; give a code such as en or zh")
    turns = list(broadcast.turns)
    spans = [turns[index] for index in wanted]
    if late := sum(span.start >= recording.duration for span in spans):
        notify(f"{recording.path.name} ends at {clock(recording.duration)}, before {late} of its turns")
    doing = "Improving the words" if is_second else "Recognising words"
    sound = sound or _survey(recording, spans, settings, lambda _, done: progress(doing, 0.05 + 0.05 * done))
    speech = SpeechFrames(recording, sound)
    waiting: dict[int, list[Word]] = {index: [] for index in wanted}

    def finish(index: int, language: str = "") -> None:
        # Speech in which the quick pass found words is not silent.
        words = waiting.pop(index) or turns[index].recognised or ()
        is_provisional = quick and not settings.recogniser
        turns[index] = replace(with_recognised(turns[index], words), language=language, provisional=is_provisional)

    if windows := plan_windows(spans, speech.sound):
        progress(doing, 0.1)
        main, detect = _main_language(whisper, speech, windows, broadcast, settings, is_second=is_second)
        languages = TurnLanguages(whisper, speech, broadcast.turns, main, detect)
        transcriber = Transcriber(whisper, speech, languages, NameGuide(names, whisper.vocabulary))
        for done, until, words in transcriber.words(windows):
            if words and not broadcast.language:
                broadcast = replace(broadcast, language=main)
            for word, owner in zip(words, assign_words(words, turns), strict=True):
                if owner in waiting:
                    waiting[owner].append(word)
            for index in [index for index in waiting if done == 1 or turns[index].end + WORD_SLACK < until]:
                finish(index, "" if (language := languages.of_turn(index)) == main else language)
            progress(doing, 0.1 + 0.9 * done)
            if done < 1:
                partial(broadcast.with_turns(turns))
    for index in list(waiting):
        finish(index, turns[index].language)
    return broadcast.with_turns(with_one_spelling(turns, names, whisper.vocabulary))


def _main_language(
    whisper: Whisper,
    speech: SpeechFrames,
    windows: Sequence[Indexes],
    broadcast: Broadcast,
    settings: SpeechSettings,
    *,
    is_second: bool,
) -> tuple[str, bool]:
    """The broadcast's language, and whether to look for others."""
    if chosen := language_code(settings.language):
        # A second pass may hear nothing but the foreign turns, and keeps what the first decided.
        return chosen, not is_second and language_vote(whisper, speech, windows)[chosen] >= _OVERRULED
    if (stated := language_code(broadcast.language)) in whisper.languages:
        return stated, True
    vote = language_vote(whisper, speech, windows)
    return max(vote, key=vote.__getitem__), True


def _survey(recording: Recording, turns: Sequence[Turn], settings: SpeechSettings, progress: Progress) -> Soundscape:
    parts: list[Span] = []
    for turn in sorted(turns, key=lambda turn: turn.start):
        near = parts.pop() if parts and turn.start - parts[-1].end < _FAR_APART else turn
        parts.append(Span(near.start, max(near.end, turn.end)))
    whole = Soundscape(np.zeros(0, np.float32), np.zeros(0, bool))
    for number, part in enumerate(parts):
        found = survey(recording, [part], settings, portion(progress, number / len(parts), (number + 1) / len(parts)))
        done = len(whole.level)
        whole = Soundscape(np.r_[whole.level, found.level[done:]], np.r_[whole.speech, found.speech[done:]])
    return whole
