"""Presses as Qt reports them on Windows and macOS. The events are made by hand; no such system is run."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence

from newsdesk.gui.actions.keyboard import MACOS, WINDOWS, key_names
from newsdesk.gui.actions.registry import Actions


def meant(reported, text, system, *, scan=0, virtual=0, native=0, tab="annotate"):
    combination, actions = QKeySequence(reported)[0], Actions({})
    actions.show_tab(tab)
    key, modifiers = combination.key(), combination.keyboardModifiers()
    return actions.meant_by(
        key_names(QKeyEvent(QEvent.Type.KeyPress, key, modifiers, scan, virtual, native, text), system)
    )


@pytest.mark.parametrize(
    ("reported", "text", "scan", "action"),
    [
        pytest.param("Shift+!", "!", 0x02, "role.anchor.alone", id="US Shift+1"),
        pytest.param("&", "&", 0x02, "role.anchor", id="French 1"),
        pytest.param("Shift+1", "1", 0x02, "role.anchor.alone", id="French Shift+1"),
        pytest.param("+", "+", 0x02, "role.anchor", id="Czech 1"),
        pytest.param("Ctrl+Alt+[", "[", 0x09, "slower", id="German AltGr+8"),
        pytest.param("Ctrl+Alt+]", "]", 0x0C, "faster", id="French AltGr+)"),
        pytest.param("Ctrl+Alt+#", "#", 0x04, None, id="French AltGr+3"),
        pytest.param("Ctrl+Alt+@", "@", 0x10, None, id="German AltGr+Q does not quit"),
        pytest.param("Ctrl+Alt+Ś", "ś", 0x1F, None, id="Polish AltGr+S"),
        pytest.param("Ctrl+Alt+S", "S", 0x1F, None, id="US Ctrl+Alt+S"),
        pytest.param("Ctrl+Alt+,", ",", 0x33, None, id="US Ctrl+Alt+comma"),
        pytest.param("Ы", "ы", 0x1F, "summary", id="Russian S"),
        pytest.param("Ctrl+Shift+Я", "\x1a", 0x2C, "redo", id="Russian Ctrl+Shift+Z"),
        pytest.param("Shift+?", "?", 0x08, "help", id="Russian Shift+7"),
        pytest.param("Ctrl+Z", "\x1a", 0x15, "undo", id="German Ctrl+Z"),
        pytest.param("O", "o", 0x1F, None, id="Dvorak O"),
    ],
)
def test_windows(qapp, reported, text, scan, action):
    assert meant(reported, text, WINDOWS, scan=scan) == action


def test_windows_hides_shift_on_the_keypad(qapp):
    assert meant("Num+End", "", WINDOWS, scan=0x4F, native=0x200) == "role.anchor.alone"
    assert meant("Num+End", "", WINDOWS, scan=0x4F) == "turn.last"


@pytest.mark.parametrize(
    ("reported", "text", "virtual", "action"),
    [
        pytest.param("&", "&", 0x12, "role.anchor", id="French 1"),
        pytest.param("Shift+3", "3", 0x14, "role.soundbite.alone", id="French Shift+3"),
        pytest.param("Ctrl+É", "é", 0x13, "tab.listen", id="French Cmd+2"),
        pytest.param("Alt+5", "[", 0x17, "slower", id="German Option+5"),
        pytest.param("Alt+Shift+°", "]", 0x1B, "faster", id="French Option+Shift+)"),
        pytest.param("Alt+S", "ß", 0x01, None, id="US Option+S"),
        pytest.param("Ф", "ф", 0x00, "accept.story", id="Russian A"),
        pytest.param("Ъ", "ъ", 0x1E, "faster", id="Russian ]"),
        pytest.param("Num+Down", "", 0x7D, "turn.next", id="arrows count as the keypad's"),
    ],
)
def test_macos(qapp, reported, text, virtual, action):
    assert meant(reported, text, MACOS, virtual=virtual) == action


@pytest.mark.parametrize(
    ("reported", "scan", "tab", "action"),
    [
        ("Shift+Б", 0x33, "listen", "listen.start_earlier"),
        ("Shift+1", 0x02, "listen", "listen.model"),
        ("'", 0x11, "review", "review.model_wrong"),
        pytest.param(",", 0x11, "review", None, id="Dvorak comma"),
        ("Ě", 0x03, "team", "team.settle.2"),
    ],
)
def test_other_tabs(qapp, reported, scan, tab, action):
    assert meant(reported, reported[-1], WINDOWS, scan=scan, tab=tab) == action
