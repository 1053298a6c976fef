"""Every variable and value that a project has had, by id, and what each has become.

Annotators' files hold the ids, so renaming, merging or removing one changes everybody's labels and nobody's file.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import BUILT_IN_NAMES, Label
from newsdesk.core.codebook import Codebook
from newsdesk.core.mark import Mark
from newsdesk.core.variables import Unit, Value, Variable, by_name, folded, spelled
from newsdesk.core.verdict import HEARD_KINDS
from newsdesk.project.store.entries import Entries, Entry, Removal, StoredVerdict, key_of

# Of a variable, its id. Of a value, its variable's and its own. Of the codebook itself, empty.
# An id is the name that the thing was made with, so two copies that are given one codebook agree on them.
Address = tuple[str, ...]


class Record(Struct, frozen=True):
    # Empty while it is the id.
    name: str = ""
    position: int = 0
    unit: Unit = Unit.TURN
    is_number: bool = False
    description: str = ""
    key: str = ""
    colour: str = ""
    formerly: tuple[str, ...] = ()
    extras: dict[str, Any] = {}
    removed: bool = False
    # The id of the one that it was merged into.
    into: str = ""

    @property
    def is_live(self) -> bool:
        return not (self.removed or self.into)


class Ledger:
    def __init__(self, records: Mapping[Address, Record]) -> None:
        self.records = dict(records)
        self._children: defaultdict[Address, list[Address]] = defaultdict(list)
        for address in sorted(filter(None, records), key=lambda each: (records[each].position, each)):
            self._children[address[:-1]].append(address)
        self._join_twins(())
        for address in self._children[()]:
            self._join_twins(address)
        for address in self._children[()]:
            self._pass_on_values(address)
        self._variables = {address: self._variable(address) for address in self._live(())}
        self.codebook = Codebook(tuple(self._variables.values()), self.records.get((), Record()).extras)
        self.variables = self.codebook.all
        self.label, self._find = cache(self._label), cache(self._search)

    def shown(self, stored: Entries) -> Entries:
        """The entries under today's names, less those of removed variables. Of two that have met, the later holds."""
        entries: Entries = {}
        for key, entry in stored.items():
            if _is_coded(key):
                if not (variable := self.variable(key[2])):
                    continue
                entry = _renamed(entry, variable.name, lambda value: self.label(key[2], value))  # noqa: B023
                if (twin := entries.get(key := key_of(entry))) and twin.when > entry.when:
                    continue
            entries[key] = entry
        return entries

    def stored(self, entry: Entry) -> Entry:
        """The entry under ids. A mark that was only moved or put back keeps the one that it was made with."""
        if not (_is_coded(key := key_of(entry)) and (address := self._find((), key[2]))):
            return entry
        address = self._final(address)
        if isinstance(entry, Mark) and entry.made_as is not None:
            if self.label(address[0], entry.made_as) == entry.value:
                return replace(entry, kind=address[0], value=entry.made_as, made_as=None)
            entry = replace(entry, made_as=None)
        stored = _renamed(entry, address[0], lambda value: (self._find(address, spelled(value)) or (value,))[-1])
        return replace(stored, made_as=None) if isinstance(stored, Mark) else stored

    def knows(self, name: str) -> bool:
        """Whether any variable has, or has had, that name."""
        return bool(self._find((), name))

    def variable(self, variable_id: str) -> Variable | None:
        """What it has become."""
        return self._variables.get(self._final((variable_id,))) if (variable_id,) in self.records else None

    def _label(self, variable_id: str, stored: Label) -> Label | None:
        """What a stored label reads as now. None while its value or variable is removed."""
        if not (variable := self.variable(variable_id)):
            return None
        for owner in dict.fromkeys([(variable_id,), self._final((variable_id,))]):
            own = (*owner, spelled(stored))
            is_id = owner == (variable_id,) and own in self.records
            if found := own if is_id else self._find(owner, spelled(stored)):
                if self.records[found := self._final(found)].removed and variable.values:
                    return None
                stored = self._name(found)
        with suppress(ValueError):
            return variable.parse(stored)
        return None

    def towards(self, codebook: Codebook) -> dict[Address, Record]:
        """The records that give that codebook."""
        records = self.records | {(): Record(extras=codebook.extras)}
        for address, variable in self._place(records, (), codebook.variables).items():
            records[address] = replace(records[address], unit=variable.unit, is_number=variable.is_number)
            for place, value in self._place(records, address, list(variable.values.values())).items():
                records[place] = replace(records[place], colour=value.colour)
        return records

    def _place(self, records: dict[Address, Record], parent: Address, things: Sequence[Any]) -> dict[Address, Any]:
        """Give each variable or value the record of its name, else of a former name, else a new one."""
        live = {folded(self._name(address)): address for address in self._live(parent)}
        removed = {folded(self._name(each)): each for each in self._children[parent] if self.records[each].removed}
        namesakes = [live.pop(folded(thing.name), None) for thing in things]
        placed = {}
        for position, (thing, namesake) in enumerate(zip(things, namesakes, strict=True)):
            others = [live.pop(name) for name in map(folded, thing.formerly) if name in live]
            address, *merged = [*filter(None, [namesake]), *others] or [
                removed.get(folded(thing.name)) or self._new_address(parent, thing.name)
            ]
            olds = [each for each in (address, *merged) if each in self.records]
            names = [
                *(name for old in olds for name in (*self.records[old].formerly, self._name(old))),
                *thing.formerly,
            ]
            records[address] = Record(
                "" if thing.name == address[-1] else thing.name,
                position,
                description=thing.description,
                key=thing.key,
                formerly=tuple(name for name in dict.fromkeys(names) if folded(name) != folded(thing.name)),
                extras=thing.extras,
            )
            records |= {each: replace(records[each], into=address[-1]) for each in merged}
            placed[address] = thing
        records |= {each: replace(records[each], removed=True) for each in live.values()}
        return placed

    def _new_address(self, parent: Address, name: str) -> Address:
        return (*parent, f"{name}~{secrets.token_hex(3)}" if (*parent, name) in self.records else name)

    def _name(self, address: Address) -> str:
        return self.records[address].name or address[-1]

    def _live(self, parent: Address) -> list[Address]:
        return [address for address in self._children[parent] if self.records[address].is_live]

    def _chain(self, address: Address) -> list[Address]:
        """It, and what it was merged into, and so on."""
        chain = [address]
        while (following := (*address[:-1], self.records[chain[-1]].into)) in self.records and following not in chain:
            chain.append(following)
        return chain

    def _final(self, address: Address) -> Address:
        return self._chain(address)[-1]

    def _search(self, parent: Address, name: str) -> Address | None:
        """What has that name, or else had it."""
        children = sorted(self._children[parent], key=lambda each: not self.records[each].is_live)
        present = (each for each in children if folded(self._name(each)) == folded(name))
        former = (each for each in children if folded(name) in map(folded, self.records[each].formerly))
        return next(present, None) or next(former, None)

    def _join_twins(self, parent: Address) -> None:
        """Two copies may have merged two things each into the other, or given them one name. Then they are one."""
        firsts: dict[str, Address] = {}
        for address in self._children[parent]:
            if self.records[last := self._final(address)].into:
                self.records[last] = replace(self.records[last], into="")
        for address in self._live(parent):
            if (first := firsts.setdefault(folded(self._name(address)), address)) != address:
                self.records[address] = replace(self.records[address], into=first[-1])

    def _pass_on_values(self, variable: Address) -> None:
        """A variable gains the values that it lacks of those merged into it."""
        heir = self._final(variable)
        for address in self._live(variable) if heir != variable and self._children[heir] else ():
            if not self._search(heir, name := self._name(address)):
                self.records[*heir, name] = replace(self.records[address], name="", position=len(self._children[heir]))
                self._children[heir].append((*heir, name))

    def _variable(self, address: Address) -> Variable:
        own = self.records[address]
        values = by_name(
            Value(self._name(place), each.description, each.key, each.colour, self._formerly(place), each.extras)
            for place in self._live(address)
            for each in [self.records[place]]
        )
        is_number, formerly = own.is_number and not values, self._formerly(address)
        return Variable(
            self._name(address), own.unit, values, is_number, own.description, own.key, formerly, own.extras
        )

    def _formerly(self, address: Address) -> tuple[str, ...]:
        """Less the names that others have taken since."""
        names = self.records[address].formerly
        taken = {folded(self._name(each)) for each in self._live(address[:-1])} if names else set()
        return tuple(name for name in names if folded(name) not in taken)


_UNCODED = BUILT_IN_NAMES | HEARD_KINDS


def _is_coded(key: tuple[str, ...]) -> bool:
    return len(key) == 3 and key[2] not in _UNCODED and key[0] in ("mark", "verdict")


def _renamed(entry: Entry, kind: str, label: Callable[[Label], Label | None]) -> Entry:
    if isinstance(entry, Mark):
        value = None if entry.value is None else label(entry.value)
        if (kind, value) == (entry.kind, entry.value):
            return entry
        return replace(entry, kind=kind, value=value, made_as=None if value == entry.value else entry.value)
    if isinstance(entry, StoredVerdict):
        old = entry.verdict
        given, predicted = (None if side is None else label(side) for side in (old.label, old.predicted))
        return replace(entry, verdict=replace(old, kind=kind, label=given, predicted=predicted))
    return replace(entry, key=(*entry.key[:2], kind)) if isinstance(entry, Removal) else entry
