"""Convert a file of turns to another format."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT")
    parser.add_argument("output", metavar="OUTPUT")


def run(arguments: Namespace) -> None:
    from newsdesk.workflows.convert import convert

    for path in convert(arguments.input, arguments.output, notify=partial(print, file=sys.stderr)):
        print(path)
