"""What each column of a table holds, from its header or else from its cells."""

import re
from collections.abc import Sequence
from statistics import fmean

from newsdesk.core.codebook import RESERVED_NAMES, Codebook
from newsdesk.core.variables import folded
from newsdesk.formats.codes import CODE, NEW_VARIABLE, use_named
from newsdesk.formats.labels import LABELS, PARSERS, mostly_parse
from newsdesk.formats.times import is_time, parse_time
from newsdesk.text.sentences import SENTENCE_MARKS

TIMES = ("start", "end", "duration")
# What a row says of its whole broadcast.
SHARED = ("broadcast", "date", "outlet", "language")
# How the tables that newsdesk writes begin.
_OWN_HEADERS = ("start", "end", "speaker", "text", *LABELS)
USES = {
    **{time: time.capitalize() for time in TIMES},
    **{f"{time}-ms": f"{time.capitalize()}, in milliseconds" for time in TIMES},
    **{field: field.capitalize() for field in ("speaker", "text")},
    **{field: variable.noun.capitalize() for field, variable in LABELS.items()},
    "story_id": "Story id",
    "predicted": "Which labels are predictions",
    "estimated": "Whether times are estimated",
    **{field: field.capitalize() for field in ("flag", "note", *SHARED)},
    "ignore": "Leave out",
}

# Within a use, the earlier header wins. Each use is also a header for itself.
_HEADERS = {
    "start": "start|begin|beginning|onset|tmin|xmin|tbeg|from|in|tc in|time|timestamp|timecode"
    "|début|debut|anfang|beginn|inicio|开始|开始时间",
    "end": "end|stop|finish|offset|tmax|xmax|to|out|tc out|fin|ende|结束|结束时间",
    "duration": "duration|dur|tdur|length|durée|dauer|时长",
    "speaker": "speaker|spk|spkr|participant|who|name|voice|talker|person|tier|locuteur|sprecher|hablante|说话人",
    "text": "text|transcript|transcription|utterance|words|speech|sentence|content|dialogue|caption"
    "|body|word|annotation|texte|texto|文本|内容",
    "role": "role|speaker role|rôle|rolle|角色",
    "topic": "topic|story|subject|slug|sujet|thema|主题",
    "summary": "summary|in summary|is summary|summary mark|summary worthy|摘要",
    "story_id": "story id|topic id",
    "flag": "flag|flagged",
    "note": "note|notes|comment|comments|remark|remarks|memo",
    "outlet": "outlet|station|network|broadcaster",
    "broadcast": "broadcast|recording|file|filename|episode|programme|program|uri",
}
_RANKS = {use: (use, 0) for use in (*PARSERS, *SHARED)}
_RANKS |= {name: (use, rank) for use, names in _HEADERS.items() for rank, name in enumerate(names.split("|"))}
_FILLERS = {"time", "times", "timecode", "s", "sec", "secs", "second", "seconds", "name", "id", "label", "turn", "at"}
_MILLISECONDS = {"ms", "msec", "millis", "millisecond", "milliseconds"}
# A column is judged by this many of its cells.
_SAMPLE = 200
_CLOCK_PARTS = {"h", "hh", "m", "mm", "ss", "ff", "mmm", "pal", "ntsc"}


