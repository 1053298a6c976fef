import runpy
from collections import Counter

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from newsdesk.core.variables import VARIABLES, Unit, Value, Variable
from newsdesk.gui.actions import table
from newsdesk.gui.actions.keyboard import MACOS, SYSTEM
from newsdesk.gui.actions.table import SPECS
from newsdesk.gui.state.tab import Tab


@pytest.fixture
def window(project, open_window):
    return open_window(project, jobs=False)


def strike(reported, place, *, held_down=False):
    """A press of the key at that place of a US keyboard, which the layout reports as another."""
    combination, code = QKeySequence(reported)[0], next(code for code, key in SYSTEM.places.items() if key == place)
    codes = (0, code) if SYSTEM is MACOS else (code, 0)
    event = QKeyEvent(
        QEvent.Type.KeyPress, combination.key(), combination.keyboardModifiers(), *codes, 0, reported[-1], held_down
    )
    QApplication.sendEvent(QApplication.focusWidget(), event)


def remap(window, name, reported, place):
    """What the dialog says."""
    window.session.actions["remap"].trigger()
    dialog = QApplication.activeModalWidget()
    dialog.listing.go(dialog.listing.items.index(name))
    dialog.activateWindow()
    dialog.field.setFocus()
    QApplication.processEvents()
    strike(reported, place)
    said = dialog.message.text()
    dialog.accept()
    window.activateWindow()
    QApplication.processEvents()
    return said


@pytest.mark.parametrize("tab", Tab)
def test_no_two_live_actions_share_a_key(tab):
    keys = Counter(QKeySequence(spec.key).toString() for spec in SPECS.values() if spec.key and spec.tab in ("", tab))
    assert set(keys.values()) == {1} and "" not in keys


def test_every_action_has_a_slot_once_its_tab_is_built(window):
    for tab in Tab:
        window.session.show_tab(tab)
    assert [name for name in SPECS if not window.session.actions[name].receivers("2triggered(bool)")] == []


def test_stored_names_stay():
    assert {"summary", "role.anchor", "role.soundbite.alone", "team.settle.3", "review.page.runs"} <= SPECS.keys()


def test_a_new_closed_variable_gets_its_actions_and_the_next_free_keys(monkeypatch):
    monkeypatch.setitem(VARIABLES, "tone", Variable.closed("tone", Unit.STORY, ["grave", "light"]))
    monkeypatch.setitem(VARIABLES, "live", Variable("live", Unit.TURN, {True: Value("live"), False: Value("taped")}))
    monkeypatch.setitem(VARIABLES, "error", Variable("error", Unit.TURN, {True: Value("wrong"), False: Value("right")}))
    specs = runpy.run_path(table.__file__)["SPECS"]
    added = {name: specs[name].key for name in specs.keys() - SPECS.keys()}
    assert added == {"tone.grave": "4", "tone.light": "5", "live": "L", "error": ""}


def test_help_lists_another_tabs_keys_without_building_it(window, press):
    assert "Reset this cut's trim" not in overlay_text(press)
    QApplication.activeModalWidget().accept()
    window.session.actions["remap"].trigger()
    listing = QApplication.activeModalWidget().listing
    assert listing.model().index(listing.items.index("listen.untrim"), 2).data() == "U"
    assert list(window.views) == ["annotate"]


def overlay_text(press):
    press("?")
    return [each.text() for each in QApplication.activeModalWidget().findChildren(QLabel)]


def test_the_key_that_opens_help_closes_it_on_any_layout(window, press):
    assert "Split at the playhead" in overlay_text(press)
    QApplication.processEvents()
    strike("Shift+?", "7")
    assert QApplication.activeModalWidget() is None


def test_a_remapped_key_is_kept_and_taken_from_the_action_that_had_it(window, project, open_window, press):
    assert remap(window, "summary", "X", "X") == "Summary mark (X). “Split at the playhead” now has no key."
    window.close()
    session = open_window(project, jobs=False).session
    press("S", "Down", "X")
    assert ([turn.summary for turn in session.turns[:2]], session.actions.key("split")) == ([None, True], "")


def test_a_key_chosen_on_one_layout_works_on_another(window, press):
    assert remap(window, "summary", "П", "G") == "Summary mark (G)."
    press("G")
    assert window.session.turn.summary is True
    strike("П", "G")
    assert window.session.turn.summary is False


def test_remapping_a_french_digit_tells_shift_from_plain_and_says_which_symbol_it_hides(window):
    assert (
        remap(window, "summary", "Shift+1", "1") == "Summary mark (Shift+1). “This turn alone: anchor” now has no key."
    )
    assert remap(window, "merge", "-", "6") == "Merge with the next turn (6). “Zoom out” now has no key."
    strike("Shift+1", "1")
    assert (window.session.turn.summary, window.session.turn.role) == (True, None)


def test_tooltips_and_hints_follow_remapping(window):
    remap(window, "zoom.whole", "W", "W")
    remap(window, "accept", "G", "G")
    assert any("whole broadcast (W)" in button.toolTip() for button in window.findChildren(QPushButton))
    assert any(each.text().startswith("G") and each.property("look") == "key" for each in window.findChildren(QLabel))


def test_a_held_key_repeats_a_move_but_never_a_label(window):
    strike("S", "S")
    strike("S", "S", held_down=True)
    strike("=", "=", held_down=True)
    assert window.session.turn.summary is True and window.annotate.timeline.viewport.seconds == 12


def test_a_text_field_keeps_alt_gr_and_its_editing_keys_but_not_commands(window, press):
    window.session.actions.remap({"summary": "Ctrl+Alt+Q", "merge": "Ctrl+A"})
    press("1", "F")
    press("Ctrl+Z", "Ctrl+A", "Ctrl+Alt+Q", text="typed")
    assert (window.session.turn.role, window.session.turn.summary, len(window.session.turns)) == ("anchor", None, 12)
    press("Ctrl+4")
    assert window.session.tab == "search"
