"""A project: broadcasts, each annotator's work on them, and training runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.audio.fingerprint import fingerprinted, up_to_date, verified
from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.retiming import Retiming
from newsdesk.core.variables import Variables
from newsdesk.formats.times import date_in
from newsdesk.project.editing.admitting import admit
from newsdesk.project.editing.details import with_details
from newsdesk.project.editing.overlay import annotated, edited_turns
from newsdesk.project.editing.recoding import set_codebook
from newsdesk.project.editing.reimport import reimport
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.preferences import default_annotator
from newsdesk.project.store.annotation_file import AnnotationFile, decode_entries
from newsdesk.project.store.broadcast_file import BroadcastFile, Revision
from newsdesk.project.store.codebook_log import CodebookLog, decode_patches
from newsdesk.project.store.entries import AGREED, Entries, Updates, now
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.project.store.identity import Identity
from newsdesk.project.store.migration import migrate
from newsdesk.project.store.runs import Runs
from newsdesk.project.store.settings import FORMAT, Settings, decode_settings, decode_version
from newsdesk.project.store.summaries import decode_versions
from newsdesk.project.team.consensus import Consensus, consensus
from newsdesk.storage.files import naming_errors
from newsdesk.storage.names import file_name


class Added(NamedTuple):
    # Differs from the broadcast's own id where another programme already has that.
    id: str
    is_new: bool
    labels: int
    # What it corrected, as "words of 2 turns".
    changes: list[str]
    # What was not taken, because it contradicts an edit made here.
    conflicts: list[Conflict]


class Project:
    """A broadcast has three layers: its `found` turns, the team's edits (the `base`), and each annotator's own work."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()
        self.files = ProjectFolder(self.folder)
        self.runs, self.codebook_log = Runs(self.files), CodebookLog(self.files)
        self._identities: dict[str, tuple[object, Identity]] = {}

    def __reduce__(self) -> tuple[type["Project"], tuple[Path]]:
        return Project, (self.folder,)

    @classmethod
    def open(cls, folder: "str | Path | Project", *, read_only: bool = False) -> "Project":
        """A project of an earlier format is brought up to date, unless it is `read_only` or cannot be written."""
        if isinstance(folder, Project):
            return folder
        project = cls(folder)
        if not project.files.settings.exists():
            cause = "not a newsdesk project" if project.folder.exists() else "no such project"
            raise FileError(Path(folder), f"{cause}; `newsdesk import` makes one")
        version = project.files.read(project.files.settings, decode_version).format
        if version > FORMAT:
            raise FileError(Path(folder), f"made by a newer newsdesk (format {version}); upgrade to open it")
        if version < FORMAT and not read_only:
            with suppress(FileError):
                migrate(project)
        return project

    @classmethod
    def open_or_create(cls, folder: "str | Path | Project") -> "Project":
        if not isinstance(folder, Project) and not (project := cls(folder)).files.settings.exists():
            if project.folder.is_file():
                raise FileError(Path(folder), "this is a file, and a project is a folder")
            project.store_settings(Settings())
        return cls.open(folder)

    @property
    def settings(self) -> Settings:
        return self.files.read(self.files.settings, decode_settings)

    def store_settings(self, settings: Settings) -> None:
        with self.files.locked():
            self.files.write(self.files.settings, settings.encode())

    @property
    def codebook(self) -> Codebook:
        return self.codebook_log.read().codebook

    @property
    def variables(self) -> Variables:
        """The built-in ones, and then the codebook's."""
        return self.codebook_log.read().variables

    def set_codebook(self, codebook: Codebook, *, removing: bool = False) -> list[str]:
        """Labels follow a variable or value that names their own in `formerly`. Returns what became of any others.

        Those are set aside until their value returns, and only when `removing`.
        """
        return set_codebook(self, codebook, removing=removing)

    def broadcast_ids(self) -> list[str]:
        return self.files.broadcast_ids()

    def annotators(self) -> list[str]:
        """The people with work in the project."""
        return [name for name in self.files.annotators() if name != AGREED]

    def annotator(self, name: str | None = None) -> str:
        """The project's spelling of that name, or of this computer's user's."""
        name = " ".join((default_annotator() if name is None else name).split())
        file_name(name)
        if name.casefold() == AGREED:
            raise NewsdeskError(f"{name!r} is the name under which adjudicated labels are kept; choose another")
        spellings = [known for known in self.files.annotators() if known.casefold() == name.casefold()]
        return spellings[0] if spellings and name not in spellings else name

    def revision(self, broadcast_id: str) -> Revision:
        return BroadcastFile(self.files, broadcast_id).read()

    def found(self, broadcast_id: str) -> Broadcast:
        """The broadcast as it was imported or analyzed."""
        return self.revision(broadcast_id).broadcast

    def update_found(
        self, broadcast_id: str, change: Callable[[Broadcast], Broadcast], supersedes: Sequence[str] = ()
    ) -> None:
        """Nobody else writes meanwhile. People's marks and edits stay, and find the new turns."""
        with self.files.locked():
            broadcast, lineage, retiming = self.revision(broadcast_id)
            BroadcastFile(self.files, broadcast_id).write(change(broadcast), (*lineage, *supersedes), retiming)

    def base(self, broadcast_id: str) -> Broadcast:
        """The broadcast with the team's edits, and nobody's own."""
        found, agreed = self.found(broadcast_id), self.entries(broadcast_id, AGREED)
        return with_details(found, agreed).with_turns(edited_turns(found.turns, agreed))

    def entries(self, broadcast_id: str, annotator: str) -> Entries:
        return AnnotationFile(self.files, annotator, broadcast_id).read()

    def work(self, broadcast_id: str) -> dict[str, Entries]:
        """Everybody's entries for that broadcast, by annotator."""
        work = {name: self.entries(broadcast_id, name) for name in self.files.annotators()}
        return {name: entries for name, entries in work.items() if entries}

    def store_entries(self, broadcast_id: str, annotator: str, updates: Updates) -> None:
        if updates:
            file = AnnotationFile(self.files, annotator, broadcast_id)
            file.read()
            file.queue(updates)
            file.save()

    def consensus(self, broadcast_id: str, *, reviewed_only: bool = False) -> Consensus:
        return consensus(self.base(broadcast_id), self.work(broadcast_id), self.variables, reviewed_only=reviewed_only)

    def labelled(self, broadcast_id: str, annotator: str | None = None) -> Broadcast:
        """The broadcast with one annotator's turns and labels, or with the team's."""
        if annotator in (None, AGREED):
            return self.consensus(broadcast_id).broadcast
        return annotated(self.base(broadcast_id), self.entries(broadcast_id, self.annotator(annotator)))

    def training_broadcast(self, broadcast_id: str) -> Broadcast:
        """With the team's labels, and None for whatever nobody has reviewed."""
        return self.consensus(broadcast_id, reviewed_only=True).broadcast

    def training_broadcasts(self) -> list[Broadcast]:
        """Every broadcast that has turns, labelled or not."""
        return [broadcast for name in self.broadcast_ids() if (broadcast := self.training_broadcast(name)).turns]

    def add(self, broadcast: Broadcast, annotator: str | None = None, *, holds_turns: bool = True) -> Added:
        """Bring in a broadcast, its labels as the annotator's.

        For one that is here already, its corrections become the annotator's edits, and replace none made in the window.
        """
        annotator = self.annotator(annotator)
        broadcast = up_to_date(verified(broadcast)).with_turns(with_ids(broadcast.turns))
        is_former = bool(broadcast.fingerprint and broadcast.fingerprint.is_former)
        admitted = admit(self.codebook_log, [broadcast])
        broadcast = broadcast.with_turns(map(self.codebook.respelled, broadcast.turns))
        found, is_new = self.add_found(broadcast, is_former=is_former)
        name, work = found.id, self.work(found.id)
        if is_former and (retiming := self.revision(name).former_retiming()):
            broadcast = retiming.applied(broadcast)
        base = found.with_turns(edited_turns(found.turns, work.get(AGREED, {})))
        updates, labels, changes, conflicts = reimport(
            found, base, work, annotator, broadcast, holds_turns, self.variables
        )
        self.store_entries(name, annotator, updates)
        return Added(name, is_new, labels, changes + admitted, [replace(each, broadcast=name) for each in conflicts])

    def add_found(self, broadcast: Broadcast, *, is_former: bool = False) -> tuple[Broadcast, bool]:
        """Store the broadcast or, if it is here, what it lacks. Returns it as stored, and whether it is new.

        `is_former` says that it is still on the former timeline, for want of its recording.
        """
        broadcast = fingerprinted(verified(broadcast)).unlabelled()
        with self.files.locked():
            if (name := self.id_of(broadcast)) is None:
                name = next(name for name in _ids_from(broadcast.id) if self._is_free(name, broadcast))
                broadcast = replace(broadcast, id=name)
                BroadcastFile(self.files, name).write(broadcast, (), None if is_former else Retiming())
                return broadcast, True
            if (revision := self.revision(name)).retiming is None:
                # Given its recording, it moves to the present timeline, and only then can take turns from there.
                linked = _completed(revision.broadcast, broadcast.with_turns(()))
                BroadcastFile(self.files, name).write(linked, revision.lineage, None)
                revision = self.revision(name)
            known, lineage, retiming = revision
            if is_former and (former := revision.former_retiming()) is not None:
                broadcast = replace(former.applied(broadcast), fingerprint=known.fingerprint)
            if (completed := _completed(known, broadcast)) != known:
                BroadcastFile(self.files, name).write(completed, lineage, retiming)
        return completed, False

    def id_of(self, broadcast: Broadcast) -> str | None:
        """Its id here, if it is among the programmes that arrived under its name."""
        namesakes = self.files.namesakes(broadcast.id)
        identity = Identity(broadcast) if namesakes else None
        for name in namesakes:
            version = self.files.stamp(self.files.broadcast(name))
            if self._identities.get(name, (None,))[0] != version:
                self._identities[name] = version, Identity(self.found(name))
            known = self._identities[name][1]
            if identity and identity.matches(known, any_date=self._may_be_redated(name, known.date, broadcast.date)):
                return name
        return None

    def _may_be_redated(self, name: str, known: str | None, arrived: str | None) -> bool:
        """Another date shows another programme, unless the one here was only read off its name, or was corrected."""
        if not (known and arrived) or known == arrived:
            return False
        return known == date_in(name) or ("detail", "date") in self.entries(name, AGREED)

    def _is_free(self, name: str, broadcast: Broadcast) -> bool:
        """A colleague's work on a removed broadcast may arrive later through git, and must not fall to another."""
        if self.files.broadcast(name).exists():
            return False
        earlier = (kept for kept in self.removed() if kept.files.broadcast(name).exists())
        return all(kept.id_of(broadcast) == name for kept in earlier)

    def remove(self, broadcast_id: str) -> Path:
        """Move the broadcast and everyone's work on it to a folder of their own, which `merge` can bring back."""
        kept = Project.open_or_create(self.files.inside(self.folder / "removed" / f"{now():%Y%m%d-%H%M%S-%f}"))
        with self.files.locked(), naming_errors(self.folder):
            BroadcastFile(kept.files, broadcast_id).write(*self.revision(broadcast_id))
            kept.codebook_log.take_in(self.codebook_log)
            annotators = self.files.annotators()
            for name in annotators:
                file = AnnotationFile(kept.files, name, broadcast_id)
                file.queue_merged(AnnotationFile(self.files, name, broadcast_id).history())
                file.save()
            self.files.delete(self.files.broadcast(broadcast_id))
            for name in annotators:
                self.files.delete(self.files.annotations(name, broadcast_id))
        return kept.folder

    def removed(self) -> list["Project"]:
        """What `remove` has set aside, newest first."""
        return [Project(path.parent) for path in sorted(self.folder.glob("removed/*/project.json"), reverse=True)]

    def restore(self, path: Path) -> None:
        """Replace a damaged file of the project with its newest good backup."""
        decoders: dict[str, Callable[[bytes], object]] = {
            "broadcasts": BroadcastFile(self.files, path.stem).decode,
            "annotators": decode_entries,
            "codebook": decode_patches,
            "summaries": decode_versions,
        }
        with self.files.locked():
            self.files.restore(path, decoders.get(path.relative_to(self.folder).parts[0], decode_settings))


def _ids_from(name: str) -> Iterator[str]:
    return chain([name], (f"{name}-{number}" for number in count(2)))


def _completed(known: Broadcast, arrived: Broadcast) -> Broadcast:
    if not known.turns:
        # The track that was chosen here stays.
        is_chosen = known.fingerprint and known.fingerprint.tracks
        fingerprint = known.fingerprint if is_chosen else arrived.fingerprint or known.fingerprint
        known = replace(known, turns=arrived.turns, fingerprint=fingerprint)
    if (
        arrived.audio
        and not (known.audio and known.audio.exists())
        and (arrived.audio.exists() or not known.fingerprint)
    ):
        fingerprint = known.fingerprint or arrived.fingerprint
        known = replace(known, audio=arrived.audio, replaced_audio=None, fingerprint=fingerprint)
    details = {name: getattr(known, name) or getattr(arrived, name) for name in ("language", "date", "outlet")}
    return replace(known, **details)
