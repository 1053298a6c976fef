"""What is shown with no project, and in a project with no broadcasts."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.kit.icons import application_icon
from newsdesk.gui.kit.widgets import STRETCH, Button, column, frame, label, row

if TYPE_CHECKING:
    from newsdesk.gui.shell.application import Launcher

MOST_RECENT = 4


class FileDrops(QObject):
    """Lets files be dropped on the widget."""

    def __init__(self, widget: QWidget, take: Callable[[Sequence[Path]], object]) -> None:
        super().__init__(widget)
        self._take = take
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(bool(paths))
        if paths and event.type() == QEvent.Type.Drop:
            # Afterwards, since the program that the files came from waits until the drop is over.
            QTimer.singleShot(0, self, partial(self._take, paths))
        return True


def empty_project_page(actions: Actions) -> QWidget:
    add = actions.button("add", "Add recordings or transcripts…", look="primary", picture="add")
    follow = actions.button("feeds", "Follow a podcast…")
    lines = (
        label("Drop a recording here", "heading"),
        label("MP3, WAV, FLAC, M4A or video. Transcripts and whole folders work too.", "muted"),
        label("Turns and words are found on this computer; no sound leaves it.", "muted"),
    )
    centred = (row(STRETCH, part, STRETCH) for part in lines)
    page = frame(column(STRETCH, *centred, 8, row(STRETCH, add, follow, STRETCH), STRETCH), "card")
    page.setFocusProxy(add)
    return page


class Welcome(QWidget):
    def __init__(self, launcher: "Launcher", recent: list[Path]) -> None:
        super().__init__()
        logo, self.error = label(), label(look="error", wrap=True)
        logo.setPixmap(application_icon().pixmap(56))
        motto = label("Mark what matters in a broadcast, and hear its summary.", "muted")
        title = row(logo, column(label("newsdesk", "title"), motto, spacing=0), STRETCH, spacing=14)
        hear = Button("Hear a sample summary", launcher.hear_sample, look="primary", picture="play")
        samples = _card(
            "Try it on six sample bulletins",
            "You get a working copy: four are labelled and two are left for practice. "
            "The news is fictional and the voices are synthetic.",
            (hear, Button("Open the samples", launcher.open_samples)),
        )
        own = _card(
            "Work on your own broadcasts",
            "Drop a recording, a transcript or a project on this window, "
            "or start a project in a folder that you choose.",
            (Button("New project…", launcher.new_project), Button("Open project…", launcher.choose_project)),
        )
        again = [
            Button(path.name[:30], partial(launcher.open_paths, [path]), look="flat", tip=str(path))
            for path in recent[:MOST_RECENT]
        ]
        recents = row(label("Recent" if again else "", "muted"), *again, STRETCH, spacing=4)
        cards = row(samples, own, spacing=14)
        self.setLayout(column(STRETCH, title, 14, cards, recents, self.error, STRETCH, margins=(40, 30, 40, 10)))
        self.setWindowTitle("newsdesk")
        self.resize(860, 400)
        FileDrops(self, launcher.open_paths)
        hear.setDefault(True)
        hear.setAutoDefault(True)
        hear.setFocus()


def _card(heading: str, text: str, buttons: Sequence[Button]) -> QWidget:
    parts = label(heading, "heading"), label(text, "muted", wrap=True), STRETCH, row(*buttons, STRETCH)
    card = frame(column(*parts, margins=(18, 16, 18, 16)), "card")
    card.setMinimumHeight(170)
    return card
