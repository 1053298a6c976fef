"""How long work reports on itself."""

from collections.abc import Callable

# Called with what is being done, and the share of the whole task that is finished.
Progress = Callable[[str, float], None]
# Called with one line that the user should read, such as a repair made to a file.
Notify = Callable[[str], None]


def silent(*_: object) -> None:
    """A `Progress` or `Notify` that tells nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the part of the task from `start` to `end`."""
    return lambda doing, done: progress(doing, start + done * (end - start))
