"""The lines above the timeline: progress and the summary's budget, and the hint for first use."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from newsdesk.core.length import TOP_TENTH
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES
from newsdesk.gui.actions.table import MENUS
from newsdesk.gui.kit.widgets import Button, Choice, ShortenedLabel, label, named, row, set_look, tooltip
from newsdesk.gui.state.session import Session
from newsdesk.gui.timeline.scene import TimelineState
from newsdesk.text.english import plural

_HINTS = {
    "accept and go on": ["accept"],
    **{variable.noun: MENUS["Label"][kind] for kind, variable in VARIABLES.items() if variable.values},
    "new story": ["topic"],
    "codes": ["code"],
    "play": ["play"],
    "all keys": ["help"],
}


class ProgressStrip(QWidget):
    def __init__(self, timeline_state: TimelineState) -> None:
        super().__init__()
        self._timeline_state, self._session, actions = (
            timeline_state,
            timeline_state.session,
            timeline_state.session.actions,
        )
        self._title = ShortenedLabel(look="heading")
        self.reviewed, self.budget = label(look="muted"), label(look="muted")
        self.coded = label(look="muted")
        self._bar = named(QProgressBar(textVisible=False), "Turns reviewed")
        self._bar.setFixedWidth(70)
        self.colouring = Choice("Colour the timeline by", {})
        self.colouring.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.colouring.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.colouring.setMaximumWidth(190)
        self.colouring.activated.connect(lambda: timeline_state.colour_by(self.colouring.currentData()))
        actions.bind({"colour": self._colour_by_next})
        for signal in (self._session.codebook_changed, actions.keys_changed):
            signal.connect(self._offer_colourings)
        self._offer_colourings()
        switches = self.colouring, actions.button("skim", "Skim"), actions.button("blind", "Blind")
        counts = self._bar, self.reviewed, self.coded, 10, self.budget
        self.setLayout(row(self._title, *counts, 6, *switches, margins=(2, 0, 0, 0), grow=self._title))
        timeline_state.changed.connect(self._refresh)

    def _offer_colourings(self) -> None:
        options = {str(name): f"Colour: {name}" for name in self._session.variables}
        self.colouring.offer(options, self._timeline_state.variable.name)
        self.colouring.setToolTip(tooltip(self._session.actions.tip("colour")))

    def _colour_by_next(self) -> None:
        self.colouring.setCurrentIndex((self.colouring.currentIndex() + 1) % self.colouring.count())
        self._timeline_state.colour_by(self.colouring.currentData())

    def _refresh(self) -> None:
        scene, editor, turns = self._timeline_state.scene, self._session.editor, len(self._session.turns)
        self._title.setText(editor.id if editor else "")
        for widget in (self._bar, self.reviewed, self.budget):
            widget.setVisible(turns > 0)
        reviewed, marked, budget = int(scene.reviewed.sum()), int(scene.marked.sum()), TOP_TENTH.turn_count(turns)
        self._bar.setRange(0, max(1, turns))
        self._bar.setValue(reviewed)
        self.reviewed.setText(f"{reviewed} of {turns} reviewed")
        missing = self._session.labeller.missing() if turns else {}
        self.coded.setVisible(bool(missing))
        self.coded.setText(f"· {plural(total, 'code')} to go" if (total := sum(missing.values())) else "· all coded")
        self.coded.setToolTip(tooltip("\n".join(f"{name}: {count:,} to go" for name, count in missing.items())))
        seconds = float((scene.ends - scene.starts)[scene.marked].sum())
        self.budget.setText(
            f"★ {marked} · {clock(seconds)} · {marked / max(1, turns):.0%} of turns, budget {TOP_TENTH.amount:.0%}"
        )
        self.budget.setToolTip(f"Your summary marks. The budget is {budget} turns.")
        set_look(self.budget, "" if marked > budget else "muted")


class Hint(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._keys = {meaning: label(look="key") for meaning in _HINTS}
        layout = row(spacing=4, margins=(10, 2, 4, 2))
        for meaning, key in self._keys.items():
            key.setFixedHeight(self.fontMetrics().height() + 4)
            layout.addLayout(row(key, label(meaning), 10, spacing=4))
        layout.addWidget(ShortenedLabel("Outlined means suggested.", "muted"), 1)
        layout.addWidget(Button(slot=self._dismiss, look="flat", picture="close", tip="Hide this hint"))
        self.setLayout(layout)
        self.setProperty("look", "banner")
        session.actions.keys_changed.connect(self._show_keys)
        self._show_keys()
        if session.preferences.hint_seen:
            self.hide()

    def _show_keys(self) -> None:
        for meaning, key in self._keys.items():
            key.setText("  ".join(map(self._session.actions.key_text, _HINTS[meaning])))

    def _dismiss(self) -> None:
        self.hide()
        self._session.prefer(hint_seen=True)
