"""How a file of turns names its recording."""

import os
from pathlib import Path


def relative_path(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return file.as_posix()


def absolute_path(stored: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder.resolve() / stored.replace("\0", "")))
