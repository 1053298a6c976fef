"""What a window's views share: the project, the open broadcast, the current turn, playback and jobs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from newsdesk.audio.play.player import Player
from newsdesk.core.broadcast import Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.recut import TurnIndex
from newsdesk.core.sound import Sound
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import VARIABLES, Variable, Variables
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.kit.widgets import timer
from newsdesk.gui.state.jobs import Jobs
from newsdesk.gui.state.playback import Playback
from newsdesk.gui.state.saver import Saver
from newsdesk.gui.state.summaries import Summaries
from newsdesk.gui.state.tab import HIDDEN_WHEN_BLIND, Tab
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.editing.history import History, ProjectStep, Reversal
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.editing.suggested_names import suggested_names
from newsdesk.project.preferences import load_preferences, store_preferences
from newsdesk.project.project import Project
from newsdesk.project.store.place import load_place, store_place
from newsdesk.project.team.rules import Rules, load_rules
from newsdesk.summary.summary import Analysis
from newsdesk.workflows.people.identities import Identities

WATCH_MILLISECONDS = 200
# After a reload, since a download or an analysis goes on changing its file.
REST_MILLISECONDS = 1500


class Miss(NamedTuple):
    """A model's error, for the timeline to show."""

    span: Span
    kind: str
    text: str


class Session(QObject):
    # Broadcasts were added, or changed by something other than an edit here.
    broadcasts_changed = Signal()
    # The user added these broadcasts, by id.
    added = Signal(list)
    # The open broadcast or tab is about to be left, so anything half typed must be applied now.
    leaving = Signal()
    closed = Signal()
    # Another broadcast is open.
    opened = Signal()
    # The open broadcast was edited or reloaded; carries the `Change`.
    changed = Signal(object)
    # The turns or labels of this broadcast were edited or reloaded, whether it is open or not.
    edited = Signal(str)
    # These broadcasts, by id, should be analyzed.
    analysis_wanted = Signal(list)
    # An edit was undone or redone, and its broadcast and tab are on show; carries the `Reversal`.
    reverted = Signal(object)
    # `variables` are others, and labels anywhere may have changed with them.
    codebook_changed = Signal()
    suggestions_changed = Signal()
    # The project's people were looked over again; carries the `Survey`.
    surveyed = Signal(object)
    row_changed = Signal()
    misses_changed = Signal()
    # Review shows another evaluation or another model; carries the model's name.
    reviewed = Signal(str)
    # A training run ended, or another was put to use.
    model_changed = Signal()
    tab_changed = Signal()
    # The team's rules changed, or blind mode was switched.
    rules_changed = Signal()
    said = Signal(str)
    # Carries a `NewsdeskError`, which stays on show until dismissed.
    failed = Signal(object)

    def __init__(self, project: Project, annotator: str | None = None, player: Player | None = None) -> None:
        super().__init__()
        self.project, self.annotator = project, project.annotator(annotator)
        self.preferences = load_preferences()
        # Until the codebook has been read.
        self.variables: Variables = VARIABLES
        self.actions = Actions(self.preferences.keys)
        self.saver, self.playback = Saver(), Playback(player or Player())
        self.jobs = Jobs(self.saver)
        self.editor: AnnotationEditor | None = None
        self.tab, self.row = Tab.ANNOTATE, 0
        self.history = History[Tab](self._open_for_undo)
        self.misses: Sequence[Miss] = ()
        # By tab, what says which stretches of the open broadcast it shows.
        self.on_show: dict[Tab, Callable[[], Sequence[Span]]] = {}
        # The model's, and the same with what is known of the project's people.
        self._modelled: tuple[Suggestion, ...] = ()
        self._suggestions: tuple[Suggestion, ...] = ()
        self._suggested_names: dict[str, str] = {}
        self.identities = Identities()
        self.people_names: Sequence[str] = ()
        # The turns that `row` and the suggestions refer to, until they have followed a change.
        self._turns_before: tuple[Turn, ...] = ()
        self._labeller: Labeller | None = None
        self._reload_error = ""
        # By broadcast and annotator: those in use, and those with edits that are not yet saved.
        self._editors: dict[tuple[str, str], AnnotationEditor] = {}
        self.place = load_place(project.files, self.annotator)
        # Until `follow_rules` has read them.
        self.rules = Rules()
        self.summaries: Summaries = Summaries(self)
        self._place_timer = timer(self, 400, lambda: Thread(target=self._store_place).start())
        self._watch = timer(self, WATCH_MILLISECONDS, self.catch_up, repeats=True)
        self._watch.start()
        self.jobs.noticed.connect(self.said)
        self.jobs.failed.connect(self.failed)
        self.catch_up()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.editor.turns if self.editor else ()

    @property
    def turn(self) -> Turn | None:
        return self.turns[self.row] if self.turns else None

    @property
    def codes(self) -> list[Variable]:
        """The study's own variables."""
        return [variable for variable in self.variables.values() if not variable.is_built_in]

    @property
    def blind(self) -> bool:
        return not self.place.left_blind if self.rules.blind else self.preferences.blind

    @property
    def suggestions(self) -> tuple[Suggestion, ...]:
        """One for each turn; none until they arrive, and none in blind mode."""
        return () if self.blind else self._suggestions

    @property
    def suggested_names(self) -> dict[str, str]:
        """For the unnamed speakers of the open broadcast."""
        return self._suggested_names if self.suggestions else {}

    @property
    def labeller(self) -> Labeller:
        """Only while a broadcast is open."""
        assert self.editor
        self._labeller = self._labeller or Labeller(self.editor, self._suggestions, blind=self.blind)
        return self._labeller

    def open_where_left(self) -> None:
        names = self.project.broadcast_ids()
        # A damaged broadcast is reported, and the next one opens.
        for name in sorted(names, key=lambda name: name != self.place.broadcast)[:3]:
            if self.open(name):
                return

    def open(self, broadcast_id: str, turn_id: str | None = None) -> bool:
        """Show that broadcast, at that turn or where it was left. False, with the error shown, if it cannot be read."""
        if not self.editor or self.editor.id != broadcast_id:
            self.leaving.emit()
            try:
                editor = self.editor_for(broadcast_id, self.annotator)
            except NewsdeskError as error:
                self.failed.emit(error)
                return False
            self.editor, self.misses, self._labeller = editor, (), None
            self._modelled, self._suggestions, self._turns_before = (), (), editor.turns
            self.identities = Identities()
            self.row = editor.rows.get(turn_id or self.place.turns.get(broadcast_id, ""), 0)
            self.playback.load(self._present_sound())
            self._take_variables(editor.variables)
            self.opened.emit()
            self.select(self.row)
        elif turn_id in self.editor.rows:
            self.select(self.editor.rows[turn_id])
        return True

    def editor_for(self, broadcast_id: str, annotator: str) -> AnnotationEditor:
        """Anybody's work on any broadcast, as it stands now."""
        editor = self._editors.get((broadcast_id, annotator))
        if not editor:
            editor = AnnotationEditor(self.project, broadcast_id, annotator, self.saver.save)
            kept = {key: each for key, each in self._editors.items() if each is self.editor or not each.file.saved}
            self._editors = kept | {(broadcast_id, annotator): editor}
        elif editor is self.editor:
            self.catch_up()
        elif editor.changed_elsewhere():
            editor.reload()
        return editor

    def show_tab(self, tab: Tab) -> None:
        if self.blind and tab in HIDDEN_WHEN_BLIND:
            self.said.emit(f"{tab.title()} is hidden in blind mode")
        else:
            self.leaving.emit()
            self.tab = tab
            self.tab_changed.emit()

    def select(self, row: int, *, move_playhead: bool = True) -> None:
        """Make that turn the current one. Starts and stops no sound."""
        self._set_row(row)
        self.row_changed.emit()
        if move_playhead and not self.playback.playing:
            self.playback.place(self.turn.start if self.turn else 0.0)

    def apply(self, edit: Edit, editor: AnnotationEditor | None = None) -> Change:
        """The one route for every edit made in the window, to the open broadcast or to an editor from `editor_for`."""
        if not (editor := editor or self.editor):
            return Change()
        change = self.history.apply(editor, edit, self.tab)
        self._follow(editor, change)
        if edit.remark:
            self.said.emit(edit.remark)
        return change

    def change_codebook(self, title: str, change: Callable[[Codebook], Codebook]) -> bool:
        """As a step to undo, which `title` names. False if nothing changed. Raises `NewsdeskError`."""
        log = self.project.codebook_log
        last = log.change(change)

        def revert(did: str) -> None:
            nonlocal last
            try:
                last = log.revert(last)
            except NewsdeskError as error:
                self.failed.emit(error)
                return
            self.catch_up()
            self.said.emit(f"{did} {title}" if last.made else f"{title.capitalize()} has been changed elsewhere since")

        if last.made:
            self.history.record(ProjectStep(revert))
            self.catch_up()
        return bool(last.made)

    def undo(self) -> None:
        self._revert(self.history.undo, "undo", "Undid")

    def redo(self) -> None:
        self._revert(self.history.redo, "redo", "Redid")

    def catch_up(self) -> None:
        """Take in whatever a worker, another window or a sync tool has done to the open broadcast or its recording."""
        if not self.editor:
            with suppress(NewsdeskError):  # A damaged codebook is named when a broadcast is opened.
                self._take_variables(self.project.variables)
        changed = self.editor and self.editor.changed_elsewhere()
        self._watch.setInterval(REST_MILLISECONDS if changed else WATCH_MILLISECONDS)
        if not (self.editor and changed):
            return
        try:
            self._follow(self.editor, self.editor.reload())
            self._reload_error = ""
        except NewsdeskError as error:
            if str(error) != self._reload_error:
                self._reload_error = str(error)
                self.failed.emit(error)

    def refresh(self) -> None:
        """Take in what a job has done to any of the project's broadcasts."""
        self.catch_up()
        self.follow_rules()
        self.broadcasts_changed.emit()
        if not self.editor:
            self.open_where_left()

    def set_suggestions(self, turns: tuple[Turn, ...], suggestions: Sequence[Suggestion]) -> None:
        """`turns` are those that the suggestions were made for, which may have been edited since."""
        self._modelled = tuple(suggestions)
        self._align_suggestions(turns)
        self.suggestions_changed.emit()

    def set_identities(self, identities: Identities) -> None:
        before, self.identities = self._suggestions, identities
        self._align_suggestions(self.turns)
        if self._suggestions != before:
            self.suggestions_changed.emit()

    def show_misses(self, misses: Sequence[Miss]) -> None:
        self.misses = misses
        self.misses_changed.emit()

    def prefer(self, **choices: object) -> None:
        was_blind = self.blind
        self.preferences = replace(self.preferences, **choices)
        try:
            store_preferences(replace(load_preferences(), **choices))
        except NewsdeskError as error:
            self.failed.emit(error)
        self._follow_blind(was_blind)

    def set_blind(self, blind: bool) -> None:
        """Where it is the rule, this is one annotator's choice for this project alone."""
        if self.rules.blind:
            was_blind, self.place.left_blind = self.blind, not blind
            self.keep_place()
            self._follow_blind(was_blind)
        elif blind != self.blind:
            self.prefer(blind=blind)

    def follow_rules(self, *, keep_mode: bool = False) -> None:
        """Read the team's rules again. `keep_mode` leaves this annotator in or out of blind mode, as they are."""
        before, was_blind = self.rules, self.blind
        try:
            self.rules = load_rules(self.project.files)
        except NewsdeskError as error:
            # What has been seen cannot be unseen, so rules that cannot be read are taken to ask for blind mode.
            self.rules = Rules(blind=True)
            if self.rules != before:
                self.failed.emit(error)
        if keep_mode and self.rules.blind:
            self.place.left_blind = not was_blind
            self.keep_place()
        if self.rules != before:
            self.rules_changed.emit()
        self._follow_blind(was_blind)

    def keep_place(self) -> None:
        """Store `place` shortly."""
        self._place_timer.start()

    def close(self) -> None:
        self.closed.emit()
        self._watch.stop()
        self._place_timer.stop()
        self._store_place()
        self.playback.close()
        self.jobs.close()
        self.saver.close()

    def _follow_blind(self, was_blind: bool) -> None:
        if self.blind != was_blind:
            self._labeller = None
            self.rules_changed.emit()
            self.suggestions_changed.emit()

    def _set_row(self, row: int) -> None:
        self.row = max(0, min(row, len(self.turns) - 1))
        if self.editor:
            self.place.broadcast = self.editor.id
            if self.turn:
                self.place.turns[self.editor.id] = self.turn.id
            self.keep_place()

    def _follow(self, editor: AnnotationEditor, change: Change) -> None:
        """Keep the current turn, the suggestions and the sound in step with a change, and tell the views."""
        if change.turns or change.labels:
            self.edited.emit(editor.id)
        if editor is not self.editor or change == Change():
            return
        self._labeller = self._labeller and self._labeller.after(change)
        if change.turns:
            before = self._turns_before
            row = editor.index.counterpart(before[self.row].id, before[self.row]) if before else None
            self._align_suggestions(before)
            self._turns_before = editor.turns
            self._set_row(self.row if row is None else row)
            if (sound := self._present_sound()) != self.playback.sound:
                self.playback.load(sound)
        self._take_variables(editor.variables)
        self.changed.emit(change)

    def _take_variables(self, variables: Variables) -> None:
        before, self.variables = self.variables, variables
        if before is not variables and (self.codes or len(before) > len(variables)):
            self.codebook_changed.emit()

    def _open_for_undo(self, broadcast_id: str, annotator: str) -> AnnotationEditor:
        self.open(broadcast_id)
        return self.editor_for(broadcast_id, annotator)

    def _revert(self, revert: Callable[[], Reversal[Tab] | ProjectStep | None], verb: str, did: str) -> None:
        if self.history.is_busy:
            self.said.emit(f"The last change is still being saved; {verb} in a moment")
            return
        self.leaving.emit()
        shown, tab = self.editor, self.tab
        try:
            reversal = revert()
        except NewsdeskError as error:
            self.failed.emit(error)
            return
        if isinstance(reversal, ProjectStep):
            reversal.revert(did)
            return
        if not (reversal and (edit := reversal.step.change.edit)):
            self.said.emit(f"Nothing to {verb}")
            return
        step = reversal.step
        self._follow(reversal.editor, reversal.change)
        if step.view != tab:
            self.show_tab(step.view)
        self.open(step.broadcast, edit.turn)
        self.reverted.emit(reversal)
        has_moved = self.editor is not shown or step.view != tab
        what = f"{edit.title} in {step.broadcast}" if has_moved else edit.title
        if reversal.is_whole:
            self.said.emit(f"{did} {what}")
        elif reversal.change.edit:
            self.said.emit(f"{did} {what}, except what has been changed elsewhere since")
        else:
            self.said.emit(f"Cannot {verb} {what}: it has been changed elsewhere since")

    def _align_suggestions(self, made_for: Sequence[Turn]) -> None:
        """Until the model has seen edited turns, each borrows the suggestion of the turn that it overlaps most."""
        self._labeller = None
        if self._modelled:
            index = TurnIndex(made_for)
            rows = (index.counterpart(turn.id, turn) for turn in self.turns)
            self._modelled = tuple(Suggestion() if row is None else self._modelled[row] for row in rows)
        if self.editor:
            analysis = self.identities.applied(Analysis(self.editor.broadcast, self._modelled))
            self._suggestions = tuple(analysis.suggestions)
            self._suggested_names = suggested_names(self.editor, self._suggestions)

    def _present_sound(self) -> Sound | None:
        sound = self.editor.broadcast.sound if self.editor else None
        return sound if sound and sound.path.is_file() else None

    def _store_place(self) -> None:
        store_place(self.project.files, self.annotator, self.place)
