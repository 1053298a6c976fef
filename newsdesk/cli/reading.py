"""The options that say how a file of turns is read."""

import argparse
from typing import TYPE_CHECKING

from newsdesk.core.variables import VARIABLES

if TYPE_CHECKING:
    from newsdesk.formats.source import ReadOptions


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files of turns")
    group.add_argument("--words", metavar="FILE", help="take the text from this file, and share it among the turns")
    group.add_argument("--from", dest="input_format", metavar="FORMAT", help="the format, if its content misleads")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1250, if letters look wrong")
    labels = ", ".join([*sorted(VARIABLES), "story_id"])
    tiers = f"what an EAF or TextGrid tier holds: speaker, text, names, words, {labels} or ignore"
    columns = (
        "what a column, by header or number, holds: start, end, duration (each also with -ms), speaker, text, "
        f"{labels}, broadcast or ignore"
    )
    group.add_argument("--tier", action="append", type=_name_and_use, metavar="NAME=USE", help=tiers)
    group.add_argument("--column", action="append", type=_name_and_use, metavar="NAME=USE", help=columns)


def read_options(arguments: argparse.Namespace) -> "ReadOptions":
    from newsdesk.formats.source import ReadOptions  # It would slow --help.

    return ReadOptions(
        format=arguments.input_format,
        encoding=arguments.encoding,
        tiers=dict(arguments.tier or ()),
        columns=dict(arguments.column or ()),
    )


def _name_and_use(text: str) -> tuple[str, str]:
    name, equals, use = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=USE")
    return name.strip(), use.strip().lower()
