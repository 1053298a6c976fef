"""Bringing recordings and files of turns into a project."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.decode.recording import is_recording
from newsdesk.audio.fingerprint import same_recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.formats.registry import FORMATS, Preview, preview
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.project.editing.admitting import admit, extended
from newsdesk.project.editing.details import with_details
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.project.store.identity import is_same_broadcast
from newsdesk.project.team.consensus import unsettled_notice
from newsdesk.storage.names import file_name
from newsdesk.transcripts.join import join_words, lacks_speakers
from newsdesk.workflows.importing.details import with_plain_details
from newsdesk.workflows.importing.inputs import Loaded, load_group, overrun, paired_recording
from newsdesk.workflows.importing.pairing import Group, Neighbours, groups_of
from newsdesk.workflows.importing.relink import recordings_of
from newsdesk.workflows.tracks import choose_track, sound_notes


class Imported(Struct, frozen=True):
    id: str
    # False for a broadcast that the project already had.
    is_new: bool
    turns: int
    # How many labels were new to the annotator.
    labels: int
    # What else it corrected in a broadcast that the project had.
    changes: str = ""

    def __str__(self) -> str:
        state = "added" if self.is_new else "updated" if self.changes or self.labels else "already in the project"
        changes = f"; changed: {self.changes}" if self.changes else ""
        return f"{self.id}: {state}; turns: {self.turns}; new labels: {self.labels}{changes}"


class Doubt(Struct, frozen=True):
    """An input that was held back, for a person to check how it is read."""

    group: Group
    path: Path
    recording: Path | None
    preview: Preview
    # The project's, which the preview went by.
    codebook: Codebook


class ImportReport(Struct):
    imported: list[Imported] = []
    # Which files each recording took its turns from.
    pairings: list[str] = []
    # Repairs, guesses and omissions, a line each.
    notes: list[str] = []
    # One for each input that was refused. It changed nothing.
    faults: list[FileError] = []
    # The variables and values that the codebook gained, a line each.
    gains: list[str] = []
    doubts: list[Doubt] = []


def import_files(
    project: Project | str | Path,
    inputs: str | Path | Iterable[str | Path],
    *,
    annotator: str | None = None,
    turns: str | Path | None = None,
    words: str | Path | None = None,
    options: ReadOptions = GUESS,
    hold_doubtful: bool = False,
    hold_all: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> ImportReport:
    """Add recordings, files of turns and folders of them to the project, which is created if need be.

    Files are paired by stem. Their labels become the annotator's, and replace no edit. A broadcast that the project
    already has is not added again, but takes the file's corrections.
    A recording with no turns is added as it is, unanalyzed. A bad file is listed in
    the report's `faults` and does not stop the others.

    `turns` and `words` name the files for a single input. With `hold_doubtful`, a file whose tiers, columns or
    encoding are in doubt, or could be new variables, is not read by the guess, but listed in `doubts`.
    With `hold_all`, every file of turns is.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    batch = _Batch(project, annotator, notify, hold_doubtful=hold_doubtful, hold_all=hold_all)
    groups = groups_of(paths, batch.neighbours, batch.note)
    if (turns or words) and len(groups) != 1:
        raise NewsdeskError("a file of turns or words can be named for one input only")
    if turns and not is_recording(paths[0]) and not groups[0].recording:
        words = words or groups[0].files[0]
    if turns:
        groups = [Group(groups[0].recording, (Path(turns),), True)]
    report = batch.run([(group, options) for group in groups], Path(words) if words else None, progress)
    if paths and not (report.imported or report.faults or report.doubts):
        report.faults.append(FileError(paths[0], "there is no recording or file of turns in it"))
    return report


