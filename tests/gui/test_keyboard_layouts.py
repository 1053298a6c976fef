"""The real window under real X layouts, with keys pressed by their place on the keyboard."""

import os
import shutil
import subprocess
import sys
from queue import Queue
from threading import Thread

import pytest

from newsdesk.project.project import Project
from tests.building import bulletin

_MISSING = [program for program in ("Xvfb", "xdotool", "setxkbmap") if not shutil.which(program)]
pytestmark = pytest.mark.skipif(bool(_MISSING), reason=f"needs {', '.join(_MISSING)}")

# Prints each action as it is triggered, and after each F12 the first turn's note and how many turns have a role.
WINDOW = """
import sys
from pathlib import Path
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QApplication
from newsdesk.gui.actions.table import SPECS
from newsdesk.gui.state.session import Session
from newsdesk.gui.shell.window import Window
from newsdesk.project.project import Project
application = QApplication([])
session = Session(Project.open(Path(sys.argv[1])), "ann")
session.jobs.close()
session.actions.bind({name: lambda name=name: print(name) for name in SPECS})
window = Window(session)
def report():
    window.annotate.setFocus()
    note = session.editor.notes.get(0)
    print(f"={sum(turn.role is not None for turn in session.turns)} {note.text if note else ''}")
    while session.editor.entries:
        session.undo()
QShortcut("F12", window, report)
window.show()
application.processEvents()
print(int(window.winId()))
application.exec()
"""
# X's codes for the keys of a PC keyboard, named as on a US one.
_ROWS = {10: "1234567890-=", 24: "qwertyuiop[]", 38: "asdfghjkl;'`", 51: "\\zxcvbnm,./"}
CODES = {key: code for first, keys in _ROWS.items() for code, key in enumerate(keys, first)} | {
    "Enter": 36, "Ctrl": 37, "Shift": 50, "Caps": 66, "NumLock": 77, "PadMinus": 82, "PadPlus": 86, "Pad1": 87,
    "F12": 96, "PadEnter": 104, "AltGr": 108, "Home": 110,
}  # fmt: skip


class Keyboard:
    def __init__(self, environment, window):
        self._environment, self._lines = environment, Queue()
        Thread(target=lambda: [self._lines.put(line.strip()) for line in window.stdout], daemon=True).start()
        self._window = self._lines.get(timeout=120)
        self._run("xdotool", "windowfocus", "--sync", self._window)

    def use(self, layout):
        self._run("setxkbmap", layout)

    def press(self, keys):
        """The actions triggered, the number of turns with a role, and the note. The edits are then undone."""
        strokes = []
        for chord in [*keys.split(), "F12"]:
            codes = [str(CODES[key]) for key in chord.split("+")]
            strokes += [word for code in codes for word in ("keydown", "--delay", "0", code)]
            strokes += [word for code in reversed(codes) for word in ("keyup", "--delay", "0", code)]
        self._run("xdotool", *strokes)
        actions = []
        while not (line := self._lines.get(timeout=60)).startswith("="):
            actions.append(line)
        roles, _, note = line[1:].partition(" ")
        return " ".join(actions), int(roles), note

    def _run(self, *command):
        subprocess.run(command, env=self._environment, check=True, timeout=60)


@pytest.fixture(scope="module")
def keyboard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    Project.open_or_create(folder / "project").add(bulletin(), "ann")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE, text=True) as display:
        try:
            environment = os.environ | {
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "QT_QPA_PLATFORM": "xcb",
                "PYTHONIOENCODING": "utf-8",
                "NEWSDESK_HOME": str(folder / "home"),
                "NEWSDESK_CACHE": str(folder / "cache"),
            }
            command = [sys.executable, "-u", "-c", WINDOW, folder / "project"]
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as window:
                try:
                    yield Keyboard(environment, window)
                finally:
                    window.kill()
        finally:
            display.terminate()


