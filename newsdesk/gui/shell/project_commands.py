"""The File and Model menus: what is done to the project as a whole.

Each command imports its own workflow, so that the window opens sooner.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from newsdesk.gui.dialogs.confirmation import REPLACING, Confirmation, submit_or_ask
from newsdesk.gui.dialogs.report import ReportDialog
from newsdesk.gui.kit.widgets import ask
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.jobs import Lane, Result
from newsdesk.gui.state.session import Session
from newsdesk.jobs.job import Job, Relay
from newsdesk.text.english import plural
from newsdesk.workflows.tracks import SoundReport, choose_track, sound_report


class ProjectCommands(QObject):
    # The open broadcast has gone, so the project must be opened afresh.
    removed = Signal()

    def __init__(self, window: QWidget, session: Session, background: Background) -> None:
        super().__init__()
        self._window, self._session, self._background = window, session, background
        session.actions.bind(
            {
                "add": self._choose_files,
                "add.folder": self._choose_folder,
                "add.options": partial(self._choose_files, with_options=True),
                "export": self._ask_export,
                "details": self._ask_details,
                "relink": self._relink,
                "track": self._choose_track,
                "remove": self._remove,
                "project.merge": self._merge,
                "adopt": self._adopt,
                "team.stories": self._take_stories,
                "train": background.train,
                "analyze": self._analyze_again,
                "cancel": self._cancel,
            }
        )

    def add(self, paths: Sequence[Path], *, with_options: bool = False) -> None:
        from newsdesk.gui.dialogs.import_flow import add_files

        add_files(self._session, paths, self._window, with_options=with_options)

    def _choose_files(self, *, with_options: bool = False) -> None:
        if names := QFileDialog.getOpenFileNames(self._window, "Add recordings or transcripts")[0]:
            self.add(list(map(Path, names)), with_options=with_options)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Add a folder of recordings and transcripts"):
            self.add([Path(folder)])

    def _ask_details(self) -> None:
        from newsdesk.gui.dialogs.details import DetailsDialog

        if editor := self._session.editor:
            DetailsDialog(self._session, editor.broadcast, self._window).open()

    def _ask_export(self) -> None:
        from newsdesk.gui.dialogs.export import ExportDialog

        dialog = ExportDialog(self._session, self._window)
        choices = dialog.format, dialog.whose, dialog.broadcasts
        dialog.accepted.connect(lambda: self._export(dialog.destination, *(each.currentData() for each in choices)))
        dialog.open()

    def _export(self, folder: Path, format: str, annotator: str | None, only: str | None) -> None:
        from newsdesk.workflows.export import export

        session, notes = self._session, list[str]()

        def job(overwrite: bool) -> Job[list[Path]]:
            return Job(
                export,
                session.project,
                folder,
                annotator=annotator,
                format=format,
                broadcasts=[only] if only else None,
                overwrite=overwrite,
                notify=Relay(notes.append),
            )

        def done(paths: list[Path]) -> None:
            self._report("Export", f"Exported {plural(len(paths), 'broadcast')} to {folder}", notes)

        submit_or_ask(self._window, session.jobs, job, REPLACING, "Exporting", done)

    def _relink(self) -> None:
        from newsdesk.workflows.importing.relink import OtherRecordingError, relink

        session, editor = self._session, self._session.editor
        if editor and (name := QFileDialog.getOpenFileName(self._window, "Choose this broadcast's recording")[0]):
            submit_or_ask(
                self._window,
                session.jobs,
                lambda force: Job(relink, session.project, editor.id, name, force=force),
                Confirmation(OtherRecordingError, f"Lay the turns of {editor.id} over other sound?", "Link it anyway"),
                "Linking",
                lambda names: self._report("Linking", f"Linked {plural(len(names), 'recording')}"),
            )

    def _choose_track(self) -> None:
        session, editor = self._session, self._session.editor
        if not (editor and session.playback.sound):
            session.said.emit("This broadcast has no sound")
            return

        def chosen(_: None) -> None:
            self._report("Sound track", "Changed the sound track")
            self._background.analyze_if_lacking(retry=True)

        def offer(report: SoundReport) -> None:
            if not (choices := dict(report.choices)):
                session.said.emit("This recording has only one sound track")
                return
            question = "Marks and corrections are kept. Words that were recognised are found again.\nListen to"
            title, agreed = QInputDialog.getItem(self._window, "Sound track", question, list(choices), editable=False)
            if agreed and title != next(iter(choices)):
                session.jobs.cancel(self._background.analyses.get(editor.id))
                self._run("Changing the track", Job(choose_track, session.project, editor.id, choices[title]), chosen)

        session.jobs.submit(Job(sound_report, session.playback.sound), on_done=offer)

    def _remove(self) -> None:
        session, editor = self._session, self._session.editor
        detail = "Its turns and everyone's labels move to the project's “removed” folder. The recording is left alone."
        if editor and ask(self._window, f"Remove {editor.id}?", detail, "Remove"):
            session.jobs.cancel(self._background.analyses.get(editor.id))
            self._run("Removing", Job(session.project.remove, editor.id), lambda _: self.removed.emit())

    def _merge(self) -> None:
        from newsdesk.project.team.merging import merge

        if folder := QFileDialog.getExistingDirectory(self._window, "Choose the copy to merge in"):
            job = Job(merge, self._session.project, folder)
            self._run("Merging", job, lambda merged: self._report("Merge", str(merged), merged.notes))

    def _adopt(self) -> None:
        from newsdesk.project.team.adoption import adopt_turns

        session, editor = self._session, self._session.editor
        detail = "Everyone will see your splits, merges, names and words. All marks are kept. This cannot be undone."
        if editor and ask(self._window, f"Make your turns of {editor.id} the team's?", detail, "Adopt"):
            session.history.forget(editor.id)
            job = Job(adopt_turns, session.project, editor.id, session.annotator)
            self._run("Adopting", job, partial(self._report, "Adoption", "Your turns are now the team's"))

    def _take_stories(self) -> None:
        from newsdesk.project.team.adoption import take_stories

        session = self._session
        session.leaving.emit()
        if session.blind and not session.rules.share_stories:
            session.said.emit("Blind mode hides the team's stories, unless the rules for the team share them")
        elif session.editor:
            session.apply(take_stories(session.editor))

    def _analyze_again(self) -> None:
        editor = self._session.editor
        detail = "Marks and corrections are kept, as are turns and words that came from a file."
        if not editor or not self._session.playback.audio:
            self._session.said.emit("This broadcast has no sound to analyze")
        elif ask(self._window, f"Analyze {editor.id} again?", detail, "Analyze"):
            self._background.analyze(editor.id, again=True)

    def _cancel(self) -> None:
        if titled := self._session.jobs.titled:
            self._session.jobs.cancel(titled[0].job)
            self._session.said.emit(f"Cancelled: {titled[0].title}")

    def _run(self, title: str, job: Job[Result], on_done: Callable[[Result], object]) -> None:
        self._session.jobs.submit(job, title=title, lane=Lane.FILES, on_done=on_done)

    def _report(self, title: str, outcome: str, notes: Sequence[str] = ()) -> None:
        """Show what a job changed. Its notes stay until they have been read."""
        self._session.refresh()
        self._session.said.emit(outcome)
        if notes:
            ReportDialog(title, outcome, {"Conflicts and omissions": notes}, self._window).open()
