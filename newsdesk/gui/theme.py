"""Colours and styling, light and dark. The hues stay apart for colour-blind users."""

from importlib.resources import files
from pathlib import Path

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
        application.setStyleSheet(_STYLE.format(c=colours, resources=Path(str(files("newsdesk.resources"))).as_posix()))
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


_STYLE = """
QLabel[look="muted"] {{ color: {c.muted}; }}
QLabel[look="error"] {{ color: {c.error}; }}
QLabel[look="good"] {{ color: {c.good}; }}
QLabel[look="heading"] {{ font-size: 12pt; font-weight: 600; }}
QLabel[look="title"] {{ font-size: 22pt; font-weight: 700; }}
QLabel[look="section"] {{ color: {c.muted}; font-size: 8.5pt; font-weight: 600; }}
QLabel[look="key"] {{ background: {c.raised}; border: 1px solid {c.border}; border-radius: 4px; padding: 0 5px; }}
QFrame[look="card"] {{ background: {c.surface}; border: 1px solid {c.border}; border-radius: 8px; }}
QFrame[look="banner"] {{ background: {c.selection}; border-radius: 8px; }}
QFrame[look="alert"] {{ background: {c.surface}; border: 1px solid {c.error}; border-radius: 8px; }}
QPushButton, QToolButton {{
    background: {c.surface}; border: 1px solid {c.border}; border-radius: 6px; padding: 5px 12px; }}
QToolButton {{ padding: 4px 6px; }}
QPushButton:hover, QToolButton:hover {{ background: {c.raised}; }}
QPushButton:checked, QToolButton:checked {{ background: {c.selection}; border-color: {c.accent}; }}
QPushButton[look="primary"] {{
    background: {c.accent}; border-color: {c.accent}; color: {c.on_accent}; font-weight: 600; }}
QPushButton[look="primary"]:disabled {{ background: {c.raised}; border-color: {c.border}; color: {c.muted}; }}
QPushButton[look="flat"], QToolButton[look="flat"] {{ background: transparent; border-color: transparent; }}
QPushButton[look="flat"]:hover, QToolButton[look="flat"]:hover {{ background: {c.raised}; }}
QPushButton[look="flat"]:checked, QToolButton[look="flat"]:checked {{ background: {c.selection}; color: {c.accent}; }}
QPushButton:focus, QToolButton:focus, QPushButton[look]:focus, QToolButton[look]:focus {{ border-color: {c.text}; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 3px; }}
QLineEdit, QPlainTextEdit, QTextEdit {{
    background: {c.surface}; border: 1px solid {c.border}; border-radius: 6px; padding: 4px 6px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {c.accent}; }}
QTextEdit[look="flat"], QScrollArea {{ border: none; padding: 0; background: transparent; }}
QAbstractSpinBox {{ min-height: 24px; }}
QComboBox {{ background: {c.surface}; border: 1px solid {c.border}; border-radius: 6px; padding: 5px 4px 5px 9px; }}
QComboBox:focus {{ border-color: {c.accent}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox::down-arrow {{ image: url("{resources}/down.svg"); width: 14px; height: 14px; }}
QCheckBox::indicator {{
    width: 14px; height: 14px; background: {c.surface}; border: 1px solid {c.muted}; border-radius: 4px; }}
QCheckBox::indicator:checked {{ background: #3566de; border-color: #3566de; image: url("{resources}/tick.svg"); }}
QCheckBox::indicator:focus {{ border-color: {c.text}; }}
QTableView, QTreeView, QListView {{
    background: {c.surface}; border: 1px solid {c.border}; border-radius: 8px; outline: 0;
    selection-background-color: {c.selection}; selection-color: {c.text}; gridline-color: {c.raised}; }}
QAbstractItemView[look="flat"] {{ border: none; background: transparent; }}
QHeaderView {{ background: transparent; }}
QHeaderView::section {{
    background: transparent; color: {c.muted}; border: none; border-bottom: 1px solid {c.border};
    padding: 5px 6px; font-size: 8.5pt; font-weight: 600; }}
QTabWidget::pane {{ border: none; }}
QTabBar {{ qproperty-drawBase: 0; outline: 0; }}
QTabBar::tab {{
    color: {c.muted}; padding: 7px 12px; border: none; border-bottom: 2px solid transparent; font-weight: 600; }}
QTabBar::tab:hover {{ color: {c.text}; }}
QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
QTabBar::tab:focus {{ background: {c.selection}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {c.border}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {c.muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page, QSplitter::handle {{ background: transparent; }}
QAbstractScrollArea::corner {{ background: transparent; }}
QProgressBar {{ background: {c.border}; border: none; border-radius: 3px; max-height: 6px; min-height: 6px; }}
QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
QMenuBar {{ background: {c.window}; border-bottom: 1px solid {c.border}; }}
QMenuBar::item {{ padding: 4px 9px; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {c.selection}; color: {c.text}; }}
QMenu {{ background: {c.surface}; border: 1px solid {c.border}; padding: 4px; }}
QMenu::item {{ padding: 4px 22px 4px 14px; border-radius: 4px; }}
QMenu::item:disabled {{ color: {c.muted}; }}
QMenu::separator {{ height: 1px; background: {c.border}; margin: 4px 8px; }}
QToolTip {{ background: {c.surface}; color: {c.text}; border: 1px solid {c.border}; padding: 4px; }}
"""
