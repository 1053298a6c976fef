"""A broadcast as rows of cells, for CSV, TSV and XLSX."""

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.codes import heading_of
from newsdesk.formats.fields import spelled, to_write
from newsdesk.formats.tables.columns import SHARED

# What a summary's cue sheet says of each cut, in its turn's extras. Its cuts may be from several broadcasts.
_CUE_COLUMNS = (*SHARED, "recording", "summary_start")


def shared_cells(broadcast: Broadcast) -> dict[str, str]:
    about = zip(SHARED, (broadcast.id, broadcast.date, broadcast.outlet, broadcast.language), strict=True)
    return {key: value for key, value in about if value}


def table_of(broadcast: Broadcast, codebook: Codebook) -> list[list[object]]:
    """The header, and a row for each turn. Numbers stay numbers."""
    turns, fields = to_write(broadcast.turns, codebook)
    shared = shared_cells(broadcast)
    is_cue_sheet = turns and all({"broadcast", "summary_start"} <= turn.extras.keys() for turn in turns)
    about = [key for key in _CUE_COLUMNS if any(key in turn.extras for turn in turns)] if is_cue_sheet else [*shared]
    rows: list[list[object]] = [["start", "end", "speaker", "text", *fields, *about]]
    for turn in turns:
        texts = spelled(turn)
        numbers = {heading_of(name): code for name, code in turn.codes.items() if type(code) in (int, float)}
        labels = (numbers.get(field, texts[field]) for field in fields)
        cells = map(_cell, map(turn.extras.get, about)) if is_cue_sheet else shared.values()
        rows.append([float(turn.start), float(turn.end), turn.speaker, turn.text, *labels, *cells])
    return rows


def _cell(extra: object) -> object:
    return extra if isinstance(extra, float) else str(extra or "")
