"""Praat TextGrid, in the long, short and chronological text forms."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.labels import fields_to_write, spelled
from newsdesk.formats.source import Source
from newsdesk.formats.tier_turns import NO_SPEAKER, fitted_words, lanes, turns_of
from newsdesk.formats.tiers import Entry, Tier

# As in Praat, only strings and free-standing numbers count; the rest is commentary. The second form of string is one
# whose inner quotes a script did not double.
_VALUE = re.compile(
    r'(?:[^"\d\[!.\-]++|\[[^\]\n]{0,20}\]|![^\n]*+|\[|[.\-](?![\d.]))*+'
    r'(?:(?:"((?:[^"]++|"")*+)"(?=\s|\Z)|"([^\n]*)"(?=[ \t]*(?:\n|\Z)))|([-\d.][\d.,]*+(?:[eE][-+]?\d+)?)|(")|\Z)'
)
_CLASSES = ("IntervalTier", "TextTier")
_CUT_SHORT = "the file is cut short"


class _Value(Struct):
    line: int
    number: float | None
    text: str = ""


def recognises(source: Source) -> bool:
    if source.content.startswith(b"ooBinaryFile"):
        return True
    return bool(re.match(r'[^"]{0,400}"(?:ooTextFile[^"]*"[^"]*"TextGrid"|Praat chronological TextGrid)', source.head))


def read(source: Source) -> list[Broadcast]:
    if source.content.startswith(b"ooBinaryFile"):
        raise source.fault('a binary TextGrid; in Praat, choose "Save as text file"')
    values = _Values(source)
    tiers = _chronological(values) if "chronological" in values.text() else _by_tier(values)
    return [Broadcast(source.path.stem, tuple(turns_of(tiers, source)))]


def write(broadcast: Broadcast, path: Path) -> bytes:
    """A tier for each field, since one for each speaker would not fit Praat's window. Overlaps get further sets."""
    fields = fields_to_write(broadcast.turns)
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for number, lane in enumerate(lanes(broadcast.turns) or [[]]):
        ending = f" (overlap {number})" if number else ""
        rows = [{"speaker": turn.speaker or NO_SPEAKER, "text": turn.text, **spelled(turn)} for turn in lane]
        for field in ("speaker", "text", *fields):
            tiers[field + ending] = [(t.start, t.end, row[field]) for t, row in zip(lane, rows, strict=True)]
        if words := [(word.start, word.end, word.text) for turn in lane for word in fitted_words(turn)]:
            tiers["words" + ending] = words
    end = max((entries[-1][1] for entries in tiers.values() if entries), default=1.0)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {_number(end)}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, entries) in enumerate(tiers.items(), 1):
        intervals = list(_gapless(entries, end))
        lines += [f"    item [{number}]:", '        class = "IntervalTier"', f"        name = {_quoted(name)}"]
        lines += ["        xmin = 0", f"        xmax = {_number(end)}", f"        intervals: size = {len(intervals)}"]
        lines += (
            f"        intervals [{index}]:\n            xmin = {_number(start)}\n            xmax = {_number(stop)}\n"
            f"            text = {_quoted(text)}"
            for index, (start, stop, text) in enumerate(intervals, 1)
        )
    return "\n".join([*lines, ""]).encode()


class _Values:
    """The file's strings and numbers, taken in order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._values = self._scan()
        self.line = 1
        self.next = next(self._values, None)

    def text(self) -> str:
        value = self._take()
        if value.number is not None:
            raise self.source.fault("a text in quotes was expected here, not a number", value.line)
        return value.text

    def number(self) -> float:
        value = self._take()
        if value.number is None:
            raise self.source.fault(f"a number was expected here, not {value.text[:40]!r}", value.line)
        return value.number

    def add_entry(self, tier: Tier) -> None:
        start = self.number()
        end = self.number() if tier.aligned else start
        if text := self.text().strip():
            tier.entries.append(Entry(*self.source.span(start, end, self.line), text, self.line))

    def tier(self) -> Tier:
        kind = self.text()
        if kind not in _CLASSES:
            raise self.source.fault(f"{kind[:40]!r} is not a class of tier", self.line)
        tier = Tier(self.text().strip(), [], aligned=kind == "IntervalTier")
        self.number(), self.number()
        return tier

    def _take(self) -> _Value:
        value = self.next
        if value is None:
            raise self.source.fault(f"the TextGrid stops before its end: {_CUT_SHORT}", self.line)
        self.next, self.line = next(self._values, None), value.line
        return value

    def _scan(self) -> Iterator[_Value]:
        text, line, offset = self.source.text, 1, 0
        for match in _VALUE.finditer(text, text.find('"')):
            if (group := match.lastindex) is None:
                return
            line += text.count("\n", offset, offset := match.start(group))
            if group == 4:
                raise self.source.fault(f"this text has no closing quote: {_CUT_SHORT}, or damaged", line)
            if group == 3:
                yield _Value(line, self.source.time(match[3], line))
            else:
                yield _Value(line, None, match[group].replace('""', '"'))


def _by_tier(values: _Values) -> list[Tier]:
    if values.text() != "TextGrid":
        raise values.source.fault("a Praat file, but not a TextGrid", values.line)
    values.number(), values.number()
    count = values.number() if values.next or "<absent>" not in values.source.head else 0
    tiers = []
    while values.next:
        tiers.append(values.tier())
        stated, line, found = values.number(), values.line, 0
        while values.next and values.next.number is not None:
            values.add_entry(tiers[-1])
            found += 1
        if found < stated and not values.next:
            raise values.source.fault(f"the tier has {found} of its {stated:g} entries: {_CUT_SHORT}", values.line)
        if found != stated:
            values.source.note("read every entry of a tier that misstates their number", line)
    if len(tiers) < count:
        raise values.source.fault(f"it has {len(tiers)} of its {count:g} tiers: {_CUT_SHORT}", values.line)
    return tiers


def _chronological(values: _Values) -> list[Tier]:
    values.number(), values.number()
    count, tiers = values.number(), dict[float, Tier]()
    while len(tiers) < count:
        tiers[len(tiers) + 1] = values.tier()
    while values.next:
        if (number := values.number()) not in tiers:
            raise values.source.fault(f"there is no tier {number:g}", values.line)
        values.add_entry(tiers[number])
    return list(tiers.values())


def _gapless(entries: Iterable[tuple[float, float, str]], end: float) -> Iterator[tuple[float, float, str]]:
    time = 0.0
    for start, stop, text in entries:
        if text:
            if start > time:
                yield time, start, ""
            yield start, stop, text
            time = stop
    if time < end:
        yield time, end, ""


def _number(seconds: float) -> str:
    # Some readers do not know exponents.
    return repr(float(seconds)) if seconds >= 1e-4 else f"{seconds:.20f}".rstrip("0").rstrip(".")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""').replace("\0", "") + '"'
