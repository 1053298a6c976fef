"""The options that say how files of turns are read."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from newsdesk.core.variables import VARIABLES

if TYPE_CHECKING:
    from newsdesk.formats.source import ReadOptions

_LABELS = ", ".join([*sorted(VARIABLES), "story_id"])


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading files of turns")
    group.add_argument("--words", metavar="FILE", help="take the text from this file, and share it among the turns")
    group.add_argument("--from", dest="input_format", metavar="FORMAT", help="the format, if its content misleads")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1250, if letters look wrong")
    group.add_argument(
        "--tier",
        action="append",
        type=_choice,
        metavar="NAME=USE",
        help=f"what an EAF or TextGrid tier holds: speaker, text, names, words, {_LABELS} or ignore",
    )
    group.add_argument(
        "--column",
        action="append",
        type=_choice,
        metavar="NAME=USE",
        help="what a column, by header or number, holds: start, end, duration (each also with -ms), speaker, text, "
        f"{_LABELS}, broadcast or ignore",
    )


def read_options(arguments: Namespace) -> "ReadOptions":
    from newsdesk.formats.source import ReadOptions

    return ReadOptions(
        format=arguments.input_format,
        encoding=arguments.encoding,
        tiers=dict(arguments.tier or ()),
        columns=dict(arguments.column or ()),
    )


def _choice(text: str) -> tuple[str, str]:
    name, equals, use = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"write {text!r} as NAME=USE")
    return name.strip(), use.strip().lower()
