"""From rows of cells to turns, for CSV, TSV, XLSX and Audacity's labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats import limits
from newsdesk.formats.codes import CODE, NEW_VARIABLE, is_label, turn_fields, use_named
from newsdesk.formats.labels import is_missing, parse_text
from newsdesk.formats.source import LayoutPart, SourceFile
from newsdesk.formats.speaker_tags import with_tags
from newsdesk.formats.tables.columns import SHARED, TIMES, USES, guess_uses, header_strength, variable_offer
from newsdesk.formats.times import is_time
from newsdesk.text.languages import language_code
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.estimate import Times, are_milliseconds, fill_times

# A line number and its cells.
TableRow = tuple[int, list[str]]
# The filled cells of a row, by use.
Record = dict[str, str]

# The header is looked for among this many filled rows.
HEADER_ROWS = 30
_ESSENTIAL = {"start", "start-ms", "text"}
_UNIT = re.compile(r"|-|[\[(][^\d]{1,16}[\])]|m?s|sec(?:ond)?s?|[hms:.]{4,12}", re.I)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.]\d{3})+")


def header_index(rows: Sequence[TableRow]) -> int | None:
    """Which row is the header: the first that names the most uses, above any row of times."""
    strengths = []
    for _, cells in rows[:HEADER_ROWS]:
        if sum(map(is_time, cells)) >= 2:
            break
        strengths.append(header_strength(cells))
    return strengths.index(max(strengths)) if max(strengths, default=0) >= 2 else None


def read_table(rows: list[TableRow], source: SourceFile) -> list[Broadcast]:
    headers, rows = _split_header([(line, cells) for line, cells in rows if any(cells)], source)
    width = max([len(headers), *(len(cells) for _, cells in rows)])
    if width > limits.MAX_COLUMNS:
        raise source.error(f"more than the limit of {limits.MAX_COLUMNS:,} columns")
    columns: list[list[str]] = [[] for _ in range(width)]
    for _, cells in rows:
        for column, cell in zip(columns, cells, strict=False):
            if cell:
                column.append(cell)
    uses, doubtful = guess_uses(headers and headers + [""] * (width - len(headers)), columns, source.codebook)
    if _in_milliseconds(uses, columns):
        uses, doubtful = [f"{use}-ms" if use in TIMES else use for use in uses], True
    uses = chosen_uses(headers, columns, uses, doubtful or not _ESSENTIAL.intersection(uses), source)
    groups: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    name = ""
    for line, cells in rows:
        record = {use: cell for use, cell in zip(uses, cells, strict=False) if cell and use != "ignore"}
        name = record.get("broadcast", name)
        if _is_total(record, cells):
            source.note("left out rows that hold no turn", line)
        else:
            groups[name].append((line, record))
    # Only newsdesk's own column gives a lone broadcast its id: other programs put paths and titles there.
    by_file = len(groups) == 1 and "broadcast" not in map(str.lower, headers)
    return [broadcast_of("" if by_file else name, records, uses, source) for name, records in groups.items()]


def chosen_uses(
    headers: list[str], columns: Sequence[Sequence[str]], guessed: list[str], doubtful: bool, source: SourceFile
) -> list[str]:
    """The guess with the user's choices laid over it. Records the layout on `source`."""
    titles = [*headers, *[""] * len(columns)][: len(columns)]
    numbers = [str(number) for number in range(1, len(titles) + 1)]
    names = [title if title and titles.count(title) == 1 else n for title, n in zip(titles, numbers, strict=True)]
    chosen = source.choices("column", source.options.columns, list(dict.fromkeys(names + numbers)), USES)
    picks = [chosen.get(name.casefold()) or chosen.get(number) for name, number in zip(names, numbers, strict=True)]
    offers = [
        variable_offer(title, cells) if cells and use == "ignore" and not pick else ""
        for title, cells, use, pick in zip(titles, columns, guessed, picks, strict=True)
    ]
    for index, title in enumerate(titles):
        if picks[index] == NEW_VARIABLE or (offers[index] and source.options.make_variables):
            picks[index], offers[index] = use_named(CODE + (title or f"column {index + 1}"), source.codebook), ""
    fields = [pick.removesuffix("-ms") for pick in picks if pick and pick != "ignore"]
    if twice := [field for field in fields if fields.count(field) > 1]:
        raise source.error(f"two columns are chosen as {twice[0]}; choose one")
    guessed = ["ignore" if use.removesuffix("-ms") in fields else use for use in guessed]
    uses = [pick or use for pick, use in zip(picks, guessed, strict=True)]
    parts = [
        LayoutPart(name, use, " · ".join(cell[:60] for cell in list(dict.fromkeys(cells[:50]))[:6]), offer)
        for name, use, cells, offer in zip(names, uses, columns, offers, strict=True)
        if cells
    ]
    if ambiguous := doubtful and not chosen:
        source.note("guessed the columns: " + ", ".join(f"{p.name}={p.use}" for p in parts[:12] if p.name != p.use))
    elif left := [part.name for part in parts if part.use == "ignore"]:
        source.note(f"left out the columns {', '.join(left[:12])}" + (", …" if len(left) > 12 else ""))
    source.lay_out("column", parts, USES, ambiguous=ambiguous)
    return uses


