"""CSV and TSV tables of turns."""

import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats import limits
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tables.columns import header_strength, header_use
from newsdesk.formats.tables.csv_text import csv_bytes, unguarded
from newsdesk.formats.tables.rows import HEADER_ROWS, TableRow, header_index, read_table
from newsdesk.formats.tables.table import table_of
from newsdesk.formats.times import is_time

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES))


def has_header(source: SourceFile) -> bool:
    return header_index(_sample(source, _separator(source))) is not None


def recognises(source: SourceFile) -> bool:
    if source.is_markup:
        return False
    rows = _sample(source, _separator(source))
    widths = Counter(len(cells) for _, cells in rows if len(cells) >= 3 and any(map(is_time, cells)))
    return header_index(rows) is not None or 2 * max(widths.values(), default=0) > len(rows)


def read(source: SourceFile) -> list[Broadcast]:
    separator = _separator(source)
    rows = _rows(source, separator)
    if (index := header_index(rows)) is not None:
        headers = rows[index][1]
        rows[index + 1 :] = [_fitted(row, headers, separator, source) for row in rows[index + 1 :]]
    return read_table([(line, [unguarded(cell.strip()) for cell in cells]) for line, cells in rows], source)


def write_tsv(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    return csv_bytes(table_of(broadcast, codebook), "\t")


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    return csv_bytes(table_of(broadcast, codebook))


def _sample(source: SourceFile, separator: str) -> list[TableRow]:
    reader = csv.reader(io.StringIO(source.head), delimiter=separator, skipinitialspace=True)
    return list(islice(((reader.line_num, cells) for cells in reader if any(map(str.strip, cells))), HEADER_ROWS))


def _separator(source: SourceFile) -> str:
    """The one that reveals a header, or else that cuts most rows alike. Commas come last, as numbers may hold them."""

    def merit(separator: str) -> tuple[int, int]:
        rows = _sample(source, separator)
        index = header_index(rows)
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return 0 if index is None else header_strength(rows[index][1]), max(widths.values(), default=0)

    return max("\t;|,", key=merit)


def _rows(source: SourceFile, separator: str) -> list[TableRow]:
    lines = source.lines if separator == "\t" else []
    plain = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    reader = csv.reader(io.StringIO(source.text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[TableRow] = []
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append((line, cells))
            if len(rows) > limits.MAX_TURNS + HEADER_ROWS:
                raise source.error(limits.TOO_MANY_TURNS, line)
            line = reader.line_num + 1
    except csv.Error as error:
        if not plain:
            unclosed = "end of data" in str(error)
            cause = "a quote is never closed: the file is cut short" if unclosed else "text follows a closing quote"
            raise source.error(cause, line) from None
        return plain
    # Whisper and ELAN write tabs with no quoting, so a quotation mark may open in one row and close in another.
    return plain if len(rows) < len(plain) and len({len(cells) for _, cells in plain}) == 1 else rows


def _fitted(row: TableRow, headers: list[str], separator: str, source: SourceFile) -> TableRow:
    line, cells = row
    if source.is_last(line) and len(cells) < sum(map(bool, headers)) and (len(cells) > 1 or cells[0][:1].isdigit()):
        raise source.error("the last row lacks cells: the file is cut short", line)
    if not any(map(str.strip, cells[len(headers) :])):
        return row
    if (header_use(headers[-1]) or ("",))[0] != "text":
        counts = f"this row has {len(cells)} cells, and the header {len(headers)}"
        raise source.error(f"{counts}; put its text in quotes", line)
    source.note("joined the cells of text that was not in quotes", line)
    return line, [*cells[: len(headers) - 1], f"{separator} ".join(cells[len(headers) - 1 :])]
