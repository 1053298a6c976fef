"""Merging what two copies of a project have fetched. Adverts may have given each other sound for one episode."""

from msgspec.structs import replace

from newsdesk.core.cuts import SummaryEdits
from newsdesk.project.project import Project
from newsdesk.project.store.feeds import FeedStore
from newsdesk.project.store.summaries import SummaryStore


def edited_broadcasts(store: SummaryStore) -> set[str]:
    """Those of the summaries in which somebody has chosen cuts, whose times fit no other download."""
    summaries = filter(None, (store.get(each.id) for each in store.listed))
    edited = (each for each in summaries if each.lock or each.edits != SummaryEdits(length=each.edits.length))
    return {name for each in edited for name in each.broadcasts}


class CopysEpisodes:
    """Making it reads them all, and changes nothing."""

    def __init__(self, project: Project, copy: Project) -> None:
        self._store, theirs = FeedStore(project.files), FeedStore(copy.files)
        self._feeds, self._receipts = theirs.feeds(), theirs.receipts()
        ours = {key: receipt.broadcast for receipt in self._store.receipts() for key in receipt.keys}
        # By the copy's id, that of the broadcast as which the episode has entered here.
        self.entered = {each.broadcast: ours[key] for each in self._receipts for key in each.keys if key in ours}

    def take_in(self, ids: dict[str, str]) -> None:
        """`ids` has the id here of each of the copy's broadcasts."""
        for feed in self._feeds.values():
            self._store.take_in(feed)
        ids = self.entered | ids
        for receipt in self._receipts:
            self._store.add(replace(receipt, broadcast=ids.get(receipt.broadcast, receipt.broadcast)))
