"""Labels as people spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from newsdesk.core.broadcast import Kind, Role, Turn

# Stands for the empty topic, since an empty cell or interval means not labelled.
NO_STORY = "(no story)"
_ROLE_NAMES = {
    Role.ANCHOR: "anchor|anchorman|anchorwoman|host|presenter|newsreader|newscaster|播音员?|主播|主持人",
    Role.REPORTER: "reporter|correspondent|byline|journalist|meteorologist|记者",
    Role.SOUNDBITE: "sound[ _-]?bite|guest|interviewee|actuality|sot|同期声?",
}
_ROLES = {role: re.compile(f"(?:co-?)?(?:{names})", re.I) for role, names in _ROLE_NAMES.items()}
_MARKS = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "x", "*", "★", "✓", "summary", "wahr", "vrai"), True)
_MARKS |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "falsch", "faux"), False)
# What R, pandas and SQL write for a missing value.
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "unknown"}
# A topic that is really named so is written after an apostrophe.
_RESERVED = re.compile(rf"'*(?:NA|#?N/A|NaN|NULL|(?i:{re.escape(NO_STORY)}))")


def is_missing(spelling: str) -> bool:
    return spelling.strip().lower() in _MISSING


@lru_cache(maxsize=1024)
def parse_role(spelling: str) -> Role | None:
    """None for a missing value; ValueError for a word that names no role."""
    role = role_in(unicodedata.normalize("NFKC", spelling).strip(" .\t\n"), alone=True)
    if role is None and not is_missing(spelling):
        raise ValueError(f"{spelling[:40]!r} is not a role: write anchor, reporter or soundbite")
    return role


@lru_cache(maxsize=1024)
def role_in(description: str, *, alone: bool = False) -> Role | None:
    """The role that a description such as "CNN senior correspondent" gives; `alone`, if that is all it says."""
    for role, names in _ROLES.items():
        if names.fullmatch(description) if alone else re.search(rf"\b{names.pattern}\b", description, re.I):
            return role
    return None


def parse_mark(spelling: str) -> bool | None:
    """None for a missing value; ValueError for a word that is neither yes nor no."""
    mark = _MARKS.get(spelling.strip().lower())
    if mark is None and not is_missing(spelling):
        raise ValueError(f"{spelling[:40]!r} is not a summary mark: write yes or no")
    return mark


def parse_topic(spelling: str) -> str | None:
    """None for an empty cell, and empty for no story."""
    topic = spelling.strip()
    if not _RESERVED.fullmatch(topic):
        return topic or None
    return topic[1:] if topic.startswith("'") else "" if topic.lower() == NO_STORY else None


def parse_predicted(spelling: str) -> tuple[Kind, ...]:
    return tuple(Kind(word) for word in re.findall("summary|role|topic", spelling.lower()))


# How each field of a turn that tiers and columns carry is read.
PARSERS: dict[str, Callable[[str], Any]] = {
    "role": parse_role,
    "topic": parse_topic,
    "summary": parse_mark,
    "predicted": parse_predicted,
    "estimated": lambda spelling: bool(parse_mark(spelling)),
}


def mostly_parse(field: str, spellings: Iterable[str]) -> bool:
    """Whether a tier or column with a label's name also holds such labels."""
    balance = 0
    for spelling, count in Counter(spellings).items():
        try:
            balance += 0 if PARSERS[field](spelling) is None else count
        except ValueError:
            balance -= count
    return balance >= 0


def spelled(turn: Turn) -> dict[str, str]:
    """The fields of `PARSERS` as they are written; empty where the turn has no value."""
    topic = turn.topic or ""
    return {
        "role": turn.role or "",
        "topic": NO_STORY if turn.topic == "" else f"'{topic}" if _RESERVED.fullmatch(topic) else topic,
        "summary": {True: "yes", False: "no", None: ""}[turn.summary],
        "predicted": " ".join(turn.predicted),
        "estimated": "yes" if turn.estimated else "",
    }


def fields_to_write(turns: Sequence[Turn]) -> list[str]:
    """The three labels always, so that they can be filled in elsewhere, and the others where a turn has them."""
    return [field for field in PARSERS if field in tuple(Kind) or any(getattr(turn, field) for turn in turns)]
