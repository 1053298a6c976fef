"""The options that say how a file of turns is read."""

import argparse
import re
from typing import TYPE_CHECKING

from newsdesk.core.variables import VARIABLES
from newsdesk.formats.times import parse_offset

if TYPE_CHECKING:
    from newsdesk.formats.source import ReadOptions


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = add_layout_options(parser, "reading the inputs")
    group.add_argument("--words", metavar="FILE", help="take the text from this file, and share it among the turns")
    track = "the sound track to take, or tracks to mix (default: the file's default track)"
    group.add_argument("--track", metavar="N|N+M|LANGUAGE", help=track)
    variables = "take each unknown column, tier or ELAN vocabulary as the codes of a new variable"
    group.add_argument("--make-variables", action="store_true", help=variables)


def add_layout_options(parser: argparse.ArgumentParser, title: str) -> argparse._ArgumentGroup:
    """Those that concern nothing but the file."""
    group = parser.add_argument_group(title)
    parser.set_defaults(track=None, make_variables=False)
    group.add_argument("--from", dest="input_format", metavar="FORMAT", help="the format, if its content misleads")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1250, if letters look wrong")
    offset = "add this to every time, as in 4.5 or -10:00:00 (default: only take off a programme clock's hours)"
    group.add_argument("--offset", type=_offset, metavar="TIME", help=offset)
    # Before Python 3.14, argparse would take -10:00:00 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    rate = "of timecode, as in 25 or 29.97 (default: the video's, or else by the frame numbers)"
    group.add_argument("--frame-rate", type=_frame_rate, metavar="RATE", help=rate)
    group.add_argument("--completed-by", metavar="USER", help="take this Label Studio user's annotations")
    labels = ", ".join([*sorted(VARIABLES), "story_id", "flag", "note", "a variable's name", "variable (a new one)"])
    tiers = f"what an EAF or TextGrid tier holds: speaker, text, names, words, {labels} or ignore"
    columns = (
        "what a column (by header or number) or a Label Studio control holds: "
        f"start, end, duration (each also with -ms), speaker, text, {labels}, broadcast or ignore"
    )
    group.add_argument("--tier", action="append", type=_name_and_use, metavar="NAME=USE", help=tiers)
    group.add_argument("--column", action="append", type=_name_and_use, metavar="NAME=USE", help=columns)
    return group


def read_options(arguments: argparse.Namespace) -> "ReadOptions":
    from newsdesk.formats.source import ReadOptions  # It would slow --help.

    return ReadOptions(
        format=arguments.input_format,
        encoding=arguments.encoding,
        tiers=dict(arguments.tier or ()),
        columns=dict(arguments.column or ()),
        offset=arguments.offset,
        frame_rate=arguments.frame_rate,
        completed_by=arguments.completed_by,
        track=arguments.track,
        make_variables=arguments.make_variables,
    )


def _offset(text: str) -> float:
    if (seconds := parse_offset(text)) is None:
        raise argparse.ArgumentTypeError(f"write {text!r} as 4.5, -1:30 or -10:00:00")
    return seconds


def _frame_rate(text: str) -> float:
    if not re.fullmatch(r"[1-9]\d{0,2}(?:[.,]\d+)?", text):
        raise argparse.ArgumentTypeError(f"write {text!r} as 25 or 29.97")
    return float(text.replace(",", "."))


def _name_and_use(text: str) -> tuple[str, str]:
    name, equals, use = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=USE")
    # In variable:NAME, the name keeps its letter case.
    kind, colon, variable = use.strip().partition(":")
    return name.strip(), kind.lower() + colon + variable
