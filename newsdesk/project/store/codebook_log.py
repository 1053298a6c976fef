"""The codebook on disk: a small file for each change, never rewritten, so that copies merge without conflict."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from newsdesk.core.codebook import Codebook
from newsdesk.project.store.codebook_ledger import Address, Ledger, Record
from newsdesk.project.store.entries import now
from newsdesk.project.store.folder import ProjectFolder


class Patch(msgspec.Struct, frozen=True):
    """New values for some fields of a record. Copies that change different fields keep both changes."""

    of: Address
    set: dict[str, Any]

    def __post_init__(self) -> None:
        msgspec.convert(self.set, Record)


class CodebookChange(msgspec.Struct, frozen=True):
    made: Sequence[Patch] = ()
    # What takes it back, patch for patch.
    inverse: Sequence[Patch] = ()


decode_patches = msgspec.json.Decoder(list[Patch]).decode


class CodebookLog:
    def __init__(self, files: ProjectFolder) -> None:
        self._files = files

    def read(self) -> Ledger:
        stamp, known = self._files.codebook_stamp(), self._files.ledger
        if not known or known[0] != stamp:
            known = self._files.ledger = stamp, Ledger(self._records(stamp))
        return known[1]

    def change(self, change: Callable[[Codebook], Codebook]) -> CodebookChange:
        """Nobody else writes meanwhile."""
        with self._files.locked():
            ledger = self.read()
            (codebook := change(ledger.codebook)).check()
            return self._write(ledger.towards(codebook))

    def revert(self, change: CodebookChange) -> CodebookChange:
        """Undo a change, and redo it by reverting the result. What has been changed elsewhere since is spared."""
        with self._files.locked():
            records = self._records(self._files.codebook_stamp())
            for made, inverse in zip(change.made, change.inverse, strict=True):
                fields = _fields(records.get(made.of, Record()))
                fields |= {name: old for name, old in inverse.set.items() if fields[name] == made.set[name]}
                records[made.of] = msgspec.convert(fields, Record)
            return self._write(records)

    def take_in(self, other: "CodebookLog") -> int:
        """Add the changes that were made in a copy, and return how many."""
        other.read()
        missing = sorted(set(other._files.codebook_stamp()) - set(self._files.codebook_stamp()))
        for name in missing:
            self._store(name, other._patches(name))
        return len(missing)

    def _patches(self, name: str) -> list[Patch]:
        return self._files.read(self._files.codebook / f"{name}.json", decode_patches)

    def _records(self, names: Sequence[str]) -> dict[Address, Record]:
        fields: defaultdict[Address, dict[str, Any]] = defaultdict(dict)
        for name in names:
            for patch in self._patches(name):
                fields[patch.of] |= patch.set
        return {address: msgspec.convert(each, Record) for address, each in fields.items()}

    def _write(self, records: Mapping[Address, Record]) -> CodebookChange:
        names = self._files.codebook_stamp()
        before, shown, made, inverse = self._records(names), self.read().records, [], []
        for address, record in records.items():
            if record == before.get(address, shown.get(address, None if address else Record())):
                continue
            # A new record leaves its defaults unsaid, so that it undoes nothing in a copy that made it too.
            old, new = _fields(before.get(address, Record(removed=not record.removed))), _fields(record)
            changed = [name for name in new if new[name] != old[name]]
            made.append(Patch(address, {name: new[name] for name in changed}))
            back = _fields(before.get(address) or shown.get(address) or replace(record, removed=True, extras={}))
            inverse.append(Patch(address, {name: back[name] for name in changed}))
        if made:
            self._store(_name_after(names), made)
        return CodebookChange(made, inverse)

    def _store(self, name: str, patches: Sequence[Patch]) -> None:
        lines = b",\n".join(map(msgspec.json.encode, patches))
        self._files.write(self._files.codebook / f"{name}.json", b"[\n%b\n]\n" % lines)


def _fields(record: Record) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(record))
    return fields


def _name_after(names: Sequence[str]) -> str:
    """The time, or later if a colleague's clock is ahead, since changes apply in the order of their names."""
    time = int(f"{now():%Y%m%d%H%M%S%f}")
    for name in names:
        with suppress(ValueError):
            time = max(time, int(name[:20]) + 1)
    return f"{time}-{secrets.token_hex(3)}"
