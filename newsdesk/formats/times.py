"""Times and dates as people and programs spell them."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import lru_cache
from operator import add

from newsdesk.formats.timecode import TIMECODE, FrameRate

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_USUAL = re.compile(r"\d\d:\d\d:\d\d[.,]\d\d\d")
_CLOCK = re.compile(rf"(?:(\d+):)?(\d+):({_DECIMAL})")
_FOUR_PARTS = re.compile(r"(\d+:\d\d:\d\d)[:;](\d\d\d)")
_UNITS = re.compile(
    rf"(?:pt)?(?=[\d.,])(?:({_DECIMAL}) ?h(?:ours?|rs?)? ?)?(?:({_DECIMAL}) ?m(?:in(?:ute)?s?)?(?!s) ?)?"
    rf"(?:({_DECIMAL}) ?s(?:ec(?:ond)?s?)?)?"
)
_MILLISECONDS = re.compile(rf"({_DECIMAL}) ?ms")
_NUMBER = re.compile(rf"[-+]?{_DECIMAL}(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"(\d{1,3}(?:([,. '’\u00a0\u202f])\d{3})+)(?!\2)[.,](\d+)")
_SPACED = re.compile(r"\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+")
_MINUS = ("-", "−", "–")
_DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d %B %Y", "%B %d, %Y")
# A spreadsheet's own count of days, from 1954 to 2064, shows where a cell has lost its format.
_DAY_NUMBER, _DAY_ZERO = re.compile(r"[2-5][0-9]{4}"), datetime(1899, 12, 30)
_AFTER_DATE = re.compile(r"(?<=^\d{4}-\d\d-\d\d).+| \d\d?:\d\d.*")
_YEAR, _DAY = r"((?:19[2-9]|20[0-4])\d)", r"(\d\d?)(?:st|nd|rd|th)?"
# The hour, or the whole time, may follow at once.
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}([-_. 年]?)(\d\d)(?:\2|月)(\d\d)(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{0,2}})?(?!\d)"
)
_YEAR_LAST = re.compile(rf"(?<!\d)\d\d?([-_.])\d\d?\1{_YEAR}(?!\d)")
_DAY_AND_MONTH = re.compile(rf"(?<!\d){_DAY} ?([a-z]{{3,9}}) ?{_YEAR}(?!\d)", re.I)
_MONTH_AND_DAY = re.compile(rf"([a-z]{{3,9}}) ?{_DAY} {_YEAR}(?!\d)", re.I)
_HOUR = r"([01]\d|2[0-3])"
_TWELVE_HOURS = re.compile(r"(?<!\d)(0?\d|1[0-2])(?:[:.]?([0-5]\d))? ?([ap])m(?![a-z])", re.I)
_TIME_AFTER_DAY = re.compile(
    rf"(?<!\d){_YEAR}[-_. ]?\d\d[-_. ]?\d\d[-_. T]*{_HOUR}(?:[-_.:h]?([0-5]\d))?(?:[-_.:]?[0-5]\d)?(?!\d)"
)
# Four bare digits are a time only on the quarter hour, since they may be a year or an episode.
_LONE_TIME = re.compile(rf"(?<![\d.]){_HOUR}(?:[:.h](?=[0-5]\d)|(?=00|15|30|45))(\d\d)(?![.]?\d)")


def usual_time(spelling: str) -> float | None:
    """Seconds from 00:01:02.500 alone, which a file of captions has thousands of; quicker than `parse_time`."""
    if len(spelling) == 12 and _USUAL.fullmatch(spelling):
        return (_milliseconds_of(spelling[:5]) + int(spelling[6:8] + spelling[9:])) / 1000
    return None


def usual_times(minutes: list[str], seconds: list[str], milliseconds: list[str]) -> list[float]:
    """As `usual_time`, for many that are already cut into 00:01, 02 and 500."""
    parts = zip(map(_milliseconds_of, minutes), map(int, map(add, seconds, milliseconds)), strict=True)
    return [(whole + rest) / 1000 for whole, rest in parts]


@lru_cache(maxsize=4)
def _milliseconds_of(hours_and_minutes: str) -> int:
    return int(hours_and_minutes[:2]) * 3_600_000 + int(hours_and_minutes[3:]) * 60_000


def parse_time(spelling: str) -> float | None:
    """Seconds from 62.5, 62,5, 1:02.5, 0:01:02,500, 00:01:02:15, 1m2.5s or 62500ms; None for anything else."""
    text = unicodedata.normalize("NFKC", spelling[:80]).strip().lower()
    if len(text) > 40:
        return None
    if _NUMBER.fullmatch(text):
        return _number(text)
    if match := _CLOCK.fullmatch(text) or _UNITS.fullmatch(text):
        hours, minutes, seconds = map(_number, match.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 6)
    if match := TIMECODE.fullmatch(text):
        return FrameRate().seconds(*map(int, match.groups()))
    if match := _FOUR_PARTS.fullmatch(text):
        return parse_time(f"{match[1]}.{match[2]}")
    if match := _MILLISECONDS.fullmatch(text):
        return _number(match[1]) / 1000
    return None if (plain := ungrouped(text)) == text else float(plain)


def ungrouped(number: str) -> str:
    """1234.5 for 1,234.5, 1.234,5 or 1 234,5. Any other text stays as it is."""
    if match := _GROUPED.fullmatch(number):
        return f"{match[1].replace(match[2], '')}.{match[3]}"
    return re.sub(r"\D", "", number) if _SPACED.fullmatch(number) else number


def is_time(spelling: str) -> bool:
    return parse_time(spelling) is not None


def parse_offset(spelling: str) -> float | None:
    """Seconds from a time that may have a sign, as in -10:00:00."""
    text = spelling.strip()
    seconds = parse_time(text[1:] if text.startswith(("+", *_MINUS)) else text)
    return -seconds if seconds and text.startswith(_MINUS) else seconds


def parse_date(spelling: str) -> str | None:
    """As 2026-03-22, from that, 22.03.2026, 3/22/2026 or 22 March 2026. None for 3/4/2026, which may be two days."""
    if _DAY_NUMBER.fullmatch(spelling):
        return (_DAY_ZERO + timedelta(int(spelling))).date().isoformat()
    days = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            days.add(datetime.strptime(_AFTER_DATE.sub("", spelling.strip()), form).date().isoformat())
    return days.pop() if len(days) == 1 else None


def date_in(name: str) -> str | None:
    """The one day that a name such as voa-20260322, 2026_03_22 1800 or News 22 March 2026 plainly gives."""
    days = {parse_date("-".join(match.group(1, 3, 4))) for match in _YEAR_FIRST.finditer(name)}
    if not days:
        spaced = re.sub(r"[\s_.,-]+", " ", name)
        days = {parse_date(re.sub("[-_]", "/", match[0])) for match in _YEAR_LAST.finditer(name)}
        days |= {parse_date(f"{match[1]} {match[2]} {match[3]}") for match in _DAY_AND_MONTH.finditer(spaced)}
        days |= {parse_date(f"{match[2]} {match[1]} {match[3]}") for match in _MONTH_AND_DAY.finditer(spaced)}
    return days.pop() if len(days := days - {None}) == 1 else None


def parse_moment(spelling: str) -> datetime | None:
    """From a date with a time of day, as 2026-03-22 18:00 or 2026-03-22T18:00:00+01:00."""
    with suppress(ValueError):
        return datetime.fromisoformat(spelling) if ":" in spelling else None
    return None


def time_of_day_in(name: str) -> time | None:
    """From a name such as news-2026032218, 2026-03-22 18.30, bulletin 1800 or news 6pm."""
    if match := _TWELVE_HOURS.search(name):
        return time(int(match[1]) % 12 + 12 * (match[3].lower() == "p"), int(match[2] or 0))
    if match := _TIME_AFTER_DAY.search(name) or _LONE_TIME.search(_YEAR_LAST.sub(" ", _YEAR_FIRST.sub(" ", name))):
        *_, hour, minute = map(int, match.groups("0"))
        return time(hour, minute)
    return None


def timestamp(seconds: float, decimal_mark: str = ".") -> str:
    """A time as 00:01:02.500."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"


def _number(text: str) -> float:
    return float(text.replace(",", "."))
