"""The script with the transcript beside it, and all that is done to their selected words."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from newsdesk.audio.render.clips import Clip
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.sound import Moment
from newsdesk.core.span import clock
from newsdesk.gui.kit.widgets import Choice, column, frame, row, splitter
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.clipping import Clipper, Selected
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.gui.tabs.listen.playlist import Playlist
from newsdesk.gui.tabs.listen.script.controls import SelectionBar, show_menu
from newsdesk.gui.tabs.listen.script.paragraph import Look
from newsdesk.gui.tabs.listen.script.retyping import Retyping
from newsdesk.gui.tabs.listen.script.transcript import Finder, Transcript
from newsdesk.gui.tabs.listen.script.word_list import Place, WordList
from newsdesk.gui.tabs.listen.transport import SummaryTransport
from newsdesk.summary import word_editing
from newsdesk.summary.cut.excerpts import Excerpt
from newsdesk.summary.cut.pauses import LEAD_IN
from newsdesk.summary.summary import Summary, why_silent

WordEditing = Callable[[SummaryEdits, Summary, Sequence[Excerpt]], SummaryEdits]
_OWNER = "listen.transcript"


class ScriptEditor(QWidget):
    """`panel` stands beside the script while the transcript is closed."""

    # The caret or a selection was put in the transcript; carries the `Moment`.
    pointed = Signal(object)

    def __init__(
        self, session: Session, planner: Planner, transport: SummaryTransport, playlist: Playlist, panel: QWidget
    ) -> None:
        super().__init__()
        self._session, self._planner, self._transport, self._panel = session, planner, transport, panel
        self.playlist, self.transcript = playlist, Transcript()
        self._retyping = Retyping(session, planner)
        self._clipper = Clipper(session, self, "listen", partial(self._selected, as_heard=True))
        # Words that were just added, to be shown once they are in the script.
        self._added: Excerpt | None = None
        self._bind_actions()
        self._lay_out()
        for view in (playlist, self.transcript):
            view.selected.connect(partial(self._follow_selection, view))
            view.menu_wanted.connect(partial(show_menu, session.actions, view))
            view.opened.connect(self._open)
            view.delete_pressed.connect(partial(self.strike, forwards=True))
        playlist.word_clicked.connect(lambda place: self._go_to(place, play=False))
        self.transcript.word_clicked.connect(self._follow_click)
        playlist.selectionModel().currentChanged.connect(self._follow_cut)
        session.playback.ticked.connect(self._follow_sound)
        session.playback.state_changed.connect(self._follow_sound)
        self._show_selection()

    @property
    def view(self) -> WordList:
        """The one that the keys work on."""
        if self.playlist.selection or not self._side.isVisible():
            return self.playlist
        has_focus = self.window().focusWidget() in (self.transcript, self.finder, self.broadcasts)
        return self.transcript if has_focus or self.transcript.selection else self.playlist

    @property
    def is_in_use(self) -> bool:
        """Whether the script must stay where it is, though the sound moves on."""
        return bool(self.playlist.selection) or isinstance(self.window().focusWidget(), QLineEdit)

    def show_lineup(self) -> None:
        """Call it after the playlist has the summary."""
        self.playlist.show_struck(self._planner.edits.struck)
        self._show_selection()
        self._show_transcript(self.transcript.broadcast.id)
        if (added := self._added) and not self._planner.busy:
            self._added, summary = None, self._planner.lineup.summary
            own = (n for n, cut in enumerate(self.playlist.summary.cuts) if cut.broadcast.id == added.broadcast.id)
            if holding := [number for number in own if self.playlist.summary.cuts[number].overlap(added)]:
                self.playlist.select(holding[0])
            if summary.asked and summary.duration > summary.asked:
                lengths = clock(round(summary.duration)), clock(round(summary.asked))
                self._session.said.emit("What you have kept and pinned lasts {}, which is over {}".format(*lengths))

    def play_from_caret(self) -> None:
        view = self.view
        if view.number < 0:
            return
        place = _place_in(view)
        if view is self.playlist:
            self._go_to(place or Place(view.number, 0), play=True)
        elif sound := self.transcript.broadcast.sound:
            start = _time_at(view, place or Place(view.number, 0))
            self._session.playback.play_clips([Clip.of(sound, start, math.inf)], owner=_OWNER)
        else:
            self._session.said.emit(f"{self.transcript.broadcast.id} {why_silent(self.transcript.broadcast)}")

    def strike(self, *, forwards: bool = False) -> None:
        """The selected words, or else the one beside the caret. Struck words are restored."""
        view = self.view
        if (caret := view.caret) and not view.selection:
            looks = view.looks(caret.row)
            beside = range(caret.word, len(looks)) if forwards else reversed(range(caret.word))
            if (word := next((number for number in beside if not looks[number] & Look.STRUCK), None)) is not None:
                view.select_words(caret.row, range(word, word + 1))
        if view.is_selection_struck:
            self._edit("restoring words", word_editing.restore)
        else:
            self._edit("striking words", word_editing.strike)

    @property
    def _is_playing_transcript(self) -> bool:
        return self._session.playback.playing and self._session.playback.owner == _OWNER

    def _selected(self, *, as_heard: bool = False) -> Selected:
        return self.transcript.quotes() if self.view is self.transcript else self.playlist.excerpts(as_heard=as_heard)

    def _bind_actions(self) -> None:
        slots: dict[str, Callable[[], object]] = {
            "strike": self.strike,
            "restore": partial(self._edit, "restoring words", word_editing.restore),
            "keep_only": partial(self._edit, "keeping only some words", word_editing.keep_only),
            "add_words": self._add,
            "correct": lambda: self._retyping.correct(self.view),
            "speaker": lambda: self._retyping.rename(self.view),
            "title": lambda: self._retyping.retitle(self.view),
            "transcript": self._switch_transcript,
            "find": self._start_finding,
            "words.previous": lambda: self.view.move_caret(-1),
            "words.next": lambda: self.view.move_caret(1),
            "words.select_previous": lambda: self.view.move_caret(-1, selecting=True),
            "words.select_next": lambda: self.view.move_caret(1, selecting=True),
        }
        self._session.actions.bind({f"listen.{name}": slot for name, slot in slots.items()})
        self._session.actions.bind({"focus.main": self._deselect})

    def _lay_out(self) -> None:
        self._bar = SelectionBar(self._session.actions)
        self.broadcasts = Choice("Whose transcript", {})
        self.broadcasts.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.broadcasts.activated.connect(lambda: self._show_transcript(self.broadcasts.currentData()))
        self.finder = Finder(self.transcript)
        top = row(self.broadcasts, self.finder, spacing=6)
        for half in range(2):
            top.setStretch(half, 1)
        self._side = frame(column(top, self.transcript, spacing=6))
        self._side.hide()
        texts = splitter(self.playlist, self._side, (1000, 900), handle=10)
        lists = row(texts, self._panel, spacing=10, grow=texts)
        self.setLayout(column(lists, self._bar, spacing=6, grow=lists))

    def _edit(self, title: str, change: WordEditing) -> None:
        view, selected = self.view, self._selected()

        def store(words: list[Excerpt]) -> None:
            before = self._planner.edits
            if (after := change(before, self.playlist.summary, words)) == before:
                self._session.said.emit("That changes nothing in the summary")
            else:
                self._added = words[0] if change is word_editing.add else None
                self._planner.store(after, title)
                self.playlist.show_struck(self._planner.edits.struck)

        if selected:
            last, words = view.selection[-1]
            view.set_selection(Place(last, words.stop))
        self._clipper.find(selected, store)

    def _add(self) -> None:
        if self.view.selection or self._side.isVisible():
            self._edit("adding words", word_editing.add)
        else:
            self._session.actions["listen.transcript"].trigger()

    def _go_to(self, place: Place, *, play: bool) -> None:
        self._transport.go_to_written(place.row, _time_at(self.playlist, place), play=play)

    def _open(self, part: str) -> None:
        self._session.actions["listen.play_cut" if part == "margin" else f"listen.{part}"].trigger()

    def _deselect(self) -> None:
        for view in (self.playlist, self.transcript):
            view.set_selection(None)

    def _switch_transcript(self) -> None:
        is_open = self._session.actions["listen.transcript"].isChecked()
        self._panel.setVisible(not is_open)
        self._side.setVisible(is_open)
        if layout := self.layout():
            layout.activate()
        self._deselect()
        self._show_transcript("")
        self._show_cut_in_transcript()
        (self.transcript if is_open else self.playlist).setFocus()

    def _start_finding(self) -> None:
        if not self._side.isVisible():
            self._session.actions["listen.transcript"].trigger()
        self.finder.setFocus()
        self.finder.selectAll()

    def _show_transcript(self, broadcast_id: str) -> None:
        if self._side.isVisibleTo(self):
            known = {each.id: each for each in self._planner.lineup.transcripts}
            broadcast = known.get(broadcast_id) or next(iter(known.values()), Broadcast(""))
            self.broadcasts.offer({name: name for name in known}, broadcast.id)
            self.broadcasts.setEnabled(len(known) > 1)
            self.transcript.show_broadcast(broadcast, self.playlist.summary.cuts)

    def _follow_cut(self) -> None:
        """When the listener, and not a new plan or the sound, goes to another cut."""
        if self.playlist.hasFocus() and not (self.playlist.is_changing or self._transport.playing):
            self._show_cut_in_transcript()

    def _show_cut_in_transcript(self) -> None:
        if self._side.isVisibleTo(self) and (cut := self.playlist.cut):
            self._show_transcript(cut.broadcast.id)
            self.transcript.go_to(cut)

    def _follow_sound(self) -> None:
        """The summary's own place is shown by the transport. This is for all else that plays."""
        playback, player, cuts = self._session.playback, self._session.playback.player, self.playlist.summary.cuts
        position = player.position if playback.playing and self.isVisible() else None
        sound, time = (player.clips[position.index].sound, position.time) if position else (None, None)
        if not self._transport.playing:
            holding = (n for n, cut in enumerate(cuts) if time and cut.contains(time) and cut.broadcast.sound == sound)
            self.playlist.show_heard_word(next(holding, -1), time)
        if self._side.isVisible():
            is_its = sound == self.transcript.broadcast.sound
            self.transcript.follow(time if is_its else None, reveal=self._is_playing_transcript)

    def _follow_selection(self, view: WordList) -> None:
        """Only one of the two has words selected."""
        other = self.transcript if view is self.playlist else self.playlist
        if other.selection and (view.selection or (view.caret and view.hasFocus())):
            other.set_selection(None)
        place = _place_in(view)
        if view is self.transcript and place and (sound := self.transcript.broadcast.sound):
            self.pointed.emit(Moment(sound, _time_at(view, place)))
        self._show_selection()

    def _show_selection(self) -> None:
        self._bar.show_selection(self.view)

    def _follow_click(self) -> None:
        if self._is_playing_transcript:
            self.play_from_caret()


def _place_in(view: WordList) -> Place | None:
    return Place(view.selection[0][0], view.selection[0][1].start) if view.selection else view.caret


def _time_at(view: WordList, place: Place) -> float:
    paragraph = view.paragraphs[place.row]
    if not place.word:
        return paragraph.span.start
    before = paragraph.words[place.word - 1].end
    return max(before, paragraph.words[place.word].start - LEAD_IN) if place.word < len(paragraph.words) else before
