"""Names for the tab's controls and actions."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from newsdesk.gui.actions import Spec
from newsdesk.gui.session import Session

W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def add_actions(session: Session, *actions: tuple[str, str, str, str, Callable[[], object]]) -> None:
    """Each is its name, title, key, group in the Review menu, and slot."""
    for name, title, key, group, slot in actions:
        session.actions.add(Spec(f"review.{name}", title, key, f"Review/{group}", "review"), slot)
