"""When an episode was published, in the publisher's own zone.

feedparser gives only UTC, in which an evening bulletin may fall on the next day, and it misreads what it half knows.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

from dateutil import parser

from newsdesk.formats.times import parse_date

# Hours ahead of UTC. A name that is not here, such as IST, which three countries use, counts as UTC.
_ZONES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT", -4: "EDT", -3: "ADT BRT",
    1: "BST CET MEZ WAT WEST", 2: "CEST MESZ EET SAST", 3: "EAT EEST MSK", 8: "AWST HKT SGT", 9: "JST KST",
    9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_OFFSETS = {name: timedelta(hours=hours) for hours, names in _ZONES.items() for name in names.split()}
# What strftime writes on a server that is set to Dutch, French, German, Italian, Portuguese or Spanish.
_OTHER_MONTHS = (
    "ene gen janv", "fev févr", "mär mrz mrt mars", "abr avr", "mag mai mei", "giu juin",
    "lug juil", "ago août", "set", "okt ott out", "", "dez dic déc",
)  # fmt: skip
# A weekday, in any language; a comment; a place; and a name beside an offset, where dateutil takes GMT+1 for -1.
_NEEDLESS = re.compile(r"^[^\W\d]+\.?,|\(.*\)|[A-Z][a-z]+/\w+|(?:GMT|UTC)(?=[+-]\d)|(?<= [+-]\d{4}) [A-Z]+$")
_YEAR_LAST = re.compile(r"\d\d?([./-])\d\d?\1\d{4}")
_UNIX_TIME = re.compile(r"[12][0-9]{9}")
# Where they have no date, programs write the year 0, 1 or -1, or the start of Unix time.
_NO_YEAR, _NO_DAYS = re.compile(r"[a-z] -?000[01] "), (date(1969, 12, 31), date(1970, 1, 1))


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]
        for english, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTHS, strict=True)
    ]


_parser = parser.parser(_Words())


def read_date(spelling: str) -> datetime | None:
    """None for what gives no one day, as 03/04/2026."""
    text = " ".join(_NEEDLESS.sub(" ", re.sub("[年月]", "-", spelling[:100].strip())).replace("日", " ").split())
    if _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(text), UTC)
    if numbers := _YEAR_LAST.match(text):
        if not (day := parse_date(numbers[0])):
            return None
        text = day + text[numbers.end() :]
    with suppress(ValueError, OverflowError):
        moment = _parser.parse(re.sub(r"(?<=[+-])(?=[1-9]\d\d$)", "0", text), datetime.min, tzinfos=_zone)
        if moment.year > 1 and moment.date() not in _NO_DAYS and not _NO_YEAR.search(text):
            return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()), microsecond=0)
    return None


def _zone(name: str | None, seconds: int | None) -> timezone:
    return timezone(_OFFSETS.get(name or "", timedelta()) if seconds is None else timedelta(seconds=seconds))
