"""Speakers' names, from how they introduce themselves, sign off, and are introduced and thanked.

A wrong name is worse than none, so a name needs strong evidence and no close rival. Names are told from other words
by their capitals, so text without case yields none.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from newsdesk.models.english import COMMON_WORDS
from newsdesk.models.reading import Array, Reading

_NEEDED = 3.0
_MARGIN = 1.5
_TITLES = """president senator sen governor gov mayor congressman congresswoman representative rep secretary minister
    ambassador general gen colonel col lieutenant lt sergeant sgt captain capt chief sheriff judge justice attorney
    professor prof doctor dr mr mrs ms sir reverend rev pope officer detective commissioner chairman director coach
    correspondent reporter editor analyst meteorologist producer anchor host spokesman spokeswoman councillor
    republican democrat author candidate contributor"""
TITLES = frozenset(_TITLES.split())
_THINGS = """house street center centre department university college school institute county city state states union
    council committee party times post journal news radio park river island bay valley beach airport hospital court
    north south east west united new san los las york national international american world room edition weekend
    show air force army police games olympics service association foundation company bank office church security
    america africa asia europe coast republic committee administration congress senate action health project"""
_NOT_NAMES = (COMMON_WORDS - {"will"}) | frozenset(_THINGS.split())
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ](?:[^\W\d_]|['’-](?!s\b))+"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: (?:[A-Z]\. |(?:de|la|van|von|der|al|bin) )*{_CAPITALISED})+")
_NETWORK = r"(?:[A-Z]{2,5}\b|(?:\w+ ){1,2}(?:News|Radio)\b)"
_SELF = re.compile(r"\b(?:I['’]m|I am|[Mm]y name is|[Mm]y name['’]s) $")
_SIGN_OFF = re.compile(rf"(?:,| for| of)? (?:for )?{_NETWORK}")
_STAFF = re.compile(
    rf"(?:{_NETWORK}['’]s?|\b[Oo]ur(?: own)?"
    r"|[Cc]orrespondent|[Rr]eporter|[Ee]ditor|[Mm]eteorologist),? (?:Dr\. )?$"
)
_INVITED = re.compile(
    r"\b(?:join(?:s|ing|ed)\b[^.?!]*|here['’]s|here is|"
    r"bring in|(?:go|over|turn|get|out) to|check in with|more from|welcome),? $",
    re.I,
)
_TAKES_OVER = re.compile(
    r"(?:,[^,.]*,)?,? (?:now |is |who is |who['’]s )?(?:reports|reporting|has (?:more|the|that|this|our|a look|details)"
    r"|joins|joining|explains|live\b|standing by|with (?:us|more|the latest|the story)"
    r"|here\b|takes a look|on the (?:line|phone))"
)
_THAT_WAS = re.compile(r"\b[Tt]hat(?:['’]s| is| was) (?:[\w'’.-]+ ){0,5}$")
_THANKED = re.compile(r"[^.?!]{0,60}[.,] (?:\w+, )?(?:[Tt]hank|[Mm]any thanks|[Ww]e appreciate)")


def find_names(reading: Reading, roles: Array) -> dict[int, str]:
    """The name of each speaker that has one, by the speaker's number. `roles` has each talk's chances."""
    talks: list[str] = [""] * len(reading.talks)
    for turn, talk in zip(reading.broadcast.turns, reading.talk_of_turn.tolist(), strict=True):
        talks[talk] = f"{talks[talk]} {turn.text}".strip()
    speakers, role = reading.talk_speaker.tolist(), roles.argmax(1).tolist()
    joined = np.append(reading.talks.gap_before < 15, False).tolist()
    votes: defaultdict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for index, text in enumerate(talks):
        for name, start, end in _mentions(text):
            before, after = text[max(0, start - 80) : start], text[end : end + 120]
            if _SELF.search(before) or (
                role[index] and len(text) - end < 60 and before.endswith((". ", "? ", '" ')) and _SIGN_OFF.match(after)
            ):
                votes[speakers[index]][name] += 6
            elif role[index] != 2:
                votes[speakers[index]][name] -= 1
                if joined[index + 1] and role[index + 1] and len(text) - end < 400:
                    reporter = role[index + 1] == 1
                    votes[speakers[index + 1]][name] += _introduction(name, before, text[end:], reporter)
                if index and joined[index] and role[index - 1] and start < 160:
                    votes[speakers[index - 1]][name] += _farewell(name, text[:start], after, role[index - 1] == 1)
            else:
                votes[speakers[index]][name] -= 3
    return _winners(votes)


def _mentions(text: str) -> Iterator[tuple[str, int, int]]:
    """Each run of two or three capitalised words that could be a person, less any title before it."""
    for run in _RUN.finditer(text):
        words = run[0].split(" ")
        plain = [word.lower() for word in words]
        skip = max((place + 1 for place, word in enumerate(plain) if word in TITLES), default=0)
        while skip < len(words) and (plain[skip].replace("’", "'") in COMMON_WORDS - {"will"} or words[skip].isupper()):
            skip += 1
        name = " ".join(words[skip:])
        if 2 <= len(words) - skip <= 4 and not _NOT_NAMES.intersection(plain[skip:]) and not name.isupper():
            yield name, run.end() - len(name), run.end()


def _addressed(name: str, text: str) -> bool:
    """Whether the text speaks to that person, by first name or by title and surname."""
    first, *_, last = map(re.escape, name.split())
    return bool(re.search(rf"(?:^|[.,?!-] )(?:(?:And|So|Now) )?(?:{first}|\w+\.? {last})(?:[,.?]|$)", text))


def _introduction(name: str, before: str, rest: str, reporter: bool) -> float:
    staff = bool(_STAFF.search(before))
    takes_over = bool(_TAKES_OVER.match(rest) or _INVITED.search(before))
    addressed = _addressed(name, rest)
    if re.search(r"\b[Tt]hank(?:s| you)(?! (?:\w+ ){0,2}for (?:join|being|com|talk|speak|tak))", rest[:70]):
        return 0
    if reporter:
        return 2 * staff + 2 * takes_over + 2 * addressed + (staff or takes_over)
    if staff:
        return 3 * addressed
    closing = (
        len(rest) < 130
        and not rest.startswith(("'s", "’s"))
        and not re.search(r"\b(?:to|of|on|about|for|against|in|at) $", before)
    )
    says = bool(
        re.match(r"[^.?!]{0,70}\b(?:says|said|told|spoke|had (?:this )?to say|speaking|talk(?:ed|ing))\b", rest)
    )
    return 2 * takes_over + 2 * addressed + closing * (1.5 + 1.5 * says + 1.5 * (len(rest) < 3))


def _farewell(name: str, before: str, after: str, reporter: bool) -> float:
    staff = bool(_STAFF.search(before))
    that_was = bool(_THAT_WAS.search(before))
    thanked = bool(_THANKED.match(after))
    if staff and not reporter:
        return 0
    signed = reporter and len(before) < 60 and bool(re.match(r",? (?:reporting|for us|live|in|at|from)\b", after))
    return (
        3 * that_was + 2 * thanked + 1.5 * signed + (that_was or thanked or signed) * (staff + _addressed(name, after))
    )


def _winners(votes: Mapping[int, Mapping[str, float]]) -> dict[int, str]:
    """Each speaker's clear favourite, unless another speaker has a much better claim to it."""
    best: dict[int, tuple[str, float]] = {}
    for speaker, counts in votes.items():
        (name, score), (_, rival) = [*sorted(counts.items(), key=lambda vote: -vote[1]), ("", 0)][:2]
        if score >= _NEEDED and score - rival >= _MARGIN:
            best[speaker] = name, score
    strongest: defaultdict[str, float] = defaultdict(float)
    for name, claim in best.values():
        strongest[name] = max(strongest[name], claim)
    return {speaker: name for speaker, (name, claim) in best.items() if claim > strongest[name] - _MARGIN}
