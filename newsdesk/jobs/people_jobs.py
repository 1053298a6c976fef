"""What the window asks about a project's people. Only the child imports what answers it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from newsdesk.core.progress import Progress, silent
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.people.identities import Identities

if TYPE_CHECKING:
    from newsdesk.workflows.people.people import Person


class Survey(NamedTuple):
    names: Sequence[str]
    identities: Identities
    # None unless they were asked for.
    people: "Sequence[Person] | None"
    # The speakers who are yet to be listened to.
    unheard: int
    # What should be known about it, such as a recording that cannot be read.
    remarks: Sequence[str]


def survey_people(
    project: Project,
    annotator: str,
    speech: SpeechSettings,
    broadcast_id: str,
    *,
    everybody: bool,
    seconds: float,
    progress: Progress = silent,
) -> Survey:
    """For that broadcast and perhaps `everybody`, after listening for at most about so many `seconds`."""
    from newsdesk.workflows.people.people import People

    remarks: list[str] = []
    # Merely opening a project fetches no model.
    may_download = everybody and seconds > 0
    people = People(project, speech, annotator, may_download=may_download, progress=progress, notify=remarks.append)
    unheard = people.listen(None if everybody else broadcast_id, seconds)
    listed = people.listed() if everybody else None
    return Survey(list(people.named), people.identities(broadcast_id), listed, unheard, remarks)
