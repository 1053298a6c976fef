"""A call to make in a child process, and what it reports. `Done`, `Failed` or `Cancelled` comes last."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from newsdesk.core.errors import NewsdeskError
from newsdesk.project.log import log_unexpected

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result", covariant=True)
Value = TypeVar("Value")


class Relay(Generic[Value]):
    """A callback for a job's keyword argument: the job calls it in the child, and it runs in the parent."""

    def __init__(self, callback: Callable[[Value], object]) -> None:
        self._callback = callback

    def __call__(self, value: Value) -> None:
        self._callback(value)


class Call(NamedTuple):
    """The part of a job that goes to another process."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    keywords: dict[str, object]
    relayed: tuple[str, ...]


class Job(Generic[Result]):
    """`function(*arguments, **keywords)`, which is also given `progress` and `notify` if it takes them.

    The function is pickled by reference, so it must stand at the top of a module. The window imports that module
    too, so whatever is slow to import belongs inside the function.
    """

    def __init__(
        self, function: Callable[Parameters, Result], /, *arguments: Parameters.args, **keywords: Parameters.kwargs
    ) -> None:
        self.function: Callable[..., Result] = function
        self.arguments = arguments
        self.relays: dict[str, Relay[Any]] = {k: value for k, value in keywords.items() if isinstance(value, Relay)}
        self.keywords = {name: value for name, value in keywords.items() if name not in self.relays}
        self.cancelled = False

    @property
    def call(self) -> Call:
        return Call(self.function, self.arguments, self.keywords, tuple(self.relays))


class Progressed(NamedTuple):
    doing: str
    done: float


class Relayed(NamedTuple):
    """A call of a `Relay`, or of `notify`."""

    keyword: str
    value: object


class Scratch(NamedTuple):
    """A file that the job is about to write, and would leave behind if it were killed."""

    path: Path


class Done(NamedTuple):
    value: object


class Failed(NamedTuple):
    error: NewsdeskError


class Cancelled(NamedTuple):
    pass


Ending = Done | Failed | Cancelled
Event = Progressed | Relayed | Scratch | Ending


def explained(error: BaseException) -> NewsdeskError:
    """The error to show. One that nothing expected is logged, and the message says where."""
    return error if isinstance(error, NewsdeskError) else NewsdeskError(log_unexpected(error))
