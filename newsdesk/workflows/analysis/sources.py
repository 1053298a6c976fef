"""The inputs of a batch, each with the place of its result."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify
from newsdesk.formats.registry import output_format
from newsdesk.workflows.importing.pairing import Group, Neighbours, groups_of


class Source(Struct, frozen=True):
    path: Path
    target: Path
    # The files that it was paired with, if it was found in a folder.
    group: Group | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path, *self.group.files) if self.group else (self.path,)

    def absolute(self) -> "Source":
        if group := self.group:
            group = Group(group.recording and group.recording.absolute(), (*map(Path.absolute, group.files),), False)
        return Source(self.path.absolute(), self.target, group)


def sources_of(inputs: Sequence[Path], output: str | Path, neighbours: Neighbours, notify: Notify) -> list[Source]:
    """A folder is paired up as `import` does it, and its results keep its subfolders."""
    place = Path(output)
    if not (str(output).endswith(("/", os.sep)) or place.is_dir() or not place.suffix):
        if len(inputs) > 1 or any(path.is_dir() for path in inputs):
            raise FileError(place, "several inputs need a folder for their results; end its name with /")
        output_format(place)
        return [Source(path, place) for path in inputs]
    if place.is_file():
        raise FileError(place, "this is a file, so results cannot go into it")
    sources = []
    for path in inputs:
        if path.is_dir():
            sources += _found_in(path, place, neighbours, notify)
        else:
            sources.append(Source(path, place / f"{path.stem}.json"))
    return sources


def _found_in(folder: Path, place: Path, neighbours: Neighbours, notify: Notify) -> list[Source]:
    if folder.resolve() == place.resolve():
        raise FileError(place, "results here would be taken for inputs the next time; give them a folder of their own")
    sources = []
    for group in groups_of([folder], neighbours, notify, without=place):
        path = group.recording or group.files[0]
        sources.append(Source(path, place / path.parent.relative_to(folder) / f"{path.stem}.json", group))
    if not sources:
        raise FileError(folder, "this folder holds no recordings or files of turns")
    return sources
