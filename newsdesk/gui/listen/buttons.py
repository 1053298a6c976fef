"""Buttons that stand for entries in the table of actions."""

from newsdesk.gui.actions import Actions
from newsdesk.gui.widgets import Button


def action_button(actions: Actions, name: str, text: str = "", *, picture: str = "", look: str = "") -> Button:
    return Button(text, actions[name].trigger, picture=picture, look=look, tip=actions.tip(name))
