"""The project's rules for its annotators."""

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, column, label, named, row
from newsdesk.gui.state.session import Session
from newsdesk.project.team.rules import load_rules
from newsdesk.text.english import plural
from newsdesk.workflows.teams import set_rules

_BLIND = "Suggestions and colleagues' labels stay hidden from each person until they choose to leave it."
_STORIES = "{} then gives them its starts and titles and no other label, so that all code the same stories."
_DRAW = "Every copy of the project draws the same ones, and those added later are drawn with the same chance."


class RulesDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._rules = session, load_rules(session.project.files)
        super().__init__("Rules for the team", parent)
        self._names = session.project.broadcast_ids()
        self.blind = QCheckBox("Everybody else starts in blind mode")
        self.blind.setChecked(self._rules.blind)
        self.stories = QCheckBox("Blind coders may take the team's stories")
        self.stories.setChecked(self._rules.share_stories)
        self.share = named(QSpinBox(suffix="%", maximum=100, singleStep=5), "Share set aside for double coding")
        self.share.setValue(round(100 * self._rules.double_coding))
        self._first_share = self.share.value()
        self.count, self.error = label(), label(look="error", wrap=True)
        save = Button("Save", self._save, look="primary")
        save.setDefault(True)
        blind = self.blind, label(_BLIND, "muted", wrap=True)
        stories = self.stories, label(_STORIES.format(session.actions.key_text("team.stories")), "muted", wrap=True)
        draw = (
            row(label("Set aside for double coding"), self.share, self.count, STRETCH),
            label(_DRAW, "muted", wrap=True),
        )
        buttons = row(STRETCH, Button("Cancel", self.reject), save)
        self.setLayout(
            column(*blind, 10, *stories, 10, *draw, self.error, buttons, spacing=6, margins=(16, 16, 16, 14))
        )
        self.setMinimumWidth(480)
        self.blind.setFocus()
        self.share.valueChanged.connect(self._show_count)
        self._show_count()

    def _wanted_share(self) -> float:
        """A command may have set one finer than the box can show."""
        return self._rules.double_coding if self.share.value() == self._first_share else self.share.value() / 100

    def _show_count(self) -> None:
        drawn = sum(map(self._rules.with_share(self._wanted_share(), self._names).sets_aside, self._names))
        self.count.setText(f"{drawn} of {plural(len(self._names), 'broadcast')}, at random")

    def _save(self) -> None:
        session = self._session
        try:
            set_rules(
                session.project,
                blind=self.blind.isChecked(),
                share_stories=self.stories.isChecked(),
                double_coding=self._wanted_share(),
            )
        except NewsdeskError as error:
            self.error.setText(str(error))
            return
        self.accept()
        session.follow_rules(keep_mode=True)
