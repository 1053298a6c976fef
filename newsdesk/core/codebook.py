"""A study's own variables, and the changes that can be made to them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Label, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.variables import (
    VARIABLES,
    Named,
    Unit,
    Value,
    Variable,
    Variables,
    by_name,
    folded,
    named,
    spelled,
    unit_rows,
)

MAX_VARIABLES, MAX_VALUES, MAX_NAME_LENGTH = 200, 1000, 100
# Tables have a column for each variable beside these.
RESERVED_NAMES = frozenset(
    (*VARIABLES, "speaker", "story", "story id", "broadcast", "date", "outlet", "start", "end", "duration", "text")
) | {"turn", "id", "predicted", "estimated", "flag", "note", "coder", "seconds", "share", "turns", "median seconds"}
# An undeclared variable with more different labels than this is taken to be free text.
_MOST_GUESSED_VALUES = 40


class Codebook(Struct, frozen=True):
    variables: tuple[Variable, ...] = ()
    # Other keys of its file, carried through unchanged.
    extras: dict[str, Any] = {}

    @property
    def all(self) -> Variables:
        """The built-in variables, and then these."""
        return VARIABLES | {variable.name: variable for variable in self.variables}

    def find(self, name: str) -> Variable | None:
        """By any spelling of its name or of a former one."""
        return named(self.variables, name)

    def with_variable(self, variable: Variable) -> "Codebook":
        """With it in place of the one of its name, or else at the end."""
        return replace(
            self, variables=tuple(({v.name: v for v in self.variables} | {variable.name: variable}).values())
        )

    def renaming(self, old: str, new: str) -> "Codebook":
        """Given another's name, a variable is merged into that one, which gains the values that it lacks."""
        variable, heir = self.all[old], next((v for v in self.variables if folded(v.name) == folded(new)), None)
        if heir and _shape(heir) != _shape(variable):
            raise NewsdeskError(f"{old} and {heir.name} differ in unit or type, so they cannot be merged")
        return replace(self, variables=tuple(_renamed(self.variables, old, new)))

    def renaming_value(self, name: str, old: str, new: str) -> "Codebook":
        """Given another's name, a value is merged into that one."""
        variable = self.all[name]
        return self.with_variable(replace(variable, values=by_name(_renamed([*variable.values.values()], old, new))))

    def without(self, name: str, value: str | None = None) -> "Codebook":
        """Less that variable, or that value of it."""
        if value is None:
            return replace(self, variables=tuple(each for each in self.variables if each.name != name))
        if not (values := {key: each for key, each in self.all[name].values.items() if key != value}):
            raise NewsdeskError(f"{name} needs at least one value")
        return self.with_variable(replace(self.all[name], values=values))

    def admitting(self, turns: Sequence[Turn]) -> "Codebook":
        """With whatever variables and values the turns' labels need."""
        given: dict[str, dict[Label, None]] = defaultdict(dict)
        for turn in turns:
            for name in turn.codes:
                if (label := turn.label(name)) is not None and spelled(label).strip():
                    given[name][label] = None
        codebook = self
        for name, labels in given.items():
            variable = codebook.find(name) or _guessed(name, list(labels), turns)
            for label in labels if variable.values else ():
                if not named(variable.values.values(), text := tidy(spelled(label))):
                    variable = replace(variable, values={**variable.values, text: Value(text)})
            codebook = codebook.with_variable(variable)
        return codebook

    def respelled(self, turn: Turn) -> Turn:
        """The turn with its codes as they are spelled here, and none that is only predicted. Raises ValueError."""
        labels = ((self.find(name), turn.label(name)) for name in turn.codes)
        codes = {variable.name: variable.parse(label) for variable, label in labels if variable}
        return turn.with_labels(dict.fromkeys(turn.codes)).with_labels(codes) if turn.codes else turn

    def check(self) -> None:
        """Raises the first thing that is wrong with it."""
        check_names(self.variables)
        for variable in self.variables:
            if folded(variable.name) in RESERVED_NAMES:
                raise NewsdeskError(f"newsdesk uses the name “{variable.name}” itself; give the variable another")
            if "," in variable.name:
                raise NewsdeskError(f"the name of a variable cannot have a comma, as “{variable.name}” does")
            if variable.is_number and variable.values:
                raise NewsdeskError(f"{variable.name} is a number, so it cannot have a list of values")
            check_names(list(variable.values.values()), variable.name)
            for value in variable.values.values():
                if not re.fullmatch("(#[0-9a-fA-F]{6})?", value.colour):
                    raise NewsdeskError(f"“{value.colour[:40]}”, of {value.name}, is not a colour: write it as #0b6cb5")


