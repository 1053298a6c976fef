"""Annotate's keys for a study's own variables."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import Variable
from newsdesk.gui.actions.code_keys import MOST_KEYED_VALUES, first_keys
from newsdesk.gui.actions.table import ActionSpec, label_action
from newsdesk.gui.kit.widgets import literal
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.picker import Picker
from newsdesk.gui.tabs.annotate.questions import Questions


class Coding(QObject):
    # The name of the variable that is being coded.
    began = Signal(str)

    def __init__(self, session: Session, questions: Questions) -> None:
        super().__init__()
        self._session, self._questions, self.picker = session, questions, Picker(session.actions)
        # The variables to ask for after the present one.
        self._following: Sequence[Variable] = ()
        session.actions.extend(self._actions)
        session.actions.bind({"code": self._ask_for_missing})
        session.codebook_changed.connect(lambda: session.actions.extend(self._actions))
        for signal in (session.leaving, session.row_changed, session.codebook_changed):
            signal.connect(self.picker.leave)
        session.changed.connect(lambda change: self.picker.leave() if change.turns else None)
        self.picker.picked.connect(self._picked)
        self.picker.skipped.connect(lambda: self._ask(self._following))

    def fill_menu(self, menu: QMenu, variable: Variable) -> None:
        """With its values, for the mouse."""
        for value in variable.values:
            menu.addAction(literal(variable.wording(value)), partial(self._code, variable, value))
        menu.addSeparator()
        menu.addAction("Clear", partial(self._code, variable, None))

    def _actions(self, taken: Collection[str]) -> dict[ActionSpec, Callable[[], object]]:
        actions: dict[ActionSpec, Callable[[], object]] = {}
        keys = first_keys(self._session.codes, taken)
        for variable in self._session.codes:
            name = variable.name
            spec = ActionSpec(label_action(variable), f"{variable.heading}…", keys[name, None], "", Tab.ANNOTATE)
            actions[spec] = partial(self._ask, [variable])
            for value in (value for value in variable.values if (name, value) in keys):
                title, key = f"{variable.heading}: {value}", keys[name, value]
                spec = ActionSpec(label_action(variable, value), title, key, "", Tab.ANNOTATE)
                actions[spec] = partial(self._code, variable, value)
        return actions

    def _ask_for_missing(self) -> None:
        session = self._session
        if not session.codes:
            session.actions["codebook"].trigger()
        elif turn := session.turn:
            self._ask([each for each in session.codes if each.name not in turn.codes] or session.codes)

    def _ask(self, variables: Sequence[Variable]) -> None:
        """For each in turn, until Esc."""
        session = self._session
        self._questions.finish()
        if not (variables and session.turn):
            self.picker.leave()
            return
        variable, *self._following = variables
        self.began.emit(variable.name)
        title = f"{variable.heading} of {session.labeller.scope(session.row, variable.name)}"
        if 0 < len(variable.values) <= MOST_KEYED_VALUES:
            self.picker.ask(variable, title, session.labeller.shown(session.row))
        else:
            self.picker.leave()
            self._questions.ask_code(variable, title, partial(self._ask, self._following))

    def _picked(self, value: Label | None) -> None:
        if self.picker.variable:
            self._code(self.picker.variable, value)
            self._ask(self._following)

    def _code(self, variable: Variable, value: Label | None) -> None:
        session = self._session
        self._questions.finish()
        if session.turn:
            self.began.emit(variable.name)
            session.apply(session.labeller.choose(session.row, variable.name, value))