# For each layout, the keys pressed for: summary, merge, undo; slower, faster; zoom out, zoom in; start and end here.
LAYOUTS = {
    "us": "s m Ctrl+z [ ] - Shift+= , .",
    "gb": "s m Ctrl+z [ ] - = , .",
    "fr": "s ; Ctrl+w AltGr+5 AltGr+- 6 Shift+= m Shift+,",
    "be": "s ; Ctrl+w AltGr+[ AltGr+] = Shift+/ m Shift+,",
    "cz": "s m Ctrl+y AltGr+f AltGr+g / - , .",
    "de": "s m Ctrl+y AltGr+8 AltGr+9 / ] , .",
    "ch": "s m Ctrl+y AltGr+[ AltGr+] / Shift+0 , .",
    "es": "s m Ctrl+z AltGr+[ AltGr+] / ] , .",
    "tr": "s m Ctrl+z AltGr+8 AltGr+9 = Shift+4 \\ /",
    "us(dvorak)": "; m Ctrl+/ - = ' ] w e",
    "us(colemak)": "d m Ctrl+z [ ] - = , .",
    "ru": "s m Ctrl+z [ ] - = , .",
    "ru,us": "s m Ctrl+z [ ] - = Shift+/ /",
    "ua": "s m Ctrl+z [ ] - = , .",
    "gr": "s m Ctrl+z [ ] - = , .",
    "il": "s m Ctrl+z ] [ - = , .",
    "ara": "s m Ctrl+z [ ] - = , .",
    "th": "s m Ctrl+z [ ] PadMinus PadPlus , .",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_digit_sets_the_speakers_role_and_with_shift_one_turns(keyboard, layout):
    keyboard.use(layout)
    assert keyboard.press("1")[:2] == ("role.anchor", 3)
    assert keyboard.press("Shift+1")[:2] == ("role.anchor.alone", 1)
    assert keyboard.press("2 Shift+3 0 Ctrl+1")[0] == "role.reporter role.soundbite.alone zoom.whole tab.annotate"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_letters_and_symbols_work_where_the_layout_has_them(keyboard, layout):
    keyboard.use(layout)
    assert keyboard.press(LAYOUTS[layout])[0] == "summary merge undo slower faster zoom.out zoom.in edge.start edge.end"


@pytest.mark.parametrize(
    ("layout", "keys", "actions"),
    [
        ("ru", "Shift+t Shift+a", "topic.none accept.confident"),
        ("ru", "Caps s Caps", "summary"),
        ("fr", "Caps 1 s Caps", "role.anchor summary"),
        ("fr", "Ctrl+Shift+1", "tab.annotate"),
        ("fr", "NumLock Pad1 Shift+Pad1 NumLock", "role.anchor role.anchor.alone"),
        ("de", "Pad1 Home PadPlus PadEnter Home", "turn.last turn.first zoom.in accept turn.first"),
        # The keys where US has S, X and T type O, Q and Y.
        ("us(dvorak)", "s x t", "offer"),
        # These type ś, ź and ą, and Turkish ö and ç lie where US has its comma and full stop.
        ("pl", "AltGr+s AltGr+x AltGr+a", ""),
        ("tr", ", .", ""),
        ("fr", "AltGr+3", ""),
    ],
)
def test_shift_the_locks_and_the_keypad_and_keys_that_must_do_nothing(keyboard, layout, keys, actions):
    keyboard.use(layout)
    assert keyboard.press(keys)[0] == actions


@pytest.mark.parametrize(
    ("layout", "keys", "typed"),
    [
        ("fr", "1 2 Shift+1 AltGr+5 q", "&é1[a"),
        ("cz", "1 2 Shift+2 AltGr+f", "+ě2["),
        ("de", "y AltGr+8 Shift+- [", "z[?ü"),
        ("ru", "s m [ Shift+t", "ыьхЕ"),
    ],
)
def test_a_text_field_gets_what_the_layout_types(keyboard, layout, keys, typed):
    keyboard.use(layout)
    assert keyboard.press(f"f {keys} Enter") == ("flag", 0, typed)
