"""Saved summaries without the window: storing a digest, and planning one as the window does."""

from collections.abc import Sequence
from pathlib import Path

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.saved import SavedSummary
from newsdesk.project.editing.saved_summaries import digest_for, summary_called
from newsdesk.project.project import Project
from newsdesk.project.store.summaries import Listed, SummaryStore
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Analysis, Summary
from newsdesk.workflows.analysis.gathering import gather, lacks_of
from newsdesk.workflows.analysis.listening import LineupMaker
from newsdesk.workflows.analysis.stored import analyze_stored, lacking_analysis

# Of the work, where there is anything to analyze.
_ANALYSIS_SHARE = 0.9


def store_digest(
    project: Project | str | Path,
    name: str,
    broadcast_ids: Sequence[str],
    length: Length | str | None = None,
    annotator: str | None = None,
) -> SavedSummary:
    """Save a digest of those broadcasts in the project, for the window to list and `summarize` to make.

    One that has this name and these broadcasts already is returned as it is. Otherwise a name that is taken gets a
    number after it.
    """
    project = Project.open(project)
    store = SummaryStore(project.files)
    digest = digest_for(
        project, store, name, broadcast_ids, Length.parse(length) if isinstance(length, str) else length
    )
    if not store.get(digest.id):
        store.queue(digest.id, digest, project.annotator(annotator))
        store.save()
    return store.get(digest.id) or digest


def saved_summaries(project: Project | str | Path) -> list[Listed]:
    """Newest first."""
    store = SummaryStore(Project.open(project).files)
    store.refuse_damaged()
    return store.listed


def plan_saved(
    project: Project, name: str, speech: SpeechSettings, progress: Progress = silent, notify: Notify = silent
) -> tuple[Summary, list[Analysis]]:
    """As whoever changed it last hears it. Its recordings are first analyzed in the project, if they lack that."""
    saved, annotator = summary_called(project, name)
    known = set(project.broadcast_ids())
    present = [each for each in saved.broadcasts if each in known]
    for number, broadcast_id in enumerate(present):
        step = portion(portion(progress, 0, _ANALYSIS_SHARE), number / len(present), (number + 1) / len(present))
        try:
            if lacking_analysis(project, [broadcast_id], speech):
                analyze_stored(project, broadcast_id, speech, progress=step, notify=notify)
        except NewsdeskError as error:
            notify(f"{broadcast_id} could not be analyzed: {error}")
    reading = portion(progress, _ANALYSIS_SHARE, 1)
    sources = gather(project, saved.broadcasts, saved.marker or annotator, speech, progress=reading)
    analyses, lacks = [each.analysis for each in sources], lacks_of(sources)
    lineup = LineupMaker(analyses).saved_lineup(saved, saved.edits.length)
    if not lineup.summary.cuts:
        raise FileError(project.folder, f"“{saved.name}” has nothing to play: {lacks or lineup.remark}")
    if lacks:
        notify(lacks)
    return lineup.summary, analyses
