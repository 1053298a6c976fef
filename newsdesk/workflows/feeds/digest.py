"""The digest of what a project's feeds have brought since the last one."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.feeds import MOST_NEW
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.saved import MOST_BROADCASTS, SavedSummary
from newsdesk.project.preferences import load_preferences
from newsdesk.project.project import Project
from newsdesk.project.store.feeds import FeedStore
from newsdesk.project.store.summaries import SummaryStore
from newsdesk.speech.settings import SpeechSettings
from newsdesk.storage.results import Results
from newsdesk.workflows.analysis.saved import store_digest
from newsdesk.workflows.analysis.stored import lacking_analysis
from newsdesk.workflows.feeds.arrivals import load_arrivals, note_digest
from newsdesk.workflows.feeds.fetching import fetch_feeds
from newsdesk.workflows.feeds.following import FeedReport

_FETCHING_SHARE = 0.15


def feed_digest(
    project: Project | str | Path,
    output: str | Path | Sequence[str | Path] = (),
    *,
    length: Length | str | None = None,
    latest: int = MOST_NEW,
    speech: SpeechSettings | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> FeedReport:
    """Fetch what is new, analyze it, and save its digest in the project and as each `output`, as `summarize` does.

    The report's `digest` is None if nothing is new, and then nothing is written. What failed is listed in its `faults`,
    and is tried again next time. `length` defaults to the last digest's, and `speech` to the window's settings.
    """
    from newsdesk.summary.export.files import Export  # The window's job needs no encoder.
    from newsdesk.workflows.analysis.summarize import summarize

    project, speech = Project.open(project), speech or load_preferences().speech
    length = Length.parse(length) if isinstance(length, str) else length
    paths = [Path(each) for each in ([output] if isinstance(output, str | Path) else output)]
    for path in paths:
        Export(path).check()
    with FeedStore(project.files).fetching(progress):
        Results(overwrite=overwrite).claim(paths)
        report = fetch_feeds(project, latest=latest, progress=portion(progress, 0, _FETCHING_SHARE), notify=notify)
        if not (digest := _of_arrivals(project, length, None)):
            return report
        try:
            making = portion(progress, _FETCHING_SHARE, 1)
            report.summary = summarize(
                output=paths,
                saved=digest.name,
                project=project.folder,
                speech=speech,
                overwrite=overwrite,
                progress=making,
                notify=notify,
            )
        except NewsdeskError as error:
            report.faults.append(error)
            return report
        lacking = lacking_analysis(project, digest.broadcasts, speech)
        report.faults += [NewsdeskError(f"{name} is not analyzed, and waits for the next digest") for name in lacking]
        note_digest(project, digest.id, still_waiting=lacking)
    report.digest = digest
    return report


def fetch_for_listening(
    project: Project, annotator: str, *, progress: Progress = silent
) -> tuple[FeedReport, SavedSummary | None]:
    """The window analyzes for itself. Also gives the digest to play, which with nothing new is the last."""
    with FeedStore(project.files).fetching(progress):
        report = fetch_feeds(project, progress=progress)
        if digest := _of_arrivals(project, None, annotator):
            note_digest(project, digest.id)
    report.digest = digest
    return report, digest or _last(project)


def _of_arrivals(project: Project, length: Length | None, annotator: str | None) -> SavedSummary | None:
    present = set(project.broadcast_ids())
    if not (names := [name for name in load_arrivals(project).waiting if name in present][-MOST_BROADCASTS:]):
        return None
    last, store, title = _last(project), SummaryStore(project.files), _name(project, names)
    length = length or (last.edits.length if last else None)
    # A run that failed may have left it.
    left = (store.get(each.id) for each in store.listed if each.name.startswith(title))
    same = (each for each in left if each and (each.broadcasts, each.edits.length) == (tuple(names), length))
    return next(same, None) or store_digest(project, title, names, length, annotator)


def _last(project: Project) -> SavedSummary | None:
    return SummaryStore(project.files).get(load_arrivals(project).last_digest)


def _name(project: Project, broadcast_ids: Sequence[str]) -> str:
    """After the latest day of its news."""
    days = []
    for name in broadcast_ids:
        with suppress(FileError, ValueError):
            days.append(date.fromisoformat(project.found(name).day or ""))
    day = max(days, default=date.today())
    return f"News of {day.day} {day:%b %Y}"
