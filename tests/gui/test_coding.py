import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel

from newsdesk.core.codebook import NEWS, Codebook
from newsdesk.core.suggestion import Guess, Suggestion
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.gui.actions.code_keys import first_keys, value_keys
from newsdesk.gui.dialogs.codebook import CodebookDialog
from newsdesk.gui.kit.theme import theme
from newsdesk.gui.tabs.annotate.strip import ProgressStrip
from tests.building import bulletin

STUDY = Codebook(
    (
        Variable.closed("section", Unit.STORY, ["sport", "science", Value("war", colour="#123456")]),
        Variable("age", Unit.SPEAKER, is_number=True),
        Variable("producer", Unit.BROADCAST),
        Variable.closed("live", Unit.TURN, [Value("live", key="l"), Value("taped", key="p")]),
    )
)


@pytest.fixture
def window(project, open_window):
    project.set_codebook(STUDY)
    window = open_window(project, jobs=False)
    guesses = [Guess("sport", 0.9), Guess("war", 0.4), Guess("science", 0.8)]
    suggested = [
        Suggestion(topic=f"flood {row // 4}", story_start=float(row % 4 == 0), codes={"section": guesses[row // 4]})
        for row in range(12)
    ]
    window.session.set_suggestions(window.session.turns, suggested)
    return window


@pytest.fixture
def open_editor(qtbot, press, shown):
    def opened():
        press("Ctrl+K")
        dialog = shown(CodebookDialog)
        qtbot.waitUntil(lambda: QApplication.activeWindow() is dialog)
        return dialog

    return opened


def saved(window, name):
    window.session.saver.wait()
    return [turn.label(name) for turn in window.session.project.labelled("monday", "ann").turns]


def test_two_keys_code_a_story_and_a_values_own_key_needs_no_other(window, press):
    press("4", "C", "P", "Down", "L")
    assert saved(window, "section") == ["science"] * 4 + [None] * 8
    assert saved(window, "live")[:3] == ["taped", "live", None]
    assert window.annotate.inspector.buttons["code,section"].accessibleDescription() == "science, labelled"
    assert window.annotate.findChild(ProgressStrip).coded.text() == "· 12 codes to go"
    press("4", "Backspace")
    assert not any(saved(window, "section"))
    press("Ctrl+Z", "4", "Esc", "S")
    assert (saved(window, "section")[0], saved(window, "summary")[1]) == ("science", True)


def test_a_click_on_a_codes_cell_lists_its_values(window, qtbot):
    table = window.annotate.table
    cell = table.model().index(5, [each.name for each in table.columns].index("section"))
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(cell).center())
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(QApplication.activePopupWidget(), key)
    assert saved(window, "section")[3:9] == [None, *["sport"] * 4, None]


def test_the_code_of_a_deleted_turn_is_named_until_it_is_placed(window, press, click):
    press("P", "Del")
    assert any("no turn: taped" in each.text() for each in window.banners.findChildren(QLabel))
    QApplication.processEvents()
    click(window.banners, "Give to the current turn")
    assert saved(window, "live")[:2] == ["taped", None]


def test_c_asks_for_each_missing_code_and_a_number_until_it_is_one(window, press):
    press("C", "Return")
    press("Return", text="old")
    assert window.annotate.prompt.field.text() == "old"
    press("Return", text="0")
    press("Return", "Right", "Right", "Return", text="R&D <b>")
    assert window.session.turn.codes == {"section": "sport", "age": 0, "producer": "R&D <b>", "live": "taped"}
    assert saved(window, "age")[:5] == [0, None, None, None, 0]
    assert QApplication.focusWidget() is window.annotate.table


def test_n_goes_to_the_doubtful_code_and_enter_accepts_it(window, press):
    press("N")
    table = window.annotate.table
    column = [each.name for each in table.columns].index("section")
    assert table.model().index(window.session.row, column).data() == "war (suggested)"
    press("Return")
    assert saved(window, "section")[4] == "war"


def test_v_colours_the_timeline_by_each_variable(window, press):
    press("4", "W", "V", "V")
    lanes = window.annotate.timeline.lanes
    spot = lanes.places.bar_of(1).topRight().toPoint()

    def colour():
        return lanes.grab().toImage().pixelColor(spot.x() - 8, spot.y() + 3).name()

    assert colour() == "#123456"
    press("V", "Down", "5")
    press("Return", "Up", text="41")
    assert colour() == theme.colours.muted
    press("V", "V", "V", "V", "1")
    assert window.timeline_state.variable.name == "role"


def test_a_codebook_that_changes_elsewhere_takes_the_open_window_along(window, press, project):
    press("4", "W", "5")
    project.set_codebook(project.codebook.renaming("section", "desk").without("age"))
    window.session.catch_up()
    press("Return", "Esc", "4", "S", text="7")
    assert saved(window, "desk")[0] == "sport"
    assert "age" not in [each.name for each in window.annotate.table.columns]


def test_the_projects_own_topics_are_offered_first_in_any_case_unless_blind(window, press, project):
    project.add(bulletin("tuesday", labelled=True), "bo")
    window.annotate._questions._read_topics().result()
    press("T")
    press("Tab", "Return", text="FLO")
    press("PgDown", "T")
    press("Return", text="budget")
    assert saved(window, "topic")[3:5] == ["Flood", "Budget"]
    press("Ctrl+B", "T")
    press("Tab", "Return", text="harv")
    assert saved(window, "topic")[4] == "harv"


def test_ctrl_r_renames_the_whole_of_a_suggested_story(window, press):
    press("Down", "Down", "Ctrl+R")
    press("Return", text="River")
    assert saved(window, "topic")[:5] == [*["River"] * 4, None]


def test_the_editor_starts_from_the_news_codebook_and_builds_a_variable_by_keys(
    project, open_window, press, open_editor, click
):
    window = open_window(project, jobs=False)
    dialog = open_editor()
    press("Return")
    assert project.codebook == NEWS
    click(dialog, "Add")
    press("Return", text="frame")
    press("Return", text="conflict")
    QApplication.processEvents()
    QGuiApplication.clipboard().setText("blame\r\nConflict\r\n\r\nhope\r\n")
    press("Ctrl+V")
    assert list(project.variables["frame"].values) == ["conflict", "blame", "hope"]
    dialog.form.name.setFocus()
    press("Ctrl+A")
    press("Return", text="Role")
    assert "uses the name" in dialog.message.text() and dialog.form.name.text() == "frame"
    click(dialog, "Done")
    window.activateWindow()
    QApplication.processEvents()
    press("7", "H")
    assert window.session.turn.codes == {"frame": "hope"}


def test_labels_follow_what_the_editor_does_to_a_value_and_its_undo(window, press, open_editor, click, qtbot):
    press("4", "S")
    dialog = open_editor()
    dialog.form.table.setFocus()
    press("Return")
    press("Return", text="games")
    qtbot.waitUntil(lambda: saved(window, "section")[0] == "games")
    click(dialog, "Merge into…")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(QApplication.activePopupWidget(), key)
    assert window.session.turn.label("section") == "science"
    click(dialog.form, "Remove")
    assert window.session.turn.label("section") is None
    for _ in range(4):
        click(dialog, "Undo")
    assert (window.session.project.codebook, window.session.turn.label("section")) == (STUDY, "sport")


def test_keys_never_clash():
    scale = Variable.closed("scale", Unit.TURN, [Value(str(n), key=str(n)) for n in (3, 4)])
    variables = [scale, replace(STUDY.variables[0], key="s"), replace(STUDY.variables[1], key="4")]
    assert first_keys(variables, {"1", "2", "3", "S"}) == {
        ("scale", None): "5",
        ("section", None): "6",
        ("age", None): "4",
    }
    many = Variable.closed("many", Unit.TURN, ["战争", "sport", "spin", "pop", *(f"s{n}" for n in range(32))])
    keys = value_keys(many)
    assert (keys["sport"], keys["pop"], len(set(keys.values()) - {""})) == ("S", "P", 36)
