"""An input is a recording or a file of turns. Loading one brings in its other half."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.recording import is_recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, silent
from newsdesk.formats.joining import join_words
from newsdesk.formats.nist import RECORDING_KEY
from newsdesk.formats.registry import FORMATS, Reading, UnknownFormatError, read_file
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.storage.files import naming_faults
from newsdesk.workflows.pairing import Neighbours


class Loaded(Struct, frozen=True):
    broadcasts: list[Broadcast]
    # The file that gave the turns, then any that gave the words.
    readings: list[Reading]
    notes: list[str]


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
    for note in loaded.notes:
        notify(note)
    return loaded.broadcasts


def protected_files(inputs: Iterable[str | Path | None]) -> list[Path]:
    """The inputs, with the recordings and files of turns that are paired with them. No result may replace one."""
    neighbours, files = Neighbours(), []
    for path in map(Path, filter(None, inputs)):
        files.append(path)
        stem = neighbours.stem(path)
        if neighbours.recording(path.parent, stem):
            files += neighbours.named(path.parent, stem)
    return files


def load(path: Path, turns: Path | None, words: Path | None, options: ReadOptions, neighbours: Neighbours) -> Loaded:
    """`load_input`, with an account of what was read."""
    if not is_recording(path):
        # Given other turns, a file of turns supplies the words.
        files = (turns, words or path) if turns and turns != path else (path, words)
        return _with_recordings(_combined([read_file(file, options) for file in files if file]), path, neighbours)
    with naming_faults(path):
        path.stat()
    if turns:
        loaded = _combined([read_file(file, options) for file in (turns, words) if file], path)
    else:
        loaded = _chosen(neighbours.turn_files(path), words, options, path)
        if loaded.readings:
            names = " and its words from ".join(reading.path.name for reading in loaded.readings)
            loaded.notes.insert(0, f"{path.name} takes its turns from {names}")
    audio = path.parent.resolve() / path.name
    found = loaded.broadcasts[0] if loaded.broadcasts else Broadcast(path.stem)
    name = found.id if loaded.readings and loaded.readings[0].format == "json" else path.stem
    return replace(loaded, broadcasts=[replace(found, id=name, audio=audio)])


def load_together(files: Sequence[Path], options: ReadOptions, neighbours: Neighbours) -> Loaded:
    """What the files of one stem hold between them, where there is no recording."""
    return _with_recordings(_chosen(files, None, options), files[0], neighbours)


def _chosen(files: Sequence[Path], words: Path | None, options: ReadOptions, recording: Path | None = None) -> Loaded:
    """Turns from the best of the files and, if it has no text, words from the best that has."""
    readings: list[Reading] = []
    notes = []
    for file in sorted(files, key=lambda file: file.suffix.lower() != ".json"):
        if readings and readings[0].format == "json" and _has(readings[0], "text"):
            break
        try:
            reading = read_file(file, options)
        except UnknownFormatError as error:
            notes.append(f"left out {file.name}: {error.cause}")
            continue
        if FORMATS[reading.format].richness:
            readings.append(reading)
        else:
            notes.append(f"left out {file.name}: it has neither times nor speakers; name it to read it all the same")
    readings.sort(key=_richness, reverse=True)
    used = readings[:1]
    if words:
        used.append(read_file(words, options))
    elif used and not _has(used[0], "text"):
        used += [other for other in readings if _has(other, "text") and not _has(other, "estimated")][:1]
    loaded = _combined(used, recording)
    return replace(loaded, notes=notes + loaded.notes)


def _has(reading: Reading, field: str) -> bool:
    return any(getattr(turn, field) for broadcast in reading.broadcasts for turn in broadcast.turns)


def _richness(reading: Reading) -> tuple[int, ...]:
    labelled = any(_has(reading, field) for field in ("role", "topic", "summary"))
    timed = not _has(reading, "estimated")
    is_json = reading.format == "json"
    return is_json, timed, labelled, _has(reading, "speaker"), _has(reading, "text"), FORMATS[reading.format].richness


def _combined(readings: list[Reading], recording: Path | None = None) -> Loaded:
    notes = [note for reading in readings for note in reading.notes]
    if not readings:
        return Loaded([], [], notes)
    broadcasts = [_only(readings[0], recording.stem)] if recording else readings[0].broadcasts
    for reading in readings[1:]:
        if _has(reading, "estimated") or not _has(reading, "text"):
            raise FileError(reading.path, "it has no timed words to give to the turns")
        if len(broadcasts) > 1 and len(reading.broadcasts) == 1:
            raise FileError(reading.path, f"it holds one recording, and {readings[0].path.name} holds several")
        broadcasts = [_with_words(broadcast, _only(reading, broadcast.id)) for broadcast in broadcasts]
    return Loaded(broadcasts, readings, notes)


def _with_words(broadcast: Broadcast, transcript: Broadcast) -> Broadcast:
    turns = join_words(broadcast.turns, transcript.turns)
    return replace(broadcast, turns=turns, language=broadcast.language or transcript.language)


def _only(reading: Reading, name: str) -> Broadcast:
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
