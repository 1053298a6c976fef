"""Menus, made from the table of actions."""

from collections.abc import Iterable

from PySide6.QtWidgets import QMenu, QMenuBar

from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.actions.table import MENUS, SPECS


def fill_menu(menu: QMenu, actions: Actions, groups: Iterable[list[str]]) -> None:
    for names in groups:
        menu.addSeparator()
        menu.addActions([actions[name] for name in names])


def fill_menu_bar(bar: QMenuBar, actions: Actions, tab: str) -> None:
    """With the actions that work on that tab."""
    for old in bar.findChildren(QMenu):
        old.deleteLater()
    bar.clear()
    letters: set[str] = set()
    for title, groups in MENUS.items():
        live = [[name for name in names if SPECS[name].tab in ("", tab)] for names in groups.values()]
        if any(live):
            at = next((index for index, letter in enumerate(title.lower()) if letter not in letters), 0)
            letters.add(title[at].lower())
            fill_menu(menu := bar.addMenu(f"{title[:at]}&{title[at:]}"), actions, filter(None, live))
            if title == "Label":
                menu.aboutToShow.connect(lambda menu=menu: menu.addActions(actions.added))
