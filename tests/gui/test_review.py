import shutil
import subprocess
import sys
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.codebook import Codebook
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.cases import ErrorType
from newsdesk.evaluation.scoring.splits import Method
from newsdesk.gui.dialogs.settings import SettingsDialog
from newsdesk.gui.state.session import Miss
from newsdesk.gui.tabs.review.method_dialog import MethodDialog
from newsdesk.models.registry import MODELS, ModelSpec
from newsdesk.project.editing.turn_edits import split
from newsdesk.project.project import Project
from newsdesk.workflows.learning import evaluate as workflow
from newsdesk.workflows.learning.train import train
from tests.building import DESK, bulletin, coded_bulletin


def test_n_plays_the_most_confident_error_in_its_context(review, labelled, press):
    session, view = review(labelled)
    assert view.tiles[Kind.ROLE].value.text() == "0.80"
    press("N")
    assert (view.queue.case.error, session.editor.id, session.row) == (ErrorType.WRONG_ROLE, "monday", 2)
    [clip] = session.playback.player.clips
    assert (clip.start, clip.end, session.playback.playing) == (1, 8, True)
    shown = view.queue.detail.words.toPlainText()
    assert all(
        part in shown for part in ("reporter, 95% sure", "what people told me", "never saw", "Back to the studio")
    )
    press("Space")
    assert not session.playback.playing
    press("A")
    assert not view.isVisible()


def test_a_wrong_code_is_corrected_for_its_whole_story(review, project, press):
    project.set_codebook(Codebook((DESK,)))
    for day in range(1, 5):
        coded = coded_bulletin(f"day{day}", f"2026-03-0{day}")
        slips = [turn.with_labels({"desk": "west"}) for turn in coded.turns[: 4 * (day == 4)]]
        project.add(coded.with_turns([*slips, *coded.turns[len(slips) :]]), "ann")
    session, view = review(project, evaluate=partial(workflow.evaluate, project, models=["default"]))
    assert view.codes.text() == "Accuracy of codes: desk 0.92 (majority class 0.42)"
    view.queue.filters.boxes["heading"].setCurrentText("wrong desk")
    press("N")
    assert view.queue.detail.heading.text() == "Wrong desk"
    press("L")
    assert [turn.label("desk") for turn in session.turns[:5]] == ["north"] * 4 + ["south"]
    press("Ctrl+Z")
    assert session.turns[3].label("desk") == "west"


def test_verdicts_are_saved_undone_across_broadcasts_and_outlast_a_new_evaluation(review, labelled, press):
    session, view = review(labelled)
    press("N", "W", "C")
    press("Return", text="we all heard it")
    press("N", "L")
    assert (session.editor.id, session.turns[2].role) == ("tuesday", Role.REPORTER)
    press("N")
    assert session.editor.id == "monday"
    press("Ctrl+Z")
    assert (session.editor.id, session.turns[2].role, session.editor.verdicts) == ("tuesday", Role.SOUNDBITE, {})
    assert (view.queue.case.broadcast, view.queue.case.kind) == ("tuesday", Kind.ROLE)
    press("E")
    session.saver.wait()

    session, view = review(labelled)
    press("F5")
    first, second = (case.verdict_in(view.state.verdicts) for case in view.queue.cases[:2])
    assert (first.judgement, first.note) == (Judgement.MODEL_WRONG, "we all heard it")
    assert second.judgement == Judgement.EQUALLY_GOOD
    press("N")
    assert view.queue.case.kind == Kind.SUMMARY


def test_a_corrected_label_leaves_the_timeline_and_lifts_the_score(review, labelled, press):
    session, view = review(labelled)
    role_misses = lambda: [miss.span for miss in session.misses if miss.kind == Kind.ROLE]  # noqa: E731
    assert role_misses() == [Span(4, 6)]
    press("N", "L")
    assert role_misses() == []
    assert view.notes.text().startswith("Labels have changed")
    press("Ctrl+Z")
    assert (role_misses(), "Labels have changed" in view.notes.text()) == ([Span(4, 6)], False)
    press("L", "Ctrl+1", "Ctrl+3")
    assert view.tiles[Kind.ROLE].value.text() == "0.89"
    assert view.notes.text().startswith("Labels have changed")


def test_a_note_is_kept_when_the_tab_is_left_in_mid_typing(review, labelled, press):
    session, _ = review(labelled)
    press("N", "W", "C")
    press("Ctrl+1", text="new level")
    [verdict] = session.editor.verdicts.values()
    assert (verdict.judgement, verdict.note) == (Judgement.MODEL_WRONG, "new level")


def test_a_note_typed_before_its_verdict_outlasts_a_click_on_another_error(review, labelled, press, qtbot):
    session, view = review(labelled)
    grid = view.queue.grid
    press("N", "C")
    press(text="listen again")
    for row, note in ((1, ""), (0, "listen again")):
        grid.setFocus()
        qtbot.mouseClick(
            grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(row, 0)).center()
        )
        assert view.queue.detail.note.text() == note
    press("W")
    assert [verdict.note for verdict in session.editor.verdicts.values()] == ["listen again"]


def test_predictions_follow_turns_that_are_split_after_the_evaluation(review, labelled, press):
    session, view = review(labelled)
    session.apply(split(session.editor, 2, 5.0))
    press("Ctrl+1", "Ctrl+3")
    wrong = [case.start for case in view.queue.cases if (case.broadcast, case.kind) == ("monday", Kind.ROLE)]
    assert wrong == [4, 5]


