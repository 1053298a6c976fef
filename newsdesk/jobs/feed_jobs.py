"""The window's jobs on feeds. Only the child imports the HTTP client and the parser."""

from newsdesk.core.progress import Progress, silent
from newsdesk.core.saved import SavedSummary
from newsdesk.project.project import Project
from newsdesk.workflows.feeds.following import FeedReport, FeedRequest


def add_feed(project: Project, request: FeedRequest, *, progress: Progress = silent) -> FeedReport:
    from newsdesk.workflows.feeds.fetching import import_feed

    return import_feed(project, **request._asdict(), progress=progress)


def fetch_new(
    project: Project, annotator: str, *, progress: Progress = silent
) -> tuple[FeedReport, SavedSummary | None]:
    from newsdesk.workflows.feeds.digest import fetch_for_listening

    return fetch_for_listening(project, annotator, progress=progress)
