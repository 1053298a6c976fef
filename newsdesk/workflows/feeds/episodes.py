"""Bringing one episode into a project: its recording, and then its broadcast and its receipt."""

import re
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from newsdesk.audio.fingerprint import fingerprint_of, holds, same_recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.fingerprint import Fingerprint
from newsdesk.core.progress import Notify, Progress
from newsdesk.formats.podcast.feed import Episode, Link
from newsdesk.project.project import Project
from newsdesk.project.store.feeds import FeedStore, Receipt
from newsdesk.runtime.web import DownloadError
from newsdesk.storage.files import replacing
from newsdesk.storage.names import file_name, legible
from newsdesk.workflows.feeds.enclosures import suffix_of
from newsdesk.workflows.feeds.published import Origin, with_published
from newsdesk.workflows.importing.batch import Imported

_OUTLET_BYTES = 50
_MOST_ENCLOSURES = 3


class _KnownError(Exception):
    """Discards a download that a broadcast already has."""


class Inbox:
    """Only while the project's `FeedStore.fetching` is held. A method that raises has changed nothing."""

    def __init__(self, project: Project, notify: Notify) -> None:
        self._project, self._notify, self._store = project, notify, FeedStore(project.files)
        self._receipts = self._store.receipts()
        self._by_key = {key: receipt for receipt in self._receipts for key in receipt.keys}
        self._folder = project.files.inside(project.folder / "recordings" / "feeds")
        # A run that was killed outright could not clear up.
        for left in self._folder.glob(".*.partial*"):
            with suppress(OSError):
                left.unlink()

    def receipt_for(self, keys: tuple[str, ...]) -> Receipt | None:
        return next(filter(None, map(self._by_key.get, keys)), None)

    def enter(self, episode: Episode, keys: tuple[str, ...], origin: Origin, progress: Progress) -> Imported:
        """From the first of its enclosures that arrives."""
        *earlier, last = episode.enclosures[:_MOST_ENCLOSURES]
        for link in earlier:
            try:
                return self._enter_from(link, episode, keys, origin, progress)
            except DownloadError as error:
                self._notify(f"{name_of(episode, origin.outlet)}: trying its next enclosure, since {error}")
        return self._enter_from(last, episode, keys, origin, progress)

    def complete(self, receipt: Receipt, episode: Episode, origin: Origin, progress: Progress) -> Imported | None:
        """Fetch an entered episode's recording if that is missing, as in a clone. None if it was removed."""
        project, name = self._project, receipt.broadcast
        if not project.files.broadcast(name).exists():
            return None
        known = project.found(name)
        if not known.fingerprint or (known.audio and known.audio.exists()):
            return Imported(name, False, len(known.turns), 0)
        link = episode.enclosures[0]
        with replacing(path := self._place(name, link)) as scratch:
            self._download(link, origin, scratch, name, progress)
            if not holds(scratch, known.fingerprint):
                raise DownloadError(
                    "its recording is missing, and the feed now gives another, perhaps with other adverts"
                )
        project.update_found(name, partial(replace, audio=path, replaced_audio=None))
        return Imported(name, False, len(known.turns), 0, "fetched its missing recording")

    def _enter_from(
        self, link: Link, episode: Episode, keys: tuple[str, ...], origin: Origin, progress: Progress
    ) -> Imported:
        name = self._free_name(name_of(episode, origin.outlet))
        try:
            with replacing(path := self._place(name, link)) as scratch:
                sound = self._download(link, origin, scratch, name, progress)
                bare = Broadcast(name, date=episode.date, fingerprint=sound, outlet=origin.outlet)
                if twin := self._twin_of(bare):
                    raise _KnownError
                broadcast = with_published(bare, episode, origin, self._notify)
        except _KnownError:
            self._notify(f"{name} was left out: it has the sound of {twin}, which has entered")
            entered = Imported(twin, False, 0, 0)
        else:
            stored, is_new = self._project.add_found(replace(broadcast, audio=path))
            entered = Imported(stored.id, is_new, len(stored.turns), 0)
        self._store.add(receipt := Receipt(keys, entered.id, sound))
        self._receipts.append(receipt)
        self._by_key |= dict.fromkeys(keys, receipt)
        return entered

    def _download(self, link: Link, origin: Origin, target: Path, name: str, progress: Progress) -> Fingerprint:
        def arrived(size: int, total: int) -> None:
            # The words change seldom, since a log gets a line whenever they do.
            amount = f"{total / 1e6:,.1f} MB" if total else f"over {size // 10**7 * 10:,} MB"
            progress(f"Downloading {name} ({amount})", size / total if total else 0)

        if not (ignored := self._folder / ".gitignore").exists():
            self._project.files.write(ignored, b"*\n", back_up=False)
        with target.open("wb") as file:
            origin.downloader.save(link.address, origin.zone, origin.size_limit, file, arrived)
        try:
            return fingerprint_of(target)
        except FileError:
            raise DownloadError("what arrived is not a recording that newsdesk can read") from None

    def _twin_of(self, arrived: Broadcast) -> str:
        """The id of the broadcast that has or had its sound, if any."""
        received = (Broadcast(each.broadcast, fingerprint=each.fingerprint) for each in self._receipts)
        return next((each.id for each in chain(received, self._others) if same_recording(each, arrived)), "")

    @cached_property
    def _others(self) -> list[Broadcast]:
        """Those that did not come from a feed."""
        others = []
        for name in sorted(set(self._project.broadcast_ids()) - {each.broadcast for each in self._receipts}):
            with suppress(FileError):
                others.append(Broadcast(name, fingerprint=self._project.found(name).fingerprint))
        return [each for each in others if each.fingerprint]

    def _free_name(self, wanted: str) -> str:
        """Never that of an episode that was removed, whose recording is still here."""
        used = chain(self._project.broadcast_ids(), (each.broadcast for each in self._receipts))
        taken = set(map(str.casefold, used))
        return next(
            name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name.casefold() not in taken
        )

    def _place(self, name: str, link: Link) -> Path:
        return self._folder / f"{file_name(name)}{suffix_of(link)}"


def name_of(episode: Episode, outlet: str) -> str:
    """As "Morning News 2026-03-02 0700 Floods in the north", which every system accepts for a file."""
    when = episode.published.strftime("%Y-%m-%d %H%M" if episode.has_time else "%Y-%m-%d") if episode.published else ""
    title = re.sub(rf"^{re.escape(outlet)}(?!\w)\W*", "", episode.title, flags=re.I)
    return legible(f"{legible(outlet, _OUTLET_BYTES)} {when} {title}") or "Episode"
