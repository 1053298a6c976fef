"""Search: find turns across the whole project, and hear them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QFileDialog, QLineEdit

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import variable_called
from newsdesk.gui.dialogs.confirmation import REPLACING, submit_or_ask
from newsdesk.gui.kit.highlighting import Highlighter
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, column, frame, label, row, timer
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.transport import ONE_TURN
from newsdesk.gui.tabs.annotate.words import Words
from newsdesk.gui.tabs.passage_list import Passage, PassageList
from newsdesk.gui.tabs.search_filters import VariableFilters, search_field
from newsdesk.jobs.job import Job
from newsdesk.project.query import Query
from newsdesk.project.search import DATE, OUTLET, SPEAKER, Hit, Names, SearchIndex
from newsdesk.text.english import plural
from newsdesk.workflows.search import save_clips, save_table

MOST_SHOWN = 1000
TYPING_PAUSE_MILLISECONDS = 40
_LEAD_CHARACTERS = 24
_LINES_OF_WORDS = 5


class SearchView(PassageList[Hit]):
    def __init__(self, session: Session) -> None:
        widths = {"Broadcast": 170, "Time": 64, "Speaker": 120, "Topic": 140, "Labels": 220, "Words": 0}
        super().__init__(session, Listing("Hits", widths, self._cells))
        self._indexing = JobSlot(session.jobs, Lane.REPORT)
        self._indexing.changed.connect(self._find)
        self._shown = Query()
        highlighter = Highlighter(self.listing, lambda text: self._shown.matches(text))
        for searched in range(list(widths).index("Speaker"), len(widths)):
            self.listing.setItemDelegateForColumn(searched, highlighter)
        self._pause = timer(self, TYPING_PAUSE_MILLISECONDS, self._find)
        self.text = self._field("Words, speakers or labels; “quotes” for a phrase", "Words to find")
        self.speaker = self._field("Any speaker", "Speaker")
        self.outlet = self._field("Any outlet", "Outlet")
        self.date = self._field("Any date", "Date", "As 2026-03-22, 2026-03 or 2026-03-02..2026-03-08")
        self.filters = VariableFilters()
        self.filters.offer(session.project.variables)
        self.filters.chosen.connect(self._find)
        self.filters.typed.connect(self._pause.start)
        self.filters.entered.connect(self._go_to_results)
        self.count = label(look="muted")
        actions = session.actions
        actions.bind(
            {
                "search.open": self.open_in_annotate,
                "search.replay": self.play,
                "search.table": self._save_table,
                "search.clips": self._save_clips,
            }
        )
        self.words = Words(session, Tab.SEARCH)
        self.words.setFixedHeight(_LINES_OF_WORDS * self.fontMetrics().lineSpacing())
        self.words.wanted.connect(self._open_words)
        self.words.sought.connect(self._seek)
        self.listing.row_changed.connect(self._show_words)
        session.opened.connect(self._show_words)
        session.playback.moved.connect(self.words.follow)
        self._card = frame(column(self.words, margins=(12, 9, 4, 9)), "card")
        self._card.hide()
        self._buttons = (
            actions.button("search.words.save", "Save selected words…", picture="save"),
            actions.button("search.open", "Open in Annotate"),
            actions.button("search.table", "Save table…", picture="save"),
            actions.button("search.clips", "Save clips…", picture="save"),
        )
        fields = row(self.text, row(self.speaker, self.outlet, self.date))
        # In line with the filters below.
        for half in range(2):
            fields.setStretch(half, 1)
        below = row(self.count, STRETCH, *self._buttons)
        self.setLayout(column(fields, self.filters, self.listing, self._card, below, grow=self.listing))
        self.setFocusProxy(self.text)
        session.codebook_changed.connect(self.refresh_if_shown)
        actions["blind"].toggled.connect(self._start_afresh)

    @property
    def query(self) -> Query:
        aired = {
            name: text for name, field in ((DATE, self.date), (OUTLET, self.outlet)) if (text := field.text().strip())
        }
        return Query(self.text.text(), self.speaker.text().strip(), self.filters.labels | aired)

    def passage(self, item: Hit) -> Passage:
        return Passage(item.broadcast, item.turn, Span(item.start, item.end))

    def refresh(self) -> None:
        self.filters.offer(self.session.project.variables)
        self._indexing.submit(Job(self._index.update), self._offer, "Indexing")

    @property
    def _index(self) -> SearchIndex:
        return SearchIndex(self.session.project, self.session.annotator, blind=self.session.blind)

    def _start_afresh(self) -> None:
        """What was found before blind mode may hold colleagues' labels."""
        self.listing.show_items([])
        self._show_words()
        self._offer({})
        self.refresh_if_shown()

    def _field(self, placeholder: str, name: str, tip: str = "") -> QLineEdit:
        field = search_field(placeholder, name, tip)
        field.textChanged.connect(lambda: self._pause.start())
        field.returnPressed.connect(self._go_to_results)
        return field

    def _offer(self, names: Names) -> None:
        for name, field in (
            (SPEAKER, self.speaker),
            (OUTLET, self.outlet),
            (DATE, self.date),
            *self.filters.boxes.items(),
        ):
            if isinstance(field, QLineEdit):
                completer = QCompleter(names.get(name, []), field)
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
                field.setCompleter(completer)

    def _find(self) -> None:
        self._pause.stop()
        query = self._shown = self.query
        hits, total = self._index.find(query, MOST_SHOWN)
        self.listing.show_items(hits, 0)
        self._show_words()
        found = plural(total, "turn") + (f"; the first {MOST_SHOWN:,} are shown" if total > MOST_SHOWN else "")
        state = found if any(query) else "Search every broadcast in the project"
        self.count.setText(f"{state} · indexing…" if self._indexing.busy else state)
        for button in self._buttons:
            button.setEnabled(bool(hits))

    def _show_words(self) -> None:
        """The hit's whole turn. Its words have their times once its broadcast is open."""
        hit, editor, turn = self.listing.item, self.session.editor, None
        if hit:
            at = editor.rows.get(hit.turn) if editor and editor.id == hit.broadcast else None
            turn = editor.turns[at] if editor and at is not None else Turn(0, 0, text=hit.text)
        self._card.setVisible(turn is not None)
        self.words.show_turn(turn, self._shown.matches(turn.text) if turn else ())

    def _open_words(self) -> None:
        if hit := self.listing.item:
            self.listing.setFocus()
            self.session.open(hit.broadcast)
            self._show_words()

    def _seek(self, time: float) -> None:
        playback = self.session.playback
        if playback.playing and (hit := self.listing.item):
            playback.play_spans([Span(time, hit.end)], ONE_TURN)
        else:
            playback.place(time)

    def _cells(self, hit: Hit) -> tuple[str, ...]:
        """The words start shortly before the first match."""
        start = max(0, next((match.start for match in self._shown.matches(hit.text)), 0) - _LEAD_CHARACTERS)
        start = max(start, hit.text.find(" ", start, start + _LEAD_CHARACTERS) + 1) if start else 0
        labels = {
            name: variable_called(name).wording(value) for name, value in hit.labels.items() if value is not False
        }
        topic = str(hit.labels.get(Kind.TOPIC, ""))
        # The summary mark comes last, as it is the longest.
        others = " · ".join(labels[name] for name in sorted(labels, key=Kind.SUMMARY.__eq__) if name != Kind.TOPIC)
        return (
            hit.broadcast,
            clock(hit.start),
            hit.speaker,
            topic,
            others,
            f"…{hit.text[start:]}" if start else hit.text,
        )

    def _go_to_results(self) -> None:
        if self._pause.isActive():
            self._find()
        if self.listing.items:
            self.listing.setFocus()
            self.play()

    def _save_table(self) -> None:
        if self.listing.items and (
            name := QFileDialog.getSaveFileName(self, "Save the hits", "hits.csv", "CSV (*.csv)")[0]
        ):
            # The dialog has asked about a file that is there.
            job = Job(save_table, self.session.project, self._index, self.query, Path(name), overwrite=True)
            self.session.jobs.submit(job, title="Saving", lane=Lane.FILES, on_done=partial(self._say_saved, name))

    def _save_clips(self) -> None:
        if self.listing.items and (name := QFileDialog.getExistingDirectory(self, "Save the clips into")):
            what = self.session.project, self._index, self.query, Path(name)

            def job(overwrite: bool) -> Job[int]:
                return Job(save_clips, *what, overwrite=overwrite)

            submit_or_ask(self, self.session.jobs, job, REPLACING, "Saving", partial(self._say_saved, name))

    def _say_saved(self, place: str, count: int) -> None:
        self.session.said.emit(f"Saved {plural(count, 'hit')} to {place}")
