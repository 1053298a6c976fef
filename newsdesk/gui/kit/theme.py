"""Colours and styling, light and dark. The hues stay apart for colour-blind users."""

from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from newsdesk.core.colours import DARK, LIGHT, Colours


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._applied = False

    def apply(self, choice: str) -> None:
        """`choice` is "light", "dark" or "system"."""
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
        if self._applied and colours is self.colours:
            return
        if not self._applied:
            application.setStyle("Fusion")
            application.setFont(_font(application.font()))
        self.colours, self._applied = colours, True
        application.setPalette(_palette(colours))
        resources = Path(str(files("newsdesk.resources")))
        style = Template((resources / "theme.qss").read_text(encoding="utf-8"))
        application.setStyleSheet(style.substitute(vars(colours), resources=resources.as_posix()))
        self.changed.emit()


theme = Theme()


def tint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def _font(system: QFont) -> QFont:
    # DejaVu Sans is what a bare system falls back on, and is too wide for dense tables.
    font = QFont(system)
    if font.family() in {"Sans Serif", "DejaVu Sans"}:
        font.setFamily(next(filter(QFontDatabase.hasFamily, ("Inter", "Noto Sans", "Liberation Sans")), font.family()))
    font.setPointSizeF(max(font.pointSizeF(), 9.75))
    return font


def _palette(c: Colours) -> QPalette:
    palette, role = QPalette(QColor(c.raised), QColor(c.window)), QPalette.ColorRole
    parts = {
        c.surface: (role.Base, role.ToolTipBase),
        c.window: (role.Window, role.AlternateBase),
        c.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        c.muted: (role.PlaceholderText,),
        c.accent: (role.Highlight, role.Link, role.Accent),
    }
    for colour, roles in parts.items():
        for part in roles:
            palette.setColor(part, QColor(colour))
    palette.setColor(role.HighlightedText, QColor(c.on_accent))
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, tint(c.muted, 0.65))
    return palette
