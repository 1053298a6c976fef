"""RSS and Atom, through feedparser, which is given only bytes and so opens no file or address itself."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from feedparser.mixin import _FeedParserMixin
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.chapters import Chapter
from newsdesk.core.errors import NewsdeskError
from newsdesk.formats.times import parse_time

_PODCAST_NAMESPACES = (
    "https://podcastindex.org/namespace/1.0",
    "https://github.com/Podcastindex-org/podcast-namespace/blob/main/docs/1.0.md",
)
# Python knows only the North American names, and feedparser takes any other for UTC.
_ZONES = {
    **dict.fromkeys(("BST", "CET", "MEZ", "WEST"), "+0100"),
    **dict.fromkeys(("CEST", "MESZ", "EET", "SAST"), "+0200"),
    **dict.fromkeys(("EEST", "MSK"), "+0300"),
    **dict.fromkeys(("AWST", "HKT", "SGT"), "+0800"),
    **dict.fromkeys(("JST", "KST"), "+0900"),
    "ACST": "+0930",
    "AEST": "+1000",
    "ACDT": "+1030",
    "AEDT": "+1100",
    "NZST": "+1200",
    "NZDT": "+1300",
}
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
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
        return self.published and self.published.isoformat(timespec="seconds" if self.published.second else "minutes")


class Channel(NamedTuple):
    title: str
    language: str
    # The newest first.
    episodes: list[Episode]


def read_feed(content: bytes, address: str, content_type: str = "") -> Channel:
    """`address` is where it came from, which relative links start from."""
    headers = {"content-location": address, "content-type": content_type}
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
    def linked(relation: str) -> tuple[Link, ...]:
        return tuple(_links((link for link in entry.get("links", ()) if link.get("rel") == relation), base))

    listed = entry.get("psc_chapters", {}).get("chapters", ())
    starts = ((parse_time(each.get("start", "")), plain(each.get("title", ""))) for each in listed)
    return Episode(
        _title(entry),
        entry.get("id", ""),
        _date(entry, "published", "updated"),
        parse_time(entry.get("itunes_duration") or "") or None,
        (*linked("enclosure"), *_links(entry.get("media_content", ()), base)),
        linked("transcript"),
        linked("chapters"),
        tuple(Chapter(start, title) for start, title in starts if start is not None),
    )


def _links(elements: Iterable[Any], base: str) -> Iterator[Link]:
    for each in elements:
        if address := (each.get("href") or each.get("url") or "").strip():
            kind = each.get("type", "").partition(";")[0].strip().lower()
            with suppress(ValueError):
                yield Link(urljoin(base, address), kind, each.get("language", ""), each.get("length", ""))


def _title(element: Any) -> str:
    title = element.get("title", "")[: 10 * _LONGEST_TITLE]
    is_markup = "html" in element.get("title_detail", {}).get("type", "")
    return plain(html.unescape(_MARKUP.sub("", title)) if is_markup else title)


def _date(element: Any, *fields: str) -> datetime | None:
    """feedparser reads more spellings, but gives only UTC, in which an evening bulletin may fall on the next day."""
    for field in fields:
        spelling = (dict.get(element, field) or "").strip()
        rest, _, zone = spelling.rpartition(" ")
        offset = _ZONES.get(zone.upper()) or re.sub(r"^(?:GMT|UTC)?([+-]\d\d):?(\d\d)$", r"\1\2", zone)
        for parse, text in ((datetime.fromisoformat, spelling), (parsedate_to_datetime, f"{rest} {offset}")):
            with suppress(ValueError, OverflowError):
                moment = parse(text)
                return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0)
        if parts := dict.get(element, f"{field}_parsed"):
            with suppress(ValueError):
                return datetime(*parts[:5], second=parts[5], tzinfo=UTC)  # type: ignore[misc]
    return None


def _newest_first(episodes: list[Episode]) -> list[Episode]:
    """One with no date stays behind the one that is listed before it."""
    times = [float("inf")]
    for episode in episodes:
        times.append(episode.published.timestamp() if episode.published else times[-1])
    return [episode for _, episode in sorted(zip(times[1:], episodes, strict=True), key=lambda pair: -pair[0])]


def _keep_as_links(element: str) -> None:
    """feedparser keeps only the last of an element that it does not know, and has no public way to teach it one."""

    def start(parser: Any, attributes: dict[str, str]) -> None:
        link = {"type": "", **attributes, "rel": element, "href": parser.resolve_uri(attributes.get("url", ""))}
        if attributes.get("url"):
            parser._get_context().setdefault("links", []).append(feedparser.FeedParserDict(link))

    setattr(_FeedParserMixin, f"_start_podcast_{element}", start)


_FeedParserMixin.namespaces.update(dict.fromkeys(_PODCAST_NAMESPACES, "podcast"))
_FeedParserMixin._matchnamespaces.clear()
_keep_as_links("transcript")
_keep_as_links("chapters")
