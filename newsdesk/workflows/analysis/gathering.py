"""The analyses that a saved summary is cut from, and why it lacks any."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Progress, silent
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Analysis
from newsdesk.workflows.analysis.model_choice import project_model
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.analysis.stored import lacking_analysis


class Gathered(NamedTuple):
    # With no turns where there is a `fault`.
    analysis: Analysis
    # The `stamp_of` what it was read from.
    stamp: object = None
    # Why it gives nothing, to follow its id in a sentence.
    fault: str = ""
    # Whether its recording has turns or words yet to be found.
    is_unanalyzed: bool = False

    @classmethod
    def nothing(cls, broadcast_id: str, fault: str, stamp: object = None) -> "Gathered":
        return cls(Analysis(Broadcast(broadcast_id)), stamp, fault)


def stamp_of(project: Project, broadcast_id: str, annotator: str) -> object:
    files = project.files
    work = (files.annotations(name, broadcast_id) for name in (annotator, AGREED))
    return tuple(map(files.stamp, (files.broadcast(broadcast_id), *work)))


def gather(
    project: Project,
    broadcast_ids: Sequence[str],
    annotator: str,
    speech: SpeechSettings,
    *,
    progress: Progress = silent,
) -> list[Gathered]:
    """Those broadcasts as they stand, with that annotator's turns and labels."""
    from newsdesk.workflows.people.people import People  # The window imports this module, and compares no voices.

    model, known = project_model(project), set(project.broadcast_ids())
    people = People(project, speech, annotator, may_download=False)

    def gathered(number: int, name: str) -> Gathered:
        progress(f"Reading {name}", number / len(broadcast_ids))
        stamp = stamp_of(project, name, annotator)
        if name not in known:
            return Gathered.nothing(name, "is no longer in the project", stamp)
        try:
            broadcast, is_unanalyzed = (
                project.labelled(name, annotator),
                bool(lacking_analysis(project, [name], speech)),
            )
        except NewsdeskError as error:
            return Gathered.nothing(name, f"cannot be read ({error})", stamp)
        if not broadcast.turns:
            fault = "has not been analyzed" if is_unanalyzed else "has no turns"
            return Gathered(Analysis(broadcast), stamp, fault, is_unanalyzed)
        return Gathered(people.identities(name).applied(analysis_of(broadcast, model)), stamp, "", is_unanalyzed)

    return [gathered(number, name) for number, name in enumerate(broadcast_ids)]


def lacks_of(sources: Sequence[Gathered], awaited: Collection[str] = ()) -> str:
    """Says what a summary of them lacks, if anything, other than those that are `awaited`."""
    by_fault: dict[str, list[str]] = {}
    for source in sources:
        fault = source.fault or ("is not fully analyzed" if source.is_unanalyzed else "")
        if fault and (name := source.analysis.broadcast.id) not in awaited:
            by_fault.setdefault(fault, []).append(name)
    held = sum(not source.fault for source in sources)
    count = (
        f"This digest holds {held} of its {len(sources)} broadcasts: "
        if 0 < held < len(sources) and not awaited
        else ""
    )
    faults = (f"{'each of ' * (len(names) > 1)}{', '.join(names)} {fault}" for fault, names in by_fault.items())
    return count + "; ".join(faults)
