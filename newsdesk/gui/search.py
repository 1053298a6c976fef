"""Search: find turns across the whole project, and hear them."""

import re
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QFileDialog, QLineEdit, QWidget

from newsdesk.core.broadcast import Role
from newsdesk.core.span import Span, clock
from newsdesk.gui.actions import Spec
from newsdesk.gui.annotate.transport import ONE_TURN
from newsdesk.gui.jobs import Task
from newsdesk.gui.listing import Listing
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import STRETCH, Button, column, label, row
from newsdesk.project.search import Hit, Names, Query, SearchIndex
from newsdesk.text.english import plural

MOST_SHOWN = 1000
TYPING_PAUSE_MILLISECONDS = 40
_LEAD_CHARACTERS = 24


class SearchView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.hits: list[Hit] = []
        self._indexing: Task | None = None
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._find)
        self._names = QStringListModel(), QStringListModel()
        self.text = self._field("Words, speakers or topics; “quotes” for a phrase", "Words to find")
        self.speaker = self._field("Any speaker", "Speaker", self._names[0])
        self.topic = self._field("Any topic", "Topic", self._names[1])
        self.role = QComboBox()
        self.role.addItems(["Any role", *(role.title() for role in Role)])
        self.role.setAccessibleName("Role")
        self.role.currentIndexChanged.connect(self._find)
        self.count = label(look="muted")
        self.results = Listing(
            "Hits", {"Broadcast": 170, "Time": 64, "Speaker": 140, "Role": 84, "Topic": 140, "Words": 0}
        )
        self.results.row_chosen.connect(self._play)
        self.results.doubleClicked.connect(self._open)
        for spec, slot in (
            (Spec("search.open", "Open this hit in Annotate", "Return"), self._open),
            (Spec("search.replay", "Replay this hit", "Tab"), self._play),
            (Spec("search.table", "Save the hits as a table…"), self._save_table),
            (Spec("search.clips", "Save the hits as clips…"), self._save_clips),
        ):
            session.actions.add(spec._replace(menu="Search/hits", tab="search"), slot)
        self._buttons = (
            Button("Open in Annotate", self._open, tip=session.actions.tip("search.open")),
            Button("Save table…", self._save_table, picture="save"),
            Button("Save clips…", self._save_clips, picture="save"),
        )
        fields = row(self.text, self.speaker, self.role, self.topic)
        for place, share in ((0, 5), (1, 2), (3, 2)):
            fields.setStretch(place, share)
        self.setLayout(column(fields, self.results, row(self.count, STRETCH, *self._buttons)))
        self.setFocusProxy(self.text)
        session.broadcasts_changed.connect(self._update_index)
        session.actions["blind"].toggled.connect(self._update_index)
        self._find()

    @property
    def query(self) -> Query:
        role = self.role.currentText().lower() if self.role.currentIndex() else ""
        return Query(self.text.text(), self.speaker.text().strip(), role, self.topic.text().strip())

    def toggle_play(self) -> None:
        self._session.playback.pause() if self._session.playback.playing else self._play()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._update_index()

    @property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._session.project, self._session.annotator, blind=self._session.blind)

    def _field(self, placeholder: str, name: str, choices: QStringListModel | None = None) -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
        field.setAccessibleName(name)
        field.textChanged.connect(lambda: self._pause.start())
        field.returnPressed.connect(self._go_to_results)
        if choices:
            completer = QCompleter(choices, field)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            field.setCompleter(completer)
        return field

    def _update_index(self) -> None:
        if self.isVisible():
            session = self._session
            session.saver.flush()
            session.jobs.cancel(self._indexing)
            target = "newsdesk.workflows.search:update_index"
            self._indexing = session.jobs.start(
                target, self._index, title="Indexing", lane="files", on_done=self._indexed
            )
            self._find()

    def _indexed(self, names: Names) -> None:
        self._indexing = None
        for model, strings in zip(self._names, names, strict=True):
            model.setStringList(strings)
        self._find()

    def _find(self) -> None:
        self._pause.stop()
        query = self.query
        self.hits, total = self._index.find(query, MOST_SHOWN)
        first_term = re.compile("|".join(map(re.escape, query.terms())), re.IGNORECASE)
        self.results.show_rows(len(self.hits), lambda at: _cells(self.hits[at], first_term))
        self.results.go(0)
        found = plural(total, "turn") + f"; the first {MOST_SHOWN:,} are shown" * (total > MOST_SHOWN)
        self.count.setText(
            (found if any(query) else "Search every broadcast in the project") + " · indexing…" * bool(self._indexing)
        )
        for button in self._buttons:
            button.setEnabled(bool(self.hits))

    def _go_to_results(self) -> None:
        if self._pause.isActive():
            self._find()
        if self.hits:
            self.results.setFocus()
            self._play()

    def _show_hit(self) -> Hit | None:
        hit = self.hits[self.results.row] if self.results.row >= 0 else None
        return hit if hit and self._session.open(hit.broadcast, hit.turn) else None

    def _play(self) -> None:
        if hit := self._show_hit():
            self._session.playback.play_spans([Span(hit.start, hit.end)], ONE_TURN)

    def _open(self) -> None:
        if self._show_hit():
            self._session.tab_wanted.emit("annotate")

    def _save_table(self) -> None:
        if self.hits and (name := QFileDialog.getSaveFileName(self, "Save the hits", "hits.csv", "CSV (*.csv)")[0]):
            self._save("save_table", Path(name))

    def _save_clips(self) -> None:
        if self.hits and (name := QFileDialog.getExistingDirectory(self, "Save the clips into")):
            self._save("save_clips", Path(name))

    def _save(self, function: str, path: Path) -> None:
        session = self._session
        session.jobs.start(
            f"newsdesk.workflows.search:{function}",
            *(session.project, self._index, self.query, path),
            title="Saving",
            lane="files",
            on_done=lambda count: session.said.emit(f"Saved {plural(count, 'hit')} to {path}"),
        )


def _cells(hit: Hit, term: re.Pattern[str]) -> tuple[str, ...]:
    """The words start shortly before the first match."""
    start = max(0, (match.start() if (match := term.search(hit.text)) else 0) - _LEAD_CHARACTERS)
    start = max(start, hit.text.find(" ", start, start + _LEAD_CHARACTERS) + 1) if start else 0
    return (
        hit.broadcast,
        clock(hit.start),
        hit.speaker,
        hit.role.title(),
        hit.topic,
        "…" * bool(start) + hit.text[start:],
    )
