"""What a job reports. `Done`, `Failed` or `Cancelled` comes last."""

from typing import Any, NamedTuple

from newsdesk.core.errors import NewsdeskError


class Progressed(NamedTuple):
    doing: str
    done: float


class Notice(NamedTuple):
    line: str


class Partial(NamedTuple):
    value: Any


class Done(NamedTuple):
    value: Any


class Failed(NamedTuple):
    error: NewsdeskError


class Cancelled(NamedTuple):
    pass


Ending = Done | Failed | Cancelled
Event = Progressed | Notice | Partial | Ending
