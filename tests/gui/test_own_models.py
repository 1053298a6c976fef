"""Other people's models in Review."""

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFileDialog
from sklearn.dummy import DummyClassifier

from newsdesk.core.broadcast import Kind, Role
from newsdesk.evaluation.report import charts
from newsdesk.formats.registry import write_broadcast
from newsdesk.gui.dialogs.settings import SettingsDialog
from newsdesk.gui.tabs.review.method_dialog import MethodDialog
from newsdesk.models.own.estimator import Estimator
from newsdesk.models.registry import MODELS
from newsdesk.workflows.learning.evaluate import evaluate
from newsdesk.workflows.learning.review import send_to_review
from tests.building import bulletin
from tests.gui.jobs_at_once import run_jobs_at_once
from tests.plug_ins import ANCHORS, install


def test_a_folder_a_plug_in_and_an_estimator_are_heard_and_compared(project, open_window, press, tmp_path, monkeypatch):
    for name in ("monday", "tuesday"):
        project.add(bulletin(name, labelled=True), "ann")
    entries = {"anchors": "anchors:Anchors", "broken": "nowhere:Nothing"}
    install(tmp_path, monkeypatch, {"newsdesk.models": entries}, anchors=ANCHORS)
    (folder := tmp_path / "BERT").mkdir()
    turns = [replace(turn, topic=None, summary=None) for turn in bulletin(labelled=True).turns]
    turns[4] = replace(turns[4], role=Role.SOUNDBITE)
    write_broadcast(bulletin().with_turns(turns), folder / "monday.csv")
    # The built-in models would only take time.
    for name in MODELS:
        monkeypatch.setitem(
            MODELS, name, replace(MODELS[name], location="anchors:Anchors", options_type=None, package="x")
        )
    monkeypatch.setattr(charts, "pictures", lambda *_: ())
    send_to_review(project, evaluate(project, models=["default", Estimator(DummyClassifier(), variables="role")]))

    window = open_window(project, jobs=False)
    run_jobs_at_once(window.session, monkeypatch)
    press("Ctrl+3")
    session, view = window.session, window.views["review"]
    choice = view.model.choice
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    session.actions["review.predictions"].trigger()
    assert choice.currentText() == "BERT" and "12 of 24 for role" in view.notes.text()
    assert view.tiles[Kind.ROLE].value.text() == "0.86"
    press("N")
    assert (session.editor.id, session.row, session.playback.playing) == ("monday", 4, True)
    assert session.editor.turns[4].role == Role.ANCHOR

    actions = {action.text(): action for action in view.model.menu.actions()}
    actions["Where DummyClassifier is wrong and BERT is right"].trigger()
    assert sorted((case.broadcast, case.row) for case in view.queue.cases) == [
        ("monday", row) for row in (0, 2, 6, 8, 10)
    ]

    choice.setCurrentIndex(choice.findData("anchors"))
    assert view.state.overview.model == "anchors" and len(view.queue.cases) > 1
    choice.setCurrentIndex(choice.findData("broken"))
    assert choice.currentData() == "default" and "the model 'broken'" in view.notes.text()
    assert view.state.overview.models == ["default", "paper", "anchors", "BERT", "DummyClassifier"]
    assert any(box.findData("anchors") >= 0 for box in SettingsDialog(session, view).findChildren(QComboBox))

    dialog = MethodDialog(view.state, view)
    dialog.folders.setCurrentRow(0)
    dialog.remove.click()
    dialog.accept()
    assert choice.findData("BERT") < 0