def tidy(name: str) -> str:
    return " ".join(name.split())


def check_names(things: Sequence[Named], variable: str = "") -> None:
    """Of a codebook's variables, or of that variable's values."""
    noun, most, whose = ("value", MAX_VALUES, f" of {variable}") if variable else ("variable", MAX_VARIABLES, "")
    if len(things) > most:
        raise NewsdeskError(f"there can be at most {most:,} {noun}s{whose}")
    names: set[str] = set()
    for each in things:
        if not folded(each.name):
            raise NewsdeskError(f"a {noun}{whose} has no name")
        if len(each.name) > MAX_NAME_LENGTH or each.name != tidy(each.name) or re.search(r"[\x00-\x1f]", each.name):
            raise NewsdeskError(f"{each.name[:40]!r} is no name: write one line of up to {MAX_NAME_LENGTH} characters")
        if folded(each.name) in names:
            raise NewsdeskError(f"two {noun}s{whose} are called “{each.name}”")
        names.add(folded(each.name))
        if each.key and not re.fullmatch("[0-9A-Za-z]", each.key):
            raise NewsdeskError(f"the key of {each.name}, “{each.key[:40]}”, must be one of A to Z or 0 to 9")


def _renamed(things: Sequence[Named], old: str, new: str) -> list[Named]:
    by_old: dict[str, Named] = {each.name: each for each in things}
    heir: str = next((each.name for each in things if folded(each.name) == folded(new)), old)
    name = tidy(new) if heir == old else heir
    by_old[heir] = replace(by_old[heir], name=name, formerly=(*by_old[heir].formerly, by_old[old].name))
    return [each for key, each in by_old.items() if key == heir or key != old]


def _shape(variable: Variable) -> object:
    return variable.unit, variable.is_text, variable.is_number


def _guessed(name: str, labels: Sequence[Label], turns: Sequence[Turn]) -> Variable:
    """A variable for labels that came without one. Its unit is the story or speaker, if they show that."""

    def fits(unit: Unit) -> bool:
        groups = [[turns[row].label(name) for row in rows] for rows in unit_rows(turns, unit)]
        return all(len(set(each)) == 1 for each in groups) and any(e[0] is not None for e in groups if len(e) > 1)

    unit = next(filter(fits, (Unit.STORY, Unit.SPEAKER)), Unit.TURN)
    variable = Variable(tidy(name), unit, is_number=all(type(label) in (int, float) for label in labels))
    is_free = len(labels) > _MOST_GUESSED_VALUES or any(len(spelled(label)) > MAX_NAME_LENGTH for label in labels)
    return variable if variable.is_number or is_free else replace(variable, values=by_name([tidy(spelled(labels[0]))]))


def _described(**descriptions: str) -> Iterable[Value]:
    return (Value(name, description) for name, description in descriptions.items())


# A short codebook to start from.
NEWS = Codebook(
    (
        Variable.closed(
            "section",
            Unit.STORY,
            _described(
                politics="Government, parliament, elections, parties and diplomacy",
                war="Armed conflict, the military, attacks and peace talks",
                economy="Business, markets, prices, jobs and trade",
                crime="Police, courts, trials and prisons",
                disaster="Accidents, fires, floods, storms and earthquakes",
                health="Illness, medicine and hospitals",
                science="Research, technology, space, climate and nature",
                society="Education, migration, religion, rights and everyday life",
                culture="Arts, entertainment, media and celebrities",
                sport="Matches, races, athletes and teams",
                other="Anything else, such as the weather forecast",
            ),
            "What the story is mainly about",
        ),
        Variable.closed(
            "source type",
            Unit.SPEAKER,
            _described(
                journalist="A presenter, reporter or correspondent",
                official="A politician, or someone who speaks for a government, court, army or the police",
                expert="A scientist, doctor, academic or analyst",
                business="Someone who speaks for a company or an industry",
                advocate="Someone who speaks for a charity, union or campaign",
                citizen="A resident, witness, victim or passer-by",
                other="Anyone else, such as an artist or athlete",
            ),
            "In what capacity the speaker is heard",
        ),
        Variable.closed(
            "tone",
            Unit.STORY,
            _described(
                negative="Bad news: harm, failure, threat or blame",
                neutral="Neither good nor bad news, or as much of each",
                positive="Good news: success, recovery, help or praise",
            ),
            "How the story presents its events",
        ),
    )
)
