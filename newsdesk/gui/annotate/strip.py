"""The lines above the timeline: progress and the summary's budget, and the hint for first use."""

from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from newsdesk.core.length import TOP_TENTH
from newsdesk.core.span import clock
from newsdesk.gui.session import Session
from newsdesk.gui.timeline.scene import Stage
from newsdesk.gui.widgets import Button, ShortenedLabel, label, row, set_look


class Strip(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage, self._session = stage, stage.session
        self._title, self.reviewed, self.budget = (
            ShortenedLabel(look="heading"),
            label(look="muted"),
            label(look="muted"),
        )
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(70)
        self._bar.setAccessibleName("Turns reviewed")
        layout = row(
            self._title,
            self._bar,
            self.reviewed,
            10,
            self.budget,
            6,
            self._switch("Skim", "skim"),
            self._switch("Blind", "blind"),
            margins=(2, 0, 0, 0),
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        stage.changed.connect(self._refresh)

    def _switch(self, text: str, name: str) -> Button:
        action = self._session.actions[name]
        button = Button(text, action.trigger, tip=self._session.actions.tip(name))
        button.setCheckable(True)
        button.setChecked(action.isChecked())
        action.toggled.connect(button.setChecked)
        return button

    def _refresh(self) -> None:
        scene, desk, turns = self._stage.scene, self._session.desk, len(self._session.turns)
        self._title.setText(desk.id if desk else "")
        for widget in (self._bar, self.reviewed, self.budget):
            widget.setVisible(turns > 0)
        reviewed, marked, budget = int(scene.reviewed.sum()), int(scene.marked.sum()), TOP_TENTH.turn_count(turns)
        self._bar.setRange(0, max(1, turns))
        self._bar.setValue(reviewed)
        self.reviewed.setText(f"{reviewed} of {turns} reviewed")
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
        keys = {
            "accept and go on": ["accept"],
            "role": ["role.anchor", "role.reporter", "role.soundbite"],
            "summary": ["summary"],
            "new story": ["topic"],
            "play": ["play"],
            "all keys": ["help"],
        }
        layout = row(spacing=4, margins=(10, 2, 4, 2))
        for meaning, names in keys.items():
            for name in names:
                key = label(session.actions.key_text(name), "key")
                key.setFixedHeight(self.fontMetrics().height() + 4)
                layout.addWidget(key)
            layout.addLayout(row(label(meaning), 10))
        outlined = ShortenedLabel("Outlined means suggested.", "muted")
        layout.addWidget(outlined, 1)
        layout.addWidget(Button(slot=self._dismiss, look="flat", picture="close", tip="Hide this hint"))
        self.setLayout(layout)
        self.setProperty("look", "banner")
        if session.preferences.hint_seen:
            self.hide()

    def _dismiss(self) -> None:
        self.hide()
        self._session.prefer(hint_seen=True)
