"""The current turn: its labels, what the model suggests and why, and what colleagues said."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy

from newsdesk.core.broadcast import Kind, Label, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, MarksByTurn, Origin
from newsdesk.core.span import clock
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import VARIABLES, Variable
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.actions.table import SPECS, label_action
from newsdesk.gui.kit.drawing import draw_chip, write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.kit.widgets import ShortenedLabel, column, label, named, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.commands import Commands
from newsdesk.gui.tabs.annotate.table import caption, start_time
from newsdesk.gui.tabs.annotate.words import Words
from newsdesk.gui.timeline.painting import label_colour
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.overlay import attached_marks

_LONGEST_REMARK = 160
_ROOM_FOR_REMARKS = 230
_HOW = {Origin.HAND: "by hand", Origin.BLIND: "blind", Origin.ACCEPTED: "by accepting", Origin.IMPORTED: "by import"}


class LabelButton(QAbstractButton):
    """Solid for a label, outlined for a suggestion, and plain otherwise. Free text has one button, with no `value`."""

    def __init__(self, actions: Actions, variable: Variable, value: Label = "") -> None:
        super().__init__()
        self._actions, self.variable, self._value = actions, variable, value
        self.action = name = label_action(variable, value) if value else variable.name
        self._caption, self._shown, self._labelled = "", False, False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(SPECS[name].title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(actions[name].trigger)

    def show_turn(self, turn: Turn, mark: Mark | None) -> None:
        kind, value = self.variable.name, getattr(turn, self.variable.name)
        self._shown = value == self._value if self._value else value is not None
        self._labelled = self._shown and kind not in turn.predicted
        if self.variable.is_flag:
            self._caption = kind.title()
        elif self._value or self._shown:
            self._caption = caption(self.variable, self._value or value)
        else:
            self._caption = f"{kind.title()}…"
        state = "labelled" if self._labelled else "suggested" if self._shown else "not set"
        self.setAccessibleDescription(f"{self._caption}, {state}")
        tip = self._actions.tip(self.action)
        if mark and self._labelled:
            tip += f"\nLabelled {_HOW[mark.how]}, {mark.when.astimezone():%d %b %Y %H:%M}"
        self.setToolTip(tooltip(tip))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, box, colour = theme.colours, QRectF(self.rect()), label_colour(self.variable, self._value)
        ink = c.surface if self._labelled else colour if self._shown else c.muted
        with QPainter(self) as painter:
            solid = self._labelled or not self._shown
            draw_chip(painter, box, colour if self._shown else c.raised, solid=solid, radius=6)
            key = self._actions.key_text(self.action)
            key_width = painter.fontMetrics().horizontalAdvance(key) + 9
            write(painter, box.adjusted(8, 0, -key_width - 1, 0), self._caption, ink)
            write(painter, box.adjusted(box.width() - key_width + 2, 0, 0, 0), key, tint(ink, 0.7))
            if self.hasFocus():
                painter.setPen(QPen(QColor(c.text), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 5, 5)


class _Offer(NamedTuple):
    text: str
    take: Callable[[], object]


class Inspector(QFrame):
    def __init__(self, session: Session, commands: Commands, words: Words) -> None:
        super().__init__()
        self._session, self._commands, self._words = session, commands, words
        self._colleagues: dict[str, MarksByTurn] | None = None
        self._speaker, self._time = ShortenedLabel(look="heading"), label(look="muted")
        self.buttons: dict[str, LabelButton] = {}
        # Each variable with a choice of values has a line of buttons. The others share the last.
        lines, last = [], row(spacing=5)
        for variable in VARIABLES.values():
            values = [True] if variable.is_flag else list(variable.values) or [""]
            buttons = [LabelButton(session.actions, variable, value) for value in values]
            self.buttons |= {button.action: button for button in buttons}
            if len(buttons) > 1:
                lines.append(row(*buttons, spacing=5))
            else:
                last.addWidget(buttons[0], 1 if variable.is_flag else 2)
        self.remarks = named(label(look="muted", wrap=True), "Reasons, notes and colleagues' labels")
        self.remarks.setStyleSheet("font-size: 8.7pt")
        self.remarks.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remarks.setMinimumSize(1, 1)
        self._offer = session.actions.button("offer", "Take the suggestion")
        session.actions.bind({"offer": self._take_offer})
        top = row(self._speaker, self._time, grow=self._speaker)
        self.setLayout(column(top, *lines, last, words, self._offer, self.remarks, spacing=6, margins=(12, 9, 12, 9)))
        self.setProperty("look", "card")
        self.setAccessibleName("This turn")
        self.setMinimumWidth(310)
        session.changed.connect(lambda change: self._forget_colleagues() if change.turns else self._refresh())
        for signal in (session.opened, session.broadcasts_changed):
            signal.connect(self._forget_colleagues)
        for signal in (session.row_changed, session.suggestions_changed, session.actions.keys_changed):
            signal.connect(self._refresh)
        session.playback.moved.connect(self._words.follow)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a small screen the words come first, and the remarks are left to the tooltip."""
        self.remarks.setVisible(self.height() >= _ROOM_FOR_REMARKS)
        self.remarks.setMaximumHeight(max(1, self.height() - _ROOM_FOR_REMARKS + 40))

    def _forget_colleagues(self) -> None:
        self._colleagues = None
        self._refresh()

    def _refresh(self) -> None:
        session, turn = self._session, self._session.turn
        self._words.show_turn(turn)
        for button in self.buttons.values():
            button.setEnabled(turn is not None)
        if offer := self._best_offer():
            self._offer.set_text(f"{offer.text} ({session.actions.key_text('offer')})")
        self._offer.setVisible(offer is not None)
        if not turn or not session.editor:
            self._speaker.setText("No turns")
            self._time.clear()
            self.remarks.clear()
            return
        self._speaker.setText(turn.speaker or "Unnamed speaker")
        self._time.setText(f"{start_time(turn)} · {turn.duration:.0f} s")
        self._time.setToolTip("Estimated from word counts" if turn.estimated else "")
        shown = session.labeller.shown(session.row)
        for button in self.buttons.values():
            button.show_turn(shown, session.editor.marks.get((turn.id, button.variable.name)))
        note = session.editor.notes.get(session.row)
        lines = [_headed("Flagged", note.text)] if note else []
        lines += self._colleagues_labels(turn)
        if session.suggestions:
            lines += [_explanation(session.suggestions[session.row], kind) for kind in VARIABLES]
        self.remarks.setText("\n".join(line[:_LONGEST_REMARK] for line in lines if line))
        self.setToolTip(tooltip("\n".join(filter(None, lines))))

    def _best_offer(self) -> _Offer | None:
        session, commands = self._session, self._commands
        if not (session.turn and session.suggestions):
            return None
        turn, suggestion = session.turn, session.suggestions[session.row]
        if cuts := [time for time in suggestion.story_cuts if turn.start + 1 < time < turn.end - 1]:
            return _Offer(f"Split where a story starts, at {clock(cuts[0])}", partial(commands.split, cuts[0]))
        if suggestion.name and (name := session.suggested_names.get(turn.speaker)):
            rename = partial(commands.edit, lambda editor, _: turn_edits.rename_speaker(editor, turn.speaker, name))
            return _Offer(f"Name this speaker {name[:28]}", rename)
        return None

    def _take_offer(self) -> None:
        if offer := self._best_offer():
            offer.take()

    def _colleagues_labels(self, turn: Turn) -> list[str]:
        session = self._session
        if session.blind or not session.editor:
            return []
        if self._colleagues is None:
            self._colleagues = {}
            for name in set(session.project.files.annotators()) - {session.annotator}:
                try:
                    entries = session.project.entries(session.editor.id, name)
                    self._colleagues[name] = attached_marks(entries, session.turns).marks
                except NewsdeskError as error:
                    session.failed.emit(error)
        lines = []
        for name, marks in sorted(self._colleagues.items()):
            given = (marks.get((turn.id, kind)) for kind in VARIABLES)
            if said := [VARIABLES[mark.kind].wording(mark.value) for mark in given if mark and mark.value is not None]:
                lines.append(f"{name}: {' · '.join(said)}")
        return lines


def _explanation(suggestion: Suggestion, kind: str) -> str:
    reasons = "; ".join(reason.text for reason in suggestion.reasons if reason.kind == kind)
    heading = {
        Kind.SUMMARY: f"Score {suggestion.score:.2f}",
        Kind.ROLE: suggestion.role and f"Suggests {suggestion.role}, {min(suggestion.role_confidence, 0.99):.0%}",
        Kind.TOPIC: reasons and f"New story {min(suggestion.story_start, 0.99):.0%}",
    }.get(kind)
    return _headed(heading, reasons) if heading else ""


def _headed(heading: str, detail: str) -> str:
    return f"{heading}: {detail}" if detail else heading
