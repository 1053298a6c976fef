"""The File and Model menus: what is done to the project as a whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog, QInputDialog

from newsdesk.gui.widgets import ask
from newsdesk.project.merging import adopt_turns
from newsdesk.text.english import plural

if TYPE_CHECKING:
    from newsdesk.gui.window import Window


class ProjectCommands:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        background = window.background
        self._session.actions.bind(
            {
                "add": self._choose_files,
                "add.folder": self._choose_folder,
                "project.new": lambda: window.wants.emit("new", None),
                "project.open": lambda: window.wants.emit("open", None),
                "project.close": lambda: window.wants.emit("welcome", None),
                "export": self._export,
                "relink": self._relink,
                "remove": self._remove,
                "annotator": self._change_annotator,
                "project.merge": self._merge,
                "adopt": self._adopt,
                "quit": window.close,
                "train": background.train,
                "analyze": self._analyze_again,
                "cancel": self._cancel,
            }
        )

    def add(self, paths: Sequence[Path]) -> None:
        from newsdesk.gui.import_flow import add_files

        if paths:
            add_files(self._session, paths, self._window)

    def _choose_files(self) -> None:
        self.add(
            [Path(name) for name in QFileDialog.getOpenFileNames(self._window, "Add recordings or transcripts")[0]]
        )

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Add a folder of recordings and transcripts"):
            self.add([Path(folder)])

    def _export(self) -> None:
        from newsdesk.formats.registry import WRITABLE

        session = self._session
        formats = {format.title: name for name, format in WRITABLE.items()}
        title, chosen = QInputDialog.getItem(self._window, "Export the labels", "Format", list(formats), editable=False)
        if not chosen:
            return
        whose: str | None = "The team's"
        if session.annotator in session.project.annotators() and len(session.project.annotators()) > 1:
            whose = ask(self._window, "Whose labels?", "", "Mine", "The team's")
        if (
            whose
            and (folder := QFileDialog.getExistingDirectory(self._window, "Export into"))
            and session.saver.flush()
        ):
            session.jobs.start(
                "newsdesk.workflows.export:export",
                session.project,
                folder,
                annotator=session.annotator if whose == "Mine" else None,
                format=formats[title],
                title="Exporting",
                lane="files",
                on_done=lambda paths: session.said.emit(f"Exported {plural(len(paths), 'broadcast')} to {folder}"),
            )

    def _relink(self) -> None:
        session = self._session
        if session.desk and (name := QFileDialog.getOpenFileName(self._window, "Choose this broadcast's recording")[0]):
            session.jobs.start(
                "newsdesk.workflows.relink:relink",
                session.project,
                session.desk.id,
                Path(name),
                title="Linking",
                lane="files",
                on_done=lambda names: self._refresh(f"Linked {plural(len(names), 'recording')}"),
            )

    def _remove(self) -> None:
        session, desk = self._session, self._session.desk
        detail = "Its turns and everyone's labels move to the project's “removed” folder. The recording is left alone."
        if desk and ask(self._window, f"Remove {desk.id}?", detail, "Remove") and session.saver.flush():
            session.jobs.cancel(self._window.background.analyses.get(desk.id))
            session.project.remove(desk.id)
            self._window.wants.emit("reopen", session.annotator)

    def _change_annotator(self) -> None:
        session = self._session
        names = list(dict.fromkeys((session.annotator, *session.project.annotators())))
        name, chosen = QInputDialog.getItem(self._window, "Change annotator", "Choose a name, or type a new one", names)
        if chosen and name.strip():
            name = session.project.annotator(name)
            session.prefer(annotator=name)
            self._window.wants.emit("reopen", name)

    def _merge(self) -> None:
        session = self._session
        if (
            folder := QFileDialog.getExistingDirectory(self._window, "Choose the copy to merge in")
        ) and session.saver.flush():

            def done(merged: Any) -> None:
                self._refresh(str(merged))

            session.jobs.start(
                "newsdesk.project.merging:merge", session.project, folder, title="Merging", lane="files", on_done=done
            )

    def _adopt(self) -> None:
        session, desk = self._session, self._session.desk
        detail = "Everyone will see your splits, merges, names and words. All marks are kept. This cannot be undone."
        if (
            desk
            and ask(self._window, f"Make your turns of {desk.id} the team's?", detail, "Adopt")
            and session.saver.flush()
        ):
            adopt_turns(session.project, desk.id, session.annotator)
            session.history.forget(desk.id)
            self._refresh("Your turns are now the team's")

    def _analyze_again(self) -> None:
        desk = self._session.desk
        detail = "Marks and corrections are kept, as are turns and words that came from a file."
        if not desk or not self._session.playback.audio:
            self._session.said.emit("This broadcast has no sound to analyze")
        elif ask(self._window, f"Analyze {desk.id} again?", detail, "Analyze"):
            self._window.background.analyze(desk.id, again=True)

    def _cancel(self) -> None:
        jobs = self._session.jobs
        if task := next((task for task in jobs.tasks if task.title), None):
            jobs.cancel(task.job)
            self._session.said.emit(f"Cancelled: {task.title}")

    def _refresh(self, message: str) -> None:
        self._session.catch_up()
        self._session.broadcasts_changed.emit()
        if not self._session.desk:
            self._session.open_where_left()
        self._session.said.emit(message)
