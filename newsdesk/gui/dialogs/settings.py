"""The settings of this computer's user, and of the project."""

from collections.abc import Callable, Mapping
from typing import Any, get_args

import msgspec
from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QTabWidget, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, Dialog, column, label, named, row
from newsdesk.gui.state.session import Session
from newsdesk.models.paper import settings as paper
from newsdesk.models.registry import MODELS
from newsdesk.speech.settings import BUILTIN, RECOGNISERS

_WEIGHTINGS = {"frequency": "Frequency", "tfidf": "tf·idf", "tfiwf": "tf·iwf", "entropy": "Entropy"}


class _Form(QWidget):
    """Fields for the members of one frozen struct."""

    def __init__(self, values: msgspec.Struct) -> None:
        super().__init__()
        self._values, self.form = values, QFormLayout(self)
        self.form.setContentsMargins(4, 14, 4, 4)
        self.form.setVerticalSpacing(8)
        self._readers: dict[str, Callable[[], object]] = {}

    def choice(self, name: str, title: str, options: Mapping[str, str]) -> None:
        current = getattr(self._values, name)
        box = Choice(title, options if current in options else {current: current, **options}, current)
        self._add(name, title, box, box.currentData)

    def switch(self, name: str, title: str) -> None:
        box = QCheckBox(title)
        box.setChecked(getattr(self._values, name))
        self.form.addRow("", box)
        self._readers[name] = box.isChecked

    def line(
        self, name: str, title: str, parse: Callable[[str], object] = str.strip, placeholder: str = ""
    ) -> QLineEdit:
        value = getattr(self._values, name)
        field = QLineEdit(", ".join(f"{each:g}" for each in value) if isinstance(value, tuple) else str(value))
        field.setPlaceholderText(placeholder)

        def read() -> object:
            try:
                return parse(field.text())
            except ValueError as error:
                raise NewsdeskError(f"{title}: {field.text()!r} is not a valid number") from error

        self._add(name, title, field, read)
        return field

    def changes(self) -> dict[str, Any]:
        return {name: read() for name, read in self._readers.items()}

    def _add(self, name: str, title: str, widget: QWidget, read: Callable[[], object]) -> None:
        self.form.addRow(title, named(widget, title))
        self._readers[name] = read


class SettingsDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Settings", parent)
        self._session = session
        settings = session.project.settings
        self._models = models = _Form(settings)
        models.choice("model", "Suggestions come from", {spec.name: spec.title for spec in MODELS.values()})
        models.switch("retrain", "Retrain in the background as I label")
        models.switch("from_scratch", "Train without the starter models")
        self._papers = papers = _Form(settings.paper)
        papers.line("position_edges", "Position bins end at (%)", paper.numbers)
        papers.line("length_edges", "Length bins end at (s)", paper.numbers, "Quantiles of the training turns")
        papers.line("length_bins", "Quantiles of length", int)
        papers.line("speaker_bins", "Speaker ranks", int)
        papers.line("smoothing", "Smoothing (0 for none)", lambda text: float(text.replace(",", ".")))
        papers.choice("features", "Features", {"lf1": "LF-1", "lf": "LF-1 and LF-2", "lf+sf": "LF-1, LF-2 and SF"})
        papers.choice("weighting", "Weighting", _WEIGHTINGS)
        papers.choice("formulation", "Classes", {name: name.capitalize() for name in get_args(paper.Formulation)})
        papers.choice("classifier", "Classifier", {"svm": "RBF SVM", "maxent": "Maximum entropy"})
        papers.line("cutoff", "Frequency cut-off", int)
        papers.switch("unigrams_only", "Unigrams only")
        papers.switch("all_sentences", "All sentences of the turn")
        self._speech = speech = _Form(session.preferences.speech)
        speech.switch("transcript", "Transcribe new recordings")
        speech.choice("recogniser", "Recogniser", {size: f"Whisper {size}" for size in RECOGNISERS})
        hint = "Detect it, or give a code such as en or zh"
        speech.line("language", "Language", lambda text: text.strip().lower(), hint)
        speech.choice("voice_model", "Voices", {"": "CAM++", BUILTIN: "Built in: no download, less accurate"})
        folder = speech.line("models_folder", "Models folder", placeholder="Download from Hugging Face on first use")
        browse = Button(
            "Choose a folder…", lambda: folder.setText(QFileDialog.getExistingDirectory(self) or folder.text())
        )
        speech.form.addRow("", row(browse, STRETCH))
        self._look = _Form(session.preferences)
        self._look.choice("theme", "Theme", {"system": "As the system", "light": "Light", "dark": "Dark"})
        self._look.switch("hint_seen", "Hide the hint about keys when newsdesk starts")

        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Kinds of setting")
        for title, form in {"Models": models, "Papers": papers, "Speech": speech, "Appearance": self._look}.items():
            self.tabs.addTab(form, title)
        self.error = label(look="error", wrap=True)
        save = Button("Save", self._save, look="primary")
        save.setDefault(True)
        scope = label("Models and Papers belong to the project.", "muted")
        buttons = row(scope, STRETCH, Button("Cancel", self.reject), save)
        self.setLayout(column(self.tabs, self.error, buttons, margins=(16, 10, 16, 14)))
        self.setMinimumWidth(520)

    def _save(self) -> None:
        session = self._session
        try:
            before = session.project.settings
            variant = paper.PaperSettings(**asdict(before.paper) | self._papers.changes())
            after = replace(before, paper=variant, **self._models.changes())
            if after != before:
                session.project.store_settings(after)
        except NewsdeskError as error:
            self.error.setText(str(error))
            return
        session.prefer(speech=replace(session.preferences.speech, **self._speech.changes()), **self._look.changes())
        theme.apply(session.preferences.theme)
        self.accept()
        if replace(after, retrain=True) != replace(before, retrain=True):
            session.actions["train"].trigger()
