"""Speakers' names, from how they introduce themselves, sign off, and are introduced and thanked.

A wrong name is worse than none, so a name needs strong evidence and no close rival. Names are told from other words
by their capitals, so text without case yields none.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.tasks import ANCHOR, REPORTER, SOUNDBITE
from newsdesk.text.english import COMMON_WORDS
from newsdesk.text.handoffs import (
    INVITATION_BEFORE_NAME,
    NETWORK,
    REPORT_AFTER_NAME,
    STAFF_BEFORE_NAME,
    TAKEOVER_AFTER_NAME,
)

# Votes for a name. A strong sign is enough alone, if no other name comes within the margin.
_CERTAIN, _STRONG, _FAIR, _WEAK, _SLIGHT, _TRACE = 6, 3, 2, 1.5, 1, 0.5
_NEEDED, _MARGIN = _STRONG, _WEAK
# In characters: the context that is read before and after a name, a few words, a clause, and closing punctuation.
_BEFORE, _AFTER, _FEW_WORDS, _CLAUSE, _FULL_STOP = 80, 120, 60, 70, 3
# In characters: the end of a run that may introduce somebody, its last sentence, and the start that may see them off.
_INTRODUCTION, _LAST_SENTENCE, _FAREWELL = 400, 170, 160
# In seconds: the longest silence within an exchange, and the longest clip with which a report opens.
_LONGEST_GAP, _OPENING_CLIP = 15, 10
_NAME_WORDS = range(2, 5)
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
_NOT_FIRST_NAMES = COMMON_WORDS - {"will"}
_NOT_NAMES = _NOT_FIRST_NAMES | frozenset(_THINGS.split())
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ](?:[^\W\d_]|['’-](?!s\b))+"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: (?:[A-Z]\. |(?:de|la|van|von|der|al|bin) )*{_CAPITALISED})+")
_SELF = re.compile(r"\b(?:I['’]m|I am|[Mm]y name is|[Mm]y name['’]s) $")
_SIGN_OFF = re.compile(
    rf"(?:,| for| of)? (?:for )?{NETWORK}|(?:, (?:for |in )?{_CAPITALISED}(?: {_CAPITALISED})*){{2}}\.$"
)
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
_SIGNED = re.compile(r",? (?:reporting|for us|live|in|at|from)\b")
_THANKED = re.compile(r"[^.?!]{0,60}[.,] (?:\w+, )?(?:[Tt]hank|[Mm]any thanks|[Ww]e appreciate)")


def find_names(arrays: BroadcastArrays, roles: Array) -> dict[int, str]:
    """The name of each speaker that has one, by the speaker's number. `roles` has each speaker run's chances."""
    texts = [""] * len(arrays.runs)
    for turn, run in zip(arrays.broadcast.turns, arrays.run_of_turn.tolist(), strict=True):
        texts[run] = f"{texts[run]} {turn.text}".strip()
    speakers, role = arrays.speaker_of_run.tolist(), roles.argmax(1).tolist()
    # Whether each run follows straight on from the one before.
    joined = [False, *(arrays.runs.gap_before[1:] < _LONGEST_GAP), False]
    votes: defaultdict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for run, text in enumerate(texts):
        for name, start, end in _mentions(text):
            before, rest = text[max(0, start - _BEFORE) : start], text[end:]
            if _SELF.search(before) or (role[run] != ANCHOR and _signs_off(before, rest)):
                votes[speakers[run]][name] += _CERTAIN
                continue
            # People seldom name themselves otherwise, and a soundbite introduces nobody.
            votes[speakers[run]][name] -= _STRONG if role[run] == SOUNDBITE else _SLIGHT
            if role[run] == SOUNDBITE:
                continue
            if joined[run + 1] and role[run + 1] != ANCHOR and len(rest) < _INTRODUCTION:
                # A report may open on somebody else's voice.
                clip_first = arrays.runs.seconds[run + 1] < _OPENING_CLIP and role[run + 2 : run + 3] == [REPORTER]
                if not (clip_first and STAFF_BEFORE_NAME.search(before)):
                    votes[speakers[run + 1]][name] += _introduction(name, before, rest, role[run + 1] == REPORTER)
            if joined[run] and role[run - 1] != ANCHOR and start < _FAREWELL:
                votes[speakers[run - 1]][name] += _farewell(
                    name, text[:start], rest[:_AFTER], role[run - 1] == REPORTER
                )
    # Being called by the first name, at any point of an exchange, bears a candidate out.
    for run, speaker in enumerate(speakers[:-1]):
        for name, evidence in votes[speaker].items():
            if role[run] != ANCHOR and evidence > 0 and _addressed(name, texts[run + 1][:_FEW_WORDS]):
                votes[speaker][name] += _WEAK
    return _winners(votes)


def _mentions(text: str) -> Iterator[tuple[str, int, int]]:
    """Each run of two or three capitalised words that could be a person, less any title before it."""
    for run in _RUN.finditer(text):
        words = run[0].split(" ")
        plain = [word.lower() for word in words]
        skip = max((place + 1 for place, word in enumerate(plain) if word in TITLES), default=0)
        while skip < len(words) and (plain[skip].replace("’", "'") in _NOT_FIRST_NAMES or words[skip].isupper()):
            skip += 1
        name = " ".join(words[skip:])
        if len(words) - skip in _NAME_WORDS and not _NOT_NAMES.intersection(plain[skip:]) and not name.isupper():
            yield name, run.end() - len(name), run.end()


def _addressed(name: str, text: str) -> bool:
    """Whether the text speaks to that person, by first name or by title and surname."""
    first, *_, last = name.split()
    return any(called == first or called.endswith(f" {last}") for called in _VOCATIVE.findall(text))


def _signs_off(before: str, rest: str) -> bool:
    return len(rest) < _FEW_WORDS and before.endswith((". ", "? ", '" ')) and bool(_SIGN_OFF.match(rest))


def _introduction(name: str, before: str, rest: str, reporter: bool) -> float:
    """The evidence that a name near the end of a run is the next speaker's."""
    staff = bool(STAFF_BEFORE_NAME.search(before))
    takes_over = bool(TAKEOVER_AFTER_NAME.match(rest) or INVITATION_BEFORE_NAME.search(before))
    addressed, ends_run = _addressed(name, rest), len(rest) < _FULL_STOP
    if _DISMISSED.search(rest[:_CLAUSE]):
        return 0
    if reporter:
        signs = staff + takes_over + addressed
        return _FAIR * signs + _SLIGHT if signs else 0
    if staff or REPORT_AFTER_NAME.match(rest) or (takes_over and ends_run and before.endswith("from ")):
        return _STRONG * addressed
    subject = len(rest) < _LAST_SENTENCE and not rest.startswith(("'s", "’s")) and not _OBJECT.search(before)
    titled = before.lower().rstrip(" ,.").rpartition(" ")[2] in TITLES
    cued = ends_run and (titled or before.endswith((". ", ", ", "says ", "said ")) or not before)
    as_subject = _WEAK * (1 + bool(_SPEAKS.match(rest)) + cued) + _TRACE * titled
    return _FAIR * takes_over + _STRONG * addressed + subject * as_subject


def _farewell(name: str, before: str, after: str, reporter: bool) -> float:
    """The evidence that a name near the start of a run is the last speaker's."""
    staff = bool(STAFF_BEFORE_NAME.search(before))
    if staff and not reporter:
        return 0
    that_was = bool(_THAT_WAS.search(before) or (not before and _BACK_ANNOUNCED.match(after)))
    signed = reporter and len(before) < _FEW_WORDS and bool(_SIGNED.match(after))
    evidence = _STRONG * that_was + _FAIR * bool(_THANKED.match(after)) + _WEAK * signed
    return evidence + _SLIGHT * (staff + _addressed(name, after)) if evidence else 0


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
