"""What the window asks about a project's people. Only the child imports what answers it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from newsdesk.core.progress import Notify, Progress, silent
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


def survey_people(
    project: Project,
    annotator: str,
    speech: SpeechSettings,
    broadcast_id: str,
    *,
    everybody: bool,
    seconds: float,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Survey:
    """For that broadcast and perhaps `everybody`, after listening for at most about so many `seconds`."""
    from newsdesk.workflows.people.people import People

    # Merely opening a broadcast fetches no model, and brings no word of the others' faults.
    may_download, notify = everybody and seconds > 0, notify if everybody else silent
    people = People(project, speech, annotator, may_download=may_download, progress=progress, notify=notify)
    unheard = people.listen(None if everybody else broadcast_id, seconds)
    listed = people.listed() if everybody else None
    return Survey(list(people.named), people.identities(broadcast_id), listed, unheard)
