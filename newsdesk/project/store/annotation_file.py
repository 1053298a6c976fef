"""The file of one annotator's work on one broadcast."""

from contextlib import nullcontext
from functools import reduce
from threading import Lock

import msgspec
from msgspec.structs import astuple, replace

from newsdesk.core.broadcast import Word
from newsdesk.core.retiming import Retiming
from newsdesk.project.store.broadcast_file import BroadcastFile
from newsdesk.project.store.codebook_log import CodebookLog
from newsdesk.project.store.entries import Entries, Entry, Removal, TurnEdit, Updates, key_of, now, superseding, updated
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.project.store.former_times import retimed_entries
from newsdesk.project.store.reconcile import reconcile


class _Content(msgspec.Struct):
    entries: list[Entry]


_decoder = msgspec.json.Decoder(_Content)
_encoder = msgspec.json.Encoder()


def decode_entries(content: bytes) -> Entries:
    entries: Entries = {}
    for entry in _decoder.decode(content).entries:
        # git keeps both lines where two clones added one for the same thing in different places.
        if (twin := entries.setdefault(key_of(entry), entry)) is not entry and twin.when < entry.when:
            entries[key_of(entry)] = entry
    return entries


def _brief(entry: Entry) -> Entry:
    """Only a doubtful word gets a fourth value, so that lines written before there was one do not change in git."""

    def values(words: tuple[Word, ...] | None) -> object:
        return words and [word if word.doubtful else astuple(word)[:-1] for word in words]

    if not (isinstance(entry, TurnEdit) and (turn := entry.turn)):
        return entry
    return replace(entry, turn=replace(turn, words=values(turn.words), recognised=values(turn.recognised)))


class AnnotationFile:
    """Saves updates onto whatever the file holds by then, so that nobody else's are overwritten.

    Rival versions of the file are read as histories to merge. `save` may run on another thread than `queue`.
    """

    def __init__(self, files: ProjectFolder, annotator: str, broadcast_id: str) -> None:
        self._files, self._broadcast_id = files, broadcast_id
        self.path = files.annotations(annotator, broadcast_id)
        self._on_disk: Entries = {}
        self._stamp: object = ()
        # As it was when the file was last read.
        self._retiming = Retiming()
        self._codebook = CodebookLog(files)
        self._has_read = self._unseen_changes = False
        self._queued: Entries = {}
        self._queue_lock, self._file_lock = Lock(), Lock()

    @property
    def saved(self) -> bool:
        return not self._queued

    def read(self) -> Entries:
        """The entries that stand, saved or not, under the names that the codebook has now."""
        history = self.history()
        return updated({}, self._codebook.read().shown(history))

    def history(self) -> Entries:
        """The entries as they are stored, with the records of those that were removed."""
        replaced = self._on_disk and self._files.stamp(self.path) != self._stamp
        with self._files.locked() if replaced else nullcontext(), self._file_lock:
            self._catch_up()
            self._unseen_changes = False
            with self._queue_lock:
                return self._on_disk | self._queued

    def changed_elsewhere(self) -> bool:
        return self.saved and (self._unseen_changes or self._files.stamp(self.path) != self._stamp)

    def queue(self, updates: Updates) -> Entries:
        """Changes to what was last read. Returns them as they will be read."""
        ledger = self._codebook.read()
        stored = [ledger.stored(entry or Removal(key, now())) for key, entry in updates.items()]
        with self._queue_lock:
            entries = {
                key: superseding(self._queued.get(key) or self._on_disk.get(key), entry)
                for entry in stored
                for key in [key_of(entry)]
            }
            self._queued |= entries
        return ledger.shown(entries)

    def queue_merged(self, entries: Entries) -> None:
        """Entries from another history, which keep their dates."""
        with self._queue_lock:
            self._queued |= entries

    def save(self) -> None:
        """Write the queued updates. They stay queued if that fails."""
        if self.saved:
            return
        with self._files.locked(), self._file_lock:
            self._catch_up()
            with self._queue_lock:
                written = dict(self._queued)
            entries = self._on_disk | written
            stored = retimed_entries(entries, self._retiming.inverse(), lambda name: self._retiming_of(name).inverse())
            # One entry a line, so that version control shows and merges edits one by one.
            lines = _encoder.encode_lines(map(_brief, stored.values())).rstrip().replace(b"\n", b",\n")
            content = b'{"broadcast": %b, "entries": [\n%b\n]}\n' % (_encoder.encode(self._broadcast_id), lines)
            self._files.write_merged(self.path, content)
            self._on_disk, self._stamp = entries, self._files.stamp(self.path)
            with self._queue_lock:
                self._queued = {key: entry for key, entry in self._queued.items() if written.get(key) is not entry}

    def _catch_up(self) -> None:
        current, retiming = self._files.stamp(self.path), self._retiming_of(self._broadcast_id)
        if self._has_read and retiming != self._retiming:
            self._follow(retiming)
        self._retiming, self._has_read = retiming, True
        if current == self._stamp:
            return
        versions = self._files.read_versions(self.path, decode_entries) if current else [{}]
        found = reduce(lambda ours, theirs: ours | reconcile(ours, theirs).taken, versions)
        found = retimed_entries(found, retiming, self._retiming_of)
        # Another window built on our last save, and git changes files only when told to. But what a sync tool
        # brings may never have seen that save.
        if self._on_disk and not (self._files.was_written_here(self.path) or self._files.is_in_git()):
            lost = reconcile(found, self._on_disk).taken
            with self._queue_lock:
                self._queued = lost | self._queued
        self._on_disk, self._stamp, self._unseen_changes = found, current, True

    def _follow(self, retiming: Retiming) -> None:
        """The broadcast has moved to the present timeline, as it does when its missing recording turns up."""
        back = self._retiming.inverse()
        with self._queue_lock:
            self._on_disk, self._queued = (
                {key: retiming.applied(back.applied(entry)) for key, entry in entries.items()}
                for entries in (self._on_disk, self._queued)
            )

    def _retiming_of(self, broadcast_id: str) -> Retiming:
        return BroadcastFile(self._files, broadcast_id).retiming() if broadcast_id else Retiming()
