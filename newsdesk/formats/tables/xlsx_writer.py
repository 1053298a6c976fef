"""Writing an Excel workbook, in which users' text stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.formats.fields import vocabularies
from newsdesk.formats.labels import spelling_of
from newsdesk.formats.tables.table import table_of

# Excel's own limits.
_LONGEST_CELL, _LONGEST_LIST, _LAST_ROW = 32_767, 255, 2**20
_WIDTHS, _USUAL_WIDTH = {"text": 70, "topic": 28, "story": 28, "note": 28, "speaker": 20, "broadcast": 24}, 12


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    lists = {heading: list(map(spelling_of, each.values)) for heading, each in vocabularies(codebook).items()}
    return xlsx_bytes(table_of(broadcast, codebook), lists)


def xlsx_bytes(rows: Iterable[Sequence[object]], lists: Mapping[str, Sequence[str]] | None = None) -> bytes:
    """The first row is the header. Numbers and dates keep their type. `lists` gives a column values to choose from."""
    book, rows = Workbook(write_only=True), iter(rows)
    sheet = book.create_sheet("newsdesk")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        if not (text := ILLEGAL_CHARACTERS_RE.sub(" ", value)).startswith(("=", "#")):
            return text or None
        # openpyxl would take it for a formula or an error.
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"
        return typed

    header = [WriteOnlyCell(sheet, str(name)) for name in next(rows)]
    for number, heading in enumerate(header, 1):
        heading.font, heading.data_type, letter = Font(bold=True), "s", get_column_letter(number)
        sheet.column_dimensions[letter].width = _WIDTHS.get(heading.value, max(_USUAL_WIDTH, len(heading.value) + 2))
        values = (lists or {}).get(heading.value, ())
        if (
            0 < len(listed := ",".join(values)) <= _LONGEST_LIST
            and listed.count(",") < len(values)
            and '"' not in listed
        ):
            cells = f"{letter}2:{letter}{_LAST_ROW}"
            sheet.data_validations.append(DataValidation("list", f'"{listed}"', allow_blank=True, sqref=cells))
    sheet.freeze_panes = "A2"
    sheet.append(header)
    for number, row in enumerate(rows, 2):
        if number > _LAST_ROW or any(isinstance(value, str) and len(value) > _LONGEST_CELL for value in row):
            sheet.close()
            limits = f"{_LAST_ROW:,} rows, and {_LONGEST_CELL:,} characters in a cell"
            raise NewsdeskError(f"row {number:,} does not fit, as Excel holds at most {limits}; write CSV")
        sheet.append(list(map(cell, row)))
    book.save(content := io.BytesIO())
    return content.getvalue()
