"""Hiding and enlarging the picture, which holds for every tab and is remembered."""

from newsdesk.gui.state.session import Session


def bind_picture_keys(session: Session) -> None:
    actions = session.actions
    shown, large = actions["picture"], actions["picture.large"]
    shown.setChecked(session.preferences.picture)
    large.setChecked(session.preferences.large_picture)

    def remember() -> None:
        session.prefer(picture=shown.isChecked(), large_picture=large.isChecked())

    def show_or_hide() -> None:
        remember()
        key = actions.key_text("picture") or "The View menu"
        session.said.emit("A video shows its picture" if shown.isChecked() else f"Picture hidden. {key} brings it back")

    def resize() -> None:
        # Someone who asks to enlarge a hidden picture wants to see it large, whatever its size was.
        if not shown.isChecked():
            large.setChecked(True)
            shown.setChecked(True)
        remember()

    actions.bind({"picture": show_or_hide, "picture.large": resize})