def test_filtering_by_keyboard(review, labelled, press):
    _, view = review(labelled)
    assert len(view.queue.cases) == 6
    press("F", "Down", "Down")
    assert [case.error for case in view.queue.cases] == [ErrorType.FALSE_SUMMARY] * 2
    view.queue.filters.boxes["broadcast"].setCurrentText("tuesday")
    press("N", "E")
    assert view.queue.count.text() == "1 error · 1 judged"
    view.queue.unjudged.click()
    assert not view.queue.cases


def test_pictures_open_their_turns_by_mouse_and_keyboard(review, labelled, press, qtbot):
    _, view = review(labelled, pictures=True)
    press("2")
    qtbot.waitUntil(lambda: len(view.page("pictures").cards) == 8)
    assert all(any(spot.cases for spot in card.plot.picture.spots) for card in view.page("pictures").cards.values())
    plot = view.page("pictures").cards["confusion"].plot
    qtbot.waitUntil(lambda: not plot.image.isNull() and plot.height() > 100)
    # The bottom row is the labelled soundbites, and the middle column those predicted to be reporters.
    qtbot.mouseClick(
        plot, Qt.MouseButton.LeftButton, pos=plot.rect().center() + type(plot.pos())(30, plot.height() // 4)
    )
    assert view.queue.isVisible()
    assert [(case.label, case.predicted) for case in view.queue.cases] == [(Role.SOUNDBITE, Role.REPORTER)] * 2
    press("2")
    plot.setFocus()
    press("Return")
    assert [(case.label, case.error) for case in view.queue.cases] == [(Role.ANCHOR, None)] * 6


def test_with_no_labels_it_says_what_is_missing(review, project):
    _, view = review(project)
    assert view.waiting_text.isVisible()
    assert "no turn has a summary mark" in view.waiting_text.text()


def test_choosing_a_split_and_exporting(review, labelled, press, monkeypatch, tmp_path):
    session, view = review(labelled)
    session.actions["review.method"].trigger()
    dialog = view.findChild(MethodDialog)
    dialog.by_choice.click()
    dialog.broadcasts.item(1).setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    assert view.state.method == Method(test=("tuesday",))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (tmp_path / "out", "Errors and verdicts as CSV (*.csv)")
    )
    session.actions["review.export"].trigger()
    assert "wrong role" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_naming_a_run_comparing_it_and_returning_to_it(review, labelled, press, monkeypatch):
    first = train(labelled, model="paper").name
    train(labelled, model="default", from_scratch=True)
    _, view = review(labelled)
    press("3")
    view.page("runs").compare.click()
    assert view.page("runs").comparison.before == first
    assert view.page("runs").scores.isVisible()
    findings = {row[0]: row[-1] for row in view.page("runs").scores.items}
    assert (findings["Boundary F1"], findings["Errors"]) == ("not compared", "no change")
    view.page("runs").grid.selectRow(1)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>Papers</b> & co", True))
    press("F2")
    assert (view.page("runs").before.currentText(), labelled.runs.read(first).title) == ("<b>Papers</b> & co",) * 2
    view.page("runs").go_back.click()
    assert (labelled.settings.model, view.page("runs").grid.items[1][2]) == ("paper", "in use")


def test_errors_reach_the_timeline_without_review_but_never_in_blind_mode(open_window, labelled, press, qtbot):
    tuesday = labelled.labelled("tuesday")
    labelled.add(tuesday.with_turns([replace(tuesday.turns[0], role=Role.SOUNDBITE), *tuesday.turns[1:]]), "ann")
    train(labelled, from_scratch=True)
    window = open_window(labelled)
    session = window.session
    session.open("tuesday")
    qtbot.waitUntil(lambda: bool(session.misses), timeout=120_000)
    slip = Miss(Span(0, 2), Kind.ROLE, "Wrong role: the model says anchor")
    assert slip in session.misses and "review" not in window.views
    session.set_blind(True)
    assert not session.misses
    session.set_blind(False)
    assert slip in session.misses
    session.select(0)
    press("1")
    assert slip not in session.misses


def test_the_real_worker_evaluates_and_draws(open_window, project, press, qtbot):
    project.add(bulletin(labelled=True), "ann")
    window = open_window(project)
    press("Ctrl+3")
    view = window.views["review"]
    press("2")
    qtbot.waitUntil(lambda: "confusion" in view.state.pictures, timeout=120_000)
    assert "starter models, untrained" in view.notes.text()
    assert len(view.state.cases) >= 24


def test_a_run_of_format_1_is_named_trained_again_and_still_listed(open_window, press, qtbot, pytestconfig, tmp_path):
    project = Project.open(shutil.copytree(pytestconfig.rootpath / "tests/stored/format-1", tmp_path / "first"))
    old, said = project.runs.in_use(project.settings.model), []
    window = open_window(project)
    window.session.said.connect(said.append)
    qtbot.waitUntil(lambda: bool(window.session.suggestions), timeout=120_000)
    assert any(old.name in line and "Training again" in line for line in said)
    press("Ctrl+3", "3")
    grid = window.views["review"].page("runs").grid
    qtbot.waitUntil(lambda: bool(grid.items), timeout=120_000)
    assert [row[2] for row in grid.items] == ["in use", "for paper, outdated", "outdated", "outdated"]


def test_settings_and_review_offer_whatever_models_are_registered(review, labelled, monkeypatch):
    monkeypatch.setitem(MODELS, "own", ModelSpec("own", "My models", "nowhere:OwnModel"))
    session, view = review(labelled)
    boxes = view.model.choice, *SettingsDialog(session, view).findChildren(QComboBox)
    assert [text for box in boxes if (text := box.itemText(box.findData("own")))] == ["Own model", "My models"]


def test_the_tab_loads_no_heavy_library():
    script = "import sys, newsdesk.gui.tabs.review.view; print({'sklearn', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
