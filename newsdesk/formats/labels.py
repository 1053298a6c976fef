"""Labels as people spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

from newsdesk.core.broadcast import Kind, Label, Role, Turn
from newsdesk.core.variables import VARIABLES, Unit, Variable, spelled

# The variables in the order of their columns and tiers, which is that of a turn's fields.
LABELS: dict[str, Variable] = {field: VARIABLES[Kind(field)] for field in Turn.__struct_fields__ if field in VARIABLES}
# The fields of a turn that say which story it tells.
STORY_FIELDS = (*(field for field, variable in LABELS.items() if variable.unit is Unit.STORY), "story_id")
YES = "yes"
# Stands for the empty topic, since an empty cell or interval means not labelled.
_NO_STORY = "(no story)"
_ROLE_NAMES = {
    Role.ANCHOR: "anchor|anchorman|anchorwoman|host|presenter|newsreader|newscaster|播音员?|主播|主持人",
    Role.REPORTER: "reporter|correspondent|byline|journalist|meteorologist|记者",
    Role.SOUNDBITE: "sound[ _-]?bite|guest|interviewee|actuality|sot|同期声?",
}
# A pattern for each value that has other spellings than its own.
_SPELLINGS: dict[Label, str] = {
    True: r"yes|y|true|t|1|1\.0|x|\*|★|✓|summary|wahr|vrai",
    False: r"no|n|false|f|0|0\.0|falsch|faux",
    **{role: f"(?:co-?)?(?:{names})" for role, names in _ROLE_NAMES.items()},
}
# What R, pandas and SQL write for a missing value.
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "unknown"}
# Free text that really reads so is written after an apostrophe.
_RESERVED = re.compile(rf"'*(?:NA|#?N/A|NaN|NULL|(?i:{re.escape(_NO_STORY)}))")


def is_missing(spelling: str) -> bool:
    return spelling.strip().lower() in _MISSING


@lru_cache(maxsize=1024)
def role_in(description: str, *, alone: bool = False) -> Role | None:
    """The role that a description such as "CNN senior correspondent" gives; `alone`, if that is all it says."""
    pattern = r"\A{}\Z" if alone else r"\b{}\b"
    return next((role for role in Role if re.search(pattern.format(_SPELLINGS[role]), description, re.I)), None)


@lru_cache(maxsize=1024)
def _parse_choice(noun: str, values: tuple[Label, ...], spelling: str) -> Label | None:
    """None for a missing value; ValueError for a word that names none of the values."""
    # "Anchor." is a label, but "Yes." is speech.
    word = unicodedata.normalize("NFKC", spelling).strip().strip("" if True in values else ". ")
    for value in values:
        if re.fullmatch(_SPELLINGS.get(value) or re.escape(str(value)), word, re.I):
            return value
    if is_missing(spelling):
        return None
    *others, last = map(spelling_of, values)
    raise ValueError(f"{spelling[:40]!r} is not a {noun}: write {', '.join(others)} or {last}")


def parse_text(spelling: str) -> str | None:
    """None for an empty cell, and empty for no story."""
    text = spelling.strip()
    if not _RESERVED.fullmatch(text):
        return text or None
    return text[1:] if text.startswith("'") else "" if text.lower() == _NO_STORY else None


# How each field of a turn that tiers and columns carry is read.
PARSERS: dict[str, Callable[[str], Any]] = {
    **{
        field: partial(_parse_choice, variable.noun, tuple(variable.values)) if variable.values else parse_text
        for field, variable in LABELS.items()
    },
    "story_id": lambda spelling: parse_text(spelling) or "",
    "predicted": lambda spelling: tuple(filter(None, map(str.strip, re.split("[,;]", spelling)))),
    "estimated": lambda spelling: bool(_parse_choice("mark", (True, False), spelling)),
    "flag": lambda spelling: bool(_parse_choice("flag", (True, False), spelling)),
    "note": lambda spelling: parse_text(spelling) or None,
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


def spelling_of(value: Label | None) -> str:
    if isinstance(value, str):
        return f"'{value}" if _RESERVED.fullmatch(value) else str(value) or _NO_STORY
    return "" if value is None else spelled(value)
