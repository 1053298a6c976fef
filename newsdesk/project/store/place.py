"""Where each annotator left off. Losing it costs nothing, so it never raises."""

from contextlib import suppress

import msgspec

from newsdesk.core.errors import NewsdeskError
from newsdesk.project.store.folder import ProjectFolder


class Place(msgspec.Struct):
    broadcast: str = ""
    # The id of the last turn visited, by broadcast.
    turns: dict[str, str] = {}
    # The id of the saved summary that Listen shows.
    summary: str = ""
    # The broadcasts whose analysis had not ended.
    analyzing: tuple[str, ...] = ()
    # Those whose words were waiting for the careful pass.
    improving: tuple[str, ...] = ()
    # Of the last export.
    export_format: str = ""
    export_folder: str = ""
    # They chose to leave blind mode, which the project makes the rule.
    left_blind: bool = False
    # The variable that colours the timeline.
    coloured_by: str = ""


def load_place(files: ProjectFolder, annotator: str) -> Place:
    with suppress(NewsdeskError):
        return files.read(files.place(annotator), msgspec.json.Decoder(Place).decode)
    return Place()


def store_place(files: ProjectFolder, annotator: str, place: Place) -> None:
    with suppress(NewsdeskError):
        files.write(files.place(annotator), msgspec.json.encode(place), back_up=False)
