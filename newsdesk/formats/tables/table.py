"""A broadcast as rows of cells, for CSV, TSV and XLSX."""

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.codes import heading_of
from newsdesk.formats.fields import spelled, to_write
from newsdesk.formats.tables.columns import SHARED


def table_of(broadcast: Broadcast, codebook: Codebook) -> list[list[object]]:
    """The header, and a row for each turn. Numbers stay numbers."""
    turns, fields = to_write(broadcast.turns, codebook)
    about = zip(SHARED, (broadcast.id, broadcast.date, broadcast.outlet, broadcast.language), strict=True)
    shared = {key: value for key, value in about if value}
    rows: list[list[object]] = [["start", "end", "speaker", "text", *fields, *shared]]
    for turn in turns:
        texts = spelled(turn)
        numbers = {heading_of(name): code for name, code in turn.codes.items() if type(code) in (int, float)}
        labels = (numbers.get(field, texts[field]) for field in fields)
        rows.append([float(turn.start), float(turn.end), turn.speaker, turn.text, *labels, *shared.values()])
    return rows
