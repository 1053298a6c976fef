"""Asks where to save a summary, and has a worker write it."""

from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from newsdesk.gui.session import Session
from newsdesk.gui.widgets import ask
from newsdesk.storage.names import file_name
from newsdesk.summary.summary import Summary


class Offer(NamedTuple):
    title: str
    kind: Literal["summary", "cues", "labels", "clips"]
    # The file types, by suffix.
    types: dict[str, str]
    # Added to the suggested name.
    tail: str = ""
    needs_sound: bool = False


OFFERS = {
    "sound": Offer(
        "Sound",
        "summary",
        {".mp3": "MP3 with chapters", ".m4a": "M4A with chapters", ".wav": "WAV", ".flac": "FLAC"},
        needs_sound=True,
    ),
    "page": Offer("Web page with player and script", "summary", {".html": "Web page"}),
    "script": Offer("Script", "summary", {".txt": "Text", ".vtt": "WebVTT captions", ".srt": "SRT captions"}),
    "cues": Offer("Cue sheet", "cues", {".csv": "CSV", ".json": "newsdesk JSON"}, " cues"),
    "labels": Offer("Audacity labels", "labels", {".txt": "Audacity labels"}, " labels"),
    "clips": Offer("Soundbites as clips", "clips", {"": "Folder of clips"}, " clips", needs_sound=True),
}


class Saving:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.HomeLocation))

    def save(self, summary: Summary, offer: Offer) -> None:
        if not summary.cuts:
            self._session.said.emit("There is no summary to save")
        elif offer.needs_sound and not summary.audible:
            self._session.said.emit("There is no recording, so save this summary as a script or a web page")
        elif offer.kind == "clips" and all(cut.turn.role != "soundbite" for cut in summary.cuts):
            self._session.said.emit("This summary has no soundbites. Choose Soundbites to save them all.")
        elif path := self._ask_path(summary, offer):
            self._folder = path.parent
            self._session.jobs.start(
                "newsdesk.workflows.summarize:save_summary",
                summary,
                path,
                offer.kind,
                title=f"Saving {path.name}",
                lane="listen",
                on_done=lambda files: self._session.said.emit(
                    f"Saved {files[0]}" if len(files) == 1 else f"Saved {len(files)} files in {files[0].parent}"
                ),
            )

    def _ask_path(self, summary: Summary, offer: Offer) -> Path | None:
        filters = {f"{title} (*{suffix})": suffix for suffix, title in offer.types.items()}
        suggested = self._folder / (file_name(summary.title.replace(":", "")) + offer.tail)
        name, chosen = QFileDialog.getSaveFileName(
            self._parent, f"Save: {offer.title}", str(suggested), ";;".join(filters)
        )
        if not name:
            return None
        path = Path(name)
        if offer.kind != "clips" and path.suffix.lower() not in offer.types:
            path = path.with_name(path.name + filters.get(chosen, next(iter(offer.types))))
            # The dialog asked about the name without its suffix.
            if path.exists() and not ask(self._parent, f"Replace {path.name}?", "It exists already.", "Replace"):
                return None
        return path
