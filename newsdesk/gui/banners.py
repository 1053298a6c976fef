"""Things that need the user's attention, shown in the window with a way to mend them. None blocks the keys."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.core.broadcast import label_wording
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import clock
from newsdesk.gui.background import Background
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import Button, column, frame, label, row
from newsdesk.project.folder import DamagedFileError
from newsdesk.project.mending import place_strays

Remedies = Mapping[str, Callable[[], object]]


class Banners(QWidget):
    def __init__(self, session: Session, background: Background) -> None:
        super().__init__()
        self._session, self._background = session, background
        # By subject, so that a newer message replaces an older one.
        self.texts: dict[str, str] = {}
        self._frames: dict[str, QFrame] = {}
        self._dismissed: set[str] = set()
        self._column = column(spacing=4)
        self.setLayout(self._column)
        self.hide()
        session.faulted.connect(self._show_fault)
        session.saver.state_changed.connect(self._check_saving)
        session.playback.faulted.connect(lambda fault: self._set("sound", fault))
        session.playback.ticked.connect(self._check_sound)
        session.changed.connect(lambda change: self._check_broadcast() if change.turns else self._check_strays())
        for signal in (session.opened, background.analysis_changed):
            signal.connect(self._check_broadcast)

    def dismiss_all(self) -> None:
        for subject in self.texts.keys() - {"saving", "strays"}:
            self._dismiss(subject)

    def _show_fault(self, error: NewsdeskError) -> None:
        self._dismissed.discard(str(error))
        remedies = {"Restore from backup": partial(self._restore, error)} if isinstance(error, DamagedFileError) else {}
        self._set("fault", str(error), remedies, alert=True)

    def _restore(self, error: DamagedFileError) -> None:
        session = self._session
        try:
            session.project.restore(error.path)
        except NewsdeskError as failure:
            session.faulted.emit(failure)
            return
        self._set("fault", "")
        session.said.emit(f"Restored {error.path.name}; the damaged file is kept beside it")
        session.saver.retry()
        session.catch_up()
        session.broadcasts_changed.emit()
        for name in session.project.broadcast_ids():
            if session.project.files.broadcast(name).name == error.path.name:
                session.open(name)

    def _check_saving(self) -> None:
        fault = self._session.saver.fault
        remedies: Remedies = {"Try again now": self._session.saver.retry}
        if isinstance(fault, DamagedFileError):
            remedies = {"Restore from backup": partial(self._restore, fault)}
        self._set(
            "saving",
            f"Not saved. {fault}. Your edits are kept, and newsdesk keeps trying." if fault else "",
            remedies,
            alert=True,
        )

    def _check_sound(self) -> None:
        player = self._session.playback.player
        if "sound" in self.texts and player.playing and player.position and player.position.elapsed > 0.3:
            self._set("sound", "")

    def _check_broadcast(self) -> None:
        session, desk = self._session, self._session.desk
        if not desk:
            return
        audio = desk.broadcast.audio
        missing = f"The recording is not at {audio}." if audio and not session.playback.audio else ""
        self._set("audio", missing, {"Find it…": session.actions["relink"].trigger})
        lacking = (
            f"{desk.id} lacks {'some words' if desk.turns else 'its turns and words'}."
            * self._background.lacks_analysis
        )
        self._set("analysis", lacking, {"Find them in the sound": partial(self._background.analyze, desk.id)})
        self._check_strays()

    def _check_strays(self) -> None:
        session, desk = self._session, self._session.desk
        if not desk:
            return
        first = min(desk.strays, key=lambda mark: mark.start, default=None)
        marks = [mark for mark in desk.strays if first and mark.turn == first.turn]
        more = f" {len(desk.strays) - len(marks)} more marks are waiting." * (len(desk.strays) > len(marks))
        labels = ", ".join(label_wording(mark.value) for mark in marks)
        self._set(
            "strays",
            f"Marks at {clock(first.start)} have no turn: {labels}.{more}" if first else "",
            {
                "Give to the current turn": lambda: (
                    session.turn and session.apply(place_strays(desk, marks, session.row))
                ),
                "Discard": lambda: session.apply(place_strays(desk, marks, None)),
            },
        )

    def _set(self, subject: str, text: str, remedies: Remedies | None = None, *, alert: bool = False) -> None:
        text = "" if text in self._dismissed else text
        if text == self.texts.get(subject, ""):
            return
        self.texts.pop(subject, None)
        if old := self._frames.pop(subject, None):
            old.hide()
            old.deleteLater()
        if text:
            buttons = [Button(title, slot) for title, slot in (remedies or {}).items()]
            if subject != "saving":
                buttons.append(
                    Button(slot=partial(self._dismiss, subject), look="flat", picture="close", tip="Dismiss (Esc)")
                )
            layout = row(label(text[:600], wrap=True), *buttons, spacing=6, margins=(12, 4, 4, 4))
            layout.setStretch(0, 1)
            self.texts[subject], self._frames[subject] = text, frame(layout, "alert" if alert else "banner")
            self._column.addWidget(self._frames[subject])
        self.setVisible(bool(self.texts))

    def _dismiss(self, subject: str) -> None:
        self._dismissed.add(self.texts[subject])
        self._set(subject, "")
