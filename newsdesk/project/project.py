"""A project: broadcasts, each annotator's work on them, and training runs."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.mark import Mark
from newsdesk.formats import newsdesk_json
from newsdesk.project.arrivals import imported_updates, is_same_broadcast
from newsdesk.project.consensus import AGREED, consensus
from newsdesk.project.entries import Entries, Updates, now
from newsdesk.project.folder import ProjectFolder
from newsdesk.project.overlay import annotated
from newsdesk.project.preferences import default_annotator, load_preferences, store_preferences
from newsdesk.project.runs import Runs, decode_choices
from newsdesk.project.settings import FORMAT, Settings, decode_settings, decode_version
from newsdesk.project.sheet import Sheet, decode_sheet
from newsdesk.storage.files import naming_faults
from newsdesk.storage.names import file_name

# Beside `audio`, which is relative: finds a recording that stayed behind when the project moved.
_FULL_AUDIO_PATH = "audio_full_path"
# Fingerprints of the base turns so far, the present ones last. They tell which of two copies is ahead.
_REVISIONS = "revisions"


class Added(NamedTuple):
    # Differs from the broadcast's own id where another programme already has that.
    id: str
    is_new: bool
    labels: int
    # Labels not taken, because the annotator has edited those turns.
    left_out: int


class Project:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()
        self.files = ProjectFolder(self.folder)
        self.runs = Runs(self.files)

    @classmethod
    def open(cls, folder: "str | Path | Project") -> "Project":
        if isinstance(folder, Project):
            return folder
        project = cls(folder)
        if not project.files.settings.exists():
            cause = "not a newsdesk project" if project.folder.exists() else "no such project"
            raise FileError(Path(folder), f"{cause}; `newsdesk import` makes one")
        version = project.files.read(project.files.settings, decode_version).format
        if version > FORMAT:
            raise FileError(Path(folder), f"made by a newer newsdesk (format {version}); upgrade to open it")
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
        return next((known for known in self.files.annotators() if known.casefold() == name.casefold()), name)

    def base(self, broadcast_id: str) -> Broadcast:
        """The broadcast without anyone's marks or mends."""
        stored = self._stored(broadcast_id)
        extras, audio = dict(stored.extras), stored.audio
        extras.pop(_REVISIONS, None)
        elsewhere = extras.pop(_FULL_AUDIO_PATH, None)
        if audio and not self._may_open(audio):
            audio = self.folder / "recordings" / audio.name
        if audio and not audio.exists() and isinstance(elsewhere, str) and self._may_open(Path(elsewhere)):
            audio = Path(elsewhere) if Path(elsewhere).is_file() else audio
        return replace(stored, id=broadcast_id, audio=audio, extras=extras)

    def found(self, broadcast_id: str) -> Broadcast:
        """The broadcast as it was imported or analyzed."""
        return self.base(broadcast_id)

    def revisions(self, broadcast_id: str) -> list[str]:
        known = self.files.broadcast(broadcast_id).exists() and self._stored(broadcast_id).extras.get(_REVISIONS)
        return list(map(str, known)) if isinstance(known, list) else []

    def store_base(self, broadcast: Broadcast) -> None:
        """Set a broadcast's base turns. People's marks and mends stay, and find the new turns."""
        with self.files.locked():
            self._write_base(broadcast)

    def update_base(
        self, broadcast_id: str, change: Callable[[Broadcast], Broadcast], after: Sequence[str] = ()
    ) -> None:
        """Like `store_base`, with nobody else writing meanwhile. `after` are other revisions that it supersedes."""
        with self.files.locked():
            self._write_base(change(self.base(broadcast_id)), after)

    def entries(self, broadcast_id: str, annotator: str) -> Entries:
        return Sheet(self.files, annotator, broadcast_id).read()

    def sheets(self, broadcast_id: str) -> dict[str, Entries]:
        """The work on that broadcast, by annotator."""
        sheets = {name: self.entries(broadcast_id, name) for name in self.files.annotators()}
        return {name: entries for name, entries in sheets.items() if entries}

    def store_entries(self, broadcast_id: str, annotator: str, updates: Updates) -> None:
        sheet = Sheet(self.files, annotator, broadcast_id)
        sheet.queue(updates)
        sheet.save()

    def labelled(self, broadcast_id: str, annotator: str | None = None) -> Broadcast:
        """The broadcast with one annotator's turns and labels, or with the team's."""
        if annotator in (None, AGREED):
            return consensus(self.base(broadcast_id), self.sheets(broadcast_id))
        return annotated(self.base(broadcast_id), self.entries(broadcast_id, self.annotator(annotator)))

    def training_broadcast(self, broadcast_id: str) -> Broadcast:
        """With the team's labels, and None for whatever nobody has reviewed."""
        return consensus(self.base(broadcast_id), self.sheets(broadcast_id), reviewed_only=True)

    def training_broadcasts(self) -> list[Broadcast]:
        """Every broadcast that has turns, labelled or not."""
        return [broadcast for name in self.broadcast_ids() if (broadcast := self.training_broadcast(name)).turns]

    def add(self, broadcast: Broadcast, annotator: str | None = None) -> Added:
        """Bring in a broadcast, its labels as the annotator's. For one that is here already, no edit is replaced."""
        annotator = self.annotator(annotator)
        broadcast = broadcast.with_turns(with_ids(broadcast.turns))
        with self.files.locked():
            broadcast_id, known = self._place_for(broadcast)
            base = replace(broadcast.unlabelled(), id=broadcast_id)
            if known:
                base = replace(
                    known,
                    turns=known.turns or base.turns,
                    language=known.language or base.language,
                    date=known.date or base.date,
                    audio=known.audio if known.audio and known.audio.exists() else base.audio or known.audio,
                )
            updates, left_out = imported_updates(base.turns, self.entries(broadcast_id, annotator), broadcast.turns)
            if base != known:
                self._write_base(base)
        self.store_entries(broadcast_id, annotator, updates)
        return Added(broadcast_id, known is None, sum(isinstance(entry, Mark) for entry in updates.values()), left_out)

    def remove(self, broadcast_id: str) -> Path:
        """Move the broadcast and everyone's work on it to a folder of their own, which `merge` can bring back."""
        kept = Project.open_or_create(self.files.inside(self.folder / "removed" / f"{now():%Y%m%d-%H%M%S-%f}"))
        with self.files.locked(), naming_faults(self.folder):
            kept.store_base(self.base(broadcast_id))
            sheets = self.sheets(broadcast_id)
            for annotator, entries in sheets.items():
                kept.store_entries(broadcast_id, annotator, dict(entries))
            for path in (
                self.files.broadcast(broadcast_id),
                *(self.files.sheet(name, broadcast_id) for name in sheets),
            ):
                (self.files.inside(path.parent) / path.name).unlink()
        return kept.folder

    def restore(self, path: Path) -> None:
        """Replace a damaged file of the project with its newest good backup."""
        decoders: dict[str, Callable[[bytes], object]] = {
            "broadcasts": lambda content: newsdesk_json.decode(content, path),
            "annotators": decode_sheet,
            "runs": decode_choices,
        }
        with self.files.locked():
            self.files.restore(path, decoders.get(path.relative_to(self.folder).parts[0], decode_settings))

    def _place_for(self, broadcast: Broadcast) -> tuple[str, Broadcast | None]:
        """The id that the broadcast has or will have here, and what is stored under it."""
        broadcast_id, numbers = broadcast.id, count(2)
        while self.files.broadcast(broadcast_id).exists():
            if is_same_broadcast(known := self.base(broadcast_id), broadcast):
                return broadcast_id, known
            broadcast_id = f"{broadcast.id}-{next(numbers)}"
        return broadcast_id, None

    def _may_open(self, audio: Path) -> bool:
        """On Windows, merely looking at //host/share reaches the network, so a project alone cannot name one."""
        return (share := _share_of(audio)) in ("", _share_of(self.folder)) or share in load_preferences().shares

    def _stored(self, broadcast_id: str) -> Broadcast:
        path = self.files.broadcast(broadcast_id)
        return self.files.read(path, lambda content: newsdesk_json.decode(content, path))

    def _write_base(self, broadcast: Broadcast, after: Sequence[str] = ()) -> None:
        path = self.files.broadcast(broadcast.id)
        stored = broadcast.with_turns(turn.unlabelled() for turn in with_ids(broadcast.turns))
        if stored.audio and not self._may_open(stored.audio):
            chosen = load_preferences()
            store_preferences(replace(chosen, shares=(*chosen.shares, _share_of(stored.audio))))
        shape = msgspec.json.encode([(t.id, float(t.start), float(t.end), t.speaker, t.text) for t in stored.turns])
        latest = hashlib.blake2b(shape, digest_size=6).hexdigest()
        earlier = dict.fromkeys(each for each in (*self.revisions(broadcast.id), *after) if each != latest)
        stored = replace(stored, extras={**stored.extras, _REVISIONS: [*earlier, latest]})
        if stored.audio and not stored.audio.is_relative_to(self.folder):
            stored = replace(stored, extras={**stored.extras, _FULL_AUDIO_PATH: str(stored.audio)})
        self.files.write(path, newsdesk_json.encode(stored, path.parent))


def _share_of(path: Path) -> str:
    drive = PureWindowsPath(str(path)).drive.casefold()
    return drive if drive.startswith("\\\\") else ""
