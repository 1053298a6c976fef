"""Which episodes have arrived on this computer since its last digest, so that a run that is cut short loses none."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import msgspec

from newsdesk.core.errors import NewsdeskError
from newsdesk.project.project import Project
from newsdesk.project.store.entries import now
from newsdesk.project.store.feeds import Moment

# What arrived this long before the latest is no longer news. A daily job that fails once loses nothing.
_STALE = timedelta(hours=36)


class Arrivals(msgspec.Struct):
    # When each arrived, by broadcast.
    waiting: dict[str, Moment] = {}
    # The id of the saved summary.
    last_digest: str = ""


def load_arrivals(project: Project) -> Arrivals:
    with suppress(NewsdeskError):
        return project.files.read(_path(project), msgspec.json.Decoder(Arrivals).decode)
    return Arrivals()


def note_arrival(project: Project, broadcast_id: str) -> None:
    arrivals = load_arrivals(project)
    fresh = {name: when for name, when in arrivals.waiting.items() if now() - when < _STALE}
    _store(project, Arrivals(fresh | {broadcast_id: now()}, arrivals.last_digest))


def note_digest(project: Project, summary_id: str, still_waiting: Collection[str] = ()) -> None:
    waiting = {name: when for name, when in load_arrivals(project).waiting.items() if name in still_waiting}
    _store(project, Arrivals(waiting, summary_id))


def _store(project: Project, arrivals: Arrivals) -> None:
    project.files.write(_path(project), msgspec.json.encode(arrivals), back_up=False)


def _path(project: Project) -> Path:
    return project.files.local / "arrivals.json"
