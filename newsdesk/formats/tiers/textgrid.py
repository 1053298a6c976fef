"""Reading Praat's TextGrid, in the long, short and chronological text forms."""

import re

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.source import BINARY_PRAAT, SourceFile
from newsdesk.formats.tiers.tier import Tier, TierEntry
from newsdesk.formats.tiers.turns import turns_of

# As in Praat, only strings and free-standing numbers count; the rest is commentary. The second form of string is one
# whose inner quotes a script did not double.
_VALUE = re.compile(
    r'(?:[^"\d\[!.\-]++|\[[^\]\n]{0,20}\]|![^\n]*+|\[|[.\-](?!\.?\d))*+'
    r'(?:(?:"((?:[^"]++|"")*+)"(?=\s|\Z)|"([^\n]*)"(?=[ \t]*(?:\n|\Z)))|([-\d.][\d.,]*+(?:[eE][-+]?\d+)?)|(")|\Z)'
)
# Two of its groups.
_NUMBER, _LONE_QUOTE = 3, 4
_PLAIN_INTERVAL = re.compile(
    r"\s++(?:intervals \[\d++\]:?\s++xmin = )?+(\d++\.?+\d*+)\s++(?:xmax = )?+(\d++\.?+\d*+)\s++(?:text = )?+"
    r'"([^"]*+(?:""[^"]*+)*+)"(?=\s)'
)
_HEADER = re.compile(r'[^"]{0,400}"(?:ooTextFile[^"]*"[^"]*"TextGrid"|Praat chronological TextGrid)')
_CLASSES = ("IntervalTier", "TextTier")
_CUT_SHORT = "the file is cut short"


def recognises(source: SourceFile) -> bool:
    return source.content.startswith(BINARY_PRAAT) or bool(_HEADER.match(source.head))


def read(source: SourceFile) -> list[Broadcast]:
    if source.content.startswith(BINARY_PRAAT):
        raise source.error('a binary TextGrid; in Praat, choose "Save as text file"')
    values = _Values(source)
    tiers = _chronological(values) if "chronological" in values.text() else _by_tier(values)
    return [source.broadcast(turns_of(tiers, source))]


class _Values:
    """The file's strings and numbers, taken in order."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        # Where the last value taken ends, and its line.
        self._offset = max(0, source.text.find('"'))
        self.line = source.text.count("\n", 0, self._offset) + 1
        self._peek()

    def text(self) -> str:
        if not isinstance(value := self._take(), str):
            raise self.source.error("a text in quotes was expected here, not a number", self.line)
        return value

    def number(self) -> float:
        if isinstance(value := self._take(), str):
            raise self.source.error(f"a number was expected here, not {value[:40]!r}", self.line)
        return value

    def skip_time_range(self) -> None:
        self.number()
        self.number()

    def add_entry(self, tier: Tier) -> None:
        start = self.number()
        end = self.number() if tier.aligned else start
        if text := self.text().strip():
            tier.entries.append(TierEntry(*self.source.span(start, end, self.line), text, self.line))

    def tier(self) -> Tier:
        kind = self.text()
        if kind not in _CLASSES:
            raise self.source.error(f"{kind[:40]!r} is not a class of tier", self.line)
        tier = Tier(self.text().strip(), [], aligned=kind == "IntervalTier")
        self.skip_time_range()
        return tier

    def add_plain_intervals(self, tier: Tier) -> int:
        """Take a run of intervals that are laid out as Praat does, many times faster. Returns how many."""
        text, offset, counted, line = self.source.text, self._offset, self._offset, self.line
        found, add, match_at = 0, tier.entries.append, _PLAIN_INTERVAL.match
        while match := match_at(text, offset):
            found, offset = found + 1, match.end()
            if label := match[3].strip():
                line += text.count("\n", counted, counted := offset)
                start, end = self.source.span(float(match[1]), float(match[2]), line)
                add(TierEntry(start, end, label.replace('""', '"'), line))
        self._offset, self.line = offset, line + text.count("\n", counted, offset)
        self._peek()
        return found

    def _take(self) -> float | str:
        if (value := self.next) is None:
            raise self.source.error(f"the TextGrid stops before its end: {_CUT_SHORT}", self.line)
        self._offset, self.line = self._after_next
        self._peek()
        return value

    def _peek(self) -> None:
        """Set `next`, which is None at the end."""
        self.next: float | str | None = None
        if (match := _VALUE.match(self.source.text, self._offset)) and (kind := match.lastindex):
            line = self.line + self.source.text.count("\n", self._offset, match.end())
            if kind == _LONE_QUOTE:
                raise self.source.error(f"this text has no closing quote: {_CUT_SHORT}, or damaged", line)
            self.next = self.source.time(match[kind], line) if kind == _NUMBER else match[kind].replace('""', '"')
            self._after_next = match.end(), line


def _by_tier(values: _Values) -> list[Tier]:
    if values.text() != "TextGrid":
        raise values.source.error("a Praat file, but not a TextGrid", values.line)
    values.skip_time_range()
    count = values.number() if values.next is not None or "<absent>" not in values.source.head else 0
    tiers = []
    while values.next is not None:
        tiers.append(values.tier())
        stated, line, found = values.number(), values.line, 0
        while isinstance(values.next, float):
            plain = values.add_plain_intervals(tiers[-1]) if tiers[-1].aligned else 0
            if not plain:
                values.add_entry(tiers[-1])
            found += plain or 1
        if found < stated and values.next is None:
            raise values.source.error(f"the tier has {found} of its {stated:g} entries: {_CUT_SHORT}", values.line)
        if found != stated:
            values.source.note("read every entry of a tier that misstates their number", line)
    if len(tiers) < count:
        raise values.source.error(f"it has {len(tiers)} of its {count:g} tiers: {_CUT_SHORT}", values.line)
    return tiers


def _chronological(values: _Values) -> list[Tier]:
    values.skip_time_range()
    count, tiers = values.number(), dict[float, Tier]()
    while len(tiers) < count:
        tiers[len(tiers) + 1] = values.tier()
    while values.next is not None:
        if (number := values.number()) not in tiers:
            raise values.source.error(f"there is no tier {number:g}", values.line)
        values.add_entry(tiers[number])
    return list(tiers.values())
