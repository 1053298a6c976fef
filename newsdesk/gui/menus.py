"""Menus, made from the table of actions."""

from PySide6.QtWidgets import QMenu, QMenuBar

from newsdesk.gui.actions import Actions

# Menus that are not named here come before the last two.
_FIRST, _LAST = ("File", "Edit", "Go", "Label", "Turn"), ("Model", "View", "Help")


def menu_titles(actions: Actions) -> list[str]:
    used = [spec.menu.partition("/")[0] for spec in actions.specs.values() if spec.menu]
    return [title for title in dict.fromkeys((*_FIRST, *(t for t in used if t not in _LAST), *_LAST)) if title in used]


def menu_groups(actions: Actions, title: str) -> list[list[str]]:
    """The names of a menu's actions, group by group."""
    groups: dict[str, list[str]] = {}
    for name, spec in actions.specs.items():
        if spec.menu.partition("/")[0] == title:
            groups.setdefault(spec.menu, []).append(name)
    return list(groups.values())


def fill_menu(menu: QMenu, actions: Actions, title: str) -> None:
    for names in menu_groups(actions, title):
        menu.addSeparator()
        menu.addActions([actions[name] for name in names])


def fill_menu_bar(bar: QMenuBar, actions: Actions, tab: str) -> None:
    """With the menus that have something to do on that tab."""
    for old in bar.findChildren(QMenu):
        old.deleteLater()
    bar.clear()
    letters: set[str] = set()
    for title in menu_titles(actions):
        if any(actions.specs[name].tab in ("", tab) for names in menu_groups(actions, title) for name in names):
            at = next((index for index, letter in enumerate(title.lower()) if letter not in letters), 0)
            letters.add(title[at].lower())
            fill_menu(bar.addMenu(f"{title[:at]}&{title[at:]}"), actions, title)
