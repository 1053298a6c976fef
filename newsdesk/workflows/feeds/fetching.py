"""Adding a feed with its latest episodes, and fetching what the project's feeds have published since."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.feeds import FIRST_EPISODES, MOST_NEW
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.formats.podcast.feed import Episode, read_feed
from newsdesk.project.project import Project
from newsdesk.project.store.feeds import Feed, FeedStore
from newsdesk.project.subscriptions import Subscription, load_subscription, subscribe
from newsdesk.runtime.addresses import zones_of
from newsdesk.runtime.web import Downloader, checked, host_of
from newsdesk.text.english import plural
from newsdesk.transcripts.refit import awaits_refit
from newsdesk.workflows.feeds.arrivals import note_arrival
from newsdesk.workflows.feeds.enclosures import with_recordings_only
from newsdesk.workflows.feeds.episodes import Inbox, name_of
from newsdesk.workflows.feeds.following import FeedReport, subscription_for
from newsdesk.workflows.feeds.keys import digest, keys_of
from newsdesk.workflows.feeds.published import Origin
from newsdesk.workflows.importing.batch import Imported

_FEED_BYTES = 50_000_000
# Of the episodes that were left out, this many are remembered, in case some are taken down.
_OLDER_KEPT = 3
# As in "Morning News (private feed for ann@example.org)".
_SUBSCRIBER = re.compile(r"\s*[(\[][^()\[\]]*(?:\w@\w|private)[^()\[\]]*[)\]]", re.I)


class _Listed(NamedTuple):
    episode: Episode
    keys: tuple[str, ...]


def import_feed(
    project: Project | str | Path,
    address: str,
    *,
    latest: int = FIRST_EPISODES,
    size_limit: float | None = None,
    share_address: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> FeedReport:
    """Follow the podcast feed at that address, and add its `latest` episodes. The project is created if need be.

    Raises if the feed cannot be read. An episode that fails is listed in the report's `faults`, and stops no other.
    `size_limit` is for one episode, in megabytes, and is remembered. The address stays on this computer, since it may
    hold a token, unless `share_address` puts it into the project.
    """
    if latest < 0 or not (size_limit is None or 0 < size_limit < float("inf")):
        raise NewsdeskError("the number of episodes cannot be negative, and the size limit must be above 0")
    try:
        url = checked(address.strip()).copy_with(fragment=None)
    except NewsdeskError as error:
        raise NewsdeskError(f"the feed cannot be fetched: {error}") from None
    if share_address and url.userinfo:
        raise NewsdeskError("an address with a name or password in it cannot be shared")
    feed_id = digest(url.copy_with(userinfo=b""))
    size_limit = size_limit or (load_subscription(feed_id) or Subscription("")).size_limit
    subscription = Subscription(str(url), max(zones_of(host_of(url))), size_limit)
    run = _Run(notify)
    with Downloader(subscription.address) as downloader:
        progress(f"Reading the feed at {url.host}", 0)
        try:
            origin, listed = run.read(feed_id, subscription, downloader, latest)
            if not listed:
                raise NewsdeskError("it has no episode with a recording")
        except NewsdeskError as error:
            raise NewsdeskError(f"the feed at {url.host}: {error}") from None
        project = Project.open_or_create(project)
        store = FeedStore(project.files)
        with store.fetching(progress):
            subscribe(feed_id, subscription, project.folder)
            known = next((feed for feed in store.followed() if feed.id == feed_id), None)
            shared = subscription.address if share_address else known.address if known else ""
            # Asking again for fewer must not hide what has been new since it was added.
            is_kept = known and latest <= len(_since_added(known, listed))
            older = known.older if known and is_kept else _keys(listed[latest : latest + _OLDER_KEPT])
            if not known or (known.title, known.address, known.older) != (origin.outlet, shared, older):
                store.store(Feed(feed_id, origin.outlet, shared, older))
            run.take(project, Inbox(project, run.note), listed[:latest], origin, progress)
    if latest and (more := len(listed) - latest) > 0:
        notify(f"{origin.outlet} lists {plural(more, 'older episode')} too")
    return run.report


def fetch_feeds(
    project: Project | str | Path, *, latest: int = MOST_NEW, progress: Progress = silent, notify: Notify = silent
) -> FeedReport:
    """Add the episodes that are new in the project's feeds, of the `latest` in each.

    A feed or an episode that fails is listed in the report's `faults`, stops no other, and is tried again next time.
    """
    project, run = Project.open(project), _Run(notify)
    store = FeedStore(project.files)
    if latest < 1:
        raise NewsdeskError("the number of episodes must be 1 or more")
    if not (followed := store.followed()):
        raise FileError(project.folder, "it follows no feed; `newsdesk import PROJECT FEED-URL` adds one")
    with store.fetching(progress):
        inbox = Inbox(project, run.note)
        for number, feed in enumerate(followed):
            step = portion(progress, number / len(followed), (number + 1) / len(followed))
            step(f"Reading {feed.title}", 0)
            try:
                if not (subscription := subscription_for(feed)):
                    raise NewsdeskError("its address is not on this computer; add the feed here, or remove it")
                with Downloader(subscription.address) as downloader:
                    origin, listed = run.read(feed.id, subscription, downloader, latest)
                    recent = _since_added(feed, listed)
                    missed = list(takewhile(lambda each: not inbox.receipt_for(each.keys), recent))[latest:]
                    if missed:
                        run.note(
                            f"{feed.title}: left out {plural(len(missed), 'new episode')} before its latest {latest}"
                        )
                    new = [each for each in recent[:latest] if not inbox.receipt_for(each.keys)]
                    run.take(project, inbox, new, origin, step)
            except FileError:
                raise
            except NewsdeskError as error:
                run.report.faults.append(NewsdeskError(f"{feed.title}: {error}"))
    return run.report


class _Run:
    def __init__(self, notify: Notify) -> None:
        self.report, self._notify = FeedReport(), notify

    def note(self, line: str) -> None:
        self.report.notes.append(line)
        self._notify(line)

    def read(
        self, feed_id: str, subscription: Subscription, downloader: Downloader, latest: int
    ) -> tuple[Origin, list[_Listed]]:
        """Its episodes that have a recording, the newest first."""
        content, received = downloader.read(subscription.address, subscription.zone, _FEED_BYTES)
        channel = read_feed(content, received.address)
        title = _SUBSCRIBER.sub("", channel.title) or "Untitled feed"
        episodes = list(map(with_recordings_only, channel.episodes))
        if mute := sum(not each.enclosures for each in episodes[:latest]):
            self._notify(f"{title}: passed over {plural(mute, 'item')} with no recording")
        episodes = [each for each in episodes if each.enclosures]
        # A new token changes the feed's id, and its publisher may change its title.
        keys = keys_of(episodes, (feed_id, f"{checked(subscription.address).host} {title}"))
        origin = Origin(title, channel.language, downloader, received.zone, round(1e6 * subscription.size_limit))
        # A feed may list one episode twice.
        return origin, list({own: _Listed(episode, own) for episode, own in zip(episodes, keys, strict=True)}.values())

    def take(
        self, project: Project, inbox: Inbox, listed: Sequence[_Listed], origin: Origin, progress: Progress
    ) -> None:
        # The oldest first, so that of two with one sound the original enters.
        for number, (episode, keys) in enumerate(reversed(listed)):
            step = portion(progress, number / len(listed), (number + 1) / len(listed))
            name = name_of(episode, origin.outlet)
            entered: Imported | None
            try:
                if not (receipt := inbox.receipt_for(keys)):
                    entered = inbox.enter(episode, keys, origin, step)
                elif not (entered := inbox.complete(receipt, episode, origin, step)):
                    self.note(f"{receipt.broadcast} was removed from the project, and stays out")
            except NewsdeskError as error:
                self.report.faults.append(NewsdeskError(f"{name}: {error}"))
                continue
            if entered:
                self.report.imported.append(entered)
            if entered and entered.is_new:
                note_arrival(project, entered.id)
                if not episode.published:
                    self._notify(f"{entered.id}: the feed gives it no date that can be read")
                if awaits_refit(project.found(entered.id)):
                    self._notify(f"{entered.id}: its transcript's times are estimates, until analysis fits them")


def _since_added(feed: Feed, listed: Sequence[_Listed]) -> list[_Listed]:
    return list(takewhile(lambda each: set(feed.older).isdisjoint(each.keys), listed))


def _keys(listed: Sequence[_Listed]) -> tuple[str, ...]:
    return tuple(key for each in listed for key in each.keys)
