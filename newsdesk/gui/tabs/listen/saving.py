"""Asks where to save a summary, and has a worker write it."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.gui.kit.widgets import ask
from newsdesk.gui.state.jobs import Lane
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job
from newsdesk.storage.names import legible_name
from newsdesk.storage.results import WouldOverwriteError
from newsdesk.summary.summary import ExportKind, Summary
from newsdesk.workflows.analysis.listening import save_summary


class ExportOption(NamedTuple):
    title: str
    kind: ExportKind
    # The file types, by suffix.
    types: dict[str, str]
    # Added to the suggested name.
    name_ending: str = ""
    needs_sound: bool = False


_SOUND_TYPES = {".mp3": "MP3 with chapters", ".m4a": "M4A with chapters", ".wav": "WAV", ".flac": "FLAC"}
EXPORTS = {
    "sound": ExportOption("Sound", "summary", _SOUND_TYPES, needs_sound=True),
    "video": ExportOption("Video", "summary", {".mp4": "MP4 with chapters"}, needs_sound=True),
    "page": ExportOption("Web page with player and script", "summary", {".html": "Web page"}),
    "script": ExportOption("Script", "summary", {".txt": "Text", ".vtt": "WebVTT captions", ".srt": "SRT captions"}),
    "timeline": ExportOption("Timeline", "summary", {".otio": "OpenTimelineIO", ".edl": "EDL"}, needs_sound=True),
    "cues": ExportOption("Cue sheet", "cues", {".csv": "CSV", ".json": "newsdesk JSON"}, " cues"),
    "labels": ExportOption("Audacity labels", "labels", {".txt": "Audacity labels"}, " labels"),
    "clips": ExportOption("Soundbites as clips", "clips", {}, needs_sound=True),
}


class SummarySaver:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.HomeLocation))

    def save(self, summary: Summary, option: ExportOption) -> None:
        if not summary.cuts:
            self._session.said.emit("There is no summary to save")
        elif option.needs_sound and summary.silence:
            self._session.said.emit(f"Save this summary as a script or a web page: {summary.silence}")
        elif option.kind == "clips" and all(cut.turn.role != "soundbite" for cut in summary.cuts):
            self._session.said.emit("This summary has no soundbites. Choose Soundbites to save them all.")
        elif option.kind == "clips":
            self._ask_folder(summary)
        else:
            self._ask_path(summary, option)

    def _ask_folder(self, summary: Summary) -> None:
        if name := QFileDialog.getExistingDirectory(self._parent, "Save the clips into", str(self._folder)):
            self._folder = Path(name)
            self._write(summary, self._folder, "clips", overwrite=False)

    def _ask_path(self, summary: Summary, option: ExportOption) -> None:
        filters = {f"{title} (*{suffix})": suffix for suffix, title in option.types.items()}
        suggested = str(self._folder / (legible_name(summary.title) + option.name_ending))
        name, chosen = QFileDialog.getSaveFileName(self._parent, f"Save: {option.title}", suggested, ";;".join(filters))
        if not name:
            return
        path = Path(name)
        if path.suffix.lower() not in option.types:
            path = path.with_name(path.name + filters.get(chosen, next(iter(option.types))))
        self._folder = path.parent
        several = option.kind == "labels" and summary.is_digest
        # The dialog has asked about replacing the very name that was typed, and no other.
        self._write(summary, path, option.kind, overwrite=path == Path(name) and not several)

    def _write(self, summary: Summary, path: Path, kind: ExportKind, *, overwrite: bool) -> None:
        def done(files: list[Path]) -> None:
            what = files[0] if len(files) == 1 else f"{len(files)} files in {files[0].parent}"
            self._session.said.emit(f"Saved {what}")

        def failed(error: NewsdeskError) -> None:
            if not isinstance(error, WouldOverwriteError):
                self._session.failed.emit(error)
            elif ask(self._parent, f"Replace {error.path.name}?", error.cause.partition(";")[0] + ".", "Replace"):
                self._write(summary, path, kind, overwrite=True)

        job = Job(save_summary, summary, path, kind, overwrite=overwrite)
        self._session.jobs.submit(job, title=f"Saving {path.name}", lane=Lane.LISTEN, on_done=done, on_failed=failed)
