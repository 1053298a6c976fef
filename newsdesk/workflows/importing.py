"""Bringing recordings and files of turns into a project."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.recording import is_recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.formats.joining import join_words, lacks_speakers
from newsdesk.formats.registry import Preview, preview
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.project.arrivals import is_same_broadcast
from newsdesk.project.project import Project
from newsdesk.storage.names import file_name
from newsdesk.workflows.inputs import Loaded, load_group, overrun
from newsdesk.workflows.pairing import Group, Neighbours, groups_of


class Imported(Struct, frozen=True):
    id: str
    # False for a broadcast that the project already had.
    is_new: bool
    turns: int
    # How many labels were new to the annotator.
    labels: int


class Doubt(Struct, frozen=True):
    """An input that was held back, because its tiers or columns could be read in several ways."""

    group: Group
    path: Path
    preview: Preview


class ImportReport(Struct):
    imported: list[Imported] = []
    # Which files each recording took its turns from.
    pairings: list[str] = []
    # Repairs, guesses and omissions, a line each.
    notes: list[str] = []
    # One for each input that was refused. It changed nothing.
    faults: list[FileError] = []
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
    progress: Progress = silent,
    notify: Notify = silent,
) -> ImportReport:
    """Add recordings, files of turns and folders of them to the project, which is created if need be.

    Files are paired by stem. Their labels become the annotator's, and replace no edit. A broadcast that the project
    already has is not added again. A recording with no turns is added as it is, unanalyzed. A bad file is listed in
    the report's `faults` and does not stop the others.

    `turns` and `words` name the files for a single input. With `hold_doubtful`, a file whose tiers or columns are
    ambiguous is not read by the guess, but listed in `doubts`.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    batch = _Batch(project, annotator, hold_doubtful, notify)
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
    return _Batch(project, annotator, False, silent).run(decided, None, progress)


class _Batch:
    def __init__(self, project: Project | str | Path, annotator: str | None, hold: bool, notify: Notify) -> None:
        self._place, self._annotator, self._hold, self._notify = project, annotator, hold, notify
        self._project: Project | None = None
        self._report = ImportReport()
        self._imported: dict[str, Imported] = {}
        self.neighbours = Neighbours()
        if annotator is not None:
            file_name(annotator.strip())

    def note(self, line: str) -> None:
        self._report.notes.append(line)
        self._notify(line)

    def run(self, groups: Sequence[tuple[Group, ReadOptions]], words: Path | None, progress: Progress) -> ImportReport:
        # Bare recordings come last, since a file of another stem may turn out to hold their turns.
        ordered = sorted(groups, key=lambda pair: not pair[0].files)
        recorded: dict[Path, str] | None = None
        for done, (group, options) in enumerate(ordered):
            if done:
                progress("Importing", done / len(ordered))
            if (loaded := self._load(group, words, options)) is None:
                continue
            if loaded.pairing:
                self._report.pairings.append(loaded.pairing)
                self._notify(loaded.pairing)
            for line in loaded.notes:
                self.note(line)
            for broadcast in loaded.broadcasts:
                if broadcast.audio and not loaded.readings:
                    recorded = self._recorded() if recorded is None else recorded
                    broadcast = replace(broadcast, id=recorded.get(broadcast.audio, broadcast.id))
                self._add(broadcast)
        return replace(self._report, imported=list(self._imported.values()))

    def _load(self, group: Group, words: Path | None, options: ReadOptions) -> Loaded | None:
        """The input, checked throughout; None, with the reason in the report, if it must stay out."""
        try:
            loaded = load_group(group, words, options, self.neighbours)
            for broadcast in loaded.broadcasts:
                loaded.notes.extend(_checked(broadcast, group.recording or group.files[0]))
        except FileError as error:
            if not (error.path in group.files and self._holds(group, error.path, options)):
                self._report.faults.append(error)
            return None
        doubtful = (reading.path for reading in loaded.readings if reading.layout and reading.layout.ambiguous)
        return None if any(self._holds(group, path, options) for path in doubtful) else loaded

    def _holds(self, group: Group, path: Path, options: ReadOptions) -> bool:
        with suppress(FileError):
            if self._hold and (seen := preview(path, options)).layout and seen.layout.ambiguous:
                self._report.doubts.append(Doubt(group, path, seen))
                return True
        return False

    def _opened(self) -> Project:
        """Created only once there is something to put in it."""
        self._project = self._project or Project.open_or_create(self._place)
        return self._project

    def _recorded(self) -> dict[Path, str]:
        """The broadcast of each recording in the project."""
        project, found = self._opened(), {}
        for name in project.broadcast_ids():
            with suppress(FileError):
                found[project.base(name).audio or Path(name)] = name
        return found

    def _add(self, broadcast: Broadcast) -> None:
        project = self._opened()
        if project.files.broadcast(broadcast.id).exists():
            broadcast = self._joined_with_known(broadcast)
        added = project.add(broadcast, self._annotator)
        if added.id != broadcast.id and added.is_new:
            self.note(f"another programme is already named {broadcast.id}, so this one is {added.id}")
        if added.left_out:
            self.note(f"{added.id}: {added.left_out} labels were not taken, because those turns have been edited here")
        # Several files of a batch may hold one broadcast.
        earlier = self._imported.get(added.id) or Imported(added.id, added.is_new, 0, 0)
        turns = len(broadcast.turns) or (0 if added.is_new else len(project.base(added.id).turns))
        self._imported[added.id] = replace(earlier, turns=turns, labels=earlier.labels + added.labels)

    def _joined_with_known(self, arrived: Broadcast) -> Broadcast:
        """Where the project has the words of a broadcast and the file its speakers, or the reverse, both get both."""
        project = self._opened()
        known = project.base(arrived.id)
        if not is_same_broadcast(known, arrived):
            return arrived
        if _completed(arrived, known) is not known:
            project.update_base(known.id, partial(_completed, arrived))
            self.note(f"{known.id}: joined the words and the speakers' turns")
        labelled = any(turn != turn.unlabelled() for turn in arrived.turns)
        if labelled and not any(turn.text or turn.estimated for turn in arrived.turns):
            return arrived.with_turns(join_words(arrived.turns, known.turns))
        return arrived


def _checked(broadcast: Broadcast, path: Path) -> list[str]:
    """What the user should know about the broadcast's recording. Raises if the broadcast could not be stored."""
    try:
        file_name(broadcast.id)
    except NewsdeskError as error:
        raise FileError(path, f"its id, {error}") from None
    if broadcast.audio is None:
        return []
    if not broadcast.audio.is_file():
        return [f"{path.name}: its recording, {broadcast.audio.name}, was not found"]
    return overrun(broadcast)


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
