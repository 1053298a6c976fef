"""Excel workbooks. Each sheet that is a table of turns is read."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.formats import limits
from newsdesk.formats.source import ZIP, SourceFile
from newsdesk.formats.tables.rows import TableRow, header_index, read_table

# Excel's own last row.
_LAST_ROW = 2**20
_MAX_CELLS = 5_000_000


def recognises(source: SourceFile) -> bool:
    return source.content.startswith(ZIP) and b"xl/" in source.content


def read(source: SourceFile) -> list[Broadcast]:
    try:
        sheets = _sheets(source)
    except FileError:
        raise
    except Exception as error:  # openpyxl documents no exceptions, and raises many kinds for a damaged workbook
        entities = "Entities" in repr(error.__cause__ or error)
        cause = "it declares XML entities" if entities else "it is damaged, cut short or protected by a password"
        raise source.error(f"not a workbook that can be read: {cause}") from error
    # The rate of timecode is judged from a file's text.
    source.text = "\n".join("\t".join(cells) for rows in sheets.values() for _, cells in rows)
    tables = {name: rows for name, rows in sheets.items() if header_index(rows) is not None}
    tables = tables or dict(sorted(sheets.items(), key=lambda sheet: -len(sheet[1]))[:1])
    if left := [name for name in sheets if name not in tables]:
        source.note(f"left out the sheets {', '.join(left)}")
    broadcasts = []
    for name, rows in tables.items():
        for broadcast in read_table(rows, source):
            by_sheet = len(tables) > 1 and broadcast.id == source.path.stem
            broadcasts.append(replace(broadcast, id=name) if by_sheet else broadcast)
    return broadcasts


def _sheets(source: SourceFile) -> dict[str, list[TableRow]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_BYTES:
            raise source.error(f"unpacked, it is {limits.TOO_LARGE}")
    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(io.BytesIO(source.content), read_only=True, data_only=True, keep_links=False)
        return {sheet.title: rows for sheet in workbook.worksheets if (rows := list(_rows(sheet, source)))}


def _rows(sheet: Any, source: SourceFile) -> Iterator[TableRow]:
    # Other programs misstate a sheet's size.
    sheet.reset_dimensions()
    total, in_minutes = 0, False
    for number, cells in enumerate(sheet.iter_rows(), 1):
        total += len(cells)
        if total > _MAX_CELLS or number > _LAST_ROW:
            raise source.error(f"more than the limit of {_MAX_CELLS:,} cells", number)
        # Excel takes a typed 1:30 for an hour and a half, and shows it as typed; from 24:00 on, it shows 24:00:00.
        in_minutes |= any(isinstance(cell.value, time) and cell.number_format in ("h:mm", "hh:mm") for cell in cells)
        texts = [_text(cell.value, in_minutes) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            yield number, texts
    if in_minutes:
        source.note("read times shown as 1:30 as minutes and seconds")


def _text(value: Any, in_minutes: bool) -> str:
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"0:{minutes:02.0f}" if in_minutes and not seconds else f"{minutes:.0f}:{seconds:06.3f}"
    return "" if value is None else str(value).strip()
