"""Listing and removing a project's feeds, and what a fetch is asked and reports. Nothing here reaches the network."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.feeds import FIRST_EPISODES, SIZE_LIMIT_MB
from newsdesk.core.saved import SavedSummary
from newsdesk.project.project import Project
from newsdesk.project.store.feeds import Feed, FeedStore
from newsdesk.project.subscriptions import Subscription, load_subscription, unsubscribe
from newsdesk.summary.summary import Summary
from newsdesk.workflows.importing.batch import Imported


class FeedRequest(NamedTuple):
    """The parameters of `import_feed`."""

    address: str
    latest: int = FIRST_EPISODES
    size_limit: int = SIZE_LIMIT_MB
    share_address: bool = False


class FeedReport(Struct):
    imported: list[Imported] = []
    # What was left out or is in doubt, a line each.
    notes: list[str] = []
    # One for each feed or episode that failed. It changed nothing.
    faults: list[NewsdeskError] = []
    # The digest that was made of what is new: as the project keeps it, and as it plays.
    digest: SavedSummary | None = None
    summary: Summary | None = None

    @property
    def added(self) -> list[str]:
        return [each.id for each in self.imported if each.is_new]


class FollowedFeed(Struct, frozen=True):
    id: str
    title: str
    # Of its address, the rest of which may be a secret. Empty where this computer lacks the address.
    host: str
    # Whether the project holds its address.
    is_shared: bool

    @property
    def source(self) -> str:
        if not self.host:
            return "its address is not on this computer"
        return f"{self.host} (address shared)" if self.is_shared else self.host

    def __str__(self) -> str:
        return f"{self.id}\t{self.title}\t{self.source}"


def feeds(project: Project | str | Path) -> list[FollowedFeed]:
    """The feeds that the project follows, by title."""
    return list(map(_described, FeedStore(Project.open(project).files).followed()))


def remove_feed(project: Project | str | Path, feed: str) -> FollowedFeed:
    """Stop following the feed with that id, title or address. Its episodes stay."""
    project = Project.open(project)
    store = FeedStore(project.files)
    named = [each for each in store.followed() if feed.strip().casefold() in _names(each)]
    if len(named) != 1:
        cause = "several of its feeds have that title, so give an id" if named else "it follows no such feed"
        raise FileError(project.folder, f"{cause}; `newsdesk feeds` lists them")
    described = _described(named[0])
    store.store(replace(named[0], removed=True, address="", older=()))
    unsubscribe(described.id, project.folder)
    return described


def subscription_for(feed: Feed) -> Subscription | None:
    """An address that came with the project is a stranger's, and so may lead only to the internet."""
    return load_subscription(feed.id) or (Subscription(feed.address) if feed.address else None)


def _names(feed: Feed) -> set[str]:
    subscription = subscription_for(feed)
    return {name.casefold() for name in (feed.id, feed.title, subscription.address if subscription else feed.id)}


def _described(feed: Feed) -> FollowedFeed:
    subscription = subscription_for(feed)
    host = subscription and re.match(r"\w+://(?:[^/?#]*@)?([^/?#]+)", subscription.address)
    return FollowedFeed(feed.id, feed.title, host[1] if host else "", bool(feed.address))
