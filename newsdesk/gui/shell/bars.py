"""The window's top and bottom: tabs and transport; saving, messages and jobs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QProgressBar, QTabBar, QWidget

from newsdesk.audio.play.player import SPEEDS
from newsdesk.core.span import clock
from newsdesk.gui.kit.widgets import STRETCH, Choice, ShortenedLabel, label, named, row, set_look, timer, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.timeline.scene import TimelineState

MESSAGE_MILLISECONDS = 9000


class Header(QWidget):
    def __init__(self, timeline_state: TimelineState) -> None:
        super().__init__()
        self._session = session = timeline_state.session
        self._timeline_state, self._playback, actions = timeline_state, session.playback, session.actions
        self.tabs = named(QTabBar(expanding=False, usesScrollButtons=False), "Views")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name in Tab:
            self.tabs.setTabToolTip(self.tabs.addTab(name.title()), actions.tip(f"tab.{name}"))
        self.play = actions.button("play", look="primary", picture="play")
        self.play.setFixedWidth(44)
        self.time = label()
        figures = QFont(self.font())
        figures.setFeature(QFont.Tag("tnum"), 1)
        self.time.setFont(figures)
        self.time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("0:00:00 / 0:00:00") + 6)
        self.speed = Choice("Playback speed", {speed: f"{speed:g}×" for speed in SPEEDS})
        self.speed.setToolTip(f"{actions.tip('slower')}, {actions.tip('faster').lower()}")
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.activated.connect(lambda index: self._playback.set_speed(SPEEDS[index]))
        self.setLayout(row(self.tabs, STRETCH, self.play, self.time, self.speed))
        self._duration = 0.0
        self.tabs.currentChanged.connect(self._tab_clicked)
        session.tab_changed.connect(lambda: self.tabs.setCurrentIndex(list(Tab).index(session.tab)))
        timeline_state.changed.connect(self._measure)
        self._playback.moved.connect(self._show_time)
        self._playback.state_changed.connect(self._show_state)
        self._show_state()

    def _tab_clicked(self, index: int) -> None:
        if (tab := list(Tab)[index]) != self._session.tab:
            self._session.show_tab(tab)

    def _measure(self) -> None:
        self._duration = self._timeline_state.duration
        self._show_time()

    def _show_time(self) -> None:
        self.time.setText(f"{clock(self._playback.time)} / {clock(self._duration)}")

    def _show_state(self) -> None:
        self.play.set_picture("pause" if self._playback.playing else "play")
        self.speed.setCurrentText(f"{self._playback.player.speed:g}×")


class StatusLine(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.saved, self.message, self.job = label(), ShortenedLabel(), label(look="muted")
        self.saved.setFixedWidth(self.fontMetrics().horizontalAdvance("Not saved") + 8)
        self._bar = named(QProgressBar(textVisible=False, maximum=100), "Progress of the background job")
        self._bar.setFixedWidth(90)
        self.cancel = session.actions.button("cancel", "Cancel", look="flat")
        who = session.actions.button("annotator", session.annotator[:30], look="flat", picture="person")
        parts = self.saved, self.message, self.job, self._bar, self.cancel, who
        self.setLayout(row(*parts, margins=(16, 0, 8, 2), grow=self.message))
        self._fade = timer(self, MESSAGE_MILLISECONDS, self.message.clear)
        session.said.connect(self._say)
        session.saver.state_changed.connect(self._show_saving)
        session.jobs.changed.connect(self._show_jobs)
        self._show_saving()
        self._show_jobs()

    def _say(self, line: str) -> None:
        self.message.setText(line)
        self.message.setToolTip(tooltip(line))
        self._fade.start()

    def _show_saving(self) -> None:
        saver = self._session.saver
        self.saved.setText("Saved" if saver.saved else "Not saved" if saver.error else "Saving…")
        set_look(self.saved, "error" if saver.error else "muted")

    def _show_jobs(self) -> None:
        tasks = self._session.jobs.titled
        for widget in (self.job, self._bar, self.cancel):
            widget.setVisible(bool(tasks))
        if tasks:
            task = tasks[0]
            doing = f": {task.doing[:1].lower()}{task.doing[1:]}" if task.doing not in ("", task.title) else ""
            more = f" · {len(tasks) - 1} more" if len(tasks) > 1 else ""
            shortened = self.fontMetrics().elidedText(task.title + doing, Qt.TextElideMode.ElideMiddle, 360)
            self.job.setText(f"{shortened} {task.done:.0%}{more}")
            self._bar.setValue(round(100 * task.done))