def import_decided(
    project: Project,
    decided: Sequence[tuple[Group, ReadOptions]],
    *,
    annotator: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Add the inputs that `import_files` held back, each with the options chosen for it."""
    return _Batch(project, annotator, silent).run(decided, None, progress)


def preview_beside(path: Path, recording: Path | None, options: ReadOptions) -> Preview:
    """How a file of turns would be read for that recording."""
    return preview(path, options, paired_recording(recording))


class _Batch:
    def __init__(
        self,
        project: Project | str | Path,
        annotator: str | None,
        notify: Notify,
        *,
        hold_doubtful: bool = False,
        hold_all: bool = False,
    ) -> None:
        self._place, self._annotator, self._notify = project, annotator, notify
        self._hold_doubtful, self._hold_all = hold_doubtful, hold_all
        self._project: Project | None = None
        self._report = ImportReport()
        self._imported: dict[str, Imported] = {}
        self._labelled: set[tuple[str, str | None]] = set()
        self._recordings: list[Broadcast] | None = None
        # By broadcast, so that many files of one name do not each read all the others.
        self._replaced_audio: dict[str, Path | None] = {}
        self.neighbours = Neighbours()
        if annotator is not None:
            file_name(annotator.strip())

    def note(self, line: str) -> None:
        self._report.notes.append(line)
        self._notify(line)

    def run(self, groups: Sequence[tuple[Group, ReadOptions]], words: Path | None, progress: Progress) -> ImportReport:
        # Bare recordings come last, since a file of another stem may turn out to hold their turns.
        ordered = sorted(groups, key=lambda pair: not pair[0].files)
        for done, (group, options) in enumerate(ordered):
            if done:
                progress("Importing", done / len(ordered))
            options = replace(options, codebook=self._codebook())
            if (loaded := self._load(group, words, options)) is None:
                continue
            if loaded.pairing:
                self._report.pairings.append(loaded.pairing)
                self._notify(loaded.pairing)
            if people := loaded.readings and loaded.readings[0].annotators:
                self._add_each(people, group, words, options)
            else:
                self._add_loaded(loaded, self._annotator, options.track)
        self._note_ties()
        return replace(self._report, imported=list(self._imported.values()))

    def _add_loaded(self, loaded: Loaded, annotator: str | None, track: str | None) -> None:
        for line in loaded.notes:
            self.note(line)
        for line in admit(self._opened().codebook_log, loaded.broadcasts, loaded.codebook) if loaded.broadcasts else ():
            self._report.gains.append(f"{loaded.readings[0].path.name}: {line}")
            self._notify(self._report.gains[-1])
        holds_turns = all(FORMATS[reading.format].holds_turns for reading in loaded.readings[:1])
        for broadcast in loaded.broadcasts:
            broadcast = broadcast if loaded.readings else self._under_known_name(broadcast)
            self._add(broadcast, annotator, holds_turns, track)

    def _add_each(self, people: list[str], group: Group, words: Path | None, options: ReadOptions) -> None:
        """Where one file holds several people's work on a recording, each is an annotator."""
        for person in people:
            if loaded := self._load(group, words, replace(options, completed_by=person)):
                annotator = f"Label Studio {person}".strip() if "@" not in person else person
                self.note(f"{loaded.readings[0].path.name}: {annotator} is an annotator of their own")
                theirs = replace(loaded, broadcasts=[each for each in loaded.broadcasts if each.turns])
                self._add_loaded(theirs, annotator, options.track)

    def _load(self, group: Group, words: Path | None, options: ReadOptions) -> Loaded | None:
        """The input, checked throughout; None, with the reason in the report, if it must stay out."""
        try:
            loaded = load_group(group, words, options, self.neighbours)
            for broadcast in loaded.broadcasts:
                loaded.notes.extend(_checked(broadcast, group.recording or group.files[0]))
            _check_codes(loaded, options.codebook)
        except FileError as error:
            if not (error.path in group.files and self._holds(group, error.path, options)):
                self._report.faults.append(error)
            return None
        doubtful = (reading.path for reading in loaded.readings if self._hold_all or reading.is_doubtful)
        return None if any(self._holds(group, path, options) for path in doubtful) else loaded

    def _holds(self, group: Group, path: Path, options: ReadOptions) -> bool:
        if not (self._hold_doubtful or self._hold_all):
            return False
        with suppress(FileError):
            recording = group.recording or self.neighbours.recording_of(path)
            if (seen := preview_beside(path, recording, options)).is_doubtful or self._hold_all:
                self._report.doubts.append(Doubt(group, path, recording, seen, options.codebook))
                return True
        return False

    def _codebook(self) -> Codebook:
        place = self._project or self._place
        exists = isinstance(place, Project) or Project(place).files.settings.exists()
        return self._opened().codebook if exists else Codebook()

    def _opened(self) -> Project:
        """Created only once there is something to put in it."""
        self._project = self._project or Project.open_or_create(self._place)
        return self._project

    def _under_known_name(self, bare: Broadcast) -> Broadcast:
        """A recording may be that of a broadcast with another name, or one that a broadcast has lost."""
        if self._recordings is None:
            self._recordings = recordings_of(self._opened())
        for known in self._recordings:
            lost = known.fingerprint and not (known.audio and known.audio.exists())
            if known.audio == bare.audio or (lost and bare.fingerprint and same_recording(known, bare)):
                self._recordings.remove(known)
                return replace(bare, id=known.id)
        return bare

    def _add(self, broadcast: Broadcast, annotator: str | None, holds_turns: bool, track: str | None) -> None:
        project, changes = self._opened(), []
        if owner := self._former_owner(broadcast):
            self.note(f"{owner}: its recording has been replaced, so the new one enters without those turns")
            broadcast = broadcast.with_turns(())
        if known_id := project.id_of(broadcast):
            # Where the project has the words of a broadcast and the file its speakers, or the reverse, both get both.
            if _completed(broadcast, known := project.found(known_id)) is not known:
                project.update_found(known_id, partial(_completed, broadcast))
                changes.append("joined the words and the speakers' turns")
            elif broadcast.audio and not (known.audio and known.audio.exists()) and broadcast.audio.exists():
                changes.append(f"linked {broadcast.audio.name}")
            changes += self._correct_details(known, broadcast)
        # A guess must not make a known broadcast look like another day's.
        guessed = with_plain_details(broadcast)
        broadcast = replace(guessed, date=broadcast.date) if known_id and known.date else guessed
        added = project.add(broadcast, annotator, holds_turns=holds_turns)
        if broadcast.audio:
            stored = replace(broadcast, id=added.id) if added.is_new else project.found(added.id)
            changes += self._settle_sound(stored, track)
        if added.id != broadcast.id and added.is_new:
            self.note(f"another programme is already named {broadcast.id}, so this one is {added.id}")
        for conflict in added.conflicts:
            self.note(str(conflict))
        # Several files of a batch may hold one broadcast.
        if added.labels and (added.id, annotator) in self._labelled:
            self.note(f"{added.id}: a later file's labels replace an earlier one's; give each person's own --annotator")
        if added.labels:
            self._labelled.add((added.id, annotator))
        earlier = self._imported.get(added.id) or Imported(added.id, added.is_new, 0, 0)
        self._imported[added.id] = replace(
            earlier,
            turns=len(broadcast.turns) or (0 if added.is_new else len(project.base(added.id).turns)),
            labels=earlier.labels + added.labels,
            changes=", ".join(filter(None, (earlier.changes, *changes, *added.changes))),
        )

    def _correct_details(self, known: Broadcast, arrived: Broadcast) -> list[str]:
        """Take the date and outlet that a file states, unless they were set in the window. Returns what changed."""
        project, taken = self._opened(), {}
        shown = with_details(known, project.entries(known.id, AGREED))
        for name in ("date", "outlet"):
            found, held, stated = (getattr(each, name) for each in (known, shown, arrived))
            # Most formats hold the day alone.
            if name == "date" and stated in (known.day, shown.day):
                continue
            if stated and stated not in (found, held) and found == held:
                taken[name] = stated
            elif stated and stated not in (found, held):
                self.note(f"{known.id}: the file's {name}, {stated}, was not taken over the one set in the window")
        if taken:
            project.update_found(known.id, lambda found: replace(found, **taken))
        return [f"the {name}" for name in taken]

    def _settle_sound(self, stored: Broadcast, track: str | None) -> list[str]:
        """Choose that track and say which is heard, since the project may remember another. Returns what changed."""
        project, after = self._opened(), stored
        try:
            if track is not None:
                choose_track(project, stored.id, track)
                after = project.found(stored.id)
            for line in sound_notes(after):
                self.note(line)
        except NewsdeskError as error:
            self.note(str(error))
        return [] if after.sound == stored.sound else ["the sound track"]

    def _former_owner(self, arrived: Broadcast) -> str | None:
        """The broadcast whose turns these are, if they only lie beside a recording that has taken the place of its."""
        project = self._opened()
        for name in project.files.namesakes(arrived.id) if arrived.audio and arrived.turns else ():
            if name not in self._replaced_audio:
                self._replaced_audio[name] = project.found(name).replaced_audio
            if self._replaced_audio[name] == arrived.audio and is_same_broadcast(
                replace(project.found(name), fingerprint=None), arrived
            ):
                return name
        return None

    def _note_ties(self) -> None:
        known = [entry.id for entry in self._imported.values() if entry.labels and not entry.is_new]
        if ties := sum(self._opened().consensus(name).ties for name in known):
            self.note(unsettled_notice(ties))


def _checked(broadcast: Broadcast, path: Path) -> list[str]:
    """What the user should know about the broadcast's recording. Raises if the broadcast could not be stored."""
    try:
        file_name(broadcast.id)
    except NewsdeskError as error:
        raise FileError(path, f"its id, {error}") from None
    if broadcast.replaced_audio:
        return [f"{path.name}: {broadcast.replaced_audio.name} is not the recording that it was made from"]
    if broadcast.audio is None:
        return []
    if not broadcast.audio.is_file():
        return [f"{path.name}: its recording, {broadcast.audio.name}, was not found"]
    return overrun(broadcast)


def _check_codes(loaded: Loaded, codebook: Codebook) -> None:
    try:
        extended(codebook, loaded.broadcasts, loaded.codebook)
    except NewsdeskError as error:
        raise FileError(loaded.readings[0].path, f"its codes do not fit the codebook: {error}") from None


def _completed(arrived: Broadcast, known: Broadcast) -> Broadcast:
    """`known` with the words or the speakers that it lacks and `arrived` has; else `known` itself."""
    if not known.turns or any(turn.estimated for turn in (*arrived.turns, *known.turns)):
        return known
    if lacks_speakers(known) and any(turn.speaker for turn in arrived.turns):
        speakers = [turn.unlabelled() for turn in arrived.turns]
        return known.with_turns(speakers if any(turn.text for turn in speakers) else join_words(speakers, known.turns))
    # A transcript from a file takes the place of what the recogniser heard, which stays beside it.
    has_transcript = any(turn.text and turn.words != turn.recognised for turn in known.turns)
    if not has_transcript and any(turn.text and turn.words != turn.recognised for turn in arrived.turns):
        texts = {(turn.start, turn.end): turn for turn in arrived.turns}
        if all((turn.start, turn.end) in texts for turn in known.turns):
            same = [(turn, texts[turn.start, turn.end]) for turn in known.turns]
            joined = tuple(replace(turn, text=twin.text, words=twin.words) for turn, twin in same)
        else:
            joined = join_words([replace(turn, text="", words=()) for turn in known.turns], arrived.turns)
        return known.with_turns(joined)
    return known
