"""Statistics: who was heard on what, as charts and a table that lead to the turns."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.evaluation.report.picture import Picture, Spot
from newsdesk.evaluation.statistics.airtime import Group, headings
from newsdesk.evaluation.statistics.bars import Chart
from newsdesk.evaluation.statistics.turns import Selection
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, ShortenedLabel, column, frame, label, named, row, splitter, timer, tooltip
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.statistics.bar_plot import BarPlot
from newsdesk.gui.tabs.statistics.panel import Panel
from newsdesk.gui.tabs.statistics.saving import ask_and_save
from newsdesk.gui.tabs.statistics.turn_list import TurnList
from newsdesk.jobs.job import Job, Relay
from newsdesk.workflows.statistics.counting import Question
from newsdesk.workflows.statistics.overview import Look, Overview, overview

# Each page's title and chart, by the name of its action.
PAGES = {
    "airtime": ("Airtime", Chart.AIRTIME),
    "lengths": ("Soundbites", Chart.LENGTHS),
    "time": ("Over time", Chart.TIME),
    "table": ("Table", None),
}
_RESIZING_PAUSE_MILLISECONDS = 120
# After this long, figures that answer an earlier question are taken away.
_PATIENCE_MILLISECONDS = 1500
_FIGURE_WIDTH = 104
# By the unit of a chart that has nothing else to say.
_EXPLANATIONS = {
    "seconds": "The summed length of the turns. Shares are of the coded time.",
    "share": "Each bar's coded time counts as 100%.",
    "turns": "How many turns have each length.",
}


class StatisticsView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        self.overview: Overview | None = None
        self._counting = JobSlot(session.jobs, Lane.STATISTICS)
        # What the job at work was asked, and whether it must be asked again when it ends.
        self._asked: Question | None = None
        self._is_outdated = False
        # That for which the chart was last drawn.
        self._size = QSize()
        # What the table's rows answer.
        self._tabled = Question()
        self._pause = timer(self, 0, self._count)
        self._patience = timer(self, _PATIENCE_MILLISECONDS, partial(self._say_instead, "Counting…"))
        self.tabs = named(QTabBar(expanding=False, usesScrollButtons=False), "Statistics pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.panel, self.plot, self.turns = Panel(session), BarPlot(), TurnList(session)
        self.table: Listing[Group] = Listing("Airtime", {}, self._cells)
        self.shares = named(QCheckBox("As shares"), "As shares")
        self.title, self.caption = ShortenedLabel(look="heading"), ShortenedLabel(look="muted")
        self.message = label("Counting…", "muted", wrap=True)
        self._save_chart = actions.button("statistics.save_chart", "Save chart…")
        self._pages = QStackedWidget()
        self._lay_out()

        actions.bind(
            {
                **{f"statistics.page.{page}": partial(self._show_page, at) for at, page in enumerate(PAGES)},
                "statistics.by": partial(self.panel.first.setFocus, Qt.FocusReason.TabFocusReason),
                "statistics.shares": self.shares.click,
                "statistics.model": self.panel.use_model.click,
                "statistics.open": self._enter,
                "statistics.replay": self.turns.play,
                "statistics.save_chart": self._ask_for_chart,
                "statistics.save_table": self._ask_for_table,
                "statistics.save_turns": self._ask_for_turns,
            }
        )
        for signal in (self.tabs.currentChanged, self.panel.changed):
            signal.connect(self._ask_anew)
        for signal in (self.shares.toggled, theme.changed, session.broadcasts_changed):
            signal.connect(self.refresh)
        session.codebook_changed.connect(self._ask_anew)
        session.model_changed.connect(self._follow_model)
        self._counting.changed.connect(self._counting_changed)
        self.plot.resized.connect(self._follow_size)
        self.plot.pointed.connect(self._describe)
        self.plot.opened.connect(self._open_spot)
        self.plot.space_pressed.connect(self.toggle_play)
        self.table.row_chosen.connect(self._open_row)

    @property
    def chart(self) -> Chart | None:
        return list(PAGES.values())[self.tabs.currentIndex()][1]

    @property
    def is_counting(self) -> bool:
        return self._counting.busy or self._pause.isActive()

    def toggle_play(self) -> None:
        self.turns.toggle_play()

    def refresh(self) -> None:
        self._pause.start(0)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def _lay_out(self) -> None:
        actions = self._session.actions
        for page, (title, _) in PAGES.items():
            self.tabs.setTabToolTip(self.tabs.addTab(title), actions.tip(f"statistics.page.{page}"))
        self.shares.setToolTip(tooltip(actions.tip("statistics.shares")))
        self.shares.hide()
        # Or its coming and going would resize the chart, and have it drawn twice.
        policy = self.shares.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.shares.setSizePolicy(policy)
        self.table.setProperty("look", "flat")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for widget in (self.message, self.plot, self.table):
            self._pages.addWidget(widget)
        self.setFocusProxy(self.message)
        parts = row(self.title, self.shares, grow=self.title), self.caption, 4, self._pages
        card = frame(column(*parts, spacing=1, margins=(14, 10, 14, 8), grow=self._pages), "card")
        halves = splitter(card, self.turns, (460, 170), handle=4)
        halves.setOrientation(Qt.Orientation.Vertical)
        table = actions.button("statistics.save_table", "Save table…")
        turns = actions.button("statistics.save_turns", "Export every turn…")
        bar = row(self.tabs, STRETCH, self._save_chart, table, turns, spacing=6)
        self.setLayout(column(bar, row(halves, self.panel, grow=halves), spacing=6))

    def _show_page(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        self.setFocus()

    def _ask_anew(self) -> None:
        self.turns.clear()
        self.plot.mark(None)
        self.refresh()

    def _follow_size(self) -> None:
        if self._pages.size() != self._size:
            self._pause.start(_RESIZING_PAUSE_MILLISECONDS)

    def _follow_model(self) -> None:
        if self.panel.use_model.isChecked():
            self.refresh()

    def _count(self) -> None:
        """A job at work is let finish, as another process would take longer to start, unless it reads other labels."""
        if not self.isVisible():
            return
        self.panel.offer_names()
        question = self.panel.question
        self._is_outdated = bool(self._counting.busy and self._asked and _labels(self._asked) == _labels(question))
        if not self._is_outdated:
            self._size = self._pages.size()
            size, scale = (self._size.width(), self._size.height()), self.devicePixelRatioF()
            look = Look(
                self.chart, self.shares.isChecked(), size, scale, theme.colours, self.panel.filter.currentData()
            )
            self._asked = question
            self._patience.start()
            job = Job(overview, self._session.project, question, look, counted=Relay(self._show_figures))
            self._counting.submit(job, self._show_picture, "Counting", self._fail)

    def _counting_changed(self) -> None:
        if self._counting.busy:
            return
        was_cancelled, self._asked = self._asked is not None, None
        self._patience.stop()
        if not was_cancelled:
            if self._is_outdated:
                self._count()
        elif self.panel.use_model.isChecked():
            self.panel.use_model.setChecked(False)
        else:
            self._say_instead(
                "Counting was cancelled. It goes on when you next open this tab or change what is counted."
            )

    def _show_figures(self, found: Overview) -> None:
        if self._is_outdated:
            return
        self._patience.stop()
        self.overview, bars = found, found.bars
        self.panel.show_overview(found)
        self.title.setText(found.title)
        self.shares.setVisible(bool(bars and bars.series and bars.chart is not Chart.LENGTHS))
        self._save_chart.setEnabled(bool(bars and bars.parts))
        self._describe(None)
        if not (bars.parts if bars else found.groups):
            self._say(_why_empty(found))
        elif not bars:
            self._show_table(found)

    def _show_picture(self, picture: Picture | None) -> None:
        self._asked = None
        if picture and self.overview and self.overview.bars and not self._is_outdated:
            self.plot.show_bars(self.overview.bars, picture)
            self._turn_to(self.plot)

    def _show_table(self, found: Overview) -> None:
        titles, names = headings(found.question.by, found.question.use_model), len(found.question.by)
        self._tabled = found.question
        self.table.align_figures(range(names, len(titles)))
        self.table.show_items(found.groups, self.table.row if self.turns.listing.items else -1, titles)
        spare = self._pages.width() - 16 - _FIGURE_WIDTH * (len(titles) - names)
        for at in range(len(titles)):
            self.table.setColumnWidth(at, spare // names if at < names else _FIGURE_WIDTH)
        self._turn_to(self.table)

    def _fail(self, error: NewsdeskError) -> None:
        self._asked = None
        self._say_instead(f"Nothing can be counted. {error}")
        self._session.failed.emit(error)

    def _say_instead(self, text: str) -> None:
        """In place of every figure."""
        self.overview = None
        for widget in (self.title, self.caption):
            widget.clear()
        self.panel.coverage.hide()
        self.shares.hide()
        self._save_chart.setEnabled(False)
        self._say(text)

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._turn_to(self.message)

    def _turn_to(self, page: QWidget) -> None:
        had_focus = self.hasFocus()
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        if had_focus:
            page.setFocus()

    def _cells(self, group: Group) -> list[str]:
        return group.texts(self._tabled.by, self._session.variables, self._tabled.use_model)

    def _describe(self, spot: Spot | None) -> None:
        if spot:
            part = self.plot.part(spot)
            line = f"{part.title}: {part.figures}"
        elif (found := self.overview) and found.bars:
            line = found.bars.caption or _EXPLANATIONS[found.bars.unit]
        elif found and found.group_count > len(found.groups):
            line = f"The first {len(found.groups):,} of {found.group_count:,} rows. Saving the table gives them all."
        else:
            line = _EXPLANATIONS["seconds"] if found else ""
        self.caption.setText(line)
        self.plot.setAccessibleDescription(line)

    def _open_spot(self, spot: Spot) -> None:
        if self.overview:
            part = self.plot.part(spot)
            self.plot.mark(part.selection)
            self.turns.show_turns(part.title, self.overview.question, part.selection)
            self.turns.listing.setFocus()

    def _open_row(self) -> None:
        question = self._tabled
        if group := self.table.item:
            chosen = Selection({name: [level] for name, level in zip(question.by, group.levels, strict=True)})
            title = ", ".join(self._cells(group)[: len(question.by)])
            self.turns.show_turns(title, question, chosen.within(question.selection))

    def _enter(self) -> None:
        if self.table.hasFocus():
            self._open_row()
            self.turns.listing.setFocus()
        else:
            self.turns.open_in_annotate()

    def _ask_for_chart(self) -> None:
        if self._save_chart.isEnabled() and self.overview:
            question, stem = self.panel.question, self.title.text().lower()
            ask_and_save(self, self._session, stem, question, self.chart, self.shares.isChecked())

    def _ask_for_table(self) -> None:
        """Of what the page shows."""
        question = self.panel.question
        if (shown := question.for_chart(self.chart)).by:
            question = shown
        ask_and_save(self, self._session, f"airtime by {' and '.join(question.by)}", question)

    def _ask_for_turns(self) -> None:
        question = self.panel.question._replace(by=(), selection=Selection())
        ask_and_save(self, self._session, f"every turn of {self._session.project.folder.name}", question)


def _labels(question: Question) -> tuple[str | None, bool]:
    return question.annotator, question.use_model


def _why_empty(found: Overview) -> str:
    if found.bars and found.bars.chart is Chart.TIME and found.coverage.turns:
        return "None of these broadcasts has a date."
    if found.coverage.unselectable and not found.question.use_model:
        names = " and ".join(found.question.selection.where)
        return f"No turn is coded so yet. Code {names} in Annotate, or let the model fill the gaps."
    return "There are no such turns."