def header_use(header: str) -> tuple[str, int] | None:
    """The use that a header such as "Start time (ms)" names, and how weakly."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:80]).lower())
    kept = [word for word in words if word not in _FILLERS | _MILLISECONDS | _CLOCK_PARTS]
    found = _RANKS.get(" ".join(words)) or _RANKS.get(" ".join(kept) or "".join(words[:1]))
    if found and found[0] in TIMES and _MILLISECONDS.intersection(words) and not _CLOCK_PARTS.intersection(words):
        return f"{found[0]}-ms", found[1]
    return found


def header_strength(cells: Sequence[str]) -> int:
    """How many uses a row names, if it can be a header."""
    uses = {found[0] for cell in cells if (found := header_use(cell))}
    return 0 if any(map(is_time, cells)) else len(uses)


def guess_uses(headers: Sequence[str], columns: Sequence[Sequence[str]], codebook: Codebook) -> tuple[list[str], bool]:
    """A use for each column, given its header and filled cells, and whether a person should check them."""
    coded = _coded(headers, codebook)
    uses = [coded.get(index, "ignore") for index in range(len(columns))]
    others = ((index, name) for index, name in enumerate(headers) if index not in coded)
    named = sorted((found[1], index, found[0]) for index, name in others if (found := header_use(name)))
    taken: set[str] = set()
    for _, index, use in named:
        field = use.removesuffix("-ms")
        fits = mostly_parse(use, columns[index]) if use in PARSERS else field not in TIMES or _are_times(columns[index])
        if field not in taken and (columns[index] or field in PARSERS) and (fits or field in ("start", "end")):
            uses[index] = use
            taken.add(field)
    if "story_id" in taken and "topic" not in taken:
        uses[uses.index("story_id")] = "topic"
    free = {
        i: cells
        for i, cells in enumerate(columns)
        if cells and not (headers and (i in coded or header_use(headers[i])))
    }
    guessed = _by_content(free, taken)
    return [guessed.get(index, use) for index, use in enumerate(uses)], bool(guessed)


def variable_offer(header: str, cells: Sequence[str]) -> str:
    """For a column that is left out: the use to propose, or none if it is no variable at all."""
    if not header or is_time(header) or header.lower().startswith("unnamed:") or folded(header) in RESERVED_NAMES:
        return ""
    if (header_use(header) or ("",))[0].removesuffix("-ms") in TIMES:
        return ""
    if _are_times(cells):
        return "" if _counts_rows(cells[0], [parse_time(cell) or 0.0 for cell in cells[:_SAMPLE]]) else "ignore"
    return NEW_VARIABLE if holds_names(cells) else "ignore"


def _coded(headers: Sequence[str], codebook: Codebook) -> dict[int, str]:
    """The columns that are named after a variable, or stand where newsdesk writes its variables."""
    names = tuple(map(str.lower, headers))
    # R and pandas put a column of row numbers first.
    ends = (at + len(_OWN_HEADERS) for at in (0, 1) if names[at : at + len(_OWN_HEADERS)] == _OWN_HEADERS)
    own = range(next(ends, len(names)), names.index("broadcast") if "broadcast" in names else 0)
    coded: dict[int, str] = {}
    for index, header in enumerate(headers):
        is_new = index in own and header and folded(header) not in RESERVED_NAMES
        if (
            use := use_named(CODE + header.removeprefix(CODE) if is_new else header, codebook)
        ) and use not in coded.values():
            coded[index] = use
    return coded


def _are_times(cells: Sequence[str]) -> bool:
    sample = cells[:_SAMPLE]
    return 2 * sum(map(is_time, sample)) > len(sample)


def _by_content(columns: dict[int, Sequence[str]], taken: set[str]) -> dict[int, str]:
    found: dict[int, str] = {}
    times = {
        i: [parse_time(cell) or 0.0 for cell in cells[:_SAMPLE]] for i, cells in columns.items() if _are_times(cells)
    }
    numeric = [index for index in times if not _counts_rows(columns[index][0], times[index])]
    if "start" not in taken and numeric:
        start, *others = numeric
        found[start] = "start"
        # The same start may be given again in another spelling.
        if (end := next((index for index in others if times[index] != times[start]), None)) and "end" not in taken:
            later = sum(b >= a for a, b in zip(times[start], times[end], strict=False))
            found[end] = "end" if later >= 0.9 * len(times[start]) else "duration"
    words = [index for index in columns if index not in times]
    for use in (use for use, variable in LABELS.items() if variable.values and not taken):
        if labels := [i for i in words if all(mostly_parse(use, [cell]) for cell in set(columns[i][:_SAMPLE]))]:
            found[labels[-1]] = use
            words.remove(labels[-1])
    lengths = {index: fmean(len(cell) for cell in columns[index][:_SAMPLE]) for index in words}
    if "text" not in taken and words and not holds_names(columns[longest := max(words, key=lengths.__getitem__)]):
        found[longest] = "text"
        words.remove(longest)
    if "speaker" not in taken and (names := [index for index in words if holds_names(columns[index])]):
        found[names[0]] = "speaker"
    return found


def holds_names(cells: Sequence[str]) -> bool:
    """Whether the cells are short, and unlike sentences."""
    sample = set(cells[:2000])
    brief = (cell for cell in sample if len(cell.split()) <= 3 and len(cell) <= 30)
    short = sum(not cell.endswith((*SENTENCE_MARKS, ",")) and ": " not in cell for cell in brief)
    return short >= 0.8 * len(sample) and (len(sample) <= 8 or len(sample) <= 0.6 * len(cells[:2000]))


def _counts_rows(first: str, values: list[float]) -> bool:
    return len(values) > 2 and first.isdigit() and values == [values[0] + step for step in range(len(values))]
