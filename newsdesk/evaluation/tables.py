"""Results as tables, which the terminal, the window and the reports all show."""

from msgspec import Struct

from newsdesk.core.estimates import Estimate

# None is a result that was not run.
Cell = str | int | float | Estimate | None
# The first cell names the row.
Row = tuple[Cell, ...]
INTERVALS = "Ranges are 95% bootstrap intervals over broadcasts."


class ResultTable(Struct, frozen=True):
    # Scripts can rely on it, unlike the title.
    key: str
    title: str
    columns: tuple[str, ...]
    rows: list[Row]
    note: str = ""

    @property
    def has_intervals(self) -> bool:
        return any(isinstance(cell, Estimate) and cell.interval for row in self.rows for cell in row)

    def as_text(self) -> str:
        lines = [self.columns, *([shown(cell) for cell in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join(filter(None, [self.title, *(f"  {line}" for line in body), self.note and f"  {self.note}"]))


def shown(cell: Cell) -> str:
    if cell is None:
        return "not run"
    return f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}" if isinstance(cell, int) else str(cell)
