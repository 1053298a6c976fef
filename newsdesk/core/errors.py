"""Errors that a person can understand and put right."""

from pathlib import Path


class NewsdeskError(Exception):
    """An error whose message is one line, fit to show as it is."""


class FileError(NewsdeskError):
    """A file that cannot be read or written."""

    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = str(self.path) if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class TooFewLabelsError(NewsdeskError):
    """Training or evaluation lacks labels; the message says which."""
