"""The feeds that a project follows, and a receipt for each episode that has entered it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from newsdesk.core.errors import FileError
from newsdesk.core.fingerprint import Fingerprint
from newsdesk.core.progress import Progress
from newsdesk.project.store.entries import now
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.project.store.rival_versions import json_stems
from newsdesk.storage.files import naming_errors

Moment = Annotated[datetime, msgspec.Meta(tz=True)]
_LONGEST_WAIT_SECONDS = 3600


class Feed(msgspec.Struct, frozen=True, omit_defaults=True):
    # A digest of its address, less any name and password.
    id: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    title: str
    # Only if somebody chose to share it.
    address: str = ""
    # The keys of the newest episodes that were left out when it was added. What is listed after them is not new.
    older: tuple[str, ...] = ()
    # Kept, so that an older copy of the project cannot bring it back.
    removed: bool = False
    # Of two copies, the later holds.
    when: Moment = datetime(1970, 1, 1, tzinfo=UTC)


class Receipt(msgspec.Struct, frozen=True):
    """It outlasts its broadcast, so that an episode that was removed does not come back."""

    # Digests of what feeds know the episode by.
    keys: tuple[str, ...]
    broadcast: str
    fingerprint: Fingerprint


_decode_feed = msgspec.json.Decoder(Feed).decode
_decode_receipt = msgspec.json.Decoder(Receipt).decode


class FeedStore:
    def __init__(self, files: ProjectFolder) -> None:
        self._files, self._feeds, self._receipts = files, files.root / "feeds", files.root / "feeds" / "episodes"

    def feeds(self) -> dict[str, Feed]:
        """By id, with those that were removed."""
        paths = _files_in(self._feeds)
        versions = (feed for path in paths for feed in self._files.read_versions(path, _decode_feed))
        return {feed.id: feed for feed in sorted(versions, key=lambda feed: feed.when)}

    def followed(self) -> list[Feed]:
        return sorted((feed for feed in self.feeds().values() if not feed.removed), key=lambda f: f.title.casefold())

    def store(self, feed: Feed) -> None:
        """It is dated after the version that it replaces, even by a slow clock."""
        before = self.feeds().get(feed.id, feed)
        self._write(replace(feed, when=max(now(), before.when + timedelta(microseconds=1))))

    def receipts(self) -> list[Receipt]:
        return [self._files.read(path, _decode_receipt) for path in _files_in(self._receipts)]

    def add(self, receipt: Receipt) -> None:
        """The file is named after its content, so it never has two versions."""
        content = msgspec.json.encode(receipt) + b"\n"
        path = self._receipts / f"{hashlib.blake2b(content, digest_size=8).hexdigest()}.json"
        if not path.exists():
            self._files.write(path, content, back_up=False)

    def take_in(self, feed: Feed) -> None:
        """A copy's version, if it is the later."""
        if (ours := self.feeds().get(feed.id)) is None or feed.when > ours.when:
            self._write(feed)

    @contextmanager
    def fetching(self, progress: Progress) -> Iterator[None]:
        """One fetch at a time, which may be held again within. Edits go on meanwhile."""
        path = self._files.inside(self._files.local / "fetching")
        lock = FileLock(path.resolve(), is_singleton=True)
        with self._files.locked(), naming_errors(path), suppress(Timeout):
            lock.acquire(blocking=False)
        if not lock.is_locked:
            progress("Waiting for another newsdesk, which is fetching for this project", 0)
            try:
                lock.acquire(_LONGEST_WAIT_SECONDS)
            except Timeout:
                raise FileError(self._files.root, "another newsdesk has been fetching for it for an hour") from None
        try:
            yield
        finally:
            lock.release()

    def _write(self, feed: Feed) -> None:
        # On one line, so that git never mixes two versions.
        with self._files.locked():
            self._files.write_merged(self._feeds / f"{feed.id}.json", msgspec.json.encode(feed) + b"\n")


def _files_in(folder: Path) -> list[Path]:
    return [folder / f"{stem}.json" for stem in json_stems(folder)]
