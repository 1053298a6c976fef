"""RSS and Atom, through feedparser, which is given only bytes and so opens no file or address itself."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from feedparser.mixin import _FeedParserMixin
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.chapters import Chapter
from newsdesk.core.errors import NewsdeskError
from newsdesk.formats.encoding import is_mostly_utf8
from newsdesk.formats.podcast.dates import read_date
from newsdesk.formats.times import parse_time

_PODCAST_NAMESPACES = (
    "https://podcastindex.org/namespace/1.0",
    "https://github.com/Podcastindex-org/podcast-namespace/blob/main/docs/1.0.md",
)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)
# The lenient parser takes AT&T for an entity, and closes it.
_FALSE_ENTITY = re.compile(r"(&\w+);")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_TITLE = 300


class Link(NamedTuple):
    address: str
    # The media type, in lower case. Often wrong.
    type: str = ""
    language: str = ""
    # In bytes, as the feed spells it.
    length: str = ""


class Episode(Struct, frozen=True):
    title: str = ""
    guid: str = ""
    # In the publisher's time zone.
    published: datetime | None = None
    # How long the feed says it is. Adverts may be added to that.
    seconds: float | None = None
    enclosures: tuple[Link, ...] = ()
    transcripts: tuple[Link, ...] = ()
    chapter_files: tuple[Link, ...] = ()
    chapters: tuple[Chapter, ...] = ()

    @property
    def has_time(self) -> bool:
        """Feeds that know only the day write midnight."""
        return bool(self.published and self.published.time() != time())

    @property
    def date(self) -> str | None:
        """As a broadcast has it: 2026-03-02T18:00-05:00."""
        moment = self.published
        return moment.isoformat(timespec="seconds" if moment.second else "minutes") if moment else None


class Channel(NamedTuple):
    title: str
    language: str
    # The newest first.
    episodes: list[Episode]


def read_feed(content: bytes, address: str) -> Channel:
    """`address` is where it came from, which relative links start from."""
    # The feed's own word on its encoding holds, since a server's is often only its default.
    headers = {"content-location": address, "content-type": "application/xml"}
    if not content.isascii() and is_mostly_utf8(content):
        # Hosts cut descriptions short in the middle of a letter, for which feedparser would garble all the rest.
        content, headers["content-type"] = content.decode(errors="replace").encode(), "application/xml; charset=utf-8"
    try:
        found = feedparser.parse(
            BytesIO(content), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # Its lenient parser lets through whatever the damage causes.
        raise NewsdeskError("the feed is damaged") from None
    if not found.get("version"):
        is_page = b"<html" in content[:2000].lower()
        raise NewsdeskError(
            "this is " + ("a web page; look there for its RSS link" if is_page else "no RSS or Atom feed")
        )
    episodes = [_episode(entry, address) for entry in found.entries]
    if len(episodes) == 1 and not episodes[0].published:
        # "The latest bulletin", which only the feed's own date tells from the one before.
        episodes = [replace(episodes[0], published=_date(found.feed, "updated", "published"))]
    return Channel(_title(found.feed), found.feed.get("language", ""), _newest_first(episodes))


def plain(text: str) -> str:
    """A stranger's text as one short line."""
    return " ".join(_UNPRINTABLE.sub(" ", text[:_LONGEST_TITLE]).split())


def _episode(entry: Any, base: str) -> Episode:
    def links(elements: Iterable[Any]) -> tuple[Link, ...]:
        return tuple(_links(elements, base))

    enclosed = (link for link in entry.get("links", ()) if link.get("rel") == "enclosure")
    media = (each for each in entry.get("media_content", ()) if each.get("medium", "audio") in ("audio", "video"))
    listed = entry.get("all_psc_chapter", ())
    starts = ((parse_time(each.get("start", "")), plain(each.get("title", ""))) for each in listed)
    return Episode(
        _title(entry),
        entry.get("id", ""),
        _date(entry, "published", "updated"),
        parse_time(entry.get("itunes_duration") or "") or None,
        links((*enclosed, *media)),
        links(entry.get("all_podcast_transcript", ())),
        links(entry.get("all_podcast_chapters", ())),
        tuple(Chapter(start, title) for start, title in starts if start is not None),
    )


def _links(elements: Iterable[Any], base: str) -> Iterator[Link]:
    for each in elements:
        if address := (each.get("href") or each.get("url") or "").strip():
            kind = each.get("type", "").partition(";")[0].strip().lower()
            with suppress(ValueError):
                yield Link(urljoin(base, address), kind, each.get("language", ""), each.get("length", ""))


def _title(element: Any) -> str:
    title = _LINE_BREAK.sub(" ", (element.get("title") or element.get("itunes_title", ""))[: 10 * _LONGEST_TITLE])
    if "html" in element.get("title_detail", {}).get("type", ""):
        title = html.unescape(_MARKUP.sub("", title))
    return plain(_FALSE_ENTITY.sub(r"\1", title))


def _date(element: Any, *fields: str) -> datetime | None:
    # Past the dictionary's own `get`, which answers for one field with another.
    return next(filter(None, (read_date(dict.get(element, field) or "") for field in fields)), None)


def _newest_first(episodes: list[Episode]) -> list[Episode]:
    """One with no date stays behind the one that is listed before it."""
    times = [float("inf")]
    for episode in episodes:
        times.append(episode.published.timestamp() if episode.published else times[-1])
    return [episode for _, episode in sorted(zip(times[1:], episodes, strict=True), key=lambda pair: -pair[0])]


def _keep_all(element: str) -> None:
    """feedparser keeps only the last of an element that it does not know, and has no public way to teach it one."""

    def start(parser: Any, attributes: dict[str, str]) -> None:
        link = {"href": parser.resolve_uri(attributes["url"])} if attributes.get("url") else {}
        parser._get_context().setdefault(f"all_{element}", []).append(attributes | link)

    setattr(_FeedParserMixin, f"_start_{element}", start)


_FeedParserMixin.namespaces.update(dict.fromkeys(_PODCAST_NAMESPACES, "podcast"))
_FeedParserMixin._matchnamespaces.clear()
_keep_all("podcast_transcript")
_keep_all("podcast_chapters")
# It knows this one, but gives up the whole feed for one that has no start.
_keep_all("psc_chapter")
