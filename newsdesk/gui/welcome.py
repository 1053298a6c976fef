"""What is shown with no project, and in a project with no broadcasts."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from newsdesk.gui.actions import Actions
from newsdesk.gui.icons import application_icon
from newsdesk.gui.widgets import STRETCH, Button, column, frame, label, row

MOST_RECENT = 4


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def empty_project_page(actions: Actions) -> QWidget:
    add = Button("Add recordings or transcripts…", actions["add"].trigger, look="primary", picture="add")
    lines = (
        label("Drop a recording here", "heading"),
        label("MP3, WAV, FLAC, M4A or video. Transcripts and whole folders work too.", "muted"),
        label("Turns and words are found on this computer; no sound leaves it.", "muted"),
    )
    page = frame(
        column(STRETCH, *(row(STRETCH, part, STRETCH) for part in lines), 8, row(STRETCH, add, STRETCH), STRETCH),
        "card",
    )
    page.setFocusProxy(add)
    return page


class Welcome(QWidget):
    # As `Window.wants`; also "samples" (with whether to play a summary) and "paths".
    wants = Signal(str, object)

    def __init__(self, recent: list[Path]) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(application_icon().pixmap(56))
        self.hear = Button(
            "Hear a sample summary", partial(self.wants.emit, "samples", True), look="primary", picture="play"
        )
        self.fault = label(look="error", wrap=True)
        samples = column(
            label("Try it on six sample bulletins", "heading"),
            label(
                "You get a working copy: four are labelled and two are left for practice. "
                "The news is fictional and the voices are synthetic.",
                "muted",
                wrap=True,
            ),
            STRETCH,
            row(self.hear, Button("Open the samples", partial(self.wants.emit, "samples", False)), STRETCH),
            margins=(18, 16, 18, 16),
        )
        own = column(
            label("Work on your own broadcasts", "heading"),
            label(
                "Drop a recording, a transcript or a project on this window, "
                "or start a project in a folder that you choose.",
                "muted",
                wrap=True,
            ),
            STRETCH,
            row(
                Button("New project…", partial(self.wants.emit, "new", None)),
                Button("Open project…", partial(self.wants.emit, "open", None)),
                STRETCH,
            ),
            margins=(18, 16, 18, 16),
        )
        cards = [frame(layout, "card") for layout in (samples, own)]
        for card in cards:
            card.setMinimumHeight(170)
        again = [
            Button(path.name[:30], partial(self.wants.emit, "paths", [path]), look="flat", tip=str(path))
            for path in recent[:MOST_RECENT]
        ]
        titles = column(
            label("newsdesk", "title"),
            label("Mark what matters in a broadcast, and hear its summary.", "muted"),
            spacing=0,
        )
        self.setLayout(
            column(
                STRETCH,
                row(logo, titles, STRETCH, spacing=14),
                14,
                row(*cards, spacing=14),
                row(*([label("Recent", "muted")] if again else []), *again, STRETCH, spacing=4),
                self.fault,
                STRETCH,
                margins=(40, 30, 40, 10),
            )
        )
        self.setWindowTitle("newsdesk")
        self.setAcceptDrops(True)
        self.resize(860, 400)
        self.hear.setDefault(True)
        self.hear.setAutoDefault(True)
        self.hear.setFocus(Qt.FocusReason.OtherFocusReason)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.wants.emit("paths", dropped_paths(event))
