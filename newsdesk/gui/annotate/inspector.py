"""The current turn: its labels, what the model suggests and why, and what colleagues said."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from newsdesk.core.broadcast import Kind, Role, Turn, label_wording
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, MarksByTurn, Origin
from newsdesk.core.span import clock
from newsdesk.core.suggestion import Suggestion
from newsdesk.gui.annotate.commands import Commands
from newsdesk.gui.annotate.label_button import LabelButton
from newsdesk.gui.annotate.table import start_time
from newsdesk.gui.annotate.words import Words
from newsdesk.gui.session import Session
from newsdesk.gui.widgets import Button, ShortenedLabel, column, label, row, tooltip
from newsdesk.project import mending
from newsdesk.project.desk import Change
from newsdesk.project.overlay import attached_marks

_HOW = {Origin.HAND: "by hand", Origin.BLIND: "blind", Origin.ACCEPTED: "by accepting", Origin.IMPORTED: "by import"}
_LONGEST_REMARK = 160
_ROOM_FOR_REMARKS = 230


class Inspector(QFrame):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self._colleagues: dict[str, MarksByTurn] | None = None
        self._offer_slot: Callable[[], object] | None = None
        self.words = Words()
        self._speaker, self._time = ShortenedLabel(look="heading"), label(look="muted")
        self.buttons = {
            name: LabelButton(session.actions, name)
            for name in ("summary", "topic", *(f"role.{role}" for role in Role))
        }
        self.remarks = label(look="muted", wrap=True)
        self.remarks.setAccessibleName("Reasons, notes and colleagues' labels")
        self.remarks.setStyleSheet("font-size: 8.7pt")
        self.remarks.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remarks.setMinimumSize(1, 1)
        self._offer = Button("Take the suggestion", self.take_offer)
        top = row(self._speaker, self._time)
        top.setStretch(0, 1)
        marks = row(self.buttons["summary"], self.buttons["topic"], spacing=5)
        marks.setStretch(0, 1)
        marks.setStretch(1, 2)
        roles = row(*(self.buttons[f"role.{role}"] for role in Role), spacing=5)
        self.setLayout(
            column(top, roles, marks, self.words, self._offer, self.remarks, spacing=6, margins=(12, 9, 12, 9))
        )
        self.setProperty("look", "card")
        self.setAccessibleName("This turn")
        self.setMinimumWidth(310)
        session.changed.connect(self._changed)
        for signal in (session.opened, session.broadcasts_changed):
            signal.connect(self._forget_colleagues)
        for signal in (session.row_changed, session.suggestions_changed):
            signal.connect(self._refresh)
        session.playback.moved.connect(self.words.follow)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a small screen the words come first, and the remarks are left to the tooltip."""
        self.remarks.setVisible(self.height() >= _ROOM_FOR_REMARKS)
        self.remarks.setMaximumHeight(max(1, self.height() - _ROOM_FOR_REMARKS + 40))

    def _changed(self, change: Change) -> None:
        if change.turns:
            self._colleagues = None
        self._refresh()

    def _forget_colleagues(self) -> None:
        self._colleagues = None
        self._refresh()

    def _refresh(self) -> None:
        session, turn = self._session, self._session.turn
        self.words.show_turn(turn)
        self.setEnabled(turn is not None)
        if not turn or not session.desk:
            self._speaker.setText("No turns")
            self._time.clear()
            self._show_offer(None)
            self.remarks.clear()
            return
        self._speaker.setText(turn.speaker or "Unnamed speaker")
        self._time.setText(f"{start_time(turn)} · {turn.duration:.0f} s")
        self._time.setToolTip("Estimated from word counts" if turn.estimated else "")
        shown = partial(session.labeller.shown, session.row)
        marks = {kind: session.desk.marks.get((turn.id, kind)) for kind in Kind}
        for role in Role:
            self.buttons[f"role.{role}"].show_state(
                role.title(), role, shown(Kind.ROLE) == role, turn.role == role, _history(marks[Kind.ROLE])
            )
        self.buttons["summary"].show_state(
            "Summary", "star", bool(shown(Kind.SUMMARY)), bool(turn.summary), _history(marks[Kind.SUMMARY])
        )
        topic = shown(Kind.TOPIC)
        self.buttons["topic"].show_state(
            str(topic or ("Topic…" if topic is None else "No story")),
            "story",
            topic is not None,
            turn.topic is not None,
            _history(marks[Kind.TOPIC]),
        )
        suggestion = session.suggestions[session.row] if session.suggestions else None
        note = session.desk.notes.get(session.row)
        lines = [f"Flagged{': ' * bool(note.text)}{note.text}"] if note else []
        lines += self._colleagues_labels(turn)
        lines += [_explanation(suggestion, kind) for kind in Kind] if suggestion else []
        self.remarks.setText("\n".join(line[:_LONGEST_REMARK] for line in lines if line))
        self.setToolTip(tooltip("\n".join(filter(None, lines))))
        self._show_offer(self._best_offer(turn, suggestion))

    def take_offer(self) -> None:
        if self._offer_slot:
            self._offer_slot()

    def _best_offer(self, turn: Turn, suggestion: Suggestion | None) -> tuple[str, Callable[[], object]] | None:
        edit = self._commands.edit
        cuts = [time for time in suggestion.story_cuts if turn.start + 1 < time < turn.end - 1] if suggestion else []
        if cuts:
            return f"Split where a story starts, at {clock(cuts[0])}", lambda: edit(
                lambda desk, row: mending.split(desk, row, cuts[0]), select=True
            )
        name = suggestion and suggestion.name
        if name and turn.speaker and name.casefold() not in turn.speaker.casefold():
            return f"Name this speaker {name[:28]}", lambda: edit(
                lambda desk, _: mending.rename_speaker(desk, turn.speaker, name)
            )
        return None

    def _show_offer(self, offer: tuple[str, Callable[[], object]] | None) -> None:
        self._offer.setVisible(offer is not None)
        self._offer_slot = offer and offer[1]
        if offer:
            self._offer.set_text(f"{offer[0]} ({self._session.actions.key_text('offer')})")

    def _colleagues_labels(self, turn: Turn) -> list[str]:
        session = self._session
        if session.blind or not session.desk:
            return []
        if self._colleagues is None:
            self._colleagues = {}
            for name in set(session.project.files.annotators()) - {session.annotator}:
                try:
                    self._colleagues[name] = attached_marks(
                        session.project.entries(session.desk.id, name), session.turns
                    ).marks
                except NewsdeskError as error:
                    session.faulted.emit(error)
        lines = []
        for name, marks in sorted(self._colleagues.items()):
            said = [
                label_wording(mark.value)
                for kind in Kind
                if (mark := marks.get((turn.id, kind))) and mark.value is not None
            ]
            if said:
                lines.append(f"{name}: {' · '.join(said)}")
        return lines


def _explanation(suggestion: Suggestion, kind: Kind) -> str:
    reasons = "; ".join(reason.text for reason in suggestion.reasons if reason.kind == kind)
    heading = {
        Kind.SUMMARY: f"Score {suggestion.score:.2f}",
        Kind.ROLE: suggestion.role and f"Suggests {suggestion.role}, {min(suggestion.role_confidence, 0.99):.0%}",
        Kind.TOPIC: reasons and f"New story {min(suggestion.story_start, 0.99):.0%}",
    }[kind]
    return f"{heading}{': ' * bool(reasons)}{reasons}" if heading else ""


def _history(mark: Mark | None) -> str:
    return (
        f"Labelled {_HOW[mark.how]}, {mark.when.astimezone():%d %b %Y %H:%M}" if mark and mark.value is not None else ""
    )
