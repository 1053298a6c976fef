"""Which recordings and files of turns belong together."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from newsdesk.audio.decode.recording import RECORDING_SUFFIXES, is_recording
from newsdesk.core.progress import Notify
from newsdesk.formats.registry import SUFFIXES
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.storage.files import naming_errors

# What transcribers add to a recording's name, as in show.mp3.words.json.
_ADDED = re.compile(f"(?:{'|'.join(map(re.escape, RECORDING_SUFFIXES))})(?:\\.words)?$", re.I)
# What downloaders add to the name of captions, as in show.en-GB.vtt.
_LANGUAGE = re.compile(r"\.[a-z]{2}(?:-\w+)?$")


class Group(NamedTuple):
    """The files that make up one input."""

    recording: Path | None
    # Files that may hold its turns.
    files: tuple[Path, ...]
    # The user named these files, so none may be passed over for being unreadable.
    named: bool


def stem_of(path: Path) -> str:
    """The name that a file shares with its recording."""
    return path.stem if is_recording(path) else _ADDED.sub("", path.stem) or path.stem


class Neighbours:
    """Finds files by stem, in any letter case. Lists each folder once, so that a batch takes linear time."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def turn_files(self, path: Path) -> list[Path]:
        return [file for file in self.named(path.parent, self.stem(path)) if not is_recording(file)]

    def recording(self, folder: Path, stem: str) -> Path | None:
        """Of several, the one whose format is best to work from."""
        return min(filter(is_recording, self.named(folder, stem)), key=_preference, default=None)

    def recording_of(self, path: Path) -> Path | None:
        """The one beside a file of turns."""
        return self.recording(path.parent, self.stem(path))

    def named(self, folder: Path, stem: str) -> list[Path]:
        return self._listing(folder).get(stem.casefold(), [])

    def stem(self, path: Path) -> str:
        """`stem_of`, and also without a language code where that leaves the name of a recording."""
        stem = stem_of(path)
        shorter = _LANGUAGE.sub("", stem)
        return shorter if shorter != stem and path in self.named(path.parent, shorter) else stem

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._folders:
            with naming_errors(folder):
                files = sorted(file for file in folder.iterdir() if is_input(file)) if folder.is_dir() else []
            recorded = {file.stem.casefold() for file in files if is_recording(file)}
            listing = defaultdict(list)
            for file in files:
                stem = stem_of(file).casefold()
                shorter = _LANGUAGE.sub("", stem)
                listing[shorter if shorter in recorded and stem not in recorded else stem].append(file)
            self._folders[folder] = listing
        return self._folders[folder]


def groups_of(
    inputs: Sequence[Path], neighbours: Neighbours, notify: Notify, without: Path | None = None
) -> list[Group]:
    """The files named and those in the folders named, paired by stem. The folder `without` is passed over."""
    named = {path for path in inputs if not path.is_dir()}
    found: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    listed = (file for each in inputs for file in ([each] if each in named else _walk(each, notify, without)))
    for path in dict.fromkeys(listed):
        found[path.parent.resolve(), neighbours.stem(path).casefold()].append(path)
    by_stem: dict[str, list[Group]] = defaultdict(list)
    for (_, stem), paths in found.items():
        recordings = sorted(filter(is_recording, paths), key=_preference)
        files = [path for path in paths if not is_recording(path)]
        for other in recordings[1:]:
            notify(f"left out {other.name}: {recordings[0].name} has the same stem")
        are_named = bool(files) and named.issuperset(files)
        files = files or neighbours.turn_files(recordings[0])
        by_stem[stem].append(Group(recordings[0] if recordings else None, tuple(files), are_named))
    return [group for groups in by_stem.values() for group in _paired_across_folders(groups)]


def _paired_across_folders(groups: list[Group]) -> list[Group]:
    """Corpora often keep sound in one folder and transcripts in others."""
    recorded = [group for group in groups if group.recording]
    if len(recorded) != 1 or recorded[0].files or len(groups) == 1:
        return groups
    files = tuple(file for group in groups for file in group.files)
    # Two files of one type are two people's work, or two programmes.
    if len({file.suffix.lower() for file in files}) < len(files):
        return [Group(recorded[0].recording, group.files, group.named) for group in groups if group.files]
    return [Group(recorded[0].recording, files, all(group.named for group in groups if group.files))]


def _walk(folder: Path, notify: Notify, without: Path | None) -> Iterator[Path]:
    others = []
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: notify(f"left out {error.filename}: {error.strerror}")
    ):
        if without and Path(parent).resolve() == without.resolve():
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        project = ProjectFolder(Path(parent))
        if project.settings.exists() and (project.broadcast_ids() or (project.root / ".local").is_dir()):
            notify(f"left out the project {parent}: `newsdesk merge` brings in a project's work")
            folders.clear()
            continue
        yield from filter(is_input, paths)
        others += [path.name for path in paths if not is_input(path)]
    if others:
        notify(
            f"left out files of other types: {', '.join(others[:5])}"
            + f" and {len(others) - 5} more" * (len(others) > 5)
        )


def _preference(recording: Path) -> int:
    return RECORDING_SUFFIXES.index(recording.suffix.lower())


def is_input(path: Path) -> bool:
    """Whether a folder's entry is named like a recording or a file of turns. Hidden and lock files are not."""
    named = is_recording(path) or path.suffix.lower() in SUFFIXES
    return named and not path.name.startswith((".", "~$")) and path.is_file()
