"""Which key of the table a press stands for, on any layout.

Qt's own matching goes by the character typed. That loses the digits where the top row needs Shift for them, symbols
typed with AltGr, and every letter of a layout that is not Latin.
"""

import string
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

_SHIFT = Qt.KeyboardModifier.ShiftModifier.value
_CONTROL = Qt.KeyboardModifier.ControlModifier.value
_ALT = Qt.KeyboardModifier.AltModifier.value
_META = Qt.KeyboardModifier.MetaModifier.value
_KEYPAD = Qt.KeyboardModifier.KeypadModifier.value


class System(NamedTuple):
    """How an operating system reports keys."""

    # What each key types on a US layout, by the code of its place.
    places: Mapping[int, str]
    # AltGr or Option, as Qt's modifiers or else as a bit of the native ones.
    alt_gr: int = 0
    native_alt_gr: int = 0
    native_num_lock: int = 0


def _places(rows: Mapping[int, str], offset: int = 0) -> dict[int, str]:
    return {code: key for first, keys in rows.items() for code, key in enumerate(keys, first + offset)}


_PC_ROWS = {2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 43: "\\ZXCVBNM,./"}
_MAC_ROWS = {0: "ASDFHGZXCV", 11: "BQWERYT123465=97-80]OU[IP", 37: "LJ'K;\\,/NM.", 50: "`"}
WINDOWS = System(_places(_PC_ROWS), alt_gr=_CONTROL | _ALT, native_num_lock=0x200)
MACOS = System(_places(_MAC_ROWS), alt_gr=_ALT)
# X11 and Wayland.
XKB = System(_places(_PC_ROWS, offset=8), native_alt_gr=0x80, native_num_lock=0x10)
SYSTEM = {"win32": WINDOWS, "darwin": MACOS}.get(sys.platform, XKB)

_US_SHIFTED = dict(zip("-=[];'`\\,./", '_+{}:"~|<>?', strict=True))
_KEYPAD_KEYS = ("Insert", "End", "Down", "PageDown", "Left", "Clear", "Right", "Home", "Up", "PageUp")
_KEYPAD_DIGITS = {Qt.Key[f"Key_{name}"].value: ord(str(digit)) for digit, name in enumerate(_KEYPAD_KEYS)}
_SAME_KEY = {Qt.Key.Key_Enter.value: Qt.Key.Key_Return.value, Qt.Key.Key_Backtab.value: Qt.Key.Key_Tab.value}
_TWINS = {"+": "=", "=": "+"}
_SYMBOLS = {"Return": "Enter", "Up": "↑", "Down": "↓", "Left": "←", "Right": "→"}


def key_names(event: QKeyEvent, system: System = SYSTEM) -> list[str]:
    """The keys that the press may stand for, such as "Shift+1". The first that has an action is the one meant."""
    return list(dict.fromkeys(QKeySequence(combination).toString() for combination in _combinations(event, system)))


def key_text(name: str) -> str:
    """A key as people write it."""
    modifiers, plus, key = QKeySequence(name).toString(QKeySequence.SequenceFormat.NativeText).rpartition("+")
    return modifiers + plus + _SYMBOLS.get(key, key)


def _combinations(event: QKeyEvent, system: System) -> Iterator[int]:
    key, text, native = event.key(), event.text(), event.nativeModifiers()
    held = event.modifiers().value & (_SHIFT | _CONTROL | _ALT | _META)
    place = system.places.get(event.nativeVirtualKey() if system is MACOS else event.nativeScanCode(), "")
    if not 0 < key <= sys.maxunicode:
        if event.modifiers().value & _KEYPAD and native & system.native_num_lock and key in _KEYPAD_DIGITS:
            # Shift turns the keypad's digits into arrows, and Windows then hides that it is held.
            yield held | _SHIFT | _KEYPAD_DIGITS[key]
        yield held | _SAME_KEY.get(key, key)
    elif native & system.native_alt_gr or (system.alt_gr and held & ~_SHIFT == system.alt_gr):
        # Windows gives a text even where Ctrl+Alt types nothing: that of the bare key.
        if len(text) == 1 and text in string.punctuation and text != place:
            yield from _typing(text, 0)
    else:
        if place.isdigit() or (place and _is_foreign(chr(key), place)):
            yield from _typing(_US_SHIFTED.get(place, place) if held & _SHIFT else place, held, by_place=True)
        yield from _typing(chr(key), held)
    yield held | key


def _typing(character: str, held: int, *, by_place: bool = False) -> Iterator[int]:
    """Shift counts with a letter. With a symbol it only served to type it, and with a digit it may have."""
    if character not in string.punctuation:
        yield held | ord(character)
    if character in string.punctuation or (character.isdigit() and not by_place):
        yield from (held & ~_SHIFT | ord(twin) for twin in character + _TWINS.get(character, ""))


def _is_foreign(character: str, place: str) -> bool:
    """Whether the key belongs to an alphabet other than Latin. Hebrew has an apostrophe among its letters."""
    if character.isascii():
        return (character, place) == ("'", "W")
    is_letter = unicodedata.category(character)[0] in "LM"
    return not unicodedata.name(character, "").startswith("LATIN") and (is_letter or place.isalpha())
