"""CSV that a spreadsheet opens rightly, and in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# A spreadsheet would run a cell that starts like a formula. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """Numbers are written as they are, and None as an empty cell."""
    text = io.StringIO()
    guarded = ([f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=separator).writerows(guarded)
    # Excel needs the byte order mark to see UTF-8.
    return text.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    """A cell as it was before `csv_bytes` wrote it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
