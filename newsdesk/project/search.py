"""A full-text index of a project's turns, kept in the cache folder."""

import hashlib
import sqlite3
from collections.abc import Callable
from functools import lru_cache, partial

import msgspec
from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Label
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import VARIABLES, spelled
from newsdesk.formats.times import parse_date
from newsdesk.project.editing.overlay import annotated
from newsdesk.project.index import ProjectIndex
from newsdesk.project.project import Project
from newsdesk.project.query import Query, bounds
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
# The tag of every turn, and the value of the tag that says a turn has some label for a field.
_EVERY, _SOME = "turn", "\0"


class Hit(Struct, frozen=True, array_like=True):
    broadcast: str
    turn: str
    start: float
    end: float
    speaker: str
    # Those that it has.
    labels: dict[str, Label]
    text: str


# The values in use, for the speaker, the date, the outlet and each variable of free text.
Names = dict[str, list[str]]
SPEAKER, DATE, OUTLET = "speaker", "date", "outlet"
_decode_hit, _encode_hit = msgspec.msgpack.Decoder(Hit).decode, msgspec.msgpack.Encoder().encode


class SearchIndex(ProjectIndex):
    """Of the annotator's own turns and labels, and (unless `blind`) the team's in broadcasts they have not marked."""

    def __init__(self, project: Project, annotator: str, *, blind: bool = False) -> None:
        super().__init__(project, "search", _SCHEMA, annotator, blind, _EVERY)
        self._annotator, self._blind = annotator, blind

    def update(self, *, progress: Progress = silent, notify: Notify = silent) -> Names:
        """Index whatever has changed."""
        annotators = [self._annotator, AGREED] if self._blind else self._project.files.annotators()
        for error in self._refresh(annotators, "Indexing", progress):
            notify(f"Not searched: {error}")
        with self._connection() as database:
            fields = (name for name, variable in self._project.variables.items() if variable.is_text)
            return {field: _names(database, field) for field in (SPEAKER, DATE, OUTLET, *fields)}

    def find(self, query: Query, limit: int = -1) -> tuple[list[Hit], int]:
        """The first `limit` hits, and how many there are in all."""
        parts = [f'searched : "{spaced_out(text)}"' + " *" * is_prefix for text, is_prefix in query.terms()]
        wanted = {field: value for field, value in {SPEAKER: query.speaker, **query.labels}.items() if value != ""}
        with self._connection() as database:
            parts += [f"tags : ({self._tags(database, field, value)})" for field, value in wanted.items()]
            if not (expression := " AND ".join(parts).replace("\0", " ")):
                return [], 0
            rows = database.execute("select hit from turns(?) order by rowid limit ?", (expression, limit))
            hits = [_decode_hit(hit) for (hit,) in rows]
            if len(hits) != limit:
                return hits, len(hits)
            return hits, database.execute("select count(*) from turns(?)", (expression,)).fetchone()[0]

    def _tags(self, database: sqlite3.Connection, field: str, wanted: Label | None) -> str:
        """An expression for the turns that have that."""
        if wanted is None:
            return f"{_EVERY} NOT {_tag(field, _SOME)}"
        variable = self._project.variables.get(field)
        if not (field == DATE or (variable and variable.is_number)):
            return _tag(field, wanted)
        names, limits = _names(database, field), bounds(spelled(wanted))
        try:
            for compare, limit in limits:
                if variable:
                    number = variable.parse(limit)
                    names = [name for name in names if number is None or compare(float(name), number)]
                else:
                    # A year or a month stands for all its days.
                    day = parse_date(limit) or limit
                    names = [name for name in names if compare(name[: len(day)], day)]
        except ValueError:
            names = []
        return " OR ".join(_tag(field, name) for name in names) or _tag(field, "")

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
    aired = {field: value for field, value in ((DATE, broadcast.date), (OUTLET, broadcast.outlet)) if value}
    names: set[tuple[str, str]] = set()
    for row, turn in enumerate(broadcast.turns):
        labels = {str(name): value for name in (*VARIABLES, *turn.codes) if (value := turn.label(name)) is not None}
        fields = {SPEAKER: turn.speaker, **labels, **aired}
        names.update((field, spelled(value)) for field, value in fields.items() if value != "")
        named = (value for value in (turn.speaker, *labels.values()) if isinstance(value, str))
        tags = " ".join([_EVERY, *(_tag(field, each) for field, value in fields.items() for each in (value, _SOME))])
        hit = Hit(broadcast.id, turn.id, turn.start, turn.end, turn.speaker, labels, turn.text)
        rows.append((number * _ROWS + row, spaced_out(" ".join((turn.text, *named))), tags, _encode_hit(hit)))
    database.executemany("insert into turns (rowid, searched, tags, hit) values (?, ?, ?, ?)", rows)
    database.executemany("insert into names values (?, ?, ?)", [(number, *name) for name in names])


def _names(database: sqlite3.Connection, field: str) -> list[str]:
    listing = "select distinct name from names where field = ? order by name collate nocase"
    return [name for (name,) in database.execute(listing, (field,))]


@lru_cache(maxsize=4096, typed=True)
def _tag(field: str, value: Label) -> str:
    """One token that stands for exactly this speaker or label."""
    return "x" + hashlib.blake2b(f"{field}\0{spelled(value)}".casefold().encode(), digest_size=8).hexdigest()
