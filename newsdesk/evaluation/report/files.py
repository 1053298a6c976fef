"""An evaluation as one HTML page, as CSV and as JSON."""

import base64
from collections.abc import Iterable
from html import escape

import msgspec

from newsdesk.core.colours import LIGHT
from newsdesk.core.estimates import Estimate
from newsdesk.core.span import clock
from newsdesk.evaluation.errors.cases import Case, wording
from newsdesk.evaluation.report.picture import Picture
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.tables import INTERVALS, Cell, ResultTable, Row, shown
from newsdesk.formats.tables.csv_text import csv_bytes

ERRORS_ON_PAGE = 100
_ERROR_COLUMNS = (
    "model", "broadcast", "turn", "time", "start", "end", "error", "label", "prediction", "confidence", "speaker",
    "role", "topic", "words", "reasons", "verdict", "note", "length", "outlet", "summary",
)  # fmt: skip
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>newsdesk evaluation</title><style>
body {{ font: 15px/1.5 system-ui, sans-serif; color: {c.text}; background: {c.surface}; max-width: 1100px;
  margin: 2.5em auto; padding: 0 1em; }}
h2 {{ margin-top: 2em; border-bottom: 1px solid {c.border}; }}
h3 {{ font-size: 1em; margin: 1.8em 0 .4em; }}
p {{ color: {c.muted}; margin: .4em 0; }}
section {{ overflow-x: auto; }}
table {{ border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }}
th, td {{ text-align: left; vertical-align: top; padding: .3em 1.4em .3em 0; border-bottom: 1px solid {c.border}; }}
th {{ color: {c.muted}; font-size: 12.5px; }}
td:first-child {{ white-space: nowrap; }}
.pictures {{ display: flex; flex-wrap: wrap; gap: 0 20px; }}
figure {{ margin: 0; max-width: 100%; break-inside: avoid; }}
img {{ width: 100%; }}
</style></head><body>
<h1>newsdesk evaluation</h1>
{body}
</body></html>
"""


def as_json(evaluation: Evaluation) -> bytes:
    columns, *rows = _error_rows(evaluation)
    errors = [dict(zip(columns, row, strict=True)) for row in rows]
    return msgspec.json.format(msgspec.json.encode({**evaluation.as_dict(), "errors": errors})) + b"\n"


def tables_as_csv(evaluation: Evaluation) -> bytes:
    """A line for each cell, which a pivot table or a data frame can take as it is."""

    def parts(cell: Cell) -> tuple[object, ...]:
        if isinstance(cell, Estimate):
            return cell.value, *(cell.interval or ("", ""))
        return shown(cell) if cell is None else cell, "", ""

    lines = (
        (table.key, row[0], column, *parts(cell))
        for table in evaluation.tables
        for row in table.rows
        for column, cell in zip(table.columns[1:], row[1:], strict=True)
    )
    return csv_bytes([("table", "row", "column", "value", "low", "high"), *lines])


def errors_as_csv(evaluation: Evaluation) -> bytes:
    return csv_bytes(list(_error_rows(evaluation)))


def as_html(evaluation: Evaluation) -> bytes:
    """The pictures and the errors are those of the first model."""
    from newsdesk.evaluation.report.charts import pictures

    model = next(iter(evaluation.predictions))
    drawn = {picture.key: _figure(picture) for picture in pictures(evaluation, model, LIGHT, "svg")}
    experiments = [drawn.pop(table.key, "") + _table(table) for table in evaluation.experiments]
    errors = evaluation.errors(model)
    rows: list[Row] = []
    for case in errors[:ERRORS_ON_PAGE]:
        verdict, _ = _verdict(case, evaluation)
        where, why = f"{case.broadcast} {clock(case.time)}", "; ".join(map(str, case.reasons))
        rows.append((where, str(case.error), *_sides(case), case.text, why, verdict))
    title = f"The most confident {len(rows):,} of the {model} model's {len(errors):,} errors"
    parts = [
        *(f"<p>{escape(note)}</p>" for note in (*evaluation.notes, INTERVALS)),
        "<h2>Scores</h2>",
        *(_table(table) for table in evaluation.tables if table not in evaluation.experiments),
        f'<h2>Pictures of the {escape(model)} model</h2><div class="pictures">{"".join(drawn.values())}</div>',
        *(["<h2>The papers' experiments</h2>", *experiments] if experiments else []),
        "<h2>Errors</h2>",
        _table(ResultTable("queue", title, ("Where", "Error", "Label", "Prediction", "Words", "Why", "Verdict"), rows)),
    ]
    return _PAGE.format(c=LIGHT, body="\n".join(parts)).encode()


def _table(table: ResultTable) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = "".join(f"<tr>{''.join(f'<td>{escape(shown(cell))}</td>' for cell in row)}</tr>" for row in table.rows)
    note = f"<p>{escape(table.note)}</p>" if table.note else ""
    return (
        f'<section id="{table.key}"><h3>{escape(table.title)}</h3><table><tr>{head}</tr>{rows}</table>{note}</section>'
    )


def _figure(picture: Picture) -> str:
    source, title = f"data:image/svg+xml;base64,{base64.b64encode(picture.image).decode()}", escape(picture.title)
    return (
        f'<figure style="width: {picture.size[0]}px"><h3>{title}</h3>'
        f'<img alt="{title}" src="{source}"><p>{escape(picture.caption)}</p></figure>'
    )


def _sides(case: Case) -> tuple[str, str]:
    return case.says(case.label), case.says(case.predicted)


def _verdict(case: Case, evaluation: Evaluation) -> tuple[str, str]:
    verdict = case.verdict_in(evaluation.verdicts)
    return (wording(verdict.judgement), verdict.note) if verdict else ("", "")


def _error_rows(evaluation: Evaluation) -> Iterable[tuple[object, ...]]:
    """Under their headings. The turn's codes come last, to group by."""
    codes = sorted({name for each in evaluation.splits.broadcasts for turn in each.turns for name in turn.codes})
    yield *_ERROR_COLUMNS, *(f"code:{name}" for name in codes)
    for model in evaluation.predictions:
        for case in evaluation.errors(model):
            place = case.broadcast, case.turn, case.time, case.start, case.end
            turn = case.speaker, case.role, case.topic, case.text, "; ".join(map(str, case.reasons))
            labels = case.length, case.outlet, case.summary, *map(case.codes.get, codes)
            yield model, *place, case.error, *_sides(case), case.confidence, *turn, *_verdict(case, evaluation), *labels
