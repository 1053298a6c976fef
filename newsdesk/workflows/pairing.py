"""Which recordings and files of turns belong together."""

import re
from collections import defaultdict
from pathlib import Path

from newsdesk.audio.recording import RECORDING_SUFFIXES, is_recording
from newsdesk.formats.registry import SUFFIXES
from newsdesk.storage.files import naming_faults

# What transcribers add to a recording's name, as in show.mp3.words.json.
_ADDED = re.compile(f"(?:{'|'.join(map(re.escape, RECORDING_SUFFIXES))})(?:\\.words)?$", re.I)
# What downloaders add to the name of captions, as in show.en-GB.vtt.
_LANGUAGE = re.compile(r"\.[a-z]{2}(?:-\w+)?$")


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
        found = filter(is_recording, self.named(folder, stem))
        return min(found, key=lambda file: RECORDING_SUFFIXES.index(file.suffix.lower()), default=None)

    def named(self, folder: Path, stem: str) -> list[Path]:
        return self._listing(folder).get(stem.casefold(), [])

    def stem(self, path: Path) -> str:
        """`stem_of`, and also without a language code where that leaves the name of a recording."""
        stem = stem_of(path)
        shorter = _LANGUAGE.sub("", stem)
        return shorter if shorter != stem and path in self.named(path.parent, shorter) else stem

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._folders:
            with naming_faults(folder):
                files = sorted(file for file in folder.iterdir() if is_input(file)) if folder.is_dir() else []
            recorded = {file.stem.casefold() for file in files if is_recording(file)}
            listing = defaultdict(list)
            for file in files:
                stem = stem_of(file).casefold()
                shorter = _LANGUAGE.sub("", stem)
                listing[shorter if shorter in recorded and stem not in recorded else stem].append(file)
            self._folders[folder] = listing
        return self._folders[folder]


def is_input(path: Path) -> bool:
    """Whether a folder's entry is named like a recording or a file of turns. Hidden and lock files are not."""
    named = is_recording(path) or path.suffix.lower() in SUFFIXES
    return named and not path.name.startswith((".", "~$")) and path.is_file()
