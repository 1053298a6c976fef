"""One variable in the codebook's editor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QBoxLayout, QColorDialog, QFormLayout, QLineEdit, QMenu, QWidget

from newsdesk.core.codebook import MAX_NAME_LENGTH, Codebook, tidy
from newsdesk.core.variables import Named, Unit, Value, Variable, by_name, folded, spelled
from newsdesk.gui.actions.table import label_action
from newsdesk.gui.dialogs.value_table import ValueTable
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, ask, column, frame, label, literal, named, row
from newsdesk.gui.state.session import Session
from newsdesk.project.editing.recoding import Tally, shown_tally, stored_tally

T = TypeVar("T")
# Takes what completes "Undo …" and the change, and says whether it was allowed.
Change = Callable[[str, Callable[[Codebook], Codebook]], bool]
_CLOSED, _TEXT, _NUMBER = "closed", "text", "number"
_TYPES = {_CLOSED: "One of a list of values", _TEXT: "Free text", _NUMBER: "A number"}


def moved(things: Sequence[T], at: int, step: int) -> list[T]:
    result = list(things)
    result.insert(max(0, at + step), result.pop(at))
    return result


class VariableForm(QWidget):
    # The variable on show now has this name.
    renamed = Signal(str)

    def __init__(self, session: Session, change: Change) -> None:
        super().__init__()
        self._session, self._change = session, change
        self._variable = Variable("", Unit.TURN)
        self._tally: Tally | None = None
        # The name of a variable that is to be closed, and has no value yet.
        self._awaits_values = ""
        self.name = named(QLineEdit(maxLength=MAX_NAME_LENGTH), "Name")
        self.description = named(QLineEdit(placeholderText="What a coder should ask"), "Description")
        self.key = named(QLineEdit(maxLength=1), "Key")
        self.key.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9A-Za-z]?"), self))
        self.key.setFixedWidth(40)
        self._key_note = label(look="muted")
        self.unit, self.type = Choice("Unit", {unit: f"Each {unit.value}" for unit in Unit}), Choice("Type", _TYPES)
        self.table = ValueTable()
        self._values = frame(column(self.table, self._value_buttons()))
        form = QFormLayout()
        form.addRow("Name", row(self.name, 8, label("Key"), self.key, self._key_note, grow=self.name))
        form.addRow("Description", self.description)
        form.addRow("Coded for", row(self.unit, 8, label("as"), self.type, STRETCH))
        layout = column(form, self._values, grow=self._values)
        layout.addStretch()
        self.setLayout(layout)
        for field in (self.name, self.description, self.key):
            field.editingFinished.connect(self._take_typed)
        self.unit.activated.connect(lambda: self._update("changing a unit", unit=self.unit.currentData()))
        self.type.activated.connect(self._retype)
        self.table.edited.connect(self._edit_value)
        self.table.removal_wanted.connect(self._remove_value)

    def show_variable(self, variable: Variable, tally: Tally | None) -> None:
        self._variable, actions = variable, self._session.actions
        key = actions.key_text(label_action(variable))
        for field, text in (
            (self.name, variable.name),
            (self.description, variable.description),
            (self.key, variable.key),
        ):
            field.setText(text)
            field.setCursorPosition(0)
        self.key.setPlaceholderText(key)
        is_taken = variable.key and variable.key.upper() != key
        self._key_note.setText(f"is taken, so it has {key or 'none'}" if is_taken else "")
        is_closed = bool(variable.values) or variable.name == self._awaits_values
        self.unit.setCurrentIndex(list(Unit).index(variable.unit))
        self.type.offer(_TYPES, _CLOSED if is_closed else _NUMBER if variable.is_number else _TEXT)
        self._values.setVisible(is_closed)
        self._tally = tally
        self.table.show_variable(variable, tally)

    def show_tally(self, tally: Tally | None) -> None:
        self._tally = tally
        self.table.show_tally(tally)

    def begin(self) -> None:
        """With a variable that has just been added."""
        self._awaits_values = self._variable.name
        self.show_variable(self._variable, self._tally)
        self.name.setFocus()
        self.name.selectAll()

    def finish(self) -> None:
        """Apply whatever is half typed."""
        self.table.finish()
        self._take_typed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.name.hasFocus() and self._awaits_values:
            self.table.add()
        else:
            super().keyPressEvent(event)

    def _value_buttons(self) -> QBoxLayout:
        self._merge = Button("Merge into…", self._offer_merges, tip="Give this value's labels to another")
        return row(
            Button("Add a value", self.table.add),
            self._merge,
            Button("Colour…", self._choose_colour),
            Button("Remove", self._remove_value, tip="Remove this value, and set its labels aside"),
            STRETCH,
            Button(slot=partial(self._move_value, -1), picture="up", tip="Move this value up"),
            Button(slot=partial(self._move_value, 1), picture="down", tip="Move this value down"),
            spacing=4,
        )

    def _update(self, title: str, **fields: Any) -> bool:
        name = self._variable.name
        return self._change(title, lambda old: old.with_variable(replace(old.all[name], **fields)))

    def _take_typed(self) -> None:
        """Of the field that is being left."""
        name, fields = self._variable.name, (self.name, self.description, self.key)
        if not (field := next((each for each in fields if each.isModified()), None)):
            return
        field.setModified(False)
        text = tidy(field.text())
        if field is self.description:
            self._update("changing a description", description=text)
        elif field is self.key:
            self._change("changing a key", lambda old: replace(old, variables=_with_key(old.variables, name, text)))
        elif text != name:
            self._rename(name, text)

    def _rename(self, old: str, new: str) -> None:
        heir = next((v.name for v in self._session.codes if v.name != old and folded(v.name) == folded(new)), "")
        detail = f"Its labels and values go to {heir}. Where a turn has both, the later label holds."
        if heir and not ask(self, f"Merge {old} into {heir}?", detail, "Merge"):
            self.name.setText(old)
            return
        awaited, self._awaits_values = self._awaits_values, new if self._awaits_values == old else self._awaits_values
        if self._change(f"{'merging' if heir else 'renaming'} {old}", lambda codebook: codebook.renaming(old, new)):
            self.renamed.emit(heir or new)
        else:
            self._awaits_values = awaited
            self.name.setText(old)

    def _retype(self) -> None:
        variable, wanted = self._variable, self.type.currentData()
        self._awaits_values = variable.name if wanted == _CLOSED else ""
        if wanted != _CLOSED:
            self._update("changing a type", values={}, is_number=wanted == _NUMBER)
        elif not variable.values:
            # What has been typed so far becomes the values.
            project = self._session.project
            tally = (
                shown_tally(project.codebook_log.read(), stored_tally(project)) if self._tally is None else self._tally
            )
            texts = (
                tidy(spelled(value)) for (name, value), _ in reversed(tally.most_common()) if name == variable.name
            )
            self._update(
                "changing a type", values=by_name(sorted({folded(t): t for t in texts}.values())), is_number=False
            )
        self.show_variable(self._variable, self._tally)

    def _set_values(self, title: str, values: Sequence[Value]) -> None:
        self._update(title, values=by_name(values), is_number=False)

    def _edit_value(self, name: str, field: str, text: str) -> None:
        """With no `name`, `text` has a new value on each line."""
        variable, values = self._variable, list(self._variable.values.values())
        if not name:
            known = {folded(value.name) for value in values}
            new = {folded(line): tidy(line) for line in text.splitlines() if folded(line) not in {"", *known}}
            self._set_values("adding a value", [*values, *map(Value, new.values())])
        elif field == "name":
            self._rename_value(name, text)
        elif field == "key":
            self._set_values("changing a key", _with_key(values, name, text))
        else:
            self._set_values(
                f"changing a {field}",
                [*({**variable.values, name: replace(variable.values[name], **{field: text})}).values()],
            )

    def _rename_value(self, old: str, new: str, *, is_sure: bool = False) -> None:
        name = self._variable.name
        heir = next((str(v) for v in self._variable.values if v != old and folded(str(v)) == folded(new)), "")
        if not heir or is_sure or ask(self, f"Merge {old} into {heir}?", f"Its labels become “{heir}”.", "Merge"):
            self._change(f"{'merging' if heir else 'renaming'} {old}", lambda each: each.renaming_value(name, old, new))

    def _offer_merges(self) -> None:
        self.finish()
        if value := self.table.value:
            menu = QMenu(self)
            for other in (each.name for each in self._variable.values.values() if each is not value):
                menu.addAction(literal(other), partial(self._rename_value, value.name, other, is_sure=True))
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(self._merge.mapToGlobal(self._merge.rect().bottomLeft()))

    def _choose_colour(self) -> None:
        self.finish()
        if value := self.table.value:
            colour = QColorDialog.getColor(QColor(theme.colours.of(self._variable, value.name)), self)
            if colour.isValid():
                self._edit_value(value.name, "colour", colour.name())

    def _remove_value(self) -> None:
        self.finish()
        if value := self.table.value:
            self._change(f"removing {value.name}", lambda old: old.without(self._variable.name, value.name))

    def _move_value(self, step: int) -> None:
        self.finish()
        if self.table.value:
            self._set_values("moving a value", moved([*self._variable.values.values()], self.table.currentRow(), step))


def _with_key(things: Sequence[Named], name: str, key: str) -> tuple[Named, ...]:
    """Whichever had that key loses it."""
    cleared = (replace(each, key="") if each.key.upper() == key.upper() else each for each in things)
    return tuple(replace(each, key=key) if each.name == name else each for each in cleared)
