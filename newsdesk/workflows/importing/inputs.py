"""An input is a recording or a file of turns. Loading one brings in its other half."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording, is_recording
from newsdesk.audio.fingerprint import holds
from newsdesk.audio.picture import picture_of
from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, silent
from newsdesk.core.span import clock
from newsdesk.formats.nist import RECORDING_KEY
from newsdesk.formats.registry import FORMATS, SUFFIXES, FileContents, read_file
from newsdesk.formats.source import (
    GUESS,
    PairedRecording,
    ReadOptions,
    RecordingClock,
    UnknownFormatError,
    refuse_undecodable,
)
from newsdesk.project.store.identity import OVERRUN_SECONDS
from newsdesk.storage.files import naming_errors
from newsdesk.transcripts.align import aligned, needs_times
from newsdesk.transcripts.estimate import fitted_to
from newsdesk.transcripts.join import join_words, lacks_speakers
from newsdesk.workflows.importing.pairing import Group, Neighbours, stem_of
from newsdesk.workflows.tracks import with_known_sound

# Of the files in which people label, as opposed to the transcripts that lie beside many a recording.
_CODERS_SUFFIXES = (".eaf", ".textgrid", ".csv", ".xlsx")


class Loaded(Struct, frozen=True):
    broadcasts: list[Broadcast]
    # The file that gave the turns, then any that gave the words.
    readings: list[FileContents]
    notes: list[str]
    # Says which files a recording was given, where there was a choice.
    pairing: str = ""

    @property
    def codebook(self) -> Codebook:
        """The variables that its file describes."""
        return self.readings[0].codebook if self.readings else Codebook()

    def announced(self, notify: Notify) -> list[Broadcast]:
        """The broadcasts, once the user has been told how they were read."""
        for note in filter(None, (self.pairing, *self.notes)):
            notify(note)
        return self.broadcasts


def load_input(
    path: str | Path,
    turns: str | Path | None = None,
    *,
    words: str | Path | None = None,
    options: ReadOptions = GUESS,
    notify: Notify = silent,
) -> list[Broadcast]:
    """The broadcasts of one input, with their turns sorted by start.

    A recording takes its turns from the file `turns`, or else from the files of its stem beside it: newsdesk JSON
    first, then the richest. With neither it gives one broadcast with no turns. A file of turns takes the recording
    that it names, or the one of its stem. The text of the file `words` is shared out among the turns by time.
    """
    loaded = load(Path(path), Path(turns) if turns else None, Path(words) if words else None, options, Neighbours())
    return loaded.announced(notify)


def protected_files(inputs: Iterable[str | Path | None], neighbours: Neighbours | None = None) -> list[Path]:
    """The inputs, with the recordings and files of turns that are paired with them. No result may replace one."""
    neighbours, files = neighbours or Neighbours(), []
    for path in map(Path, filter(None, inputs)):
        files.append(path)
        stem = neighbours.stem(path)
        if neighbours.recording(path.parent, stem):
            files += neighbours.named(path.parent, stem)
    return files


def refuse_pairing(outputs: Iterable[Path], recordings: Iterable[Path]) -> None:
    """Raise if a result, by its name and place, would from then on be taken for a recording or for its turns."""
    stems = {(recording.parent.resolve(), recording.stem.casefold()): recording for recording in recordings}
    for output in outputs:
        recording = stems.get((output.parent.resolve(), stem_of(output).casefold()))
        if recording and (is_recording(output) or output.suffix.lower() in SUFFIXES):
            part = "sound" if is_recording(output) else "turns"
            raise FileError(output, f"this would be taken for the {part} of {recording.name}; choose another name")


def overrun(broadcast: Broadcast) -> list[str]:
    """A note, if the turns go on well past the end of the recording. Raises if that cannot be read."""
    if broadcast.sound and broadcast.duration > (length := Recording(broadcast.sound).duration) + OVERRUN_SECONDS:
        return [f"{broadcast.id}: its turns run to {clock(broadcast.duration)}, and its recording to {clock(length)}"]
    return []


def load(path: Path, turns: Path | None, words: Path | None, options: ReadOptions, neighbours: Neighbours) -> Loaded:
    """`load_input`, with an account of what was read."""
    if is_recording(path):
        files, named = ((turns,), True) if turns else (tuple(neighbours.turn_files(path)), False)
        return load_group(Group(path, files, named), words, options, neighbours)
    # Given other turns, a file of turns supplies the words.
    first, words = (turns, words or path) if turns and turns != path else (path, words)
    recording = paired_recording(neighbours.recording_of(path))
    readings = [read_file(file, options, recording) for file in (first, words) if file]
    return _fitted(_with_recordings(_combined(readings), path, neighbours), options.track)


def load_group(group: Group, words: Path | None, options: ReadOptions, neighbours: Neighbours) -> Loaded:
    """What the files of one stem hold between them."""
    path = group.recording
    if path:
        refuse_undecodable(path)
        with naming_errors(path):
            path.stat()
    readings, notes = _chosen(group, words, options, paired_recording(path or neighbours.recording_of(group.files[0])))
    loaded = _combined(readings, path)
    loaded.notes[:0] = notes
    if path is None:
        return _fitted(_with_recordings(loaded, readings[0].path, neighbours), options.track) if readings else loaded
    if readings and not (group.named and len(group.files) == 1):
        names = " and its words from ".join(reading.path.name for reading in readings)
        loaded = replace(loaded, pairing=f"{path.name} takes its turns from {names}")
    found = loaded.broadcasts[0] if readings else Broadcast(path.stem)
    has_own_id = any(first.format == "json" or found.id != first.path.stem for first in readings[:1])
    found = replace(found, id=found.id if has_own_id else path.stem, audio=path.parent.resolve() / path.name)
    return _fitted(replace(loaded, broadcasts=[found]), options.track)


def paired_recording(path: Path | None) -> PairedRecording | None:
    return PairedRecording(path, cache(partial(_clock_of, path))) if path else None


def _clock_of(path: Path) -> RecordingClock | None:
    # A damaged recording is reported where it is used.
    with suppress(FileError):
        seconds, picture = Recording(path).duration, picture_of(path)
        return (
            RecordingClock(seconds, float(picture.frame_rate), picture.timecode or "")
            if picture
            else RecordingClock(seconds)
        )
    return None


def _chosen(
    group: Group, words: Path | None, options: ReadOptions, recording: PairedRecording | None
) -> tuple[list[FileContents], list[str]]:
    """The best file for turns and, if it has no text, the best for words; and why the others are left out."""
    readings: list[FileContents] = []
    faults: list[FileError] = []
    for file in sorted(group.files, key=lambda file: file.suffix.lower() != ".json"):
        if not group.named and any(found.format == "json" and _has(found, "text") for found in readings):
            break
        try:
            reading = read_file(file, options, recording)
            if not group.named and not FORMATS[reading.format].richness:
                raise UnknownFormatError(file, "it has neither times nor speakers, so it is read only when named")
            if (
                group.recording
                and (made_from := reading.broadcasts[0].fingerprint)
                and not holds(group.recording, made_from)
            ):
                raise UnknownFormatError(file, f"it was made from another recording than {group.recording.name}")
            readings.append(reading)
        except FileError as error:
            if group.named:
                raise
            faults.append(error)
    readings.sort(key=_richness, reverse=True)
    for fault in faults:
        # A damaged file that might have been the best must not give way to a poorer one.
        if not isinstance(fault, UnknownFormatError) and (not readings or _might_outrank(fault.path, readings[0])):
            raise fault
    used = readings[:1]
    if words:
        used.append(read_file(words, options, recording))
    elif used and not _has(used[0], "text"):
        used += [other for other in readings if _has(other, "text") and not _has(other, "estimated")][:1]
    elif used and len(used[0].broadcasts) == 1 and lacks_speakers(timed := used[0].broadcasts[0]):
        # An untimed transcript of the same words knows who says them.
        scripts = [other for other in readings if _has(other, "speaker") and needs_times(other.broadcasts[0].turns)]
        used[:0] = [script for script in scripts if aligned(script.broadcasts[0].turns, timed.turns)][:1]
    notes = [f"left out {fault.path.name}: {fault.cause}" for fault in faults]
    accounted_for = {each.path for each in used} | {fault.path for fault in faults}
    unused = [file.name for file in group.files if file not in accounted_for]
    if unused and group.recording is None:
        notes.append(f"left out {', '.join(unused)}: {used[0].path.name} has the same stem, and holds more")
    elif labelled := [name for name in unused if Path(name).suffix.lower() in _CODERS_SUFFIXES]:
        notes.append(f"left out {', '.join(labelled)}; to take the labels in one, import it by name")
    return used, notes


def _might_outrank(damaged: Path, best: FileContents) -> bool:
    named = [entry.richness for entry in FORMATS.values() if entry.has_suffix(damaged.suffix)]
    return best.format != "json" and max(named) > FORMATS[best.format].richness


def _fitted(loaded: Loaded, track: str | None) -> Loaded:
    """Each broadcast knows its recording by content, and an untimed transcript takes as long as that."""
    broadcasts = []
    for broadcast in (with_known_sound(each, track) for each in loaded.broadcasts):
        untimed = loaded.readings and loaded.readings[0].format in ("transcript", "prose")
        if untimed and broadcast.sound and broadcast.sound.path.is_file() and needs_times(broadcast.turns):
            broadcast = broadcast.with_turns(with_ids(fitted_to(broadcast.turns, Recording(broadcast.sound).duration)))
        broadcasts.append(broadcast)
    return replace(loaded, broadcasts=broadcasts)


def _has(reading: FileContents, field: str) -> bool:
    return any(getattr(turn, field) for broadcast in reading.broadcasts for turn in broadcast.turns)


def _richness(reading: FileContents) -> tuple[int, ...]:
    labelled = any(_has(reading, field) for field in ("role", "topic", "summary", "codes"))
    timed = not _has(reading, "estimated")
    is_json = reading.format == "json"
    return is_json, timed, labelled, _has(reading, "speaker"), _has(reading, "text"), FORMATS[reading.format].richness


def _combined(readings: list[FileContents], recording: Path | None = None) -> Loaded:
    notes = [note for reading in readings for note in reading.notes]
    if not readings:
        return Loaded([], [], notes)
    broadcasts = [_only(readings[0], recording.stem)] if recording else readings[0].broadcasts
    if len(readings) == 1:
        return Loaded(broadcasts, readings, notes)
    second = readings[1]
    if _has(second, "estimated") or not _has(second, "text"):
        raise FileError(second.path, "it has no timed words to give to the turns")
    if len(broadcasts) > 1 and len(second.broadcasts) == 1:
        raise FileError(second.path, f"it holds one recording, and {readings[0].path.name} holds several")
    joined = []
    for broadcast in broadcasts:
        transcript = _only(second, broadcast.id)
        turns = (aligned if needs_times(broadcast.turns) else join_words)(broadcast.turns, transcript.turns)
        if turns is None:
            raise FileError(second.path, f"its words are not those of {readings[0].path.name}")
        joined.append(replace(broadcast, turns=turns, language=broadcast.language or transcript.language))
    return Loaded(joined, readings, notes)


def _only(reading: FileContents, name: str) -> Broadcast:
    """The file's one broadcast or, where it has several, the one with that name."""
    if len(reading.broadcasts) == 1:
        return reading.broadcasts[0]
    for broadcast in reading.broadcasts:
        if broadcast.id.casefold() == name.casefold():
            return broadcast
    raise FileError(reading.path, f"it holds {len(reading.broadcasts)} recordings, and none is named {name!r}")


def _with_recordings(loaded: Loaded, path: Path, neighbours: Neighbours) -> Loaded:
    def paired(broadcast: Broadcast) -> Broadcast:
        stems = [broadcast.id]
        if len(loaded.broadcasts) == 1:
            stems = [neighbours.stem(path), *stems, str(broadcast.extras.get(RECORDING_KEY, ""))]
            if broadcast.id == path.stem and loaded.readings[0].format != "json":
                broadcast = replace(broadcast, id=stems[0])
        if broadcast.audio:
            if broadcast.audio.is_file():
                return broadcast
            stems.insert(0, broadcast.audio.stem)
        found = next(filter(None, (neighbours.recording(path.parent, stem) for stem in stems)), None)
        return replace(broadcast, audio=found.parent.resolve() / found.name) if found else broadcast

    return replace(loaded, broadcasts=[paired(broadcast) for broadcast in loaded.broadcasts])
