"""What the window keeps up to date by itself: suggestions, waveforms, turns and words, the model and its errors."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.core.broadcast import Role, Story, Turn
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.core.progress import silent
from newsdesk.core.sound import Sound
from newsdesk.core.suggestion import Suggestion, filled
from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.state.careful import CarefulPass
from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.state.timeline_errors import TimelineErrors
from newsdesk.gui.timeline.scene import TimelineState
from newsdesk.jobs.job import Job, Relay
from newsdesk.jobs.model_jobs import suggest_labels, train_model
from newsdesk.models.codes.units import learnable
from newsdesk.project.editing.editor import Change
from newsdesk.storage.files import stamp
from newsdesk.workflows.analysis.stored import analyze_stored, lacking_analysis, needs_analysis
from newsdesk.workflows.tracks import SoundReport, sound_report

# Retraining waits for this many edits and then a pause, or for a long pause after fewer.
RETRAIN_EDITS = 25
RETRAIN_PAUSE_MILLISECONDS = 4_000
RETRAIN_LONG_PAUSE_MILLISECONDS = 60_000
# Codes are suggested again this long after a story or a role was changed.
REGROUP_PAUSE_MILLISECONDS = 300
# A recording that has not changed for this long is taken to have finished downloading.
SETTLED_MILLISECONDS = 3_000


class Background(QObject):
    analysis_changed = Signal()
    sound_examined = Signal()

    def __init__(self, timeline_state: TimelineState) -> None:
        super().__init__()
        self._timeline_state = timeline_state
        self._session = session = timeline_state.session
        self._jobs = session.jobs
        self.analyses: dict[str, Job[object]] = {}
        self.careful = CarefulPass(session, lambda: bool(self.analyses))
        self._errors = TimelineErrors(session)
        self.training = JobSlot(session.jobs, Lane.TRAINING)
        # Broadcasts whose analysis failed or was cancelled, which opening them does not start again.
        self._tried: set[str] = set()
        self._suggesting = JobSlot(session.jobs)
        self._suggest_again = False
        # Each turn's story and role, as they stood for the suggestions on show.
        self._grouping: list[tuple[Story | None, Role | None]] = []
        self._regrouped = timer(self, REGROUP_PAUSE_MILLISECONDS, self._suggest_if_regrouped)
        session.closed.connect(self._regrouped.stop)
        self._suggesting.changed.connect(lambda: self._suggest() if self._suggest_again else None)
        self._drawing = JobSlot(session.jobs, Lane.WAVEFORM)
        self.sound_report = SoundReport()
        self._recording: Sound | None = None
        self._recording_stamp: object = None
        self._settled = timer(self, SETTLED_MILLISECONDS, self._recording_settled)
        # Once for all the analyses that are stopped together.
        self._refresh = timer(self, 0, session.refresh)
        session.closed.connect(self._refresh.stop)
        self._edits = 0
        self._retrain = timer(self, RETRAIN_PAUSE_MILLISECONDS, self._train_by_itself)
        session.closed.connect(self._retrain.stop)
        session.closed.connect(self._settled.stop)
        session.opened.connect(self._opened)
        session.changed.connect(self._changed)
        session.model_changed.connect(self._suggest)
        session.codebook_changed.connect(self._suggest)
        session.codebook_changed.connect(lambda: self._retrain.start(RETRAIN_PAUSE_MILLISECONDS))
        session.added.connect(self._added)
        session.analysis_wanted.connect(self._analyze_each)
        # Automatic runs stay out of git, so a fresh clone has labels and no model.
        if session.project.annotators() and not any(session.project.runs):
            self._retrain.start(RETRAIN_PAUSE_MILLISECONDS)
        if session.preferences.has_analyzed:
            known = set(session.project.broadcast_ids()) if session.place.analyzing else set()
            self._analyze_each([name for name in session.place.analyzing if name in known])
            self.careful.go_on()

    @property
    def lacks_analysis(self) -> bool:
        """Whether the open broadcast lacks turns or words that nothing is at work on."""
        editor, session = self._session.editor, self._session
        if not (editor and session.playback.audio) or editor.id in self.analyses:
            return False
        return needs_analysis(editor.base, session.preferences.speech, editor.broadcast)

    def analyze(self, broadcast_id: str, *, again: bool = False) -> None:
        session = self._session
        if broadcast_id in self.analyses:
            return
        if not session.preferences.has_analyzed:
            session.prefer(has_analyzed=True)
        self._tried.add(broadcast_id)
        stored = Relay[None](lambda _: session.catch_up())
        job = Job(
            analyze_stored, session.project, broadcast_id, session.preferences.speech, again=again, partial=stored
        )
        self.analyses[broadcast_id] = self._jobs.submit(
            job,
            title=broadcast_id,
            lane=Lane.SPEECH,
            on_done=lambda _: self._analyzed(broadcast_id),
            on_ended=partial(self._analysis_ended, broadcast_id),
        )
        self.careful.drop(broadcast_id)
        self._note_analyses()

    def analyze_if_lacking(self, *, retry: bool = False) -> None:
        editor, is_allowed = self._session.editor, self._session.preferences.has_analyzed
        if editor and self.lacks_analysis and (retry or editor.id not in self._tried) and is_allowed:
            self.analyze(editor.id)

    def train(self, *, automatic: bool = False) -> None:
        session = self._session
        self._retrain.stop()
        self._edits = 0

        def failed(error: NewsdeskError) -> None:
            if not (automatic and isinstance(error, TooFewLabelsError)):
                session.failed.emit(error)

        self.training.submit(Job(train_model, session.project, automatic=automatic), self._trained, "Training", failed)

    def _opened(self) -> None:
        self._follow_recording()
        self._suggest()
        self.analyze_if_lacking()
        self.careful.add_open()

    def _added(self, broadcast_ids: list[str]) -> None:
        job = Job(lacking_analysis, self._session.project, broadcast_ids, self._session.preferences.speech)
        self._jobs.submit(job, on_done=self._analyze_each)
        self._retrain.start(RETRAIN_PAUSE_MILLISECONDS)

    def _analyze_each(self, broadcast_ids: list[str]) -> None:
        for name in broadcast_ids:
            self.analyze(name)

    def _changed(self, change: Change) -> None:
        if (editor := self._session.editor) and editor.base.replaced_audio:
            self._jobs.cancel(self.analyses.get(editor.id))
        if change.turns:
            self._follow_recording()
            self._suggest()
        elif change.labels:
            self._regrouped.start()
        if change.labels and change.edit:
            self._edits += 1
            self._retrain.start(
                RETRAIN_PAUSE_MILLISECONDS if self._edits >= RETRAIN_EDITS else RETRAIN_LONG_PAUSE_MILLISECONDS
            )

    def _train_by_itself(self) -> None:
        # A new model would change the summary that is being heard.
        listening = self._session.tab is Tab.LISTEN and self._session.playback.playing
        if self.training.busy or self.analyses or listening:
            self._retrain.start(RETRAIN_PAUSE_MILLISECONDS)
        elif self._session.project.settings.retrain:
            self.train(automatic=True)

    def _trained(self, in_use: bool) -> None:
        if in_use:
            self._session.said.emit("Trained; the suggestions are up to date")
        self._session.model_changed.emit()

    def _note_analyses(self) -> None:
        self._session.place.analyzing = tuple(self.analyses)
        self._session.keep_place()
        self.analysis_changed.emit()

    def _analyzed(self, broadcast_id: str) -> None:
        self._tried.discard(broadcast_id)
        self.careful.add(broadcast_id)

    def _analysis_ended(self, broadcast_id: str) -> None:
        del self.analyses[broadcast_id]
        self._session.catch_up()
        self._refresh.start()
        self._note_analyses()
        self.careful.go_on()

    def _suggest(self) -> None:
        """One request at a time. What changes meanwhile is asked for once, afterwards."""
        editor = self._session.editor
        self._suggest_again = self._suggesting.busy
        if self._suggesting.busy or not editor or not editor.turns:
            return
        broadcast = editor.broadcast

        def done(suggestions: Sequence[Suggestion]) -> None:
            if self._session.editor is editor:
                self._session.set_suggestions(broadcast.turns, suggestions)
                self._grouping = _grouping(broadcast.turns, suggestions)

        self._suggesting.submit(Job(suggest_labels, self._session.project, broadcast), done)

    def _suggest_if_regrouped(self) -> None:
        """A code is suggested for a whole story, and goes by the speaker's role."""
        session = self._session
        if session.blind or not learnable(session.variables.values()):
            return
        if self._suggesting.busy or self._grouping != _grouping(session.turns, session.suggestions):
            self._suggest()

    def _follow_recording(self) -> None:
        sound = self._session.playback.sound
        before, self._recording_stamp = self._recording_stamp, sound and stamp(sound.path)
        if sound != self._recording:
            self._recording = sound
            self._settled.stop()
            self._draw_waveform()
            self._examine_sound()
        elif self._recording_stamp != before:
            self._settled.start()

    def _recording_settled(self) -> None:
        editor = self._session.editor
        if editor and editor.id in self.analyses:
            self._settled.start()
        else:
            self._draw_waveform()
            self._examine_sound()
            self.analyze_if_lacking()

    def _draw_waveform(self) -> None:
        sound, timeline = self._recording, self._timeline_state
        self._drawing.cancel()
        timeline.set_peaks(load_peaks(sound) if sound else None)
        if sound and not timeline.peaks:
            self._drawing.submit(Job(compute_peaks, sound), lambda _: timeline.set_peaks(load_peaks(sound)))

    def _examine_sound(self) -> None:
        examined = partial(self._examined, self._recording)
        examined(SoundReport())
        if self._recording:
            # A recording that cannot be read is reported when its waveform is drawn.
            self._jobs.submit(Job(sound_report, self._recording), on_done=examined, on_failed=silent)

    def _examined(self, sound: Sound | None, report: SoundReport) -> None:
        if sound == self._recording:
            self.sound_report = report
            self.sound_examined.emit()


def _grouping(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> list[tuple[Story | None, Role | None]]:
    return [(turn.story, turn.role) for turn in filled(turns, suggestions)]
