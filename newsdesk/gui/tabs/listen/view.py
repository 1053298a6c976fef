"""The Listen tab."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QMenu, QWidget

from newsdesk.core.cuts import Selection
from newsdesk.core.length import Length
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, ask, column, frame, row
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.listen.commands import EditCommands
from newsdesk.gui.tabs.listen.cut_panel import CutPanel
from newsdesk.gui.tabs.listen.keeping import SavedHeading
from newsdesk.gui.tabs.listen.length import LengthControl
from newsdesk.gui.tabs.listen.notices import Notices
from newsdesk.gui.tabs.listen.now_playing import NowPlaying
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.gui.tabs.listen.playlist import Playlist
from newsdesk.gui.tabs.listen.saving import EXPORTS, SummarySaver
from newsdesk.gui.tabs.listen.script.editor import ScriptEditor
from newsdesk.gui.tabs.listen.transport import SummaryTransport
from newsdesk.summary.editing import introduced

_SELECTIONS: tuple[Selection, ...] = get_args(Selection)


class ListenView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._play_when_ready = False
        self.transport, self.playlist = SummaryTransport(session.playback), Playlist()
        self.planner = Planner(session, lambda: self.isVisible() or self.transport.playing or self._play_when_ready)
        self.length, self._saver = LengthControl(), SummarySaver(session, self)
        self._commands = EditCommands(session, self.planner, self.playlist)
        self._bind_actions()
        self.now_playing, self.cut_panel = NowPlaying(self.transport, session), CutPanel(session.actions)
        self.heading, self.notices = SavedHeading(session, self.planner, self), Notices(session, self.planner)
        self.script = ScriptEditor(session, self.planner, self.transport, self.playlist, self.cut_panel)
        self.setLayout(
            column(
                self.heading, self._choices(), self.now_playing, self.notices, self.script, spacing=10, grow=self.script
            )
        )
        self.setFocusProxy(self.playlist)
        self.planner.planned.connect(self._show_lineup)
        self.transport.moved.connect(self._show_place)
        self.script.pointed.connect(self.now_playing.point_at)
        self.length.chosen.connect(self.planner.set_length)
        self.length.refused.connect(session.said)
        self.length.finished.connect(self.playlist.setFocus)
        self.playlist.selectionModel().currentChanged.connect(self._show_selected)
        self.playlist.dragged.connect(self._commands.move_to)
        self.cut_panel.trimmer.trimmed.connect(self._commands.trim)
        session.jobs.changed.connect(self.cut_panel.trimmer.look_for_waveform)
        self.cut_panel.added.connect(self._commands.add)
        self.planner.switched.connect(self._stop_waiting)
        session.summaries.play_wanted.connect(self._play_from_the_top)
        self._show_lineup()

    def toggle_play(self) -> None:
        if silence := self.transport.summary.silence:
            self._session.said.emit(f"There is nothing to play: {silence}")
        elif self.transport.summary.cuts or self._session.playback.playing:
            self.transport.toggle()
        else:
            self._play_when_ready = (self.planner.busy or bool(self.planner.awaited)) and not self._play_when_ready

    def play_summary(self) -> None:
        """Play from the start, as soon as there is a summary."""
        self._session.summaries.close()
        self._select("model")
        self._play_from_the_top()

    def showEvent(self, event: QShowEvent) -> None:
        self.planner.refresh()

    def _bind_actions(self) -> None:
        slots: dict[str, Callable[[], object]] = {
            "play_cut": lambda: self.script.play_from_caret(),
            "previous_story": partial(self._skip, -1),
            "next_story": partial(self._skip, 1),
            "full_story": lambda: self.transport.toggle_story(max(0, self.playlist.number)),
            "annotate": self._show_in_annotate,
            "shorter": partial(self.length.step, -1),
            "longer": partial(self.length.step, 1),
            "type_length": self.length.start_typing,
            **{selection: partial(self._select, selection) for selection in _SELECTIONS},
            **{f"save_{name}": partial(self._save, name) for name in EXPORTS},
        }
        self._session.actions.bind({f"listen.{name}": slot for name, slot in slots.items()})

    def _choices(self) -> QWidget:
        actions, group = self._session.actions, QButtonGroup(self)
        self._tabs = {name: actions.button(f"listen.{name}", name.title()) for name in _SELECTIONS}
        for button in self._tabs.values():
            button.setCheckable(True)
            group.addButton(button)
        self.markers = Choice("Whose marks", {})
        self.markers.hide()
        self.markers.activated.connect(lambda: self.planner.select("marked", self.markers.currentData()))
        self._digest = actions.button("listen.digest", "Digest…")
        self._keep = actions.button("listen.name", "Keep…")
        self._lock = actions.button("listen.lock", "Lock", picture="lock")
        self._lock.setCheckable(True)
        self._lock.clicked.connect(lambda: self._lock.setChecked(self.planner.is_locked))
        save, menu = Button("Save", picture="save", tip="Save or hand on this summary"), QMenu(self)
        menu.addActions([actions[f"listen.save_{name}"] for name in EXPORTS])
        save.setMenu(menu)
        save.setStyleSheet("QPushButton { padding-right: 22px }")
        keeping = self._lock, self._keep, self._digest, save
        layout = row(*self._tabs.values(), 12, self.markers, self.length, STRETCH, *keeping, spacing=4)
        layout.setStretchFactor(self.length, 4)
        return frame(layout)

    def _select(self, selection: Selection) -> None:
        if self.planner.is_locked:
            self._session.said.emit(f"Unlock the running order first ({self._session.actions.key_text('listen.lock')})")
        else:
            self.planner.select(selection)

    def _show_choices(self) -> None:
        session, planner = self._session, self.planner
        others = {name: f"{name}'s marks" for name in session.project.annotators() if name != session.annotator}
        self.markers.offer({None: f"My marks ({session.annotator})", **others})
        by_model, is_locked = planner.selection == "model", planner.is_locked
        self._tabs[planner.selection].setChecked(True)
        for widget in (*self._tabs.values(), self.markers):
            widget.setEnabled(not is_locked)
        self.markers.setVisible(planner.selection == "marked" and self.markers.count() > 1)
        self.markers.setCurrentIndex(max(0, self.markers.findData(planner.marker)))
        self.length.setVisible(by_model)
        self.length.setEnabled(by_model and not is_locked)
        length = Length(planner.lineup.summary.duration, "seconds") if is_locked else planner.length
        self.length.show_length(length, planner.lineup.running_time)
        self._lock.setChecked(is_locked)
        self._lock.set_text("Locked" if is_locked else "Lock")
        self._keep.setVisible(planner.saved is None)
        self._digest.set_text("Broadcasts…" if len(planner.broadcast_ids) > 1 else "Digest…")

    def _show_lineup(self) -> None:
        planner, lineup = self.planner, self.planner.lineup
        summary, by_model = lineup.summary, planner.selection == "model"
        self._show_choices()
        self.playlist.show_summary(summary, lineup.remark)
        self.cut_panel.show_spares(lineup.spares, by_model)
        self.transport.load(summary)
        self.now_playing.show_summary()
        self._commands.after_plan()
        self.script.show_lineup()
        self._show_selected()
        self._play_if_ready()

    def _play_from_the_top(self) -> None:
        self._play_when_ready = not self._session.blind
        self.planner.refresh()
        self._play_if_ready()

    def _play_if_ready(self) -> None:
        planner = self.planner
        if self._play_when_ready and not (planner.busy or planner.awaited):
            self._play_when_ready = False
            self.transport.go_to(0, play=True)

    def _show_place(self) -> None:
        transport, playlist = self.transport, self.playlist
        number, was = transport.written_number, playlist.heard
        begun = number >= 0 and not transport.detour and (transport.playing or transport.elapsed > 0)
        from_the_top = transport.playing and not playlist.sounding and transport.number == 0 and transport.elapsed < 0.5
        playlist.show_heard(number if transport.summary.audible else -1, transport.playing)
        if transport.playing:
            playlist.show_heard_word(number, transport.time if begun else None)
        # The selection follows the sound, unless the listener has moved it to work on another cut.
        moved_on = transport.playing and number != was == playlist.number and not self.cut_panel.underMouse()
        if (moved_on or from_the_top) and number != playlist.number and not self.script.is_in_use:
            playlist.set_selection(None)
            playlist.select(number)
        self.cut_panel.trimmer.show_playhead(transport.time if begun and playlist.number == number else None)

    def _show_selected(self) -> None:
        number, summary, cut = self.playlist.number, self.playlist.summary, self.playlist.cut
        self.now_playing.show_selected(cut)
        self.cut_panel.show_cut(cut, bool(cut and summary.cuts[introduced(summary, number)].pinned))

    def _skip(self, steps: int) -> None:
        self.transport.skip_story(steps)
        self.playlist.set_selection(None)
        self.playlist.select(self.transport.written_number)

    def _show_in_annotate(self) -> None:
        session, cut = self._session, self.playlist.cut
        if cut and session.open(cut.broadcast.id) and session.editor:
            # The cut's turn may be a part of one, split at a story for the summary alone.
            session.select(session.editor.index.counterpart(cut.turn.id, cut) or 0)
            session.show_tab(Tab.ANNOTATE)

    def _save(self, name: str) -> None:
        planner = self.planner
        question, detail = "Save it as it stands?", f"It still waits for the analysis of {', '.join(planner.awaited)}."
        if not planner.awaited or ask(self, question, detail, "Save without them", risky=True):
            self._saver.save(self.transport.summary, EXPORTS[name])

    def _stop_waiting(self) -> None:
        self._play_when_ready = False
