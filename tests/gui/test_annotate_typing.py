"""Nothing typed in Annotate is lost, except by Esc."""

from itertools import product

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from newsdesk.project.editing.editor import AnnotationEditor
from tests.building import bulletin

TYPED = "Half typed"


@pytest.fixture
def window(project, open_window, press):
    """On the second turn of a broadcast that is one story."""
    project.add(bulletin("tuesday"), "ann")
    window = open_window(project, jobs=False)
    press("T")
    press("Return", "Down", text="Flood")
    return window


def click_table(window, qtbot, press):
    table = window.annotate.table
    qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(5, 1)).center()
    )


def click_timeline(window, qtbot, press):
    lanes = window.annotate.timeline.lanes
    qtbot.mouseClick(lanes, Qt.MouseButton.LeftButton, pos=lanes.places.bar_of(5).center().toPoint())


def click_topic_button(window, qtbot, press):
    qtbot.mouseClick(window.annotate.inspector.buttons["topic"], Qt.MouseButton.LeftButton)


def reload_and_click(window, qtbot, press):
    recut(window, lambda turns: [replace(turn, id=f"new {turn.id}") for turn in turns])
    assert window.annotate.transport.holding
    click_table(window, qtbot, press)


def recut(window, change):
    window.session.project.update_found("monday", lambda base: base.with_turns(change(base.turns)))
    window.session.catch_up()


WAYS_OUT = {
    "table": click_table,
    "timeline": click_timeline,
    "button": click_topic_button,
    "reload": reload_and_click,
    "menu": lambda window, *_: window.session.actions["summary"].trigger(),
    "turn": lambda window, *_: window.session.actions["turn.next"].trigger(),
    "control": lambda window, qtbot, press: press("F6"),
    "tab": lambda window, qtbot, press: press("Ctrl+4"),
    "broadcast": lambda window, *_: window.session.open("tuesday"),
    "close": lambda window, *_: window.close(),
}
# By the key that opens it, where the text of each editor ends up.
EDITORS = {
    "F": lambda editor: editor.notes[1].text,
    "T": lambda editor: editor.turns[1].topic,
    "Ctrl+R": lambda editor: editor.turns[0].topic,
    "R": lambda editor: editor.turns[1].speaker,
    "E": lambda editor: editor.turns[1].text,
}


def on_disk(window):
    window.session.saver.wait()
    return AnnotationEditor(window.session.project, "monday", "ann")


# All but E share one prompt.
@pytest.mark.parametrize(
    ("key", "way_out"), [*product("FE", WAYS_OUT), *product(("T", "Ctrl+R", "R"), ("table", "close"))]
)
def test_half_typed_text_is_kept(window, qtbot, press, key, way_out):
    press(key, "Ctrl+A")
    press(text=TYPED)
    WAYS_OUT[way_out](window, qtbot, press)
    assert EDITORS[key](on_disk(window)) == TYPED


@pytest.mark.parametrize("key", EDITORS)
def test_esc_or_typing_nothing_changes_nothing(window, qtbot, press, key):
    before = dict(window.session.editor.entries)
    press(key)
    press("Esc", key, text=TYPED)
    click_table(window, qtbot, press)
    assert (window.session.editor.entries, window.annotate.transport.holding) == (before, False)


def test_the_window_says_what_it_kept_and_undo_takes_it_back(window, qtbot, press):
    press("R")
    press(text="Bo")
    click_table(window, qtbot, press)
    assert (window.status.message.text(), window.session.row) == ("Kept what you had typed: Bo", 5)
    press("Ctrl+Z")
    assert window.session.turns[1].speaker == "Reporter 1"


def test_shift_enter_keeps_a_new_note_and_removes_an_old_one(window, press):
    press("F")
    press("Shift+Return", text=TYPED)
    assert window.session.editor.notes[1].text == TYPED
    press("F", "Shift+Return")
    assert not window.session.editor.notes


@pytest.mark.parametrize("key", "FE")
def test_text_for_a_turn_that_has_gone_becomes_a_note(window, press, key, qtbot):
    press(key, "Ctrl+A")
    press(text=TYPED)
    recut(window, lambda turns: [turns[0], *turns[2:]])
    with qtbot.waitSignal(window.session.failed):
        press("Return")
    assert [note.text for note in on_disk(window).notes.values()] == [
        f"The turn at 0:02 changed while you typed “{TYPED}”"
    ]


def test_words_that_arrive_while_typing_are_not_replaced_in_silence(window, press):
    press("E", "Ctrl+A")
    press(text=TYPED)
    recut(window, lambda turns: [replace(turn, text="Heard since") for turn in turns])
    press("Return")
    assert "changed while you typed" in window.status.message.text() and window.session.turn.text == TYPED
    press("Ctrl+Z")
    assert window.session.turn.text == "Heard since"
