"""Results as tables, which the terminal, the window and the reports all show."""

from collections.abc import Mapping

from msgspec import Struct

from newsdesk.evaluation.intervals import Estimate
from newsdesk.evaluation.scores import RoleScores, StoryScores, SummaryScores

# None is a result that was not run.
Cell = str | int | float | Estimate | None
NAMES = {
    "default": "Default",
    "paper": "Paper",
    "random": "Random turns",
    "first_turns": "First turns",
    "longest_turns": "Longest turns",
    "majority": "Majority class",
    "anchor_turns": "Every anchor turn",
}
INTERVALS = "Ranges are 95% bootstrap intervals over broadcasts."
ROLE_COLUMNS = ("Soundbite F1", "Precision", "Recall", "Accuracy")


class Table(Struct, frozen=True):
    # Scripts can rely on it, unlike the title.
    key: str
    title: str
    columns: tuple[str, ...]
    # The first cell names the row.
    rows: list[tuple[Cell, ...]]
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


def role_cells(scores: RoleScores | None) -> tuple[Cell, ...]:
    return (scores.headline, scores.precision, scores.recall, scores.accuracy) if scores else (None,) * 4


def summary_table(scores: Mapping[str, SummaryScores], share: float) -> Table:
    return Table(
        "summary",
        f"Summary: the top {100 * share:g}% of the turns against the marked ones",
        ("Model", "Score", "Segment overlap", "Topic overlap", "Broadcasts"),
        [
            (NAMES[name], each.headline, each.segment_overlap, each.topic_overlap, len(each.broadcasts))
            for name, each in scores.items()
        ],
    )


def role_table(scores: Mapping[str, RoleScores]) -> Table:
    rows = [(NAMES[name], *role_cells(each), len(each.broadcasts)) for name, each in scores.items()]
    return Table("roles", "Roles: soundbite or not", ("Model", *ROLE_COLUMNS, "Broadcasts"), rows)


def story_table(scores: Mapping[str, StoryScores]) -> Table:
    return Table(
        "stories",
        "Stories: boundaries within 15 s, found on rejoined turns",
        ("Model", "Boundary F1", "Precision", "Recall", "Broadcasts"),
        [
            (NAMES[name], each.headline, each.precision, each.recall, len(each.broadcasts))
            for name, each in scores.items()
        ],
    )
