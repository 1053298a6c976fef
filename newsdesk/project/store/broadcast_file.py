"""The file of a broadcast as it was imported or analyzed."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from newsdesk.audio.fingerprint import fingerprinted, from_former_timeline, holds, verified
from newsdesk.audio.former_timeline import former_timeline
from newsdesk.core.broadcast import Broadcast, with_ids
from newsdesk.core.errors import FileError
from newsdesk.core.retiming import Retiming
from newsdesk.formats.json import newsdesk_json
from newsdesk.project.preferences import load_preferences, store_preferences
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.project.store.identity import is_same_broadcast

# Beside `audio`, which is relative: finds a recording that stayed behind when the project moved.
_FULL_AUDIO_PATH = "audio_full_path"
_REVISIONS = "revisions"
# The knots of `Revision.retiming`. Formats 1 and 2 lack it.
_RETIMED = "retimed"
_Knots = tuple[tuple[float, float], ...]


class Revision(NamedTuple):
    broadcast: Broadcast
    # A digest of each state that its turns have had, the present one last.
    lineage: list[str]
    # From the times in annotators' files to the broadcast's. None while both are on the former timeline, because the
    # recording has been missing since the project was upgraded.
    retiming: Retiming | None

    def follows(self, other: "Revision") -> bool:
        """Whether it is the other, or came of it."""
        return bool(set(other.lineage[-1:]) & set(self.lineage))

    def former_retiming(self) -> Retiming | None:
        """What brings a copy of the broadcast that is on the former timeline to this one's. None if that is unknown."""
        if self.retiming is None or self.retiming:
            return self.retiming
        with suppress(FileError):
            return former_timeline(self.broadcast.audio).retiming if self.broadcast.audio else None
        return None


class BroadcastFile:
    def __init__(self, files: ProjectFolder, broadcast_id: str) -> None:
        self._files, self._id = files, broadcast_id
        self.path = files.broadcast(broadcast_id)

    def read(self) -> Revision:
        stamp, revision = self._files.stamp(self.path), self._best_version()
        self._files.retimings[self._id] = stamp, revision.retiming or Retiming()
        return revision

    def retiming(self) -> Retiming:
        """As last read, unless the file has changed since."""
        stamp, retiming = self._files.retimings.get(self._id, ((), Retiming()))
        with suppress(FileError):  # A damaged file is named when it is opened.
            return retiming if stamp == self._files.stamp(self.path) else self.read().retiming or Retiming()
        return retiming

    def _best_version(self) -> Revision:
        """Of rival versions, the one that came of the others, or else the one that covers most."""
        first, *rivals = versions = self._files.read_versions(self.path, self.decode)
        if not all(is_same_broadcast(first.broadcast, rival.broadcast) for rival in rivals):
            cause = "git or a sync tool has put two different programmes under this name"
            raise FileError(
                self.path, f"{cause}; undo that pull or sync, and bring the other copy in with `newsdesk merge`"
            )
        if not rivals:
            return first
        best = max(versions, key=lambda each: (sum(map(each.follows, versions)), _extent(each.broadcast)))
        return best._replace(lineage=[digest for each in (*versions, best) for digest in each.lineage])

    def decode(self, content: bytes) -> Revision:
        stored = newsdesk_json.decode(content, self.path, unlabelled=True)
        extras = dict(stored.extras)
        lineage, elsewhere = extras.pop(_REVISIONS, None), extras.pop(_FULL_AUDIO_PATH, None)
        knots = msgspec.convert(extras.pop(_RETIMED, None), _Knots | None)
        broadcast = verified(replace(stored, id=self._id, audio=self._locate(stored, elsewhere), extras=extras))
        broadcast, retiming = self._upgraded(broadcast) if knots is None else (broadcast, Retiming(knots))
        return Revision(broadcast, list(map(str, lineage)) if isinstance(lineage, list) else [], retiming)

    def write(self, broadcast: Broadcast, supersedes: Sequence[str], retiming: Retiming | None) -> None:
        """Only while the project is locked."""
        stored = broadcast if retiming is None else fingerprinted(broadcast)
        stored = stored.with_turns(turn.unlabelled() for turn in with_ids(broadcast.turns))
        shape = msgspec.json.encode([(t.id, float(t.start), float(t.end), t.speaker, t.text) for t in stored.turns])
        latest = hashlib.blake2b(shape, digest_size=6).hexdigest()
        earlier = dict.fromkeys(each for each in supersedes if each != latest)
        knots = None if retiming is None else retiming.knots
        extras = stored.extras | {_REVISIONS: [*earlier, latest], _RETIMED: knots}
        if audio := stored.audio or stored.replaced_audio:
            if not self._may_open(audio):
                chosen = load_preferences()
                store_preferences(replace(chosen, shares=(*chosen.shares, _share_of(audio))))
            if not audio.is_relative_to(self._files.root):
                extras[_FULL_AUDIO_PATH] = str(audio)
        self._files.write_merged(self.path, newsdesk_json.encode(replace(stored, extras=extras), self.path.parent))
        self._files.retimings[self._id] = self._files.stamp(self.path), retiming or Retiming()

    def _upgraded(self, broadcast: Broadcast) -> tuple[Broadcast, Retiming | None]:
        if not (broadcast.audio or broadcast.replaced_audio):
            return broadcast, Retiming()
        if self._id in self._files.borrowed:
            retiming, fingerprint = self._files.borrowed[self._id]
            return replace(retiming.applied(broadcast), fingerprint=fingerprint), retiming
        return from_former_timeline(broadcast) or (broadcast, None)

    def _locate(self, stored: Broadcast, elsewhere: object) -> Path | None:
        if not stored.audio:
            return None
        audio = stored.audio if self._may_open(stored.audio) else self._files.root / "recordings" / stored.audio.name
        if isinstance(elsewhere, str) and Path(elsewhere) != audio and self._may_open(Path(elsewhere)):
            places = (path for path in (audio, Path(elsewhere)) if path.is_file())
            return next((path for path in places if not stored.fingerprint or holds(path, stored.fingerprint)), audio)
        return audio

    def _may_open(self, audio: Path) -> bool:
        """On Windows, merely looking at //host/share reaches the network, so a project alone cannot name one."""
        return (share := _share_of(audio)) in ("", _share_of(self._files.root)) or share in load_preferences().shares


def _extent(broadcast: Broadcast) -> float:
    return sum(turn.duration for turn in broadcast.turns if turn.text)


def _share_of(path: Path) -> str:
    drive = PureWindowsPath(str(path)).drive.casefold()
    return drive if drive.startswith("\\\\") else ""
