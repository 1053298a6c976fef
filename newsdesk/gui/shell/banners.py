"""Things that need the user's attention, shown in the window with a way to put them right. None blocks the keys."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum, auto
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark
from newsdesk.core.span import clock
from newsdesk.gui.kit.widgets import Button, column, frame, label, row
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.session import Session
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.turn_edits import place_strays
from newsdesk.project.store.folder import DamagedFileError
from newsdesk.speech.settings import BUILTIN_STANDS_IN

Remedies = Mapping[str, Callable[[], object]]
_MOST_CHARACTERS = 600


class Subject(StrEnum):
    """A newer message replaces an older one on the same subject."""

    ERROR = auto()
    SAVING = auto()
    SOUND = auto()
    AUDIO = auto()
    TRACK = auto()
    DAMAGE = auto()
    ANALYSIS = auto()
    STRAYS = auto()
    VOICES = auto()
    STORIES = auto()
    FEEDS = auto()


class Banners(QWidget):
    def __init__(self, session: Session, background: Background, add: Callable[[Sequence[Path]], object]) -> None:
        super().__init__()
        self._session, self._background, self._add = session, background, add
        self.texts: dict[Subject, str] = {}
        self._frames: dict[Subject, QFrame] = {}
        self._dismissed: set[str] = set()
        self._column = column(spacing=4)
        self.setLayout(self._column)
        self.hide()
        session.failed.connect(self._show_error)
        session.jobs.noticed.connect(self._offer_voice_model)
        session.saver.state_changed.connect(self._check_saving)
        session.playback.failed.connect(lambda error: self._set(Subject.SOUND, error))
        session.playback.ticked.connect(self._check_sound)
        session.changed.connect(lambda change: self._check_broadcast() if change.turns else self._check_strays())
        for signal in (session.opened, background.analysis_changed):
            signal.connect(self._check_broadcast)
        for signal in (session.opened, session.changed, session.rules_changed):
            signal.connect(lambda *_: self._offer_stories())
        background.sound_examined.connect(self._show_sound_report)

    def dismiss_all(self) -> None:
        for subject in self.texts.keys() - {Subject.SAVING, Subject.STRAYS}:
            self._dismiss(subject)

    def offer(self, subject: Subject, text: str, remedies: Remedies | None = None) -> None:
        """Of something that has just happened, so it is shown even if its like was dismissed."""
        self._dismissed.discard(text)
        self._set(subject, text, remedies)

    def _show_error(self, error: NewsdeskError) -> None:
        self.offer(Subject.ERROR, str(error), self._restoring(error))

    def _restoring(self, error: NewsdeskError | None) -> Remedies:
        return {"Restore from backup": partial(self._restore, error)} if isinstance(error, DamagedFileError) else {}

    def _restore(self, error: DamagedFileError) -> None:
        session = self._session
        try:
            session.project.restore(error.path)
        except NewsdeskError as failure:
            session.failed.emit(failure)
            return
        self._set(Subject.ERROR, "")
        session.said.emit(f"Restored {error.path.name}; the damaged file is kept beside it")
        session.saver.retry()
        session.refresh()
        for name in session.project.broadcast_ids():
            if session.project.files.broadcast(name).name == error.path.name:
                session.open(name)

    def _offer_voice_model(self, notice: str) -> None:
        if notice.startswith(BUILTIN_STANDS_IN):
            text = f"{BUILTIN_STANDS_IN} For better turns, get the file with your browser, and choose it here."
            remedies = {"Get it in the browser": _download_voice_model, "Choose the file…": self._choose_voice_model}
            self._set(Subject.VOICES, text, remedies)
            self._session.said.emit("")  # The status line has the wording for commands.

    def _choose_voice_model(self) -> None:
        from newsdesk.gui.dialogs.settings import SettingsDialog

        def saved() -> None:
            if self._session.preferences.speech.voice_model:
                self._set(Subject.VOICES, "")
                self._session.actions["analyze"].trigger()

        dialog = SettingsDialog(self._session, self.window())
        dialog.accepted.connect(saved)
        dialog.open()
        dialog.choose_voice_model()

    def _check_saving(self) -> None:
        saver = self._session.saver
        text = f"Not saved. {saver.error}. Your edits are kept, and newsdesk keeps trying." if saver.error else ""
        self._set(Subject.SAVING, text, self._restoring(saver.error) or {"Try again now": saver.retry})

    def _check_sound(self) -> None:
        player = self._session.playback.player
        if Subject.SOUND in self.texts and player.playing and player.position and player.position.elapsed > 0.3:
            self._set(Subject.SOUND, "")

    def _check_broadcast(self) -> None:
        session, editor = self._session, self._session.editor
        if not editor:
            return
        audio, find = editor.broadcast.audio, {"Find it…": session.actions["relink"].trigger}
        if other := editor.broadcast.replaced_audio:
            text = (
                f"{other} now holds another recording than the one that {editor.id} was made from, so it is not played."
            )
            self._set(Subject.AUDIO, text, {**find, "Add it as a new broadcast": partial(self._add, [other])})
        else:
            missing = audio and not session.playback.audio
            self._set(Subject.AUDIO, f"The recording is not at {audio}." if missing else "", find)
        lacking = f"{editor.id} lacks {'some turns or words' if editor.turns else 'its turns and words'}."
        remedy = {"Find them in the sound": partial(self._background.analyze, editor.id)}
        self._set(Subject.ANALYSIS, lacking if self._background.lacks_analysis else "", remedy)
        self._check_strays()

    def _offer_stories(self) -> None:
        session, editor, files = self._session, self._session.editor, self._session.project.files
        text = ""
        if session.rules.share_stories and editor and all(turn.topic is None for turn in editor.turns):
            colleagues = (who for who in files.annotators() if who != session.annotator)
            if any(files.stamp(files.annotations(who, editor.id)) for who in colleagues):
                text = f"Coders share their stories in this project, and you have none in {editor.id} yet."
        self._set(Subject.STORIES, text, {session.actions.tip("team.stories"): session.actions["team.stories"].trigger})

    def _show_sound_report(self) -> None:
        report, choose = self._background.sound_report, self._session.actions["track"].trigger
        self._set(Subject.TRACK, report.tracks and f"{report.tracks}.", {"Choose another…": choose})
        self._set(Subject.DAMAGE, report.damage and f"{report.damage}.")

    def _check_strays(self) -> None:
        session, editor = self._session, self._session.editor
        if not editor:
            return
        text = ""
        if marks := _first_strays(editor):
            labels = ", ".join(editor.variables[mark.kind].wording(mark.value) for mark in marks)
            text = f"Marks at {clock(min(mark.start for mark in marks))} have no turn: {labels}."
            if waiting := len(editor.strays) - len(marks):
                text += f" {waiting} more marks are waiting."
        remedies = {
            "Give to the current turn": lambda: self._place_strays(session.row) if session.turn else None,
            "Discard": lambda: self._place_strays(None),
        }
        self._set(Subject.STRAYS, text, remedies)

    def _place_strays(self, row: int | None) -> None:
        # Looked up now, since the banner stays when another broadcast opens with strays that read alike.
        if editor := self._session.editor:
            self._session.apply(place_strays(editor, _first_strays(editor), row))

    def _set(self, subject: Subject, text: str, remedies: Remedies | None = None) -> None:
        text = "" if text in self._dismissed else text
        if text == self.texts.get(subject, ""):
            return
        self.texts.pop(subject, None)
        if old := self._frames.pop(subject, None):
            old.hide()
            old.deleteLater()
        if text:
            buttons = [Button(title, slot) for title, slot in (remedies or {}).items()]
            if subject != Subject.SAVING:
                dismiss = partial(self._dismiss, subject)
                buttons.append(Button(slot=dismiss, look="flat", picture="close", tip="Dismiss (Esc)"))
            message = label(text[:_MOST_CHARACTERS], wrap=True)
            layout = row(message, *buttons, spacing=6, margins=(12, 4, 4, 4), grow=message)
            look = "alert" if subject in (Subject.ERROR, Subject.SAVING) else "banner"
            self.texts[subject], self._frames[subject] = text, frame(layout, look)
            self._column.addWidget(self._frames[subject])
        self.setVisible(bool(self.texts))

    def _dismiss(self, subject: Subject) -> None:
        self._dismissed.add(self.texts[subject])
        self._set(subject, "")


def _download_voice_model() -> None:
    from newsdesk.speech.pretrained import VOICES

    QDesktopServices.openUrl(VOICES.address)


def _first_strays(editor: AnnotationEditor) -> list[Mark]:
    """The marks of the earliest turn that has gone."""
    first = min(editor.strays, key=lambda mark: mark.start, default=None)
    return [mark for mark in editor.strays if first and mark.turn == first.turn]
