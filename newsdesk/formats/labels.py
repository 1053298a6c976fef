"""Roles and summary marks as people spell them."""

import re

from newsdesk.core.broadcast import Role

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


def is_missing(spelling: str) -> bool:
    return spelling.strip().lower() in _MISSING


def parse_role(spelling: str) -> Role | None:
    """None for a missing value; ValueError for a word that names no role."""
    for role, names in _ROLES.items():
        if names.fullmatch(spelling.strip()):
            return role
    if is_missing(spelling):
        return None
    raise ValueError(f"{spelling[:40]!r} is not a role: write anchor, reporter or soundbite")


def parse_mark(spelling: str) -> bool | None:
    """None for a missing value; ValueError for a word that is neither yes nor no."""
    mark = _MARKS.get(spelling.strip().lower())
    if mark is None and not is_missing(spelling):
        raise ValueError(f"{spelling[:40]!r} is not a summary mark: write yes or no")
    return mark
