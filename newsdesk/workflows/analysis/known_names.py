"""What a project knows of spelling: its people's names, and the words that its annotators have corrected."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

from newsdesk.core.errors import FileError
from newsdesk.core.progress import silent
from newsdesk.project.index import ProjectIndex
from newsdesk.project.project import Project
from newsdesk.project.store.entries import TurnEdit, of_type
from newsdesk.transcripts.align import replacements
from newsdesk.workflows.people.appearances import people_names

_SCHEMA = "create table if not exists corrections (number integer, heard text, corrected text, time text);"


class _CorrectionIndex(ProjectIndex):
    def __init__(self, project: Project) -> None:
        super().__init__(project, "corrections", _SCHEMA)

    def corrections(self) -> list[tuple[str, str]]:
        """The latest first."""
        self._refresh(self._project.files.annotators(), "", silent)
        with self._connection() as database:
            return database.execute("select heard, corrected from corrections order by time desc").fetchall()

    def _prepare(self, name: str) -> Callable[[sqlite3.Connection, int], None]:
        edits = (edit for entries in self._project.work(name).values() for edit in of_type(entries, TurnEdit))
        rows = [
            (*pair, edit.when.isoformat())
            for edit in edits
            if edit.turn and edit.turn.recognised
            for pair in replacements(edit.turn.recognised, edit.turn.words)
        ]

        def store(database: sqlite3.Connection, number: int) -> None:
            database.executemany("insert into corrections values (?, ?, ?, ?)", ((number, *row) for row in rows))

        return store

    def _forget(self, database: sqlite3.Connection, number: int) -> None:
        database.execute("delete from corrections where number = ?", (number,))


def known_names(project: Project) -> dict[str, str]:
    """The right spelling of each name, under itself and under whatever the recogniser once made of it."""
    names: dict[str, str] = {}
    # A cache that cannot be written must not cost the words.
    with suppress(FileError):
        for heard, corrected in _CorrectionIndex(project).corrections():
            names.setdefault(heard, names.setdefault(corrected, corrected))
        for name in map(_as_in_a_sentence, people_names(project)):
            names.setdefault(name, name)
    return names


def _as_in_a_sentence(speaker: str) -> str:
    """Without what transcripts add, as in "ANN_LEE (Reuters)" or "Ann Lee, mayor"."""
    name = " ".join(speaker.partition("(")[0].partition(",")[0].replace("_", " ").split())
    return name.title() if name.isupper() or name.islower() else name