def _split_header(rows: list[TableRow], source: SourceFile) -> tuple[list[str], list[TableRow]]:
    index = header_index(rows)
    if index is None:
        first = next((i for i, (_, cells) in enumerate(rows[:HEADER_ROWS]) if any(map(is_time, cells))), 0)
        has_header = first > 0 and sum(map(bool, rows[first - 1][1])) >= max(2, sum(map(bool, rows[first][1])))
        index = first - 1 if has_header else None
    else:
        first = index + 1
    for line, _ in rows[: first if index is None else index]:
        source.note("left out a heading", line)
    headers = [] if index is None else rows[index][1]
    if headers and first < len(rows) and all(_UNIT.fullmatch(cell) for cell in rows[first][1]):
        units = [*rows[first][1], *[""] * len(headers)]
        in_ms = ["ms" in unit.lower().strip("[]()").split() for unit in units]
        headers = [f"{name} (ms)" if is_ms else name for name, is_ms in zip(headers, in_ms, strict=False)]
        source.note("read a row of units", rows[first][0])
        first += 1
    # Files that were joined end to end repeat their header.
    return headers, [row for row in rows[first:] if row[1] != headers]


def _is_total(record: Record, cells: list[str]) -> bool:
    """Whether a row is a footer, or has nothing in the columns that are read."""
    if not record.keys() - SHARED:
        return True
    first = next(cell for cell in cells if cell)
    if first.lower().rstrip(":") in ("total", "totals", "sum") and "text" not in record:
        return True
    return sum(map(bool, cells)) == 1 and not record.keys() & {"text", "speaker"} and not is_time(first)


def _in_milliseconds(uses: list[str], columns: list[list[str]]) -> bool:
    """Whether whole numbers are far too large to be seconds, as in Whisper's TSV."""
    times = {use: column for use, column in zip(uses, columns, strict=True) if use in TIMES}
    if "start" not in times or not all(cell.isdecimal() for column in times.values() for cell in column):
        return False
    starts, ends, durations = ([float(cell) for cell in times.get(use, ())] for use in TIMES)
    lengths = durations or [end - start for start, end in zip(starts, ends or starts[1:], strict=False)]
    return are_milliseconds(lengths, columns[uses.index("text")] if "text" in uses else ())


def broadcast_of(
    name: str, records: Sequence[tuple[int | None, Record]], uses: list[str], source: SourceFile
) -> Broadcast:
    if not _ESSENTIAL.intersection(uses):
        raise source.error("no column holds start times or text; say what each column holds", records[0][0])
    texts = [record.get("text", "") for _, record in records]
    starts = _seconds("start", records, source, _in_order)
    # Turns may overlap, so ends need not be in order. Each only has to follow its start.
    ends = _seconds("end", records, source, lambda times: all(map(_in_order, zip(starts, times, strict=True))))
    durations = _seconds("duration", records, source, lambda _: True)
    given: list[Times] = [
        (start, round(start + duration, 6) if end is None and start is not None and duration is not None else end)
        for start, end, duration in zip(starts, ends, durations, strict=True)
    ]
    if any(None in pair for pair in given):
        source.note("estimated the times that rows lack")
    turns = []
    for (line, record), text, times, start in zip(records, texts, fill_times(given, texts), starts, strict=True):
        labels = turn_fields({use: source.label(use, cell, line) for use, cell in record.items() if is_label(use)})
        labels["estimated"] = start is None or labels.get("estimated", False)
        turns.append(Turn(*source.span(*times, line), record.get("speaker", ""), text, **labels))
    if "speaker" not in uses and "role" not in uses and (tagged := with_tags(turns)):
        turns = tagged
    elif _are_cues(turns, uses):
        turns = group_cues(Cue(turn.start, turn.end, turn.text, turn.speaker) for turn in turns)
    first = records[0][1]
    language, date = language_code(first.get("language")), source.date(first.get("date"))
    return source.broadcast(turns, name, language=language, date=date, outlet=parse_text(first.get("outlet", "")) or "")


def _seconds(
    field: str,
    records: Sequence[tuple[int | None, Record]],
    source: SourceFile,
    possible: Callable[[list[float | None]], bool],
) -> list[float | None]:
    unit, key = (1000, f"{field}-ms") if any(f"{field}-ms" in record for _, record in records) else (1, field)
    cells = [(line, "" if is_missing(cell := record.get(key, "")) else cell) for line, record in records]
    values = [source.time(cell, line) if cell else None for line, cell in cells]
    # 1,250 is 1.25 seconds, unless only 1250 gives possible times.
    pairs = zip(cells, values, strict=True)
    whole = [float(re.sub("[,.]", "", cell)) if _THOUSANDS.fullmatch(cell) else value for (_, cell), value in pairs]
    if whole != values and (unit > 1 or (possible(whole) and not possible(values))):
        values = whole
    return [value if value is None else value / unit for value in values]


def _in_order(values: Iterable[float | None]) -> bool:
    return all(a <= b for a, b in pairwise(value for value in values if value is not None))


def _are_cues(turns: list[Turn], uses: list[str]) -> bool:
    """Whether the rows are captions or single words, and not turns."""
    if any(map(is_label, uses)) or any(turn.estimated or not turn.text for turn in turns):
        return False
    return "speaker" not in uses or (len(turns) > 20 and all(" " not in t.text and t.duration < 3 for t in turns[:200]))
