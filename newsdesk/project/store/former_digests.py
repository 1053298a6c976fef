"""Formats 1 and 2 kept a digest's edits among those of the broadcast that it was made from, and gave it no name."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

import msgspec

from newsdesk.core.errors import FileError
from newsdesk.core.saved import LONGEST_NAME, SavedSummary
from newsdesk.project.store.annotation_file import decode_entries
from newsdesk.project.store.entries import StoredSummaryEdits, of_type
from newsdesk.project.store.folder import ProjectFolder
from newsdesk.project.store.rival_versions import original_stems
from newsdesk.project.store.summaries import Version

_BETWEEN_IDS = " + "


def all_former_digests(files: ProjectFolder) -> Iterator[Version]:
    for annotator in files.annotators():
        for name in map(unquote, original_stems(files.annotations(annotator, "any").parent)):
            yield from former_digests(files, annotator, name)


def former_digests(files: ProjectFolder, annotator: str, broadcast_id: str) -> Iterator[Version]:
    """As saved summaries. Every copy of the project makes the same of them, so each is taken in once."""

    def summary_entries(content: bytes) -> list[StoredSummaryEdits]:
        return of_type(decode_entries(content), StoredSummaryEdits) if b'"digests"' in content else []

    entries: list[StoredSummaryEdits] = []
    with suppress(FileError):  # A damaged file is named when it is opened.
        versions = files.read_versions(files.annotations(annotator, broadcast_id), summary_entries)
        entries = [entry for version in versions for entry in version]
    for entry in entries:
        for key, edits in entry.edits.digests.items():
            ids = tuple(dict.fromkeys((broadcast_id, *_ids_in(key, files.broadcast_ids()))))
            own_id = f"0-{_hash((annotator, broadcast_id, key))}"
            summary = SavedSummary(own_id, f"Digest of {', '.join(ids)}"[:LONGEST_NAME], ids, edits=edits)
            yield Version(own_id, annotator, entry.when, {_hash(edits): 1}, summary)


def _ids_in(key: str, known: Collection[str]) -> Iterable[str]:
    """An id may itself hold what parts them."""
    parts = key.split(_BETWEEN_IDS)
    while parts:
        count = max((n for n in range(1, len(parts) + 1) if _BETWEEN_IDS.join(parts[:n]) in known), default=1)
        yield _BETWEEN_IDS.join(parts[:count])
        parts = parts[count:]


def _hash(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=6).hexdigest()
