"""A full-text index of a project's turns, kept in the cache folder."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Label
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import VARIABLES
from newsdesk.project.editing.overlay import annotated
from newsdesk.project.index import ProjectIndex
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.text.scripts import spaced_out

# A turn's rowid is its broadcast's number times this, plus its row, so hits come out in order with no sorting.
_ROWS = 1 << 24
_SCHEMA = """
create table if not exists names (number integer, field text, name text);
create index if not exists names_by_broadcast on names (number);
create virtual table if not exists turns using fts5 (
    searched, tags, hit unindexed, tokenize = 'unicode61 remove_diacritics 2', prefix = '2 3');
"""
_TERM = re.compile(r'["“”]([^"“”]*)["“”]?|([^\s"“”]+)')


class Query(NamedTuple):
    # Every word must begin a word of the turn's text, speaker or labels. Quotes keep a phrase whole.
    text: str = ""
    speaker: str = ""
    labels: Mapping[str, Label] = {}

    def terms(self) -> list[str]:
        return [term for match in _TERM.findall(self.text) if re.search(r"[^\W_]", term := "".join(match))]


class Hit(Struct, frozen=True, array_like=True):
    broadcast: str
    turn: str
    start: float
    end: float
    speaker: str
    # Those that it has.
    labels: dict[str, Label]
    text: str


# The values in use, for the speaker and for each variable of free text.
Names = dict[str, list[str]]
SPEAKER = "speaker"
_decode_hit, _encode_hit = msgspec.msgpack.Decoder(Hit).decode, msgspec.msgpack.Encoder().encode


class SearchIndex(ProjectIndex):
    """Of the annotator's own turns and labels, and (unless `blind`) the team's in broadcasts they have not marked."""

    def __init__(self, project: Project, annotator: str, *, blind: bool = False) -> None:
        super().__init__(project, "search", _SCHEMA, annotator, blind)
        self._annotator, self._blind = annotator, blind

    def update(self, *, progress: Progress = silent, notify: Notify = silent) -> Names:
        """Index whatever has changed."""
        annotators = [self._annotator, AGREED] if self._blind else self._project.files.annotators()
        for error in self._refresh(annotators, "Indexing", progress):
            notify(f"Not searched: {error}")
        with self._connection() as database:
            listing = "select distinct name from names where field = ? order by name collate nocase"
            fields = (SPEAKER, *(kind for kind, variable in VARIABLES.items() if not variable.values))
            return {field: [name for (name,) in database.execute(listing, (field,))] for field in fields}

    def find(self, query: Query, limit: int = -1) -> tuple[list[Hit], int]:
        """The first `limit` hits, and how many there are in all."""
        exact = re.findall(r'["“”]([^"“”]*)["“”]', query.text)
        words = [
            f'searched : "{spaced_out(term)}"' + " *" * (term not in exact and len(term) > 1) for term in query.terms()
        ]
        wanted = [(SPEAKER, query.speaker), *query.labels.items()]
        tags = [f"tags : {_tag(field, value)}" for field, value in wanted if value != ""]
        if not (expression := " AND ".join(words + tags).replace("\0", " ")):
            return [], 0
        with self._connection() as database:
            rows = database.execute("select hit from turns(?) order by rowid limit ?", (expression, limit))
            hits = [_decode_hit(hit) for (hit,) in rows]
            if len(hits) != limit:
                return hits, len(hits)
            return hits, database.execute("select count(*) from turns(?)", (expression,)).fetchone()[0]

    def _prepare(self, name: str) -> Callable[[sqlite3.Connection, int], None]:
        return partial(_store, self._view(name))

    def _forget(self, database: sqlite3.Connection, number: int) -> None:
        database.execute("delete from turns where rowid >= ? and rowid < ?", (number * _ROWS, (number + 1) * _ROWS))
        database.execute("delete from names where number = ?", (number,))

    def _view(self, name: str) -> Broadcast:
        base, own = self._project.base(name), self._project.entries(name, self._annotator)
        return annotated(base, own) if own or self._blind else self._project.labelled(name)


def _store(broadcast: Broadcast, database: sqlite3.Connection, number: int) -> None:
    rows = []
    names: set[tuple[str, str]] = set()
    for row, turn in enumerate(broadcast.turns):
        labels = {kind: value for kind in VARIABLES if (value := turn.label(kind)) is not None}
        fields = [(SPEAKER, turn.speaker), *labels.items()]
        named = {str(field): str(value) for field, value in fields if value and isinstance(value, str)}
        names |= named.items()
        tags = " ".join(_tag(field, value) for field, value in fields)
        hit = Hit(broadcast.id, turn.id, turn.start, turn.end, turn.speaker, labels, turn.text)
        rows.append((number * _ROWS + row, spaced_out(" ".join((turn.text, *named.values()))), tags, _encode_hit(hit)))
    database.executemany("insert into turns (rowid, searched, tags, hit) values (?, ?, ?, ?)", rows)
    database.executemany("insert into names values (?, ?, ?)", [(number, *name) for name in names])


def _tag(field: str, value: Label) -> str:
    """One token that stands for exactly this speaker or label."""
    return "x" + hashlib.blake2b(f"{field} {value}".casefold().encode(), digest_size=8).hexdigest()
