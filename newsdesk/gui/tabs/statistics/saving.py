"""Saving the chart, the table or every turn."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from newsdesk.core.progress import silent
from newsdesk.evaluation.statistics.bars import Chart
from newsdesk.gui.dialogs.confirmation import REPLACING, submit_or_ask
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job, Relay
from newsdesk.storage.names import file_name
from newsdesk.workflows.statistics.counting import Question
from newsdesk.workflows.statistics.files import save

_TABLES = {
    "CSV (*.csv)": ".csv",
    "Excel workbook (*.xlsx)": ".xlsx",
    "Tab-separated (*.tsv)": ".tsv",
    "JSON (*.json)": ".json",
}
_PICTURES = {"PNG picture (*.png)": ".png", "SVG drawing (*.svg)": ".svg"}


def ask_and_save(
    parent: QWidget, session: Session, stem: str, question: Question, chart: Chart | None = None, shares: bool = False
) -> None:
    """That chart, or else the question's table."""
    kinds = _PICTURES if chart else _TABLES
    usual = next(iter(kinds.values()))
    suggested = session.project.folder.parent / f"{file_name(stem[:80])}{usual}"
    name, kind = QFileDialog.getSaveFileName(parent, f"Save {stem}", str(suggested), ";;".join(kinds))
    if not name:
        return
    path = Path(name)
    # The dialog has asked about a file that is there, but only under the name that was typed.
    was_asked = path.suffix.lower() in kinds.values()
    path = path if was_asked else path.with_name(path.name + kinds.get(kind, usual))

    def job(overwrite: bool) -> Job[None]:
        what = session.project, question, path, chart or Chart.AIRTIME
        return Job(save, *what, shares=shares, overwrite=overwrite or was_asked, notify=Relay[str](silent))

    submit_or_ask(parent, session.jobs, job, REPLACING, "Saving", lambda _: session.said.emit(f"Saved {path}"))
