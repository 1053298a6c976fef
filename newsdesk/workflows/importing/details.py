"""When and where a broadcast went out, where its name or its recording's tags say so plainly."""

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from newsdesk.audio.tags import tags_of
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.formats.times import date_in, parse_moment

# A creation or encoding time is only that of the file.
_DATE_TAGS = ("tdrl", "date_released", "releasedate", "date", "date_recorded", "origination_date")
_OUTLET_TAGS = ("network", "tvnetwork", "trsn", "icy-name", "station", "publisher", "organization")
# These may name a person or a programme, so they count only if they name a known broadcaster.
_LOOSE_TAGS = ("album_artist", "artist", "album", "show", "copyright", "title")
# None is an everyday word.
_BROADCASTERS = """
ABC, Al Jazeera, Al Arabiya, Antena 3, ARD, BBC, BFMTV, Bloomberg, Cadena SER, CBC, CBS, CCTV, CGTN, Channel 4,
CNBC, CNN, C-SPAN, CTV, Deutsche Welle, Deutschlandfunk, DW, Euronews, Fox News, France 24, France Info,
France Inter, Globo, ITV, KBS, LBC, MSNBC, NBC, NDR, NDTV, NHK, NPR, NRK, ORF, PBS, Phoenix TV, Radio Canada, RFA,
RFE, RFI, RNE, RNZ, RTBF, RTÉ, RTL, RTVE, SABC, SBS, Sky News, SRF, SVT, Tagesschau, Telemundo, TF1, TRT, TVE, TVP,
Univision, VOA, VRT, WDR, YLE, ZDF
"""


def _key(words: Iterable[str]) -> str:
    return "".join(words).casefold().replace("é", "e").replace("-", "")


_SPELLINGS = {_key(name.split()): name.strip() for name in _BROADCASTERS.split(",")}
_SPELLINGS |= {"voiceofamerica": "VOA", "cnnw": "CNN", "msnbcw": "MSNBC", "foxnewsw": "Fox News", "bbcnews": "BBC"}


def with_plain_details(broadcast: Broadcast) -> Broadcast:
    """With the date and outlet that it lacks. A name's date comes before a tag's, since a person chose it."""
    names = [broadcast.id, *([broadcast.audio.stem] if broadcast.audio else [])]
    date, tags = broadcast.date or next(filter(None, map(date_in, names)), None), {}
    if broadcast.audio and not (date and broadcast.outlet):
        with suppress(FileError):
            tags = tags_of(broadcast.audio)
    dates = (_tagged_date(tags.get(key, "")[:200]) for key in (*_DATE_TAGS, "title"))
    stated = (tags.get(key, "")[:100] for key in _OUTLET_TAGS)
    known = map(outlet_in, (*names, *(tags.get(key, "")[:200] for key in _LOOSE_TAGS)))
    return replace(
        broadcast,
        # Programs write the first of January where they know only the year, or nothing.
        date=date or next((each for each in dates if each and "-01-01" not in each), None),
        outlet=broadcast.outlet or next(filter(None, (*stated, *known)), ""),
    )


def _tagged_date(tag: str) -> str | None:
    """With its time of day, which orders one day's bulletins."""
    moment = parse_moment(tag)
    return moment.isoformat() if moment and date_in(tag[: len("2026-03-02")]) else date_in(tag)


def outlet_in(name: str) -> str:
    """The broadcaster that it names, if it names just one."""
    words = re.findall(r"[^\W\d_]+|\d+", name)
    phrases = (_key(words[first : first + count]) for first in range(len(words)) for count in (1, 2, 3))
    found = {_SPELLINGS[phrase] for phrase in phrases if phrase in _SPELLINGS}
    return found.pop() if len(found) == 1 else ""
