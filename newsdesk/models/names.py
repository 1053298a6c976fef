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
    america africa asia europe coast republic committee administration congress senate action health project
    unit desk lake heights springs bureau team network exchange county road square palace"""
_NOT_NAMES = (COMMON_WORDS - {"will"}) | frozenset(_THINGS.split())
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ](?:[^\W\d_]|['’-](?!s\b))+"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: (?:[A-Z]\. |(?:de|la|van|von|der|al|bin) )*{_CAPITALISED})+")
_NETWORK = r"(?:[A-Z]{2,5}\b|(?:\w+ ){1,2}(?:News|Radio)\b)"
_SELF = re.compile(r"\b(?:I['’]m|I am|[Mm]y name is|[Mm]y name['’]s) $")
_SIGN_OFF = re.compile(
    rf"(?:,| for| of)? (?:for )?{_NETWORK}|(?:, (?:for |in )?{_CAPITALISED}(?: {_CAPITALISED})*){{2}}\.$"
)
_STAFF = re.compile(
    rf"(?:{_NETWORK}['’]s?|\b[Oo]ur(?: own)?"
    r"|[Cc]orrespondent|[Rr]eporter|[Ee]ditor|[Mm]eteorologist),? (?:Dr\. )?$"
)
_INVITED = re.compile(
    r"\b(?:join(?:s|ing|ed)\b[^.?!]*|here['’]s|here is|this was|"
    r"bring in|(?:go|over|turn|get|out) to|check in with|(?:more|now|story|details|hear|insight) from|welcome),? $",
    re.I,
)
_TAKES_OVER = re.compile(
    r"(?:,[^,.]*,)?,? (?:now |is |who is |who['’]s )?(?:reports|reporting|has (?:more|the|that|this|our|a look|details)"
    r"|joins|joining|explains|live\b|standing by|with (?:us|more|the latest|the story)"
    r"|here\b|(?<=is )(?:at|in|on) |takes a look|on the (?:line|phone))"
)
_REPORTS = re.compile(r" (?:reports|has (?:more|the|that|this|our))\b")
_SPEAKS = re.compile(
    r"(?:[^.?!]{0,80}|[^.?!]*\. S?[Hh]e )"
    r"\b(?:says|said|told|spoke|had (?:this )?to say|speaking|talk(?:s|ed|ing)|explain)"
)
_OBJECT = re.compile(r"\b(?:to|of|on|about|for|against|in|at|by|the) $")
_VOCATIVE = re.compile(
    rf"(?:(?<=[.,?!-] )|^|(?<=\bAnd )|(?<=\bSo )|(?<=\byou ))"
    rf"((?:(?:Mr|Mrs|Ms|Dr)\. |Senator |Mayor |Professor )?{_CAPITALISED})(?:[,.?]|$)"
)
_DISMISSED = re.compile(r"\b[Tt]hank(?:s| you)(?! (?:\w+ ){0,2}for (?:join|being|com|talk|speak|tak))")
_THAT_WAS = re.compile(r"\b[Tt]hat(?:['’]s| is| was) (?:[\w'’.-]+ ){0,5}$")
_BACK_ANNOUNCED = re.compile(r"\.|,? (?:there|reporting|speaking)\b|, (?:of|from|the) [^,.]*\.")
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
                    evidence = _introduction(name, before, text[end:], reporter)
                    # A report may open on somebody else's voice.
                    clip_first = reading.talks.seconds[index + 1] < 10 and role[index + 2 : index + 3] == [1]
                    votes[speakers[index + 1]][name] += evidence * (not clip_first or not _STAFF.search(before))
                if index and joined[index] and role[index - 1] and start < 160:
                    votes[speakers[index - 1]][name] += _farewell(name, text[:start], after, role[index - 1] == 1)
            else:
                votes[speakers[index]][name] -= 3
    # Being called by the first name, at any point of an exchange, bears a candidate out.
    for index, speaker in enumerate(speakers[:-1]):
        for name, evidence in votes[speaker].items():
            if role[index] and evidence > 0 and _addressed(name, talks[index + 1][:60]):
                votes[speaker][name] += 1.5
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
    first, *_, last = name.split()
    return any(called == first or called.endswith(f" {last}") for called in _VOCATIVE.findall(text))


def _introduction(name: str, before: str, rest: str, reporter: bool) -> float:
    """The evidence that a name near the end of a talk is the next speaker's."""
    staff = bool(_STAFF.search(before))
    takes_over = bool(_TAKES_OVER.match(rest) or _INVITED.search(before))
    addressed = _addressed(name, rest)
    if _DISMISSED.search(rest[:70]):
        return 0
    if reporter:
        return 2 * (staff + takes_over + addressed) + (staff or takes_over or addressed)
    if staff or _REPORTS.match(rest) or (takes_over and len(rest) < 3 and before.endswith("from ")):
        return 3 * addressed
    subject = len(rest) < 170 and not rest.startswith(("'s", "’s")) and not _OBJECT.search(before)
    titled = before.lower().rstrip(" ,.").rpartition(" ")[2] in TITLES
    cued = len(rest) < 3 and (titled or before.endswith((". ", ", ", "says ", "said ")) or not before)
    speaks = bool(_SPEAKS.match(rest))
    return 2 * takes_over + 3 * addressed + subject * (1.5 + 1.5 * speaks + 1.5 * cued + 0.5 * titled)


def _farewell(name: str, before: str, after: str, reporter: bool) -> float:
    staff = bool(_STAFF.search(before))
    that_was = bool(_THAT_WAS.search(before) or (not before and _BACK_ANNOUNCED.match(after)))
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
        (name, score), (_, rival) = [*sorted(counts.items(), key=lambda vote: -vote[1]), ("", 0), ("", 0)][:2]
        if score >= _NEEDED and score - rival >= _MARGIN:
            best[speaker] = name, score
    strongest: defaultdict[str, float] = defaultdict(float)
    for name, claim in best.values():
        strongest[name] = max(strongest[name], claim)
    return {speaker: name for speaker, (name, claim) in best.items() if claim > strongest[name] - _MARGIN}
