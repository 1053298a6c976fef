"""Making and finding saved summaries."""

from collections.abc import Sequence
from datetime import date

from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.saved import MOST_BROADCASTS, SavedSummary
from newsdesk.project.project import Project
from newsdesk.project.store.former_digests import all_former_digests
from newsdesk.project.store.summaries import SummaryStore

_MOST_NAMED = 10


def digest_name() -> str:
    """For one that is made today."""
    today = date.today()
    return f"Digest of {today.day} {today:%b %Y}"


def digest_for(
    project: Project, store: SummaryStore, name: str, broadcast_ids: Sequence[str], length: Length | None
) -> SavedSummary:
    """The one of that name and those broadcasts, or else a new one that is yet to be stored."""
    ids = tuple(dict.fromkeys(broadcast_ids))
    if not 0 < len(ids) <= MOST_BROADCASTS:
        raise NewsdeskError(f"A digest takes 1 to {MOST_BROADCASTS} broadcasts, not {len(ids)}")
    if unknown := sorted(set(ids) - set(project.broadcast_ids())):
        raise FileError(project.folder, f"it has no broadcast called {unknown[0]}")
    listed = store.named(name)
    known = store.get(listed.id) if listed and set(listed.broadcasts) == set(ids) else None
    return known or SavedSummary(store.new_id(), name, ids, edits=SummaryEdits(length=length))


def summary_called(project: Project, name: str) -> tuple[SavedSummary, str]:
    """It, and who changed it last."""
    store = SummaryStore(project.files)
    if not store.named(name):
        store.take_in(all_former_digests(project.files))
    if (listed := store.named(name)) and (summary := store.get(listed.id)):
        return summary, listed.by
    store.refuse_damaged()
    names = [f"“{each.name}”" for each in store.listed]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    has = f"it has {', '.join(names[:_MOST_NAMED])}{more}" if names else "it has none"
    raise FileError(project.folder, f"no saved summary is called “{name}”; {has}")
