"""The current turn: its labels, what the model suggests and why, and what colleagues said."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import MarksByTurn
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Variable
from newsdesk.gui.kit.widgets import ShortenedLabel, column, frame, label, named, row, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.annotate.chips import LabelButton
from newsdesk.gui.tabs.annotate.commands import Commands
from newsdesk.gui.tabs.annotate.table import start_time
from newsdesk.gui.tabs.annotate.words import Words
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.overlay import attached_marks

_LONGEST_REMARK = 160
_ROOM_FOR_REMARKS = 230
_LINES_OF_CODES, _CODES_ACROSS = 3, 3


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
            values: list[Label | None] = [True] if variable.is_flag else list(variable.values) or [None]
            buttons = [LabelButton(session.actions, variable, value) for value in values]
            self.buttons |= {button.action: button for button in buttons}
            if len(buttons) > 1:
                lines.append(row(*buttons, spacing=5))
            else:
                last.addWidget(buttons[0], 1 if variable.is_flag else 2)
        self._codes = named(QScrollArea(widgetResizable=True), "Codes")
        self._codes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._codes.setStyleSheet(
            "QScrollArea > QWidget > QFrame, QScrollArea > QWidget#qt_scrollarea_viewport { background: transparent }"
        )
        self.remarks = named(label(look="muted", wrap=True), "Reasons, notes and colleagues' labels")
        self.remarks.setStyleSheet("font-size: 8.7pt")
        self.remarks.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remarks.setMinimumSize(1, 1)
        self._offer = session.actions.button("offer", "Take the suggestion")
        session.actions.bind({"offer": self._take_offer})
        top = row(self._speaker, self._time, grow=self._speaker)
        self.setLayout(
            column(top, *lines, last, self._codes, words, self._offer, self.remarks, spacing=6, margins=(12, 9, 12, 9))
        )
        self.setProperty("look", "card")
        self.setAccessibleName("This turn")
        self.setMinimumWidth(310)
        session.changed.connect(lambda change: self._forget_colleagues() if change.turns else self._refresh())
        for signal in (session.opened, session.broadcasts_changed):
            signal.connect(self._forget_colleagues)
        for signal in (session.row_changed, session.suggestions_changed, session.actions.keys_changed):
            signal.connect(self._refresh)
        session.playback.moved.connect(self._words.follow)
        session.codebook_changed.connect(self._lay_out_codes)
        self._lay_out_codes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a small screen the words come first, and the remarks are left to the tooltip."""
        self._fit_remarks()

    def _fit_remarks(self) -> None:
        spare = self.height() - _ROOM_FOR_REMARKS - self._codes.maximumHeight()
        self.remarks.setVisible(spare >= 0)
        self.remarks.setMaximumHeight(max(1, spare + 40))

    def _lay_out_codes(self) -> None:
        session, grid = self._session, QGridLayout()
        buttons = [LabelButton(session.actions, variable) for variable in session.codes]
        self.buttons = {name: button for name, button in self.buttons.items() if button.variable.is_built_in}
        self.buttons |= {button.action: button for button in buttons}
        grid.setSpacing(5)
        grid.setContentsMargins(0, 0, 0, 0)
        for number, button in enumerate(buttons):
            grid.addWidget(button, *divmod(number, _CODES_ACROSS))
        self._codes.setWidget(frame(grid))
        lines = min(_LINES_OF_CODES, math.ceil(len(buttons) / _CODES_ACROSS))
        self._codes.setFixedHeight(lines * (buttons[0].height() + 5) - 5 if buttons else 0)
        self._codes.setVisible(bool(buttons))
        self._fit_remarks()
        self._forget_colleagues()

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
        language = turn.language and f"{QLocale.languageToString(QLocale.codeToLanguage(turn.language))} · "
        self._time.setText(f"{language}{start_time(turn)} · {turn.duration:.0f} s")
        self._time.setToolTip("Estimated from word counts" if turn.estimated else "")
        shown = session.labeller.shown(session.row)
        # The keys change before the buttons do, when the codebook does.
        for button in (button for name, button in self.buttons.items() if name in session.actions.specs):
            button.show_turn(shown, session.editor.marks.get((turn.id, button.variable.name)))
        note = session.editor.notes.get(session.row)
        lines = [_headed("Flagged", note.text)] if note else []
        lines += self._colleagues_labels(turn)
        if session.suggestions:
            lines += [self._explanation(variable) for variable in (*session.codes, *VARIABLES.values())]
        self.remarks.setText("\n".join(line[:_LONGEST_REMARK] for line in lines if line))
        self.setToolTip(tooltip("\n".join(filter(None, lines))))

    def _best_offer(self) -> _Offer | None:
        session, commands = self._session, self._commands
        if not (session.turn and session.suggestions):
            return None
        turn, suggestion = session.turn, session.suggestions[session.row]
        if cuts := turn_edits.story_cuts(turn, suggestion):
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
            given = ((variable, marks.get((turn.id, kind))) for kind, variable in session.variables.items())
            if said := [variable.wording(mark.value) for variable, mark in given if mark and mark.value is not None]:
                lines.append(f"{name}: {' · '.join(said)}")
        return lines

    def _explanation(self, variable: Variable) -> str:
        session, kind = self._session, variable.name
        suggestion = session.suggestions[session.row]
        reasons = "; ".join(str(reason) for reason in suggestion.reasons if reason.kind == kind)
        if variable.is_flag:
            return _headed(f"Score {suggestion.score:.2f}", reasons)
        if variable.is_title:
            return reasons and _headed(f"New story {min(suggestion.story_start, 0.99):.0%}", reasons)
        value = suggestion.label(kind)
        if not variable.is_built_in:
            value = (
                None
                if session.turns[session.row].label(kind) is not None
                else session.labeller.shown(session.row).value(kind)
            )
        if value is None:
            return ""
        what = "" if variable.is_built_in else f"{kind} "
        chance = min(session.labeller.confidence(session.row, kind) or 0, 0.99)
        return _headed(f"Suggests {what}{variable.wording(value)}, {chance:.0%}", reasons)


def _headed(heading: str, detail: str) -> str:
    return f"{heading}: {detail}" if detail else heading
