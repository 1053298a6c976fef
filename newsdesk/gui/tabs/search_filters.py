"""A filter for each of the project's variables."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QScrollArea, QSizePolicy

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import Variable, Variables
from newsdesk.gui.kit.widgets import Choice, frame, named, tooltip
from newsdesk.text.english import capitalised

_COLUMNS, _VISIBLE_ROWS = 6, 2.5


def search_field(placeholder: str, name: str, tip: str = "") -> QLineEdit:
    field = named(QLineEdit(placeholderText=placeholder, clearButtonEnabled=True), name)
    field.setToolTip(tooltip(tip))
    return field


class VariableFilters(QScrollArea):
    chosen = Signal()
    typed = Signal()
    entered = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.boxes: dict[str, QLineEdit | Choice] = {}
        self._variables: Variables = {}

    @property
    def labels(self) -> dict[str, Label | None]:
        """As in `Query`."""
        given = {
            name: box.currentData() if isinstance(box, Choice) else box.text().strip()
            for name, box in self.boxes.items()
        }
        return {name: value for name, value in given.items() if value != ""}

    def offer(self, variables: Variables) -> None:
        """What was chosen stays, as far as the variables still have it."""
        if variables == self._variables:
            return
        wanted, grid = self.labels, QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        self._variables = variables
        self.boxes = {name: self._box(variable, wanted.get(name, "")) for name, variable in variables.items()}
        for place, box in enumerate(self.boxes.values()):
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(box, *divmod(place, _COLUMNS))
        for column in range(_COLUMNS):
            grid.setColumnStretch(column, 1)
        self.setWidget(inside := frame(grid))
        inside.setAutoFillBackground(False)
        self.setFixedHeight(round(inside.sizeHint().height() * min(1, _VISIBLE_ROWS / grid.rowCount())))

    def _box(self, variable: Variable, wanted: Label | None) -> QLineEdit | Choice:
        name = capitalised(variable.noun)
        if not variable.values:
            field = search_field(f"Any {variable.noun}", name, "As 3, >3 or 2..5" if variable.is_number else "")
            field.setText(wanted if isinstance(wanted, str) else "")
            field.textChanged.connect(self.typed)
            field.returnPressed.connect(self.entered)
            return field
        # A study's values, such as "other", do not say whose they are.
        prefix = "" if variable.is_built_in else f"{name}: "
        values: dict[Label | None, str] = {value: prefix + variable.wording(value) for value in variable.values}
        options: dict[Label | None, str] = {"": f"Any {variable.noun}", **values, None: f"No {variable.noun} yet"}
        wordings = {value: capitalised(text) for value, text in options.items()}
        box = Choice(name, wordings, wanted if wanted in options else "")
        box.currentIndexChanged.connect(self.chosen)
        return box
