"""The settings of this computer's user, and of the project."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import asdict, replace
from platformdirs import user_downloads_dir
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QTabWidget, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.kit.widgets import STRETCH, Button, Choice, Dialog, column, label, named, row, set_look
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.models.paper import settings as paper
from newsdesk.models.registry import available_models
from newsdesk.speech.settings import BUILTIN, CAREFUL, QUICK, RECOGNISERS
from newsdesk.workflows.analysis.voice_model import check_voice_model

_WEIGHTINGS = {"frequency": "Frequency", "tfidf": "tf·idf", "tfiwf": "tf·iwf", "entropy": "Entropy"}


def _voices(chosen: str) -> dict[str, str]:
    offered = {"": "CAM++, downloaded on first use", BUILTIN: "Builtin: no download, less accurate"}
    return {chosen: Path(chosen).name} | offered if chosen not in offered else offered


class _Form(QWidget):
    """Fields for the members of one frozen struct."""

    def __init__(self, values: msgspec.Struct) -> None:
        super().__init__()
        self._values, self.form = values, QFormLayout(self)
        self.form.setContentsMargins(4, 14, 4, 4)
        self.form.setVerticalSpacing(8)
        self._readers: dict[str, Callable[[], object]] = {}

    def choice(self, name: str, title: str, options: Mapping[str, str]) -> Choice:
        current = getattr(self._values, name)
        box = Choice(title, options if current in options else {current: current, **options}, current)
        self._add(name, title, box, box.currentData)
        return box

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
        titles = {spec.name: spec.title for spec in available_models().values()}
        titles.setdefault(settings.model, f"{settings.model} (not installed here)")
        models.choice("model", "Suggestions come from", titles)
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
        sizes = {size: f"Whisper {size} only" for size in RECOGNISERS}
        speech.choice("recogniser", "Recogniser", {"": f"Whisper {QUICK} at once, then {CAREFUL}", **sizes})
        hint = "Detect it, or give a code such as en or zh"
        speech.line("language", "Language", lambda text: text.strip().lower(), hint)
        self._voices = speech.choice("voice_model", "Voice model", _voices(session.preferences.speech.voice_model))
        self._voices.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        speech.form.addRow("", row(Button("Choose a file…", self.choose_voice_model), STRETCH))
        self._check: Job[None] | None = None
        self.finished.connect(lambda: session.jobs.cancel(self._check))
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
        self._saving = save = Button("Save", self._save, look="primary")
        save.setDefault(True)
        scope = label("Models and Papers belong to the project.", "muted")
        buttons = row(scope, STRETCH, Button("Cancel", self.reject), save)
        self.setLayout(column(self.tabs, self.error, buttons, margins=(16, 10, 16, 14)))
        self.setMinimumWidth(520)

    def choose_voice_model(self) -> None:
        """The file is tried in a job, and becomes the choice only if it works."""

        def passed(_: None) -> None:
            self._voices.offer(_voices(name), name)
            self._say("good", "This voice model works. Save to use it from now on.")

        self.tabs.setCurrentWidget(self._speech)
        kinds = "ONNX models (*.onnx);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Choose a voice model", user_downloads_dir(), kinds)[0]:
            jobs = self._session.jobs
            jobs.cancel(self._check)
            self._say("muted", "Trying the file…", busy=True)
            job = Job(check_voice_model, Path(name))
            self._check = jobs.submit(job, on_done=passed, on_failed=lambda error: self._say("error", str(error)))

    def _say(self, look: str, line: str, *, busy: bool = False) -> None:
        set_look(self.error, look)
        self.error.setText(line)
        self._saving.setEnabled(not busy)

    def _save(self) -> None:
        session = self._session
        try:
            before = session.project.settings
            variant = paper.PaperSettings(**asdict(before.paper) | self._papers.changes())
            after = replace(before, paper=variant, **self._models.changes())
            if after != before:
                session.project.store_settings(after)
        except NewsdeskError as error:
            self._say("error", str(error))
            return
        session.prefer(speech=replace(session.preferences.speech, **self._speech.changes()), **self._look.changes())
        theme.apply(session.preferences.theme)
        self.accept()
        if replace(after, retrain=True) != replace(before, retrain=True):
            session.actions["train"].trigger()
