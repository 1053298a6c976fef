"""What can be labelled. Code that handles labels loops over `VARIABLES`, and goes by each one's unit and values."""

from collections.abc import Mapping
from enum import Enum

from msgspec import Struct

from newsdesk.core.broadcast import Kind, Label, Role


class Unit(Enum):
    """What one label is about. Whatever the unit, each turn carries its own copy."""

    TURN = "turn"
    SPEAKER = "speaker"
    STORY = "story"


class Variable(Struct, frozen=True):
    # Names it in files, and the `Turn` field that holds it.
    name: Kind
    # As in "clearing the summary mark".
    noun: str
    unit: Unit
    # Each value that it may take, with its wording. Empty for free text.
    values: Mapping[Label, str] = {}

    @property
    def is_flag(self) -> bool:
        """Whether it is a yes or a no, where a yes holds for any turn that takes in the flagged one."""
        return True in self.values

    def allows(self, value: Label) -> bool:
        return value in self.values if self.values else isinstance(value, str)

    def wording(self, value: Label | None) -> str:
        return "" if value is None else self.values.get(value) or str(value) or f"no {self.unit.value}"


VARIABLES = {
    variable.name: variable
    for variable in (
        Variable(Kind.SUMMARY, "summary mark", Unit.TURN, {True: "in the summary", False: "not in the summary"}),
        Variable(Kind.ROLE, "role", Unit.SPEAKER, {role: role.value for role in Role}),
        Variable(Kind.TOPIC, "topic", Unit.STORY),
    )
}
