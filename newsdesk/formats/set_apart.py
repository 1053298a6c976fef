"""Speakers' names that are set apart by brackets, by bold type or by a line of their own, and not by a colon."""

import re
from collections import Counter
from collections.abc import Sequence

from newsdesk.formats.speaker_tags import NO_NAME, looks_like_name, tag_for
from newsdesk.text.sentences import SENTENCE_MARKS

_SET_APART = re.compile(
    r"(?P<change>(?:>|&gt;){2,3} *|- *)?"
    r"(?:(?:\*\*|__|<(?:b|strong)>)(?P<bold>[^*<>]{1,80}?)(?:\*\*|__|</(?:b|strong)>)"
    r"|[\[(【（](?P<bracketed>[^\[\]()【】（）]{1,60})[\])】）](?![:：]))"
    r"(?P<colon> ?[:：])?\s*(?:[-–—] +)?",
    re.I,
)
_OPENERS = tuple("*_<[(【（>&-")
_ASIDE = re.compile(r" ?\([^()]*\)$")
# What captions put in brackets besides names: sounds, ways of speaking, and directions.
_SOUND = re.compile(
    r"\b(?:mus[ií][ckq]\w*|música|muziek|applau\w+|aplausos|beifall|laugh\w*|risas|rires|lachen|inaudible|indistinct\w*"
    r"|unintelligible|crosstalk|silence|pause|noises?|static|sounds?|soundbite|audio|video\w*|clip|tape|break|theme|jingle"
    r"|song|ph|sic|foreign|language|translat\w+|continue[sd]|blank_audio|speaker_turn|gun\w*|explosions?|thunder|chatter"
    r"|(?:sigh|gasp|cough|groan|chuckl|cheer|chant|scream|shout|whisper|sob|cry|cri|sniff|clear|speak|sing|play|beep|bark"
    r"|slam|knock|honk|wail|clap|boo|chim|buzz|siren|horn|ring|open|clos|bell|door|phone|crowd)(?:e?s|b?ing)"
    r"|door|phone|crowd|siren|in \w+(?:ish|ch|ese|ian|ic))\b"
    r"|музыка|аплодисменты|смех|音乐|音樂|音楽|掌声|掌聲|拍手|笑|음악|박수|웃음|موسيقى|संगीत",
    re.I,
)


def tags_for_set_apart(lines: Sequence[tuple[str, bool]]) -> dict[int, str]:
    """By index, the lines that start with a name in brackets or in bold, rewritten to start with a tag.

    Each line comes with whether more of its caption or transcript follows it.
    """
    tagged: dict[int, str] = {}
    # With no colon, only the file as a whole can show that these are names.
    possible: dict[int, tuple[str, str]] = {}
    # What fills a whole caption is nobody's name.
    sounds: set[str] = set()
    for index, (line, goes_on) in enumerate(lines):
        if not (line.startswith(_OPENERS) and (match := _SET_APART.match(line))):
            continue
        change, inside, rest = match["change"] or "", (match["bold"] or match["bracketed"]).strip(), line[match.end() :]
        name = inside.rstrip(":： ")
        if match["bold"] and (match["colon"] or name != inside):
            tagged[index] = f"{change}{name}: {rest}"
        elif not (rest or goes_on):
            sounds.add(name)
        elif _may_be_name(name := name.strip("[]")):
            possible[index] = name, f"{change}{tag_for(name)}{rest}"
    possible = {index: (name, line) for index, (name, line) in possible.items() if name not in sounds}
    counts = Counter(name for name, _ in possible.values())
    recurs = max(counts.values(), default=0) > 1
    opens_file = min(possible, default=len(lines)) < 3
    if (len(counts) > 1 and (recurs or opens_file)) or (recurs and opens_file):
        tagged |= {index: line for index, (_, line) in possible.items()}
    return tagged


def names_among(tops: Sequence[str]) -> set[str]:
    """Of the top lines of a file's captions, those that are speakers' names. A caption of one line has an empty one."""
    short = [line for line in tops if is_short_line(line)]
    if len(short) >= 0.8 * len(tops) and are_names(short):
        return set(short)
    # Others name a speaker only where they take over.
    proper = Counter(filter(_is_proper_name, short))
    return set(proper) if proper and tops[0] in proper and 1 < len(proper) < proper.total() else set()


def is_short_line(line: str) -> bool:
    """Whether it could be a name, however that is spelled."""
    is_sentence = line.endswith((*SENTENCE_MARKS, ",", "，", "、")) and not line.endswith((" Jr.", " Sr."))
    return 0 < len(line) <= 60 and line.count(" ") < 6 and not (is_sentence or re.search(r"[:：>\[]", line))


def are_names(lines: Sequence[str]) -> bool:
    """Whether short lines that each stand above some text name speakers: they come back, or are spelled as names."""
    counts = Counter(lines)
    names = sum(
        count for line, count in counts.items() if not NO_NAME.fullmatch(line) and (count > 1 or _is_proper_name(line))
    )
    return len(lines) > 1 and names >= 0.6 * len(lines)


def _is_proper_name(text: str) -> bool:
    """In capitals, or in a script that has none, any short line looks like a name."""
    return text != text.upper() and _may_be_name(text)


def _may_be_name(text: str) -> bool:
    name = _ASIDE.sub("", text)
    return is_short_line(name) and looks_like_name(name) and not (NO_NAME.fullmatch(name) or _SOUND.search(name))
