"""Saying which of a recording's sound tracks is heard, and choosing another."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.fingerprint import fingerprint_of, fingerprinted, up_to_date, verified
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.sound import Sound, Track, no_such_track
from newsdesk.core.span import clock
from newsdesk.project.project import Project
from newsdesk.project.store.entries import Detail
from newsdesk.text.languages import language_code
from newsdesk.workflows.analysis.stored import before_analysis

_NUMBERS = re.compile(r"[0-9]{1,4}(?:\s*[+,]\s*[0-9]{1,4})*")
_MOST_PLACES = 5
# In seconds. Damage that is nearer than this to the last is one place with it.
_SAME_PLACE = 5.0


class SoundReport(NamedTuple):
    """What a listener should know of a recording. A line with nothing to say is empty."""

    tracks: str = ""
    damage: str = ""
    # By title, each thing that `choose_track` could be given, with the present one first.
    choices: Sequence[tuple[str, str]] = ()


def sound_report(sound: Sound) -> SoundReport:
    recording, name = Recording(sound), sound.path.name
    places = _damaged_places(recording)
    damage = places and f"{name} is damaged or has no signal at {places}; what cannot be read is passed over"
    if not recording.taken:
        return SoundReport(damage=damage)
    heard = _titled(recording.taken, recording.tracks)
    others = ", ".join(str(track) for track in recording.tracks if track.number not in recording.taken)
    options = (recording.taken, *((track.number,) for track in recording.tracks), _mixable(recording.tracks))
    choices = {_titled(each, recording.tracks): "+".join(map(str, each)) for each in options if each}
    return SoundReport(f"{name}: took {heard}{others and f', and not {others}'}", damage, list(choices.items()))


def sound_notes(broadcast: Broadcast) -> list[str]:
    """For a command to print."""
    if not (broadcast.sound and broadcast.sound.path.is_file()):
        return []
    report = sound_report(broadcast.sound)
    return list(filter(None, (report.tracks and f"{report.tracks}; --track chooses otherwise", report.damage)))


def with_known_sound(broadcast: Broadcast, track: str | None = None) -> Broadcast:
    """A broadcast from a file, with its recording checked and fingerprinted, and that track chosen."""
    broadcast = up_to_date(verified(broadcast))
    if track is not None and broadcast.audio and broadcast.audio.is_file():
        return _with_track(broadcast, track, keep_turns=True)
    return fingerprinted(broadcast)


def choose_track(project: Project | str | Path, broadcast_id: str, track: str) -> None:
    """Hear that track from now on: a number from 1, numbers joined by + to mix them, or a language.

    What was recognised in another track is dropped, and so are the turns found in it if nobody has worked on them.
    """
    project = Project.open(project)
    keep_turns = any(
        not isinstance(entry, Detail) for each in project.work(broadcast_id).values() for entry in each.values()
    )
    project.update_found(broadcast_id, lambda found: _with_track(found, track, keep_turns=keep_turns))


def _with_track(broadcast: Broadcast, track: str, *, keep_turns: bool) -> Broadcast:
    if not (path := broadcast.audio):
        raise NewsdeskError(f"{broadcast.id} has no recording to choose a track of")
    known, chosen = broadcast.fingerprint, fingerprint_of(Sound(path, _numbers(path, track)))
    if known is None:
        return replace(broadcast, fingerprint=chosen)
    if known.tracks == chosen.tracks:
        return broadcast
    unheard = before_analysis(broadcast, keep_turns=keep_turns)
    # A language that was detected in the old track would be forced on the new.
    language = broadcast.language if any(turn.text for turn in unheard.turns) else ""
    return replace(unheard, fingerprint=chosen, language=language)


def _numbers(path: Path, choice: str) -> tuple[int, ...]:
    tracks, choice = Recording(path).tracks, choice.strip()
    if _NUMBERS.fullmatch(choice):
        numbers = sorted(set(map(int, re.findall(r"\d+", choice))))
        if missing := set(numbers) - {track.number for track in tracks}:
            raise no_such_track(path, str(min(missing)), tracks)
        return tuple(numbers)
    wanted = language_code(choice) or choice.lower()
    spoken = [track for track in tracks if track.language and wanted in (track.language, language_code(track.language))]
    if not spoken:
        raise no_such_track(path, repr(choice), tracks)
    return (min(spoken, key=Track.rank).number,)


def _mixable(tracks: Sequence[Track]) -> tuple[int, ...]:
    return tuple(track.number for track in tracks if not track.is_description)


def _titled(numbers: Sequence[int], tracks: Sequence[Track]) -> str:
    names = [str(track) for track in tracks if track.number in numbers]
    return f"sound track {names[0]}" if len(names) == 1 else f"a mix of sound tracks {', '.join(names)}"


def _damaged_places(recording: Recording) -> str:
    times = recording.decoder.damage()
    places = [time for time, last in zip(times, [-math.inf, *times], strict=False) if time - last > _SAME_PLACE]
    more = f" and {len(places) - _MOST_PLACES} more places" if len(places) > _MOST_PLACES else ""
    return ", ".join(map(clock, places[:_MOST_PLACES])) + more
