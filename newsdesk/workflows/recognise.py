"""Fill in what a broadcast lacks from its sound: speaker turns, then words."""

from collections.abc import Callable

from msgspec.structs import replace

from newsdesk.audio.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings, language_code
from newsdesk.transcripts.align import aligned, needs_times
from newsdesk.transcripts.join import join_words, lacks_speakers

# Finding turns takes about this share of the time when words follow.
_TURNS_SHARE = 0.15


def needs_recognition(broadcast: Broadcast, settings: SpeechSettings = DEFAULT_SPEECH) -> bool:
    """Whether `recognise` has anything to do. Quick: the recording is not opened."""
    wanting = _lacks_turns(broadcast) or _lacks_times(broadcast, settings) or _unheard(broadcast, settings)
    return bool(broadcast.audio and wanting)


def recognise(
    broadcast: Broadcast,
    settings: SpeechSettings = DEFAULT_SPEECH,
    *,
    keep_turns: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
    partial: Callable[[Broadcast], None] = silent,
) -> Broadcast:
    """The broadcast with its missing turns and words, found in its recording on this machine.

    Turns and music are found if there are no turns. Without `keep_turns`, they are also found for timed words that
    have no speakers, and an untimed transcript gets its times. Words are recognised in the turns that have no text
    and have not been listened to. Labels and given text never change.

    `partial` is given the broadcast once the turns are found and then every few seconds, with the same times and ids
    each time. Passing one of those back in resumes the work.
    """
    if settings.language:
        broadcast = replace(broadcast, language=language_code(settings.language))
    if not broadcast.audio or not needs_recognition(broadcast, settings):
        return broadcast
    if _lacks_times(broadcast, settings) and not keep_turns:
        return _timed(broadcast, settings, progress, notify)
    recording, sound = Recording(broadcast.audio), None
    if _lacks_turns(broadcast) and not (keep_turns and broadcast.turns):
        from newsdesk.speech.turns import find_turns

        share = _TURNS_SHARE if settings.transcript and not broadcast.turns else 1
        turns, music, sound = find_turns(recording, settings, portion(progress, 0, share), notify)
        if not turns:
            notify(f"{recording.path.name}: no speech was found")
        transcript = broadcast.turns
        broadcast = replace(broadcast, turns=join_words(turns, transcript) if transcript else turns, music=music)
        progress = portion(progress, share, 1)
        partial(broadcast)
    if unheard := _unheard(broadcast, settings):
        from newsdesk.speech.words import transcribe

        return transcribe(
            broadcast, unheard, recording, sound, settings, progress=progress, notify=notify, partial=partial
        )
    return broadcast


def _timed(broadcast: Broadcast, settings: SpeechSettings, progress: Progress, notify: Notify) -> Broadcast:
    """An untimed transcript, placed where the recording says its words."""
    heard = recognise(broadcast.with_turns(()), settings, progress=progress, notify=notify)
    turns = aligned(broadcast.turns, heard.turns)
    if turns is None:
        notify(f"{broadcast.id}: the transcript does not match the recording, so its times stay estimated")
        # Recording that nothing was heard in them saves trying again.
        return broadcast.with_turns(replace(turn, recognised=()) for turn in broadcast.turns)
    turns = with_ids(turns)
    bare = [replace(turn, words=()) for turn in turns]
    spoken = {turn.id: turn.words for turn in join_words(bare, heard.turns)}
    return heard.with_turns(replace(turn, recognised=spoken[turn.id]) for turn in turns)


def _lacks_times(broadcast: Broadcast, settings: SpeechSettings) -> bool:
    return settings.transcript and needs_times(broadcast.turns) and broadcast.turns[0].recognised is None


def _lacks_turns(broadcast: Broadcast) -> bool:
    turns = broadcast.turns
    # Bare times with no words are somebody's turns, and so are turns that were recognised or marked.
    only_words = any(turn.text for turn in turns) and all(
        turn.recognised is None and turn == turn.unlabelled() for turn in turns
    )
    return not turns or (only_words and lacks_speakers(broadcast))


def _unheard(broadcast: Broadcast, settings: SpeechSettings) -> list[int]:
    def wanted(turn: Turn) -> bool:
        # Estimated times do not say where in the sound a turn is.
        return turn.recognised is None and not turn.estimated and (settings.beside_reference or not turn.text.strip())

    return [index for index, turn in enumerate(broadcast.turns) if settings.transcript and wanted(turn)]
