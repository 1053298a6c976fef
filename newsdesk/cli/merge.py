"""`newsdesk merge`."""

import argparse
from pathlib import Path

from newsdesk.cli.options import Reporter, add_project_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("copy", type=Path, metavar="COPY", help="a copy of the project; it is only read")


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.project.team.merging import merge

    with Reporter() as report:
        merged = merge(arguments.project, arguments.copy, progress=report.progress)
    print(merged, *merged.notes, sep="\n")
