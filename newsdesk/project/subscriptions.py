"""The addresses of the feeds that this user has added.

Any part of one may be a secret, and nothing shows which. So they are kept in the user's own folder, and not in a
project, which may be synced or sent on whole.
"""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from newsdesk.core.feeds import SIZE_LIMIT_MB
from newsdesk.runtime.addresses import Zone
from newsdesk.storage.files import naming_errors, replacing
from newsdesk.storage.home import home_folder


class Subscription(msgspec.Struct, frozen=True):
    address: str
    # Where its server was when the user gave it. A name that later leads further in is refused.
    zone: Zone = Zone.INTERNET
    # Of one episode, in megabytes.
    size_limit: float = SIZE_LIMIT_MB
    # The folders of the projects that use it.
    projects: frozenset[str] = frozenset()


def load_subscription(feed_id: str) -> Subscription | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_path(feed_id).read_bytes(), type=Subscription)
    return None


def subscribe(feed_id: str, subscription: Subscription, project: Path) -> None:
    known = load_subscription(feed_id)
    projects = (known or subscription).projects | {str(project.resolve())}
    if (subscription := replace(subscription, projects=projects)) != known:
        _store(feed_id, subscription)


def unsubscribe(feed_id: str, project: Path) -> None:
    """The address is forgotten with the last project that uses it."""
    if known := load_subscription(feed_id):
        if others := frozenset(each for each in known.projects - {str(project.resolve())} if Path(each).is_dir()):
            _store(feed_id, replace(known, projects=others))
        else:
            with naming_errors(path := _path(feed_id)):
                path.unlink(missing_ok=True)


def _store(feed_id: str, subscription: Subscription) -> None:
    with replacing(_path(feed_id)) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(msgspec.json.encode(subscription))


def _path(feed_id: str) -> Path:
    return home_folder() / "feeds" / f"{feed_id}.json"
