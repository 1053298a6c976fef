"""Fill in what a broadcast lacks from its sound: speaker turns, then words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.fingerprint import fingerprint_of, has_grown
from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.recut import TurnIndex
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.text.languages import language_code
from newsdesk.transcripts.align import aligned, needs_times
from newsdesk.transcripts.edges import with_whole_sentences
from newsdesk.transcripts.join import join_words, lacks_speakers
from newsdesk.transcripts.refit import awaits_refit, refitted

# Finding turns takes about this share of the time when words follow.
_TURNS_SHARE = 0.15
# In seconds, for a recording that has grown: how much speech at its old end may have been too cut off to be found,
# the least of a turn that is worth adding, and the closing music that a whole transcript may leave out.
_FRAYED_END, _SHORTEST_REST, _CLOSING_MUSIC = 1.0, 0.5, 10.0


def needs_recognition(broadcast: Broadcast, settings: SpeechSettings = DEFAULT_SPEECH) -> bool:
    """Whether `recognise` has anything to find. Quick: nothing is decoded."""
    wanting = _lacks_turns(broadcast) or _lacks_times(broadcast, settings) or _unheard(broadcast, settings)
    return bool(broadcast.audio and (wanting or _rest_start(broadcast) is not None))


def recognise(
    broadcast: Broadcast,
    settings: SpeechSettings = DEFAULT_SPEECH,
    *,
    keep_turns: bool = False,
    quick: bool = False,
    names: Mapping[str, str] = MappingProxyType({}),
    progress: Progress = silent,
    notify: Notify = silent,
    partial: Callable[[Broadcast], None] = silent,
) -> Broadcast:
    """The broadcast with its missing turns and words, found in its recording on this machine.

    Turns and music are found if there are no turns. Without `keep_turns`, they are also found for timed words that
    have no speakers and for the rest of a recording that has grown, and an untimed transcript gets its times. Words
    are recognised in the turns that have no text and have not been listened to. Labels and given text never change.

    `quick` gives provisional words sooner, for `careful.refine` to improve. `names` are `known_names`.

    `partial` is given the broadcast once the turns are found and then every few seconds, with the same times and ids
    each time. Passing one of those back in resumes the work.
    """
    if settings.language:
        broadcast = replace(broadcast, language=language_code(settings.language) or settings.language)
    if not (source := broadcast.sound):
        return broadcast
    audio, is_bare = source.path, not broadcast.turns
    may_recut, rest = not (keep_turns and broadcast.turns), _rest_start(broadcast)
    if rest is not None and not may_recut:
        notify(f"{audio.name} has grown since these turns were made; without --keep-turns the rest is added")
    elif has_grown(broadcast):
        # Taken before listening, so that whatever arrives meanwhile is noticed next time.
        broadcast = replace(broadcast, fingerprint=fingerprint_of(source))
        if needs_times(broadcast.turns):
            broadcast, rest = broadcast.with_turns(replace(turn, recognised=None) for turn in broadcast.turns), None
    if rest is None and not needs_recognition(broadcast, settings):
        return broadcast
    if _lacks_times(broadcast, settings) and may_recut:
        return _timed(broadcast, settings, progress, notify)
    recording, sound = Recording(source), None
    if may_recut and (rest is not None or _lacks_turns(broadcast)):
        from newsdesk.speech.diarize.turns import find_turns

        given = broadcast.turns
        share = _TURNS_SHARE if settings.transcript and (rest is not None or not given) else 1
        turns, music, sound = find_turns(recording, settings, portion(progress, 0, share), notify)
        if not turns:
            notify(f"{audio.name}: no speech was found")
        if rest is not None and not _lacks_turns(broadcast):
            notify(f"{audio.name} has grown since its turns were made, so the rest is added")
            turns = _continued(given, turns, rest)
        elif given:
            turns = join_words(turns, given)
        broadcast = replace(broadcast, turns=turns, music=music)
        progress = portion(progress, share, 1)
        partial(broadcast)
    if unheard := _unheard(broadcast, settings):
        from newsdesk.speech.whisper.words import transcribe

        broadcast = transcribe(
            broadcast,
            unheard,
            recording,
            sound,
            settings,
            quick=quick,
            names=names,
            progress=progress,
            notify=notify,
            partial=partial,
        )
        if is_bare:
            broadcast = broadcast.with_turns(with_whole_sentences(broadcast.turns))
    return broadcast


def with_known_speakers(turns: Sequence[Turn], known: Sequence[Turn]) -> list[Turn]:
    """The turns, with each speaker named as the one whom they overlap most in `known`, one to one."""
    index = TurnIndex(known)
    shared: Counter[tuple[str, str]] = Counter()
    for turn in turns:
        for other in index.touching(turn):
            shared[turn.speaker, other.speaker] += round(100 * turn.overlap(other))
    names: dict[str, str] = {}
    for (speaker, name), _ in shared.most_common():
        if speaker not in names and name not in names.values():
            names[speaker] = name
    taken = {turn.speaker for turn in known}
    for speaker in dict.fromkeys(turn.speaker for turn in turns if turn.speaker not in names):
        spare = (f"S{number}" for number in range(1, len(taken) + 2))
        names[speaker] = next(name for name in (speaker, *spare) if name not in taken)
        taken.add(names[speaker])
    return [replace(turn, speaker=names[turn.speaker]) for turn in turns]


def refuse_replaced(broadcast: Broadcast) -> None:
    if broadcast.replaced_audio:
        raise FileError(broadcast.replaced_audio, f"this is no longer the recording that {broadcast.id} was made from")


def _rest_start(broadcast: Broadcast) -> float | None:
    """Where the part that has no turns yet begins, if the recording has grown and the turns do not cover it."""
    if not (broadcast.sound and broadcast.fingerprint and has_grown(broadcast)):
        return None
    old_end, end = broadcast.fingerprint.seconds, Recording(broadcast.sound).duration
    if broadcast.duration > max(old_end + _FRAYED_END, end - _CLOSING_MUSIC):
        return None
    return max(broadcast.duration, old_end - _FRAYED_END)


def _continued(given: Sequence[Turn], found: Sequence[Turn], start: float) -> tuple[Turn, ...]:
    """The given turns, and then what was found after `start`, where a voice that was heard before keeps its name."""
    later = (turn for turn in with_known_speakers(found, given) if turn.end >= start + _SHORTEST_REST)
    return with_ids([*given, *(replace(turn, start=max(start, turn.start), id="") for turn in later)])


def _timed(broadcast: Broadcast, settings: SpeechSettings, progress: Progress, notify: Notify) -> Broadcast:
    """An untimed transcript, placed where the recording says its words."""
    heard = recognise(broadcast.with_turns(()), settings, quick=True, progress=progress, notify=notify)
    if awaits_refit(broadcast):
        fitted, is_found = refitted(broadcast, heard)
        if not is_found:
            notify(f"{broadcast.id}: its feed's transcript is of other speech, so the words are the recogniser's")
        return fitted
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
    only_words = all(turn.recognised is None and all(turn.label(kind) is None for kind in Kind) for turn in turns)
    return not turns or (only_words and lacks_speakers(broadcast.unlabelled()))


def _unheard(broadcast: Broadcast, settings: SpeechSettings) -> list[int]:
    def wanted(turn: Turn) -> bool:
        # Estimated times do not say where in the sound a turn is.
        return turn.recognised is None and not turn.estimated and (settings.beside_reference or not turn.text.strip())

    return [index for index, turn in enumerate(broadcast.turns) if settings.transcript and wanted(turn)]
