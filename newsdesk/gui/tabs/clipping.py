"""Plays selected words, or saves them as a clip, from whichever tab they are in."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from newsdesk.audio.render.clips import Clip, offsets
from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.dialogs.confirmation import REPLACING, submit_or_ask
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.transport import ONE_TURN
from newsdesk.jobs.job import Job
from newsdesk.storage.names import legible_name
from newsdesk.summary.cut.excerpts import Excerpt, Quote, clips_of, excerpt_of
from newsdesk.summary.summary import opening_words
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.words import text_of, timed_words

Selected = Sequence[Quote | Excerpt]
NOTHING_SELECTED = "Select some words first: drag over them, or hold Shift and press →"
_TYPES = {"WAV (*.wav)": ".wav", "MP3 (*.mp3)": ".mp3", "M4A (*.m4a)": ".m4a", "FLAC (*.flac)": ".flac"}


class Clipper(QObject):
    """Binds a tab's actions that play, save and copy what is `selected`."""

    _found = Signal(object, object)
    # Where the last clip went, from any tab.
    _folder = Path.home()

    def __init__(self, session: Session, view: QWidget, tab: str, selected: Callable[[], Selected]) -> None:
        super().__init__(view)
        self._session, self._view, self._selected = session, view, selected
        self._pool = ThreadPoolExecutor(1, "excerpts")
        self._found.connect(self._take, Qt.ConnectionType.QueuedConnection)
        slots = {"play": self._play, "save": self._save, "copy": self._copy}
        session.actions.bind({f"{tab}.words.{name}": slot for name, slot in slots.items()})

    def find(self, selected: Selected, then: Callable[[list[Excerpt]], object]) -> None:
        """Find the words' sound. That is done on a thread if the recording must be read."""

        def excerpts() -> list[Excerpt]:
            return [excerpt_of(each) if isinstance(each, Quote) else each for each in selected]

        def hand_back(future: "Future[list[Excerpt]]") -> None:
            # The window may have closed meanwhile.
            with suppress(RuntimeError):
                self._found.emit(future.result, then)

        if not selected:
            self._session.said.emit(NOTHING_SELECTED)
        elif any(isinstance(each, Quote) for each in selected):
            self._pool.submit(excerpts).add_done_callback(hand_back)
        else:
            self._take(excerpts, then)

    def _take(self, excerpts: Callable[[], list[Excerpt]], then: Callable[[list[Excerpt]], object]) -> None:
        try:
            then(excerpts())
        except NewsdeskError as error:
            self._session.said.emit(str(error))

    def _play(self) -> None:
        self.find(self._selected(), lambda found: self._session.playback.play_clips(clips_of(found), owner=ONE_TURN))

    def _save(self) -> None:
        self.find(self._selected(), lambda found: self._ask_path(clips_of(found), found))

    def _copy(self) -> None:
        if selected := self._selected():
            QGuiApplication.clipboard().setText(join_text(map(_text, selected)))
        else:
            self._session.said.emit(NOTHING_SELECTED)

    def _ask_path(self, clips: list[Clip], excerpts: list[Excerpt]) -> None:
        from newsdesk.workflows.clips import save_clip  # The window opens sooner without the encoders.

        words = opening_words(join_text(each.text for each in excerpts)).rstrip("…")
        title = " - ".join(filter(None, (excerpts[0].turn.speaker, words)))
        suggested = str(Clipper._folder / f"{legible_name(title)}.wav")
        name, chosen = QFileDialog.getSaveFileName(self._view, "Save the words as a clip", suggested, ";;".join(_TYPES))
        if not name:
            return
        # The dialog has asked about replacing the very name that was typed, and no other.
        was_asked = Path(name).suffix.lower() in _TYPES.values()
        path = Path(name if was_asked else name + _TYPES.get(chosen, ".wav"))
        Clipper._folder = path.parent

        def job(overwrite: bool) -> Job[Path]:
            return Job(save_clip, clips, title, path, overwrite=overwrite or was_asked)

        def done(_: Path) -> None:
            self._session.said.emit(f"Saved {offsets(clips)[-1]:.1f} s as {path}")

        submit_or_ask(self._view, self._session.jobs, job, REPLACING, f"Saving {path.name}", done)


def _text(each: Quote | Excerpt) -> str:
    return text_of(timed_words(each.turn)[each.first : each.stop]) if isinstance(each, Quote) else each.text
