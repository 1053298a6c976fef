"""The file of one annotator's work on one broadcast."""

from contextlib import nullcontext
from threading import Lock

import msgspec

from newsdesk.project.entries import Entries, Entry, Removal, Updates, key_of, now, update
from newsdesk.project.folder import ProjectFolder
from newsdesk.storage.files import stamp


class _Content(msgspec.Struct):
    entries: list[Entry]


_decoder = msgspec.json.Decoder(_Content)
_encoder = msgspec.json.Encoder()


def decode_sheet(content: bytes) -> Entries:
    return {key_of(entry): entry for entry in _decoder.decode(content).entries}


def encode_sheet(entries: Entries) -> bytes:
    """One entry a line, so that version control shows and merges edits one by one."""
    lines = _encoder.encode_lines(entries.values()).rstrip().replace(b"\n", b",\n")
    return b'{"entries": [\n' + lines + b"\n]}\n"


class Sheet:
    """Saves updates onto whatever the file holds by then, so that nobody else's are overwritten.

    `save` may run on another thread than `queue`.
    """

    def __init__(self, files: ProjectFolder, annotator: str, broadcast_id: str) -> None:
        self._files = files
        self.path = files.sheet(annotator, broadcast_id)
        self._on_disk: Entries = {}
        self._stamp: object = None
        self._unseen_changes = False
        self._queued: Updates = {}
        self._queue_lock, self._file_lock = Lock(), Lock()

    @property
    def saved(self) -> bool:
        return not self._queued

    def read(self, *, with_removals: bool = False) -> Entries:
        """The file's entries, with the unsaved updates over them."""
        replaced = self._on_disk and stamp(self.path) != self._stamp
        with self._files.locked() if replaced else nullcontext(), self._file_lock:
            self._catch_up()
            self._unseen_changes = False
            entries = dict(self._on_disk)
            with self._queue_lock:
                update(entries, self._queued)
        return {key: entry for key, entry in entries.items() if with_removals or not isinstance(entry, Removal)}

    def changed_elsewhere(self) -> bool:
        return self.saved and (self._unseen_changes or stamp(self.path) != self._stamp)

    def queue(self, updates: Updates) -> Updates:
        with self._queue_lock:
            self._queued.update({key: entry or Removal(key, now()) for key, entry in updates.items()})
        return updates

    def save(self) -> None:
        """Write the queued updates. They stay queued if that fails."""
        if self.saved:
            return
        with self._files.locked(), self._file_lock:
            self._catch_up()
            with self._queue_lock:
                written = dict(self._queued)
            entries = dict(self._on_disk)
            update(entries, written)
            self._files.write(self.path, encode_sheet(entries))
            self._on_disk, self._stamp = entries, stamp(self.path)
            with self._queue_lock:
                self._queued = {k: e for k, e in self._queued.items() if k not in written or written[k] is not e}

    def _catch_up(self) -> None:
        current = stamp(self.path)
        if current == self._stamp:
            return
        # A file that vanished is written again whole at the next save, from what was last read.
        found = self._files.read(self.path, decode_sheet) if current else self._on_disk
        # Another window built on our last save, but a sync tool's file may never have seen it.
        if self._on_disk and not self._files.was_written_here(self.path):
            lost = {k: ours for k, ours in self._on_disk.items() if k not in found or found[k].when < ours.when}
            with self._queue_lock:
                self._queued = lost | self._queued
        self._on_disk, self._stamp, self._unseen_changes = found, current, True
