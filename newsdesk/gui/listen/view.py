"""The Listen tab."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QMenu, QWidget

from newsdesk.core.cuts import Selection
from newsdesk.gui.actions import Spec
from newsdesk.gui.listen.buttons import action_button
from newsdesk.gui.listen.commands import EditCommands
from newsdesk.gui.listen.digest_dialog import DigestDialog
from newsdesk.gui.listen.editor import Editor
from newsdesk.gui.listen.length import LengthControl
from newsdesk.gui.listen.now_playing import NowPlaying
from newsdesk.gui.listen.planner import Planner
from newsdesk.gui.listen.playlist import Playlist
from newsdesk.gui.listen.saving import OFFERS, Saving
from newsdesk.gui.listen.transport import Transport
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import Button, column, frame, label, row
from newsdesk.summary.editing import introduced

_SELECTIONS: dict[Selection, tuple[str, str]] = {
    "model": ("Model", "The model's summary"),
    "marked": ("Marked", "The marked summary"),
    "soundbites": ("Soundbites", "All soundbites"),
}


class ListenView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._play_when_ready = False
        self.planner, self.transport, self.playlist = Planner(session), Transport(session.playback), Playlist()
        self.length, self._saving = LengthControl(), Saving(session, self)
        self._commands = EditCommands(session, self.planner, self.playlist)
        self._add_actions()
        self.now_playing, self.editor = NowPlaying(self.transport, session.actions), Editor(session.actions)
        self.notice = label(wrap=True)
        self._banner = frame(row(self.notice, margins=(12, 6, 12, 6)), "banner")
        self._banner.hide()
        lists = row(self.playlist, self.editor, spacing=10)
        layout = column(self._choices(), self.now_playing, self._banner, lists, spacing=10)
        layout.setStretchFactor(lists, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.playlist)
        self.planner.keep_fresh_while(lambda: self.isVisible() or self.transport.playing or self._play_when_ready)
        self.planner.planned.connect(self._show_plan)
        self.transport.moved.connect(self._show_place)
        self.length.chosen.connect(lambda length, settled: self.planner.set_length(length, settled=settled))
        self.length.refused.connect(session.said)
        self.length.finished.connect(self.playlist.setFocus)
        self.playlist.selectionModel().currentChanged.connect(self._show_selected)
        self.playlist.doubleClicked.connect(self._play_selected)
        self.playlist.dragged.connect(self._commands.move_to)
        self.editor.trimmer.trimmed.connect(self._commands.trim)
        session.jobs.changed.connect(self.editor.trimmer.look_for_waveform)
        self.editor.added.connect(self._commands.add)
        session.opened.connect(self._stop_waiting)
        self._show_plan()

    def toggle_play(self) -> None:
        if self.transport.summary.cuts and not self.transport.summary.audible:
            self._session.said.emit("There is no recording to play")
        elif self.transport.summary.cuts or self._session.playback.playing:
            self.transport.toggle()
        else:
            self._play_when_ready = self.planner.busy and not self._play_when_ready

    def play_summary(self) -> None:
        """Play from the start, as soon as there is a summary."""
        self._play_when_ready = not self._session.blind
        self._select("model")

    def showEvent(self, event: QShowEvent) -> None:
        self.planner.refresh()

    def _add_actions(self) -> None:
        def add(name: str, title: str, key: str, group: str, slot: Callable[[], object]) -> None:
            self._session.actions.add(Spec(f"listen.{name}", title, key, f"Listen/{group}", "listen"), slot)

        add("play_cut", "Play from this cut", "Return", "play", self._play_selected)
        add("previous_story", "Previous story", "Left", "play", lambda: self._skip(-1))
        add("next_story", "Next story", "Right", "play", lambda: self._skip(1))
        add("full_story", "Hear the full story, or go back", "F", "play", self._toggle_story)
        add("annotate", "Show this cut in Annotate", "A", "play", self._show_in_annotate)
        for key, (selection, (_, title)) in enumerate(_SELECTIONS.items(), 1):
            add(selection, title, str(key), "choose", partial(self._select, selection))
        add("shorter", "Shorter summary", "-", "choose", lambda: self.length.step(-1))
        add("longer", "Longer summary", "+", "choose", lambda: self.length.step(1))
        add("type_length", "Type a length", "L", "choose", self._type_length)
        add("digest", "Digest of several broadcasts…", "D", "choose", self._ask_digest)
        self._commands.add_actions(add)
        for name, offer in OFFERS.items():
            title = f"Save {offer.title if name == 'labels' else offer.title.lower()}…"
            add(f"save_{name}", title, "Ctrl+S" if name == "sound" else "", "save", partial(self._save, name))

    def _choices(self) -> QWidget:
        actions, group = self._session.actions, QButtonGroup(self)
        self._tabs = {name: action_button(actions, f"listen.{name}", text) for name, (text, _) in _SELECTIONS.items()}
        for button in self._tabs.values():
            button.setCheckable(True)
            group.addButton(button)
        self.markers = QComboBox()
        self.markers.setAccessibleName("Whose marks")
        self.markers.hide()
        self.markers.activated.connect(lambda: self.planner.select("marked", self.markers.currentData()))
        self._digest = action_button(actions, "listen.digest", "Digest…")
        save, menu = Button("Save", picture="save", tip="Save or hand on this summary"), QMenu(self)
        menu.addActions([actions[f"listen.save_{name}"] for name in OFFERS])
        save.setMenu(menu)
        save.setStyleSheet("QPushButton { padding-right: 22px }")
        layout = row(*self._tabs.values(), 12, self.markers, self.length, None, self._digest, save, spacing=4)
        layout.setStretchFactor(self.length, 4)
        return frame(layout)

    def _select(self, selection: Selection) -> None:
        session = self._session
        others = [name for name in session.project.annotators() if name != session.annotator]
        self.markers.clear()
        for text, marker in (
            (f"My marks ({session.annotator})", None),
            *((f"{name}'s marks", name) for name in others),
        ):
            self.markers.addItem(text, marker)
        self.planner.select(selection)

    def _show_plan(self) -> None:
        planner, plan = self.planner, self.planner.plan
        summary, by_model = plan.summary, planner.selection == "model"
        self._tabs[planner.selection].setChecked(True)
        self.markers.setVisible(planner.selection == "marked" and self.markers.count() > 1)
        self.markers.setCurrentIndex(max(0, self.markers.findData(planner.marker)))
        self.length.setVisible(by_model)
        self.length.setEnabled(by_model)
        self.length.show_length(planner.length, plan.running_time)
        self._digest.setText(f"Digest of {len(planner.others) + 1}…" if planner.others else "Digest…")
        self.playlist.show_summary(summary, plan.remark)
        self.editor.show_spares(plan.spares, by_model)
        self.transport.load(summary)
        self.now_playing.show_summary()
        self._commands.after_plan()
        self._show_selected()
        count = summary.pins_left_out
        pins = "A pinned cut does" if count == 1 else f"{count} pinned cuts do"
        self.notice.setText(f"{pins} not fit into this length. Make the summary longer, or unpin something.")
        self._banner.setVisible(count > 0)
        if self._play_when_ready and not planner.busy and (summary.cuts or plan.remark):
            self._play_when_ready = False
            self.transport.go_to(0, play=True)

    def _show_place(self) -> None:
        transport, playlist = self.transport, self.playlist
        cut, was = transport.cut, playlist.heard[0]
        begun = cut is not None and not transport.detour and (transport.playing or transport.elapsed > 0)
        sentence = sum(each.start <= transport.time for each in cut.sentences[1:]) if cut and begun else -1
        from_the_top = transport.playing and not playlist.sounding and transport.number == 0 and transport.elapsed < 0.5
        playlist.show_heard(transport.number if transport.summary.audible else -1, sentence, transport.playing)
        # The selection follows the sound, unless the listener has moved it to work on another cut.
        moved_on = transport.playing and transport.number != was == playlist.number and not self.editor.underMouse()
        if moved_on or from_the_top:
            playlist.select(transport.number)
        self.editor.trimmer.show_playhead(transport.time if begun and playlist.number == transport.number else None)

    def _show_selected(self) -> None:
        number, summary = self.playlist.number, self.playlist.cuts.summary
        cut = summary.cuts[number] if number >= 0 else None
        self.editor.show_cut(cut, bool(cut and summary.cuts[introduced(summary, number)].pinned))

    def _play_selected(self) -> None:
        self.transport.go_to(self.playlist.number, play=True)

    def _skip(self, steps: int) -> None:
        self.transport.skip_story(steps)
        self.playlist.select(self.transport.number)

    def _toggle_story(self) -> None:
        self.transport.toggle_story(max(0, self.playlist.number))

    def _show_in_annotate(self) -> None:
        if self.playlist.number >= 0:
            cut = self.playlist.cuts.summary.cuts[self.playlist.number]
            if self._session.open(cut.broadcast.id, cut.turn.id):
                self._session.tab_wanted.emit("annotate")

    def _type_length(self) -> None:
        self.length.field.setFocus()
        self.length.field.selectAll()

    def _ask_digest(self) -> None:
        if self._session.desk:
            names = self._session.project.broadcast_ids()
            dialog = DigestDialog(self, names, self._session.desk.id, self.planner.others)
            dialog.accepted.connect(lambda: self.planner.set_others(dialog.others))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _save(self, name: str) -> None:
        self._saving.save(self.transport.summary, OFFERS[name])

    def _stop_waiting(self) -> None:
        self._play_when_ready = False
